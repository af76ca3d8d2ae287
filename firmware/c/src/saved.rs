//! A monitor's state as bytes, for the program to keep where it likes.

use core::mem::MaybeUninit;

use sdecert_core::monitor::{self, Phase, Restored};

use crate::boundary::{answer, check_buffer, given, guard, slice};
use crate::calls::Monitor;
use crate::status::{Result, Status};

fn saveable(monitor: Option<&mut Monitor>) -> Result<&mut Monitor> {
    let monitor = given(monitor)?;
    if monitor.phase() == Phase::Restoring { Err(Status::Order) } else { Ok(monitor) }
}

/// Whether later saves leave the sample out, and so take a few kB whatever the reservoir.
///
/// Restoring such a state keeps the certificates and the watch. It starts an empty sample, and gives
/// up a fit that was under way. A filter model's open stretch is lost too, which spends a
/// certificate's number: save again after the restore.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_omit_sample(monitor: Option<&mut Monitor>, omit: bool) -> Status {
    guard(|| given(monitor).map(|monitor| monitor.omit_sample(omit)))
}

/// The bytes of the saved state, a multiple of 4. It grows as the sample fills.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_saved_size(
    monitor: Option<&mut Monitor>,
    size: Option<&mut MaybeUninit<usize>>,
) -> Status {
    answer(size, || Ok(saveable(monitor)?.saved_len()))
}

/// Copies the saved state, from byte `offset` on, to `part`, and says how many bytes were written:
/// 0 at the end. Parts that follow each other take linear time, whatever their size. Push no reading
/// between the parts of one save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_save_part(
    monitor: Option<&mut Monitor>,
    offset: usize,
    part: *mut u8,
    part_size: usize,
    written: Option<&mut MaybeUninit<usize>>,
) -> Status {
    answer(written, || {
        let monitor = saveable(monitor)?;
        check_buffer(part, part_size)?;
        // SAFETY: the caller gives the buffer's true size. Clearing it makes it valid to borrow.
        let part = unsafe {
            part.write_bytes(0, part_size);
            core::slice::from_raw_parts_mut(part, part_size)
        };
        Ok(monitor.save_part(offset, part))
    })
}

/// Replaces all that the monitor has learned by a saved state, which padding may follow. If that
/// is damaged, the monitor stays as it was. Of another model's it takes only the count of
/// certificates and the joint delta. After a reset, call sdecert_monitor_interrupt next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_restore(
    monitor: Option<&mut Monitor>,
    saved: *const u8,
    saved_size: usize,
) -> Status {
    // SAFETY: the caller gives the buffer's true size.
    guard(|| Ok(given(monitor)?.restore(unsafe { slice(saved, saved_size) }?)?))
}

/// As sdecert_monitor_restore, in consecutive parts from `offset` 0 on, until `done`. Each is a
/// multiple of 4 bytes, and the first at least 24. Another model shows only with the last part. So
/// may damage, and then the monitor starts commissioning afresh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_restore_part(
    monitor: Option<&mut Monitor>,
    offset: usize,
    part: *const u8,
    part_size: usize,
    done: Option<&mut MaybeUninit<bool>>,
) -> Status {
    answer(done, || {
        // SAFETY: the caller gives the buffer's true size.
        let part = unsafe { slice(part, part_size) }?;
        Ok(given(monitor)?.restore_part(offset, part)? == Restored::Wholly)
    })
}

/// A change to a model after which its certificates no longer hold.
#[repr(u8)]
pub enum Change {
    None = 0,
    /// The equations, the period, the horizon or the sample's size. Saved state of version 1 tells
    /// no change from another.
    Model = 1,
    Tolerance = 2,
    /// A higher confidence.
    Confidence = 3,
}

/// What a restore could not keep. The count of certificates is always kept.
#[repr(C)]
pub struct Discarded {
    /// The certificates and all else that was learned, because of this change.
    pub everything: Change,
    /// The sample, open or sealed, which the state was saved without.
    pub sample: bool,
    /// The ledger's account: `coverage` is new, or the state is of version 1.
    pub live_interval: bool,
    /// The evidence that `degraded` had gathered: `block` or `run_length` is new.
    pub degraded_score: bool,
}

/// What the last restore, or sdecert_store_load, could not keep.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_discarded(
    monitor: Option<&Monitor>,
    discarded: Option<&mut MaybeUninit<Discarded>>,
) -> Status {
    answer(discarded, || {
        let monitor::Discarded { everything, sample, live_interval, degraded_score, .. } =
            given(monitor)?.discarded();
        let everything = match everything {
            None => Change::None,
            Some(monitor::Change::Tolerance) => Change::Tolerance,
            Some(monitor::Change::Confidence) => Change::Confidence,
            Some(_) => Change::Model,
        };
        Ok(Discarded { everything, sample, live_interval, degraded_score })
    })
}

/// The chance that any statement of any of the device's certificates is false: 1 less the lowest
/// confidence that was ever set. Another model's state of version 1 does not tell its confidence.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_joint_delta(
    monitor: Option<&Monitor>,
    delta: Option<&mut MaybeUninit<f32>>,
) -> Status {
    answer(delta, || Ok(given(monitor)?.joint_delta()))
}

/// Makes a restored state this device's own, as when a fleet is shipped with one desk's state. The
/// certificates and the watch stay. The open sample is given up, as by
/// sdecert_monitor_pause_sampling, and the readings are interrupted. Finish any fit first.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_reseed(monitor: Option<&mut Monitor>, seed: u64) -> Status {
    guard(|| Ok(given(monitor)?.reseed(seed)?))
}

/// Counts at least so many certificates as begun. Use it when saved state was lost or may be out
/// of date, so that no share of the confidence is spent twice.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_spend_certificates(
    monitor: Option<&mut Monitor>,
    at_least: u32,
) -> Status {
    guard(|| given(monitor).map(|monitor| monitor.spend_certificates(at_least)))
}
