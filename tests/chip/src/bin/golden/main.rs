//! Answers the cases on standard input, for the `bounds` suite to compare with the host's bits.
#![no_std]
#![no_main]

mod cases;

use sdecert_chip::entry;
use semihosting::io::{self, Read, Write};

#[entry]
fn main() -> ! {
    let (mut input, mut output) = (io::stdin().unwrap(), io::stdout().unwrap());
    let mut words = core::iter::from_fn(|| {
        let mut bytes = [0; 4];
        input.read_exact(&mut bytes).ok().map(|()| u32::from_le_bytes(bytes))
    });
    cases::answer_all(&mut words, &mut |word| output.write_all(&word.to_le_bytes()).unwrap());
    semihosting::process::exit(0)
}
