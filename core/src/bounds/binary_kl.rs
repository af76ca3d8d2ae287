//! Inverses of `kl(q, p)`, the relative entropy of a coin of bias q from a coin of bias p.

use super::error::{Result, probability, require};
use crate::math::Interval;

/// The greatest p with `kl(q, p) ≤ c`, rounded up. An infinite `c` gives 1.
///
/// # Errors
/// If `q` is outside `[0, 1]`, or `c` is negative or NaN.
pub fn kl_inverse_upper(q: f32, c: f32) -> Result<f32> {
    // The inverse grows with q, and below this q/p could not be told from 0.
    const LEAST: f32 = 1e-36;
    inverse(if q > 0.0 && q < LEAST { LEAST } else { q }, c, 1.0)
}

/// The least p with `kl(q, p) ≤ c`, rounded down. An infinite `c` gives 0.
///
/// # Errors
/// As [`kl_inverse_upper`].
pub fn kl_inverse_lower(q: f32, c: f32) -> Result<f32> {
    inverse(q, c, 0.0)
}

/// Bisects the floats from `q` to `end`, in at most 30 steps. The outer one moves only to a point
/// that is proved to be too far, so it is safe to return whatever the rounding did.
fn inverse(q: f32, c: f32, end: f32) -> Result<f32> {
    probability(q, "q")?;
    require(c >= 0.0, "c", "0 or more")?;
    // Without the sign of −0, floats in [0, 1] are ordered as their bits.
    let q = q.abs();
    if c == 0.0 {
        return Ok(q);
    }
    let (mut inner, mut outer) = (q.to_bits(), end.to_bits());
    while inner.abs_diff(outer) > 1 {
        let middle = inner.midpoint(outer);
        if kl(q, f32::from_bits(middle)).lower().is_some_and(|least| least > c) {
            outer = middle;
        } else {
            inner = middle;
        }
    }
    Ok(f32::from_bits(outer))
}

/// For 0 < p < 1. The two terms cancel near q, but each is good to a few roundings of `p − q`,
/// and that moves the inverse by only a few roundings of p.
fn kl(q: f32, p: f32) -> Interval {
    let rise = Interval::exact(p) - q;
    let heads = if q > 0.0 { term(q.into(), p.into(), rise) } else { Interval::ZERO };
    if q < 1.0 { heads + term(Interval::ONE - q, Interval::ONE - p, -rise) } else { heads }
}

/// `a ln(a / b)`, given also `rise = b − a`.
pub(super) fn term(a: Interval, b: Interval, rise: Interval) -> Interval {
    let growth = rise / a;
    let near = growth.abs().upper().is_some_and(|size| size < 0.5);
    a * if near { -growth.ln_1p() } else { (a / b).ln() }
}
