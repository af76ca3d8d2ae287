//! Cuts the caller's memory into the pieces of a monitor or a window.

use core::ffi::c_void;
use core::mem::{self, MaybeUninit};

use crate::boundary::check_buffer;
use crate::status::{Result, Status};

/// Every piece starts at a multiple of this, so that its size does not depend on the address.
pub(crate) const ALIGNMENT: usize = 8;

/// The bytes that pieces of these sizes need, wherever the memory starts.
pub fn size_for(pieces: impl IntoIterator<Item = usize>) -> usize {
    let padded = |piece: usize| piece.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX);
    pieces.into_iter().map(padded).fold(ALIGNMENT - 1, usize::saturating_add)
}

pub fn bytes_of_floats(count: usize) -> usize {
    count.saturating_mul(size_of::<f32>())
}

/// What is left of the caller's memory.
pub struct Memory(&'static mut [MaybeUninit<u8>]);

impl Memory {
    /// # Safety
    /// `start` is null, or points at `size` bytes that nothing else uses while any piece is in use.
    pub unsafe fn new(start: *mut c_void, size: usize, needed: usize) -> Result<Self> {
        let start = start.cast::<MaybeUninit<u8>>();
        check_buffer(start, size)?;
        if size < needed {
            return Err(Status::Memory);
        }
        // SAFETY: by the caller's word and the checks above.
        Ok(Self(unsafe { core::slice::from_raw_parts_mut(start, needed) }))
    }

    fn take<T>(&mut self, count: usize) -> Result<&'static mut [MaybeUninit<T>]> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let rest = mem::take(&mut self.0);
        let padding = rest.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        let aligned = rest.get_mut(padding..).ok_or(Status::Memory)?;
        let bytes = count.saturating_mul(size_of::<T>());
        let (piece, rest) = aligned.split_at_mut_checked(bytes).ok_or(Status::Memory)?;
        self.0 = rest;
        // SAFETY: the piece is aligned, large enough and handed out once, and may hold any bytes.
        Ok(unsafe { core::slice::from_raw_parts_mut(piece.as_mut_ptr().cast(), count) })
    }

    pub fn room<T>(&mut self) -> Result<&'static mut MaybeUninit<T>> {
        self.take(1)?.first_mut().ok_or(Status::Memory)
    }

    pub fn floats(&mut self, count: usize) -> Result<&'static mut [f32]> {
        let floats = self.take(count)?;
        floats.fill(MaybeUninit::new(0.0));
        // SAFETY: each was just written.
        Ok(unsafe { floats.assume_init_mut() })
    }
}
