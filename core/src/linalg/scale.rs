//! Exact scaling by powers of two, so that squares neither overflow nor vanish.

use crate::math::{Interval, sqrt};

/// The largest magnitude; NaN if there is one.
pub(super) fn peak(values: &[f32]) -> f32 {
    // Magnitudes are ordered as their bit patterns are, with NaN on top.
    f32::from_bits(values.iter().fold(0, |peak, value| peak.max(value.abs().to_bits())))
}

/// The power of two that brings `size` into `[2^exponent, 2^(exponent + 1))`, or as near as a
/// normal number with a normal reciprocal can.
#[inline]
pub(crate) fn scale_for(size: f32, exponent: i32) -> f32 {
    let present = (size.abs().to_bits() >> 23) as i32 - 127;
    f32::from_bits((((exponent - present).clamp(-126, 126) + 127) as u32) << 23)
}

/// The Euclidean norm, over the whole range of `f32`.
#[inline(never)]
pub(crate) fn norm(values: &[f32]) -> f32 {
    let scale = scale_for(peak(values), 0);
    sqrt(values.iter().fold(0.0, |sum, value| sum + (value * scale) * (value * scale))) / scale
}

/// At least the Euclidean norm; `None` if that is not finite.
#[inline(never)]
pub(crate) fn norm_upper(values: &[f32]) -> Option<f32> {
    let scale = scale_for(peak(values), 0);
    let square = |value: &f32| (Interval::exact(*value) * scale).square();
    (values.iter().fold(Interval::ZERO, |sum, value| sum + square(value)).sqrt() / scale).upper()
}

/// The nearest point of the ball around the origin; `None` if the norm is not finite.
pub(crate) fn project_on_ball<const D: usize>(point: [f32; D], radius: f32) -> Option<[f32; D]> {
    let length = norm(&point);
    let projected = if length > radius { point.map(|x| x / length * radius) } else { point };
    length.is_finite().then_some(projected)
}
