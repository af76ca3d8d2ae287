//! Least squares on a stream, by Givens rotations.

use super::Row;
use crate::linalg::{dot, unrolled};
use crate::math;
use crate::stored::stored;

/// Each column gets a ridge of this share of its norm, so that idle or repeated terms stay finite.
const RIDGE: f32 = 1e-3;

/// The triangular factor `[R c]` of all rows `[features change]` so far.
#[derive(Debug, Clone, Copy)]
pub struct Factor<const D: usize> {
    upper: [[f32; D]; D],
    last: [f32; D],
}
stored!(Factor<D> { upper, last });

impl<const D: usize> Factor<D> {
    /// Adds a row `[φ y]`, and returns its normalised innovation `(y − φ·θ) / √(1 + |R⁻ᵀφ|²)`,
    /// with `R` and the solution `θ` as they were before.
    #[inline(never)]
    pub fn absorb(&mut self, row: &Row<D>) -> f32 {
        self.rotate_in(row)
    }

    /// The same, written out in a build for speed: the caller has the row in registers.
    #[inline(always)]
    pub fn absorb_often(&mut self, row: &Row<D>) -> f32 {
        if cfg!(optimised_for_speed) { self.rotate_in(row) } else { self.absorb(row) }
    }

    #[inline(always)]
    fn rotate_in(&mut self, row: &Row<D>) -> f32 {
        let Row { mut features, mut change } = *row;
        unrolled!(for i in 0..D {
            let (pivot, entry) = (self.upper[i][i], features[i]);
            let square = pivot * pivot + entry * entry;
            // Too small to square: no rotation.
            if square < f32::MIN_POSITIVE {
                return;
            }
            let norm = math::sqrt(square);
            let (cos, sin) = (pivot / norm, entry / norm);
            let rotate = |kept: &mut f32, rest: &mut f32| {
                (*kept, *rest) = (cos * *kept + sin * *rest, cos * *rest - sin * *kept);
            };
            self.upper[i][i] = norm;
            for j in i + 1..D {
                rotate(&mut self.upper[i][j], &mut features[j]);
            }
            rotate(&mut self.last[i], &mut change);
        });
        change
    }

    /// Adds all the rows that `other` has seen.
    pub fn merge(&mut self, other: &Self) {
        for i in 0..D {
            self.absorb(&Row { features: other.upper[i], change: other.last[i] });
        }
    }

    /// Halves the weight of the rows so far.
    pub fn fade(&mut self) {
        for entry in self.upper.as_flattened_mut().iter_mut().chain(&mut self.last) {
            *entry *= core::f32::consts::FRAC_1_SQRT_2;
        }
    }

    /// The ridge solution `R⁻¹c`, and `R⁻¹`, which is upper triangular.
    pub fn solve(self) -> ([f32; D], [[f32; D]; D]) {
        self.solve_near(&[], 0.0)
    }

    /// The same with a ridge of at least `firmness`, which pulls towards `anchor` and not 0.
    #[inline(never)]
    pub fn solve_near(mut self, anchor: &[f32], firmness: f32) -> ([f32; D], [[f32; D]; D]) {
        let squares = self.upper.iter().fold([0.0; D], |mut squares: [f32; D], row| {
            for j in 0..D {
                squares[j] += row[j] * row[j];
            }
            squares
        });
        for (j, square) in squares.into_iter().enumerate() {
            let mut features = [0.0; D];
            // A column too small to square counts as idle.
            let idle = if firmness > 0.0 { 0.0 } else { 1.0 };
            let ridge = if square > 1e-30 { RIDGE * math::sqrt(square) } else { idle };
            features[j] = if firmness > ridge { firmness } else { ridge };
            self.absorb(&Row { features, change: anchor.get(j).map_or(0.0, |w| features[j] * w) });
        }

        let mut inverse = [[0.0; D]; D];
        for i in (0..D).rev() {
            for j in i..D {
                let mut rest = if i == j { 1.0 } else { 0.0 };
                for k in i + 1..=j {
                    rest -= self.upper[i][k] * inverse[k][j];
                }
                inverse[i][j] = rest / self.upper[i][i];
            }
        }
        (core::array::from_fn(|i| dot(&inverse[i], &self.last)), inverse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::Stored;
    use crate::testing::assert_close;

    /// The points (0, 1), (1, 3) and (2, 4) of a straight line's regression.
    fn rows() -> [Row<2>; 3] {
        [(0.0, 1.0), (1.0, 3.0), (2.0, 4.0)].map(|(x, change)| Row { features: [1.0, x], change })
    }

    #[test]
    fn a_row_returns_its_normalised_innovation() {
        let mut factor = Factor::ZERO;
        let innovations = rows().map(|row| factor.absorb(&row));
        // The line through the first two forecasts 5 for the third, with a leverage of 5.
        assert_close(innovations[2], -1.0 / 6f64.sqrt(), 1e-6);
    }

    #[test]
    fn an_anchor_holds_what_the_rows_leave_open() {
        let mut factor = Factor::ZERO;
        factor.absorb(&Row { features: [4.0, 0.0], change: 8.0 });
        let [seen, unseen] = factor.solve_near(&[-1.0, 5.0], 3.0).0;
        assert_close(seen, (16.0 * 2.0 - 9.0) / 25.0, 1e-6);
        assert_close(unseen, 5.0, 1e-6);
    }

    #[test]
    fn merged_factors_give_the_least_squares_line() {
        let ([first, second, third], [mut one, mut other]) = (rows(), [Factor::ZERO; 2]);
        one.absorb(&first);
        other.absorb(&second);
        other.absorb(&third);
        one.merge(&other);
        let [intercept, slope] = one.solve().0;
        assert_close(intercept, 7.0 / 6.0, 1e-5);
        assert_close(slope, 1.5, 1e-5);
    }
}
