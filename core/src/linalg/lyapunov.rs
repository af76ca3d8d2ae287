//! The Lyapunov equation `SX + XS = R`, for a symmetric `S` and skew `X` and `R`.
//!
//! Reflections make `S` tridiagonal. Each entry of `X` then meets only its four neighbours, and the
//! system is factored as a sparse `L D Lᵀ`. The entries below the diagonal are eliminated row by
//! row. What is left couples only the topmost entry of each column, and these are the *front*.

use super::unroll::below_diagonal;
use super::{Matrix, unrolled};
use crate::math::sqrt;

/// A square this small is near underflow, and its root is far below the rounding error.
const TINY: f32 = 1e-30;

/// The equation's left side, factored.
pub(super) struct Lyapunov<const D: usize> {
    /// For each entry, its column of `L`: one multiplier for each column of the front.
    multipliers: [[[f32; D]; D]; D],
    /// For each entry, the reciprocal of its pivot.
    weights: Matrix<D>,
}

impl<const D: usize> Lyapunov<D> {
    pub const EMPTY: Self = Self { multipliers: [[[0.0; D]; D]; D], weights: [[0.0; D]; D] };

    /// Takes `s`, whose norm is near 1, and `skew` to the basis in which [`solve`](Self::solve)
    /// works, and factors. `None` unless every pivot is above `least_pivot`.
    #[inline(always)]
    pub fn factor(
        &mut self,
        s: &mut Matrix<D>,
        skew: &mut Matrix<D>,
        least_pivot: f32,
    ) -> Option<()> {
        tridiagonalise(s, skew);
        let mut front = [[-0.0; D]; D];
        let mut is_definite = true;
        below_diagonal!(for (i, j) in D {
            if j == i.saturating_sub(2) {
                // The row's last entry, (i, i − 1), joins the front.
                front[i - 1][i - 1] = s[i - 1][i - 1] + s[i][i];
                if i > 1 {
                    front[i - 1][j] = s[i - 1][j];
                }
            }
            is_definite &= front[j][j] > least_pivot;
            let weight = 1.0 / front[j][j];
            self.weights[i][j] = weight;
            let mut couplings = [0.0; D];
            for r in Self::coupled(i, j) {
                couplings[r] = core::mem::replace(&mut front[r.max(j)][r.min(j)], -0.0);
            }
            if i + 1 < D {
                // The entry below takes this one's place.
                couplings[j] = s[i + 1][i];
                front[j][j] = s[j][j] + s[i + 1][i + 1];
                if j > 0 {
                    front[j][j - 1] = s[j][j - 1];
                }
            }
            let coupled = Self::coupled(i, j);
            unrolled!(for r in 0..D {
                if coupled.contains(&r) {
                    self.multipliers[i][j][r] = couplings[r] * weight;
                    for c in coupled.start..r + 1 {
                        front[r][c] -= self.multipliers[i][j][r] * couplings[c];
                    }
                }
            });
        });
        is_definite.then_some(())
    }

    /// Replaces the lower triangle of `R` by that of `X`.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn solve(&self, x: &mut Matrix<D>) {
        below_diagonal!(for (i, j) in D {
            for r in Self::coupled(i, j) {
                x[i + usize::from(r <= j)][r] -= self.multipliers[i][j][r] * x[i][j];
            }
        });
        unrolled!(for up in 0..D {
            unrolled!(for back in 0..D {
                let (i, j) = (D - 1 - up, D - 1 - back);
                if j < i {
                    x[i][j] *= self.weights[i][j];
                    for r in Self::coupled(i, j) {
                        x[i][j] -= self.multipliers[i][j][r] * x[i + usize::from(r <= j)][r];
                    }
                }
            })
        });
    }

    /// The columns of the front that eliminating the entry `(i, j)` touches. Those up to `j` are
    /// by then in the next row, if there is one.
    #[cfg_attr(not(optimised_for_size), inline(always))]
    fn coupled(i: usize, j: usize) -> core::ops::Range<usize> {
        (if i + 1 < D { 0 } else { j + 1 })..(if j + 2 < i { i - 1 } else { i })
    }
}

/// Reflects both sides of `s` until its lower triangle is that of a tridiagonal matrix, but for
/// stale entries outside the band. `skew` is reflected with it.
#[inline(always)]
fn tridiagonalise<const D: usize>(s: &mut Matrix<D>, skew: &mut Matrix<D>) {
    unrolled!(for first in 0..D {
        if 0 < first && first + 1 < D {
            let (mut normal, mut square) = ([0.0; D], -0.0);
            for i in first..D {
                normal[i] = s[i][first - 1];
                square += normal[i] * normal[i];
            }
            if square > TINY {
                let length = if normal[first] < 0.0 { -sqrt(square) } else { sqrt(square) };
                normal[first] += length;
                let weight = 1.0 / (length * normal[first]);
                reflect(s, true, &normal, weight, first);
                reflect(skew, false, &normal, weight, first);
                s[first][first - 1] = -length;
            }
        }
    });
}

/// `A ← H A H` for `H = I − weight · v vᵀ`, where `v` is zero before the entry `first`. `A` is skew,
/// or else symmetric, and then its earlier rows and columns are left alone.
#[cfg_attr(optimised_for_speed, inline(always))]
fn reflect<const D: usize>(
    a: &mut Matrix<D>,
    symmetric: bool,
    v: &[f32; D],
    weight: f32,
    first: usize,
) {
    let (start, sign) = if symmetric { (first, 1.0) } else { (0, -1.0) };
    let (mut image, mut overlap) = ([0.0; D], -0.0);
    unrolled!(for i in 0..D {
        if i >= start {
            let mut sum = -0.0;
            for j in first..D {
                if symmetric || j != i {
                    sum += a[i][j] * v[j];
                }
            }
            image[i] = sum * weight;
            overlap += image[i] * v[i];
        }
    });
    if symmetric {
        for i in first..D {
            image[i] -= 0.5 * weight * overlap * v[i];
        }
    }
    unrolled!(for i in 0..D {
        if i >= first {
            for j in start..i + usize::from(symmetric) {
                a[i][j] -= sign * v[i] * image[j];
                if j >= first {
                    a[i][j] -= image[i] * v[j];
                }
                a[j][i] = sign * a[i][j];
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use core::array::from_fn;

    use super::*;
    use crate::linalg::{gram, norm, product};
    use crate::random::Generator;
    use crate::testing::assert_close;

    fn skew<const D: usize>(lower: Matrix<D>) -> Matrix<D> {
        let entry = |i: usize, j: usize| if j < i { lower[i][j] } else { 0.0 };
        from_fn(|i| from_fn(|j| entry(i, j) - entry(j, i)))
    }

    /// The solution comes in another basis, so it is judged by what no basis changes.
    #[test]
    fn it_finds_the_matrix_that_made_the_right_side() {
        fn check<const D: usize>() {
            let mut generator = Generator::new(D as u64);
            let mut normal = || from_fn(|_| from_fn(|_| generator.normal() / D as f32));
            let (mut s, x) = (gram::<D>(&normal()), skew(normal()));
            let (sx, xs) = (product(&s, &x), product(&x, &s));
            let mut right = from_fn(|i| from_fn(|j| sx[i][j] + xs[i][j]));
            let invariants = |x: Matrix<D>, right: Matrix<D>| {
                [x, product(&x, &right)].map(|matrix| norm(matrix.as_flattened()))
            };
            let (expected, mut equation) = (invariants(x, right), Lyapunov::EMPTY);
            equation.factor(&mut s, &mut right, 0.0).unwrap();
            let mut found = right;
            equation.solve(&mut found);
            for (found, expected) in invariants(skew(found), right).into_iter().zip(expected) {
                assert_close(found / expected, 1.0, 1e-5);
            }
        }
        check::<3>();
        check::<4>();
        check::<8>();
    }
}
