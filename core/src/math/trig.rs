//! Sine and cosine without `f64`, which libm's would emulate at twenty times the cost.

use core::f32::consts::{FRAC_PI_2, FRAC_PI_4};

/// The sine of `x` radians, within 2e-7 for every finite `x`.
pub fn sin(x: f32) -> f32 {
    let sine = shifted_sine(x.abs(), 0);
    if x.is_sign_negative() { -sine } else { sine }
}

/// The cosine of `x` radians, within 2e-7 for every finite `x`.
pub fn cos(x: f32) -> f32 {
    shifted_sine(x.abs(), 1)
}

/// The sine of `x ≥ 0` plus some quarter turns.
#[inline]
fn shifted_sine(x: f32, shift: u32) -> f32 {
    // Such floats are ordered as their bits, which are quicker to compare.
    let (quarters, rest) = if x.to_bits() <= FRAC_PI_4.to_bits() {
        (0, x)
    } else if x.to_bits() <= f32::MAX.to_bits() {
        reduce(x)
    } else {
        return f32::NAN;
    };
    let quarters = quarters + shift;
    // Up to π/4 both Taylor series are within 2e-9.
    let square = rest * rest;
    let series = |[a, b, c, d]: [f32; 4]| square * (a + square * (b + square * (c + square * d)));
    let value = if quarters & 1 == 0 {
        rest + rest * series([-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0])
    } else {
        let tail = series([1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0]);
        1.0 - square * (0.5 - tail)
    };
    if quarters & 2 == 0 { value } else { -value }
}

/// Splits a finite `x ≥ 1/2` into quarter turns (modulo 4) and a rest within ±π/4.
///
/// Payne and Hanek's method: of the binary digits of 2/π, those to the left of a 64-bit window
/// add only whole turns, and those to its right less than 2⁻³⁸ of a quarter turn.
#[inline]
fn reduce(x: f32) -> (u32, f32) {
    static TWO_OVER_PI: [u32; 7] =
        [0, 0xa2f9_836e, 0x4e44_1529, 0xfc27_57d1, 0xf534_ddc0, 0xdb62_9599, 0x3c43_9041];

    let significand = x.to_bits() & 0x7f_ffff | 0x80_0000;
    let start = (x.to_bits() >> 23) - 120;
    let (word, offset) = (((start / 32) as usize).min(4), start % 32);
    let digits = |i: usize| TWO_OVER_PI[i] << offset | TWO_OVER_PI[i + 1] >> 1 >> (31 - offset);
    let window = u64::from(digits(word)) << 32 | u64::from(digits(word + 1));

    // Quarter turns, with 62 bits after the point.
    let phase = window.wrapping_mul(u64::from(significand));
    let nearest = (phase.wrapping_add(1 << 61) >> 62) as u32;
    let fraction = (phase >> 30) as i32;
    (nearest, fraction as f32 * (FRAC_PI_2 / 4_294_967_296.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SPREAD, floats};

    fn check_sine_and_cosine(stride: usize) {
        for x in floats(stride).filter(|x| x.is_sign_positive()) {
            let (sine, cosine) = (sin(x), cos(x));
            assert!((f64::from(sine) - f64::from(x).sin()).abs() <= 2e-7, "sin {x:e}");
            assert!((f64::from(cosine) - f64::from(x).cos()).abs() <= 2e-7, "cos {x:e}");
            assert!(sine.abs() <= 1.0 && cosine.abs() <= 1.0, "{x:e}");
            assert_eq!((sin(-x), cos(-x)), (-sine, cosine));
        }
    }

    #[test]
    fn sine_and_cosine_are_within_2e_7_at_any_size() {
        check_sine_and_cosine(SPREAD);
        assert_eq!((sin(1e-20), cos(0.0)), (1e-20, 1.0));
        assert!(sin(f32::INFINITY).is_nan() && cos(f32::NAN).is_nan());
    }

    #[test]
    #[ignore = "tries all 2^32 floats, which takes minutes; run it when this file changes"]
    fn the_error_bounds_hold_for_every_float() {
        check_sine_and_cosine(1);
    }
}
