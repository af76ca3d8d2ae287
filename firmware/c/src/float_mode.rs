//! The bounds are proved for IEEE 754's default mode, which a C program is free to leave.

use core::hint::black_box;

use crate::status::{Result, Status};

/// Tries the arithmetic itself, so it needs no core's control register.
pub fn check() -> Result<()> {
    // Bits are compared, since a comparison of floats may flush them too.
    let adds_up = |a: f32, b: f32, sum: f32| {
        black_box(black_box(a) + black_box(b)).to_bits() == sum.to_bits()
    };
    let least = f32::from_bits(1);
    let default = adds_up(1.0, 0.25 * f32::EPSILON, 1.0)
        && adds_up(1.0, 0.75 * f32::EPSILON, 1.0 + f32::EPSILON)
        && adds_up(least, least, f32::from_bits(2));
    if default { Ok(()) } else { Err(Status::FloatMode) }
}
