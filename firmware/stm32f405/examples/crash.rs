//! For the tests: overflows the stack on reading `s`, and panics on reading `p`.
#![no_std]
#![no_main]

use core::hint::black_box;

use embedded_io::Read;
use sdecert_firmware::link::{Frame, Kind};
use sdecert_stm32f405::Uart;

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut uart = Uart::take();
    let Ok(()) = Frame::unasked(Kind::Ready { arena_floats: 0 }, &[]).send(&mut uart);
    loop {
        let mut order = [0];
        let Ok(_) = uart.read(&mut order);
        match &order {
            b"s" => _ = black_box(descend(&[1.0; 64])),
            b"p" => panic!(),
            _ => {}
        }
    }
}

/// Uses floats, so that the fault comes with the FPU's registers to save.
fn descend(above: &[f32; 64]) -> f32 {
    let here = black_box(above.map(|x| x + 1.0));
    if black_box(true) { descend(&here) + here[0] } else { 0.0 }
}
