//! A monitor's state as bytes, for the program to keep where it likes.

use core::mem::MaybeUninit;

use sdecert_core::monitor::{Phase, Restored};

use crate::boundary::{answer, check_buffer, given, guard, slice};
use crate::calls::Monitor;
use crate::status::{Result, Status};

fn saveable(monitor: Option<&mut Monitor>) -> Result<&mut Monitor> {
    let monitor = given(monitor)?;
    if monitor.phase() == Phase::Restoring { Err(Status::Order) } else { Ok(monitor) }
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
/// 0 at the end. Push no reading between the parts of one save.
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
/// is damaged or of another model, the monitor stays as it was. After a reset, call
/// sdecert_monitor_interrupt next.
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
/// multiple of 4 bytes, and the first at least 24. Damage shows only with the last part, and then
/// the monitor starts commissioning afresh.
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

/// Counts at least so many certificates as begun. Use it when saved state was lost or may be out
/// of date, so that no share of the confidence is spent twice.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_spend_certificates(
    monitor: Option<&mut Monitor>,
    at_least: u32,
) -> Status {
    guard(|| given(monitor).map(|monitor| monitor.spend_certificates(at_least)))
}
