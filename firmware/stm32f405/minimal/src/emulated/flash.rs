//! RAM that stands in for flash. A reset leaves it alone.

use core::convert::Infallible;

use embedded_storage::nor_flash::{ErrorType, NorFlash, ReadNorFlash};

pub struct RamFlash(&'static mut [u8; Self::SIZE]);

impl RamFlash {
    /// Of `SPARE` in `memory.x`.
    pub const SIZE: usize = 16 * 1024;

    /// # Safety
    /// Call it only once.
    pub unsafe fn take() -> Self {
        unsafe extern "C" {
            static mut _spare: [u8; RamFlash::SIZE];
        }
        let spare = &raw mut _spare;
        // SAFETY: the linker puts nothing else there, and QEMU starts with RAM at zero.
        Self(unsafe { &mut *spare })
    }

    pub fn was_used(&self) -> bool {
        self.0.iter().any(|&byte| byte != 0)
    }
}

impl ErrorType for RamFlash {
    type Error = Infallible;
}

impl ReadNorFlash for RamFlash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.copy_from_slice(&self.0[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        Self::SIZE
    }
}

impl NorFlash for RamFlash {
    const WRITE_SIZE: usize = 1;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Infallible> {
        self.0[from as usize..to as usize].fill(0xFF);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Infallible> {
        self.0[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}
