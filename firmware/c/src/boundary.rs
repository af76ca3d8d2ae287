//! What every exported function does at the boundary: no null is followed, and no panic crosses.

use core::mem::MaybeUninit;

use crate::status::{Result, Status};

/// A number that may be absent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Optional {
    pub present: bool,
    /// 0 unless it is present.
    pub value: f32,
}

impl From<Option<f32>> for Optional {
    fn from(value: Option<f32>) -> Self {
        Self { present: value.is_some(), value: value.unwrap_or(0.0) }
    }
}

pub fn guard(work: impl FnOnce() -> Result<()>) -> Status {
    #[cfg(not(target_os = "none"))]
    let work = || {
        let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        caught.unwrap_or(Err(Status::Internal))
    };
    work().err().unwrap_or(Status::Ok)
}

/// Writes the result of `work` to `out`. If that is null, nothing is done.
pub fn answer<T>(out: Option<&mut MaybeUninit<T>>, work: impl FnOnce() -> Result<T>) -> Status {
    guard(|| {
        given(out)?.write(work()?);
        Ok(())
    })
}

pub fn given<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or(Status::Argument)
}

/// # Safety
/// `start` is null, or points at `count` values that do not change during `'a`.
pub unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_buffer(start, count)?;
    // SAFETY: by the caller's word and the checks above.
    Ok(unsafe { core::slice::from_raw_parts(start, count) })
}

/// Refuses what cannot be the start of `count` values.
pub fn check_buffer<T>(start: *const T, count: usize) -> Result<()> {
    let possible = count <= isize::MAX as usize / size_of::<T>();
    if !start.is_null() && start.is_aligned() && possible { Ok(()) } else { Err(Status::Argument) }
}

/// No input is known to lead here. A chip cannot unwind, so it takes the program's fault handler.
#[cfg(target_os = "none")]
#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: the instruction is undefined by design, and does not return.
    unsafe {
        core::arch::asm!(
            #[cfg(target_arch = "arm")]
            "udf #0",
            #[cfg(target_arch = "riscv32")]
            "unimp",
            options(noreturn)
        )
    }
}
