//! A monitor's state in flash, safe against a loss of power at any instant.
//!
//! Two slots hold the *same* state, and are rewritten one after the other. Slots that took turns
//! would survive a power cut too, but if the newer one decayed later, the device would fall back
//! to an earlier count of certificates and spend a share of δ twice.
//!
//! ```
//! use core::ops::DerefMut;
//! use embedded_storage::nor_flash::NorFlash;
//! use sdecert_core::{model::Model, monitor::{Learners, Monitor}};
//! use sdecert_firmware::storage::{Store, StoreError};
//!
//! fn certify<F: NorFlash>(
//!     monitor: &mut Monitor<impl Model, impl Learners, impl DerefMut<Target = [f32]>>,
//!     store: &mut Store<F>,
//! ) -> Result<(), StoreError<F::Error>> {
//!     monitor.seal()?;
//!     store.save(monitor)?; // the δ is on record before anyone sees what it bought
//!     monitor.finish();
//!     Ok(())
//! }
//! ```

mod dump;
mod error;
mod slot;
#[cfg(test)]
mod tests;

use core::ops::{DerefMut, Range};

use embedded_storage::nor_flash::NorFlash;
use sdecert_core::monitor::{Forecaster, Learners, Monitor, MonitorError, Phase};

pub use dump::read_dump;
pub use error::StoreError;
use slot::{Header, Mark, Slot, Source};

type Result<T, F> =
    core::result::Result<T, StoreError<<F as embedded_storage::nor_flash::ErrorType>::Error>>;

/// What [`Store::load`] found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Found {
    /// No save has ever been completed. The monitor is as it was.
    Nothing,
    /// The state is restored, and both slots hold it.
    State,
    /// The state is restored, but the other slot could not be mended: the flash is wearing out.
    LastCopy,
}

/// Two slots in a NOR flash whose read and write sizes divide 32 bytes.
///
/// On a flash with error correction, reading a word that a power cut has torn raises a fault. The
/// driver must return an error for it, or the device would fault at every start.
#[derive(Debug)]
pub struct Store<F> {
    flash: F,
    slots: [Slot; 2],
}

/// The slot to trust, and the other.
struct Choice {
    best: Slot,
    header: Header,
    other: Slot,
    mirrored: bool,
}

impl<F: NorFlash> Store<F> {
    /// Uses each half of `region` as a slot, which must hold 64 bytes more than the largest state.
    ///
    /// # Errors
    /// [`StoreError::Region`] unless each half is a whole number of erase blocks inside the flash.
    pub fn new(flash: F, region: Range<u32>) -> Result<Self, F> {
        let size = region.end.saturating_sub(region.start) / 2;
        let slots =
            [Slot::new(&flash, region.start, size), Slot::new(&flash, region.start + size, size)];
        let [Some(first), Some(second)] = slots else { return Err(StoreError::Region) };
        Ok(Self { flash, slots: [first, second] })
    }

    /// Gives the flash back.
    pub fn release(self) -> F {
        self.flash
    }

    /// Writes the monitor's state to both slots, and reads each back. If power fails meanwhile, the
    /// next [`load`](Self::load) gives the state of before or this one.
    ///
    /// # Errors
    /// Show no certificate that was sealed since the last save that succeeded.
    pub fn save<M, L: Learners, S: DerefMut<Target = [f32]>>(
        &mut self,
        monitor: &mut Monitor<M, L, S, impl Forecaster>,
    ) -> Result<(), F> {
        if monitor.phase() == Phase::Restoring {
            return Err(MonitorError::Busy.into());
        }
        let (length, spent) = (monitor.saved_len(), monitor.certificates_spent());
        self.save_bytes(length, spent, &mut |offset, part| _ = monitor.save_part(offset, part))
    }

    /// Restores the saved state, declares the break in the readings, and mends a slot that a power
    /// cut or decay has spoiled. Call it at every start.
    ///
    /// # Errors
    /// After [`MonitorError::OtherModel`] the monitor can commission afresh: it has taken over the
    /// count of certificates. After [`StoreError::Damaged`] that count is lost.
    pub fn load<M, L: Learners, S: DerefMut<Target = [f32]>>(
        &mut self,
        monitor: &mut Monitor<M, L, S, impl Forecaster>,
    ) -> Result<Found, F> {
        self.load_bytes(&mut |spent, offset, part| {
            if offset == 0 {
                monitor.spend_certificates(spent);
            }
            monitor.restore_part(offset, part).map(drop)
        })
        .inspect(|_| monitor.interrupt())
    }

    /// As [`save`](Self::save), for the `length` bytes that `fill` gives from an offset on.
    fn save_bytes(
        &mut self,
        length: usize,
        spent: u32,
        fill: &mut dyn FnMut(usize, &mut [u8]),
    ) -> Result<(), F> {
        let length = self.slots[0].room_for(length)?;
        let [last, first] = match self.choose() {
            Ok(Some(Choice { header, .. })) if header.spent > spent => {
                return Err(StoreError::Behind);
            }
            Ok(Some(Choice { best, other, .. })) => [best, other],
            Ok(None) | Err(StoreError::Damaged) => self.slots,
            Err(error) => return Err(error),
        };
        let header = first.write(&mut self.flash, length, spent, Source::Memory(fill))?;
        last.copy(&mut self.flash, first, header)
    }

    /// As [`load`](Self::load). `take` gets the count of certificates, an offset and the bytes there.
    fn load_bytes(&mut self, take: &mut Restorer) -> Result<Found, F> {
        // Twice, in case the only intact slot itself lacks its mark.
        for _ in 0..2 {
            let Some(Choice { best, header, other, mirrored: false }) = self.choose()? else {
                break;
            };
            if other.copy(&mut self.flash, best, header).is_err() {
                break;
            }
        }
        let Some(Choice { best, header, mirrored, .. }) = self.choose()? else {
            return Ok(Found::Nothing);
        };
        best.read(&mut self.flash, header.length, &mut |offset, part| {
            Ok(take(header.spent, offset, part)?)
        })?;
        Ok(if mirrored { Found::State } else { Found::LastCopy })
    }

    /// Two intact slots differ only if a save was cut short, so either is right; but the choice
    /// must be the same every time, and a slot without its mark may have weakly written bits.
    fn choose(&mut self) -> Result<Option<Choice>, F> {
        let [mut best, mut other] = self.slots.map(|slot| (slot, slot.survey(&mut self.flash)));
        // The first save leaves the first slot alone until the second is whole. So a mark that
        // cannot be read tells of a lost state in the first, but may be that save's in the second.
        let was_saved = best.1.mark != Mark::Absent || other.1.mark == Mark::Set;
        if other.1.rank() > best.1.rank() {
            core::mem::swap(&mut best, &mut other);
        }
        match best.1.intact {
            _ if [best, other].iter().any(|(_, survey)| survey.is_newer_format()) => {
                Err(StoreError::NewerFormat)
            }
            Some(header) => {
                let mirrored = best.1.mark == Mark::Set && best.1 == other.1;
                Ok(Some(Choice { best: best.0, header, other: other.0, mirrored }))
            }
            None if was_saved => Err(StoreError::Damaged),
            None => Ok(None),
        }
    }
}

type Restorer<'a> = dyn FnMut(u32, usize, &[u8]) -> core::result::Result<(), MonitorError> + 'a;
