//! A monitor's state in two slots of the program's flash.

use core::ffi::{c_int, c_void};
use core::mem::MaybeUninit;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use sdecert_core::monitor::{self, Forecaster};
use sdecert_firmware::storage;

use crate::boundary::{answer, given, guard};
use crate::calls::Monitor;
use crate::learners::Placed;
use crate::status::{Result, Status};

/// Two slots of flash, one after the other, which keep a monitor's state through a loss of power
/// at any instant. Each callback returns 0 once it has succeeded, and must not use the monitor.
#[repr(C)]
pub struct Store {
    /// Addresses and sizes are multiples of 32, and `bytes` is aligned to 8. On a flash with error
    /// correction, a word that a power cut has torn must give an error, not a fault.
    pub read: Option<
        extern "C" fn(context: *mut c_void, address: u32, bytes: *mut u8, size: usize) -> c_int,
    >,
    /// Likewise. No word is written twice without an erase.
    pub write: Option<
        extern "C" fn(context: *mut c_void, address: u32, bytes: *const u8, size: usize) -> c_int,
    >,
    /// The address and the size are multiples of `erase_size`.
    pub erase: Option<extern "C" fn(context: *mut c_void, address: u32, size: usize) -> c_int>,
    /// Passed to the callbacks. It may be null.
    pub context: *mut c_void,
    /// Of the first slot, as the callbacks count. A multiple of `erase_size`.
    pub address: u32,
    /// A multiple of `erase_size`, and at least 64 bytes more than the largest saved state.
    pub slot_size: u32,
    /// The bytes of an erase block, a multiple of 32.
    pub erase_size: u32,
}

/// What sdecert_store_load found.
#[repr(u8)]
pub enum Found {
    /// No save has ever been completed. The monitor is as it was.
    Nothing = 0,
    /// The state is restored, and both slots hold it.
    State = 1,
    /// The state is restored, but the other slot could not be mended: the flash is wearing out.
    LastCopy = 2,
}

const WORD: usize = 32;

/// cbindgen:ignore
pub type Slots<'a> = storage::Store<&'a Store>;

/// The store's calls, as methods of a monitor.
pub trait Kept {
    fn save_to(&mut self, slots: &mut Slots) -> Result<()>;
    fn load_from(&mut self, slots: &mut Slots) -> Result<storage::Found>;
}

impl<M, F: Forecaster> Kept for monitor::Monitor<M, Placed, &mut [f32], F> {
    fn save_to(&mut self, slots: &mut Slots) -> Result<()> {
        Ok(slots.save(self)?)
    }

    fn load_from(&mut self, slots: &mut Slots) -> Result<storage::Found> {
        Ok(slots.load(self)?)
    }
}

impl Store {
    fn open(&self) -> Result<Slots<'_>> {
        given(self.read.and(self.write).and(self.erase))?;
        let whole_blocks = |bytes: u32| bytes.checked_rem(self.erase_size) == Some(0);
        let sound = whole_blocks(self.address)
            && whole_blocks(self.slot_size)
            && (self.erase_size as usize).is_multiple_of(WORD);
        let end = self.slot_size.checked_mul(2).and_then(|both| both.checked_add(self.address));
        Ok(storage::Store::new(self, self.address..end.filter(|_| sound).ok_or(Status::Slot)?)?)
    }
}

type Outcome = core::result::Result<(), NorFlashErrorKind>;

fn outcome(returned: Option<c_int>) -> Outcome {
    if returned == Some(0) { Ok(()) } else { Err(NorFlashErrorKind::Other) }
}

impl ErrorType for &Store {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for &Store {
    const READ_SIZE: usize = WORD;

    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Outcome {
        outcome(self.read.map(|read| read(self.context, address, bytes.as_mut_ptr(), bytes.len())))
    }

    fn capacity(&self) -> usize {
        usize::MAX
    }
}

impl NorFlash for &Store {
    const WRITE_SIZE: usize = WORD;
    /// The true size is known only at run time. An erase starts where a slot does, so rounding its
    /// end up keeps it inside that slot.
    const ERASE_SIZE: usize = WORD;

    fn erase(&mut self, from: u32, to: u32) -> Outcome {
        let size = (to - from).next_multiple_of(self.erase_size) as usize;
        outcome(self.erase.map(|erase| erase(self.context, from, size)))
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Outcome {
        outcome(self.write.map(|write| write(self.context, address, bytes.as_ptr(), bytes.len())))
    }
}

/// Writes the monitor's state to both slots, and reads each back. If it fails, show no certificate
/// that was sealed since the last save that succeeded. It gives SDECERT_STATUS_ORDER if the slots
/// count more certificates than the monitor: load first.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_store_save(
    store: Option<&Store>,
    monitor: Option<&mut Monitor>,
) -> Status {
    guard(|| given(monitor)?.save_to(&mut given(store)?.open()?))
}

/// Restores the saved state, declares the break in the readings, and mends a slot that a power cut
/// or decay has spoiled. Call it at every start. After SDECERT_STATUS_OTHER_MODEL the monitor has
/// taken over the count of certificates; after SDECERT_STATUS_DAMAGED that count is lost.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_store_load(
    store: Option<&Store>,
    monitor: Option<&mut Monitor>,
    found: Option<&mut MaybeUninit<Found>>,
) -> Status {
    answer(found, || {
        Ok(match given(monitor)?.load_from(&mut given(store)?.open()?)? {
            storage::Found::Nothing => Found::Nothing,
            storage::Found::LastCopy => Found::LastCopy,
            _ => Found::State,
        })
    })
}
