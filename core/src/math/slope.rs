//! The derivatives that need a case. Dual numbers, blobs and generated code all take them from here.

use crate::math::{self, Dual, Scalar};

/// Of a square root, given that `root`; 0 at 0.
#[inline]
pub fn of_sqrt(root: f32) -> f32 {
    if root > 0.0 { 0.5 / root } else { 0.0 }
}

/// Of `|x|`; 1 at 0.
#[inline]
pub fn of_abs(x: f32) -> f32 {
    if x < 0.0 { -1.0 } else { 1.0 }
}

/// Of `min(x, y)`, given those of `x` and of `y`.
#[inline]
pub fn of_min<T>(x: f32, y: f32, of_x: T, of_y: T) -> T {
    if x < y || x.is_nan() { of_x } else { of_y }
}

/// Of `max(x, y)`, given those of `x` and of `y`.
#[inline]
pub fn of_max<T>(x: f32, y: f32, of_x: T, of_y: T) -> T {
    if x > y || x.is_nan() { of_x } else { of_y }
}

/// Of `power = xʸ` by `x`. It is finite at 0.
#[inline]
pub fn by_base(x: f32, y: f32, power: f32) -> f32 {
    if x == 0.0 { f32::from(y == 1.0) } else { y * power / x }
}

/// Of `power = xʸ` by `y`.
#[inline]
pub fn by_exponent(x: f32, power: f32) -> f32 {
    if x == 0.0 { 0.0 } else { power * math::ln(x) }
}

/// A table's value at `x`, and its slope there.
#[inline]
pub fn of_table(points: &[[f32; 2]], x: f32) -> (f32, f32) {
    Dual::variable(x).lookup(points).parts()
}
