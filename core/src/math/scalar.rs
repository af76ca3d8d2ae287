//! Roots, exponentials and logarithms: those routines of libm that stay in `f32`.
#![allow(clippy::disallowed_methods, reason = "the one door to libm")]

/// The correctly rounded square root; one instruction on a Cortex-M with an FPU.
#[inline]
pub fn sqrt(x: f32) -> f32 {
    cfg_select! {
        all(target_arch = "arm", target_abi = "eabihf", target_os = "none") => { vsqrt(x) }
        _ => { libm::sqrtf(x) }
    }
}

/// libm takes the root in software here, and `asm!` accepts no float operand on these targets. But
/// the optimiser knows C's function, and puts the instruction in its place if no `errno` can arise.
/// It drops the test too wherever it sees that `x` is not negative, as in a sum of squares.
#[cfg(all(target_arch = "arm", target_abi = "eabihf", target_os = "none"))]
#[allow(unsafe_code, reason = "stable Rust has no other way to this instruction")]
#[inline]
fn vsqrt(x: f32) -> f32 {
    // SAFETY: that is its signature, it takes any value, and the compiler's own library has it for
    // builds that are not optimised.
    unsafe extern "C" {
        safe fn sqrtf(x: f32) -> f32;
    }
    sqrtf(if x < 0.0 { f32::NAN } else { x })
}

/// `eˣ`.
#[inline]
pub fn exp(x: f32) -> f32 {
    libm::expf(x)
}

/// `eˣ − 1`, accurate near 0.
#[inline]
pub fn exp_m1(x: f32) -> f32 {
    libm::expm1f(x)
}

/// The natural logarithm.
#[inline]
pub fn ln(x: f32) -> f32 {
    libm::logf(x)
}

/// `ln(1 + x)`, accurate near 0.
#[inline]
pub fn ln_1p(x: f32) -> f32 {
    libm::log1pf(x)
}

/// The hyperbolic tangent.
#[inline]
pub fn tanh(x: f32) -> f32 {
    libm::tanhf(x)
}

/// `base` to the power `exponent`. A negative base needs a whole exponent.
#[inline]
pub fn pow(base: f32, exponent: f32) -> f32 {
    libm::powf(base, exponent)
}

/// The complementary error function, `1 − erf(x)`.
#[inline]
pub fn erfc(x: f32) -> f32 {
    libm::erfcf(x)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SPREAD, floats};

    #[test]
    fn tanh_erfc_and_pow_are_accurate() {
        for x in floats(50 * SPREAD + 1).filter(|x| (1e-6..9.0).contains(&x.abs())) {
            let (wide, size) = (f64::from(x), x.abs());
            for (value, exact) in [
                (tanh(x), wide.tanh()),
                (erfc(x), libm::erfc(wide)),
                (pow(size, 2.5), wide.abs().powf(2.5)),
                (pow(x, -3.0), wide.powi(-3)),
            ] {
                assert!((f64::from(value) / exact - 1.0).abs() < 5e-7, "{x:e}: {value:e}");
            }
        }
    }
}
