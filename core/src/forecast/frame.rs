//! The coordinates of the posterior, and the Lipschitz constants that hold in them.

use super::Factor;
use crate::linalg::{self, dot};
use crate::math::{self, Interval};
use crate::stored::stored;

/// A row counts for at most this many times the mean `|ψ|²`, which is about `D`.
pub const MAX_LEVERAGE: f32 = 9.0;
const U: f32 = f32::EPSILON / 2.0;

/// `θ = centre + tolerance · basis · w`, so `|w|` is about the RMS change of the forecast in
/// tolerances. These floats *define* the frame: nothing assumes that they whiten exactly.
#[derive(Debug, Clone, Copy)]
pub struct Frame<const D: usize> {
    pub centre: [f32; D],
    /// Upper triangular.
    pub basis: [[f32; D]; D],
}
stored!(Frame<D> { centre, basis });

/// Upper bounds on how the whitened features `ψ = basisᵀ features` spread over all windows.
pub struct Spread {
    /// At least the RMS of `|ψ|`.
    pub total: Interval,
    /// At least the RMS of `ψ · v` for every unit vector `v`.
    pub directional: Interval,
}

impl<const D: usize> Frame<D> {
    /// From the least-squares `θ` and `R⁻¹` of so many rows. In it their features are about white.
    pub fn new((centre, mut basis): ([f32; D], [[f32; D]; D]), rows: f32) -> Self {
        let scale = math::sqrt(rows);
        basis.as_flattened_mut().iter_mut().for_each(|entry| *entry *= scale);
        Self { centre, basis }
    }

    #[inline(never)]
    pub fn of(factor: Factor<D>, rows: usize) -> Self {
        Self::new(factor.solve(), rows as f32)
    }

    /// `ψ = basisᵀ features`.
    #[inline]
    pub fn whiten(&self, features: &[f32; D]) -> [f32; D] {
        let mut white = [-0.0; D];
        for j in 0..D {
            for i in 0..=j {
                white[j] += self.basis[i][j] * features[i];
            }
        }
        white
    }

    /// Whether the exact `|ψ|²` is sure to be at most [`MAX_LEVERAGE`]` · D`.
    #[inline(never)]
    pub fn is_within_leverage(&self, features: &[f32; D]) -> bool {
        // Each entry of ψ takes at most D roundings, and the sum of their squares as many again.
        let rounding = (2 * D + 8) as f32 * U;
        let mut square = 0.0;
        for j in 0..D {
            let (mut sum, mut size) = (0.0, 0.0);
            for i in 0..=j {
                let term = self.basis[i][j] * features[i];
                (sum, size) = (sum + term, size + term.abs());
            }
            let most = f32::abs(sum) + rounding * size;
            square += most * most;
        }
        square * (1.0 + rounding) <= MAX_LEVERAGE * D as f32
    }

    /// How far the parameters move when `w` moves by `shift`.
    pub fn displacement(&self, shift: &[f32; D], tolerance: f32) -> [f32; D] {
        core::array::from_fn(|i| tolerance * dot(&self.basis[i], shift))
    }

    /// Encloses `|w|²` for the `w` that gives exactly these parameters.
    pub fn squared_distance(&self, parameters: &[f32; D], tolerance: f32) -> Interval {
        let (mut w, mut square) = ([Interval::ZERO; D], Interval::ZERO);
        for i in (0..D).rev() {
            let mut rest = (Interval::exact(parameters[i]) - self.centre[i]) / tolerance;
            for j in i + 1..D {
                rest = rest - w[j] * self.basis[i][j];
            }
            w[i] = rest / self.basis[i][i];
            square += w[i].square();
        }
        square
    }

    /// At least `Σ sizeⱼ |row j of basis|`, which bounds `|ψ|` for features of at most these sizes.
    pub fn white_norm_upper(&self, size: impl Fn(usize) -> Interval) -> Interval {
        (0..D).fold(Interval::ZERO, |sum, j| sum + size(j) * norm(&self.basis[j]))
    }

    /// Measures the spread from the summed products of `count` windows. In exact arithmetic it
    /// would be √D and 1, but no fixed margin covers an f32 factor of a long stream.
    ///
    /// With `M = basisᵀ gram basis / count`, `total² = tr M + pad` and, by Gershgorin's theorem,
    /// `directional² = maxᵢ Σⱼ |Mᵢⱼ| + pad`. The pad bounds what `gram` lost to rounding.
    pub fn spread(&self, gram: &[[f32; D]; D], count: u64) -> Spread {
        let count = Interval::count(count);
        let rounding = count * (4.0 * U * U) + 4.0 * U;
        let underflow = U * U * U * U;
        let root_mean_square = |j: usize| (Interval::exact(gram[j][j]) / count + underflow).sqrt();
        let pad = rounding * self.white_norm_upper(root_mean_square).square();

        let (mut trace, mut widest) = (Interval::ZERO, Interval::ZERO);
        for column in 0..D {
            let image: [Interval; D] = core::array::from_fn(|i| {
                let term = |j: usize| Interval::exact(gram[i][j]) * self.basis[j][column];
                (0..=column).fold(Interval::ZERO, |sum, j| sum + term(j)) / count
            });
            let mut gershgorin = Interval::ZERO;
            for row in 0..D {
                let entry =
                    (0..=row).fold(Interval::ZERO, |sum, i| sum + image[i] * self.basis[i][row]);
                gershgorin += entry.abs();
                if row == column {
                    trace += entry;
                }
            }
            widest = widest.max(gershgorin);
        }
        Spread { total: (trace + pad).sqrt(), directional: (widest + pad).sqrt() }
    }
}

/// Scales a row down to [`MAX_LEVERAGE`], given its `leverage` `|ψ|²`: both `ψ` and its `residual`.
#[inline]
pub fn limit_leverage<const D: usize>(white: &mut [f32; D], residual: &mut f32, leverage: f32) {
    let limit = MAX_LEVERAGE * D as f32;
    if leverage > limit {
        let shrink = math::sqrt(limit / leverage);
        linalg::rescale(white, shrink);
        *residual *= shrink;
    }
}

/// At least the Euclidean norm.
pub fn norm(entries: &[f32]) -> Interval {
    Interval::exact(linalg::norm_upper(entries).unwrap_or(f32::INFINITY))
}
