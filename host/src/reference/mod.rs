//! Plain f64 formulas that share no maths with the device's code: the oracle of `verify` and of
//! the tests, yours included.

pub mod bounds;
pub mod bures;
pub mod filter;
pub(crate) mod forecast;
pub mod gaussian;
pub mod path;
#[cfg(any(feature = "cli", feature = "proptest"))]
pub(crate) mod windows;
#[cfg(any(feature = "cli", feature = "proptest"))]
pub(crate) mod written;

/// `P(Z > z)` for a standard normal `Z`.
fn tail(z: f64) -> f64 {
    libm::erfc(z / std::f64::consts::SQRT_2) / 2.0
}

/// The `value`, moved by the whole turns of any `wrap` that bring it nearest `to` another.
pub(crate) fn nearest(value: f64, to: f64, wrap: Option<f64>) -> f64 {
    wrap.map_or(value, |wrap| value - wrap * ((value - to) / wrap).round())
}
