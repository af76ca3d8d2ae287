//! Serves a host over USART1.
#![no_std]
#![no_main]

use core::cell::{RefCell, RefMut};

use sdecert_firmware::{ARENA_FLOATS, Device};
use sdecert_stm32f405::Uart;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut ARENA: [f32; ARENA_FLOATS] = [0.0; ARENA_FLOATS];

    let arena = RefCell::new(ARENA.as_mut_slice());
    let mut device = Device::new(|| RefMut::map(arena.borrow_mut(), |floats| &mut **floats));
    let mut uart = Uart::take();
    loop {
        let Ok(()) = device.serve(&mut uart);
    }
}
