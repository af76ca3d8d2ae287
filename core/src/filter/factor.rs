//! A covariance as `L D Lᵀ`, with `L` unit lower triangular, and the two things that happen to it.
//! Neither subtracts one variance from another, so it stays positive semidefinite in f32.

use super::plan::{Planned, Row, each};
use crate::linalg::Matrix;
use crate::math;
use crate::stored::{Stored, Visitor};
use crate::system::System;

/// A variance below this counts as 0, which keeps slow subnormal numbers out of the factor.
const NEGLIGIBLE: f32 = 1e-36;
/// The start of a sum: the one zero whose addition the compiler drops.
const NOTHING: f32 = -0.0;
const BLOCKS: usize = 3;

/// `D` on the diagonal, and `L` below it.
#[derive(Debug, Clone, Copy)]
pub struct Factor<const N: usize>(Matrix<N>);

impl<const N: usize> Stored for Factor<N> {
    const ZERO: Self = Self(Stored::ZERO);
    const WORDS: Option<usize> = Some(N * N);

    fn walk(&mut self, visit: Visitor) {
        // Adding 0 gives every zero the same sign.
        self.0.as_flattened_mut().iter_mut().for_each(|entry| *entry += 0.0);
        self.0.walk(visit);
    }
}

/// A gradient `H` as the factor sees it.
pub struct Projection<const N: usize> {
    /// `f = LᵀH`.
    along: [f32; N],
    /// Those of its entries that are not always zero.
    live: Row,
}

impl<const N: usize> Factor<N> {
    pub fn diagonal(deviations: [f32; N]) -> Self {
        let mut factor = Self::ZERO;
        for i in 0..N {
            factor.0[i][i] = deviations[i] * deviations[i];
        }
        factor
    }

    /// `L √D`.
    pub fn root(&self) -> Matrix<N> {
        let mut root = [[0.0; N]; N];
        for j in 0..N {
            root[j][j] = math::sqrt(self.0[j][j]);
            for i in j + 1..N {
                root[i][j] = self.0[i][j] * root[j][j] + 0.0;
            }
        }
        root
    }

    /// The sum of the states' variances. It is finite only if every entry is.
    #[inline(always)]
    pub fn trace<Y: System<N>>(&self) -> f32 {
        let (factor, mut trace) = (&self.0, NOTHING);
        each!(Y, j in N {
            trace += factor[j][j];
            each!(Y, i in N {
                if i > j {
                    trace += factor[j][j] * factor[i][j] * factor[i][j];
                }
            });
        });
        trace
    }

    /// Moves on by `h` seconds, given the drift's Jacobian `A` and the diffusions `σ`.
    ///
    /// The transition is `I + F`, with `F = hA + (hA)²/2 + (hA)³/6`. With two-point quadrature of the
    /// noise, the covariance is `Σ Bₖ Wₖ Bₖᵀ` over three blocks: `(I + F) L` weighted by `D`,
    /// `(I + F/2) σ` by `h`, and `F σ` by `h/12`.
    #[inline(always)]
    pub fn propagate<Y: System<N>>(&mut self, jacobian: &Matrix<N>, sigma: &[f32; N], h: f32) {
        let (plan, f) = (Y::PLAN, change::<Y, N>(jacobian, h));
        let (mut rows, mut weights) = ([[[NOTHING; N]; BLOCKS]; N], [[h; N]; BLOCKS]);
        each!(Y, j in N {
            (weights[0][j], weights[2][j]) = (self.0[j][j], h * (1.0 / 12.0));
            each!(Y, i in N {
                let mut moved = f[i][j];
                each!(Y, k in N {
                    if k > j && Y::has(plan.change[i], k) {
                        moved += f[i][k] * self.0[k][j];
                    }
                });
                if i >= j {
                    moved += if i == j { 1.0 } else { self.0[i][j] };
                }
                rows[i][0][j] = moved;
                if Y::has(plan.diffusion, j) && Y::has(plan.change[i], j) {
                    rows[i][2][j] = f[i][j] * sigma[j];
                    rows[i][1][j] = 0.5 * rows[i][2][j];
                }
            });
            if Y::has(plan.diffusion, j) {
                rows[j][1][j] += sigma[j];
            }
        });
        self.triangulate::<Y>(&mut rows, &weights);
    }

    /// Weighted modified Gram-Schmidt on the rows of the blocks (Thornton and Bierman 1977).
    #[inline(always)]
    fn triangulate<Y: System<N>>(
        &mut self,
        rows: &mut [[[f32; N]; BLOCKS]; N],
        weights: &[[f32; N]; BLOCKS],
    ) {
        each!(Y, i in N {
            let (live, pivot) = (&Y::PLAN.blocks[i], rows[i]);
            let (mut weighted, mut variance) = (pivot, NOTHING);
            each!(Y, block in BLOCKS { each!(Y, k in N {
                if Y::has(live[i], block * N + k) {
                    weighted[block][k] *= weights[block][k];
                    variance += weighted[block][k] * pivot[block][k];
                }
            })});
            let (variance, inverse) =
                if variance < NEGLIGIBLE { nothing_left() } else { (variance, 1.0 / variance) };
            self.0[i][i] = variance;
            each!(Y, j in N { if j > i {
                let mut along = NOTHING;
                each!(Y, block in BLOCKS { each!(Y, k in N {
                    if Y::has(live[i], block * N + k) && Y::has(live[j], block * N + k) {
                        along += weighted[block][k] * rows[j][block][k];
                    }
                })});
                self.0[j][i] = along * inverse;
                each!(Y, block in BLOCKS { each!(Y, k in N {
                    if Y::has(live[i], block * N + k) {
                        rows[j][block][k] -= self.0[j][i] * pivot[block][k];
                    }
                })});
            }});
        });
    }

    /// Also returns the variance of `H · x`. Of `gradient`, only the `live` entries are read.
    #[inline(always)]
    pub fn project<Y: System<N>>(&self, gradient: &[f32; N], live: Row) -> (Projection<N>, f32) {
        let (mut along, mut variance) = ([NOTHING; N], NOTHING);
        each!(Y, j in N {
            each!(Y, i in N {
                if i >= j && Y::has(live, i) {
                    along[j] += if i == j { gradient[j] } else { self.0[i][j] * gradient[i] };
                }
            });
            if Y::has(live.times_lower(), j) {
                variance += self.0[j][j] * along[j] * along[j];
            }
        });
        (Projection { along, live: live.times_lower() }, variance)
    }

    /// Conditions on one reading of `H · x` whose noise has this variance (Bierman 1977), and
    /// returns the gain.
    #[inline(always)]
    pub fn condition<Y: System<N>>(&mut self, of: &Projection<N>, noise: f32) -> [f32; N] {
        // The gain of the columns so far, which stays in range however small the noise is.
        let (mut gain, mut total) = ([NOTHING; N], noise + f32::MIN_POSITIVE);
        each!(Y, back in N {
            let j = N - 1 - back;
            if Y::has(of.live, j) {
                let pull = self.0[j][j] * of.along[j];
                let next = total + pull * of.along[j];
                let keep = total / next;
                (gain[j], total) = (pull / next, next);
                self.0[j][j] *= keep;
                each!(Y, i in N { if i > j {
                    let old = self.0[i][j];
                    if Y::has(of.live, j + 1) {
                        self.0[i][j] -= of.along[j] * gain[i];
                        gain[i] *= keep;
                    }
                    gain[i] += old * gain[j];
                }});
            }
        });
        gain
    }
}

/// A branch that is never taken costs less than a choice between two values.
#[inline(always)]
fn nothing_left() -> (f32, f32) {
    core::hint::cold_path();
    (0.0, 0.0)
}

/// `F = hA + (hA)² (I/2 + hA/6)`.
#[inline(always)]
fn change<Y: System<N>, const N: usize>(jacobian: &Matrix<N>, h: f32) -> Matrix<N> {
    let plan = Y::PLAN;
    let [mut a, mut square, mut rest] = [[[NOTHING; N]; N]; 3];
    each!(Y, i in N {
        each!(Y, j in N {
            if Y::has(plan.jacobian[i], j) {
                a[i][j] = jacobian[i][j] * h;
                rest[i][j] = a[i][j] * (1.0 / 6.0);
            }
        });
        rest[i][i] += 0.5;
    });
    let mut f = a;
    each!(Y, i in N {
        each!(Y, k in N { each!(Y, j in N {
            if Y::has(plan.jacobian[i], k) && Y::has(plan.jacobian[k], j) {
                square[i][j] += a[i][k] * a[k][j];
            }
        })});
        each!(Y, k in N { each!(Y, j in N {
            if Y::has(plan.square[i], k) && (k == j || Y::has(plan.jacobian[k], j)) {
                f[i][j] += square[i][k] * rest[k][j];
            }
        })});
    });
    f
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix4, Vector4};
    use proptest::prelude::*;

    use super::*;
    use crate::blob::Equations;
    use crate::testing::seeded;

    /// Any system that declares no zeros.
    type Dense = Equations<[u8; 0], 4>;

    /// `L`, `A` and `σ` for states in units that differ by up to 10¹².
    fn steps() -> impl Strategy<Value = (Factor<4>, Matrix<4>, [f32; 4])> {
        let rows = || prop::array::uniform4(prop::array::uniform4(-1f32..1.0));
        let parts = (rows(), rows(), prop::array::uniform4(-1f32..1.0));
        (parts, prop::array::uniform4(-6i32..=6)).prop_map(|((mut l, mut a, mut sigma), powers)| {
            let units = powers.map(|power| 10f32.powi(power));
            for i in 0..4 {
                for j in 0..4 {
                    a[i][j] *= units[i] / units[j];
                    l[i][j] *=
                        if i == j { l[i][i] * units[i] * units[i] } else { units[i] / units[j] };
                }
                sigma[i] *= units[i];
            }
            (Factor(l), a, sigma)
        })
    }

    fn wide(rows: &Matrix<4>) -> Matrix4<f64> {
        Matrix4::from_fn(|i, j| rows[i][j].into())
    }

    fn covariance(factor: &Factor<4>) -> Matrix4<f64> {
        wide(&factor.root()) * wide(&factor.root()).transpose()
    }

    /// The largest difference, with each state in units of its deviation under `scale`.
    fn distance(a: &Matrix4<f64>, b: &Matrix4<f64>, scale: &Matrix4<f64>) -> f64 {
        let scaled = |i, j| (a[(i, j)] - b[(i, j)]).abs() / (scale[(i, i)] * scale[(j, j)]).sqrt();
        Matrix4::from_fn(scaled).iter().copied().fold(0.0, f64::max)
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_step_gives_the_covariance_of_its_formula((mut factor, a, sigma) in steps()) {
            let (h, one, a_h) = (0.25, Matrix4::identity(), wide(&a) * 0.25);
            let f = a_h + a_h * a_h / 2.0 + a_h * a_h * a_h / 6.0;
            let q = Matrix4::from_diagonal(&Vector4::from(sigma).map(|s| f64::from(s).powi(2) * h));
            let expected = (one + f) * covariance(&factor) * (one + f).transpose()
                + (one + f / 2.0) * q * (one + f / 2.0).transpose()
                + f * q * f.transpose() / 12.0;
            factor.propagate::<Dense>(&a, &sigma, 0.25);
            prop_assert!(distance(&covariance(&factor), &expected, &expected) < 1e-6);
            prop_assert!((f64::from(factor.trace::<Dense>()) / expected.trace() - 1.0).abs() < 1e-6);
        }

        #[test]
        fn conditioning_is_kalmans_update(
            (mut factor, ..) in steps(), h in prop::array::uniform4(-1f32..1.0), power in -12i32..=3,
        ) {
            let (prior, noise) = (covariance(&factor), 10f32.powi(power));
            let h = Vector4::from_fn(|i, _| h[i] / prior[(i, i)].sqrt() as f32);
            let (projection, _) = factor.project::<Dense>(&h.into(), Dense::gradient(0));
            let gain = factor.condition::<Dense>(&projection, noise);

            let pull = prior * h.map(f64::from);
            let expected = pull / (pull.dot(&h.map(f64::from)) + f64::from(noise));
            let posterior = prior - expected * pull.transpose();
            prop_assert!(distance(&covariance(&factor), &posterior, &prior) < 1e-5);
            for i in 0..4 {
                prop_assert!((f64::from(gain[i]) - expected[i]).abs() < 1e-4 * prior[(i, i)].sqrt());
            }
        }
    }

    #[test]
    fn a_sharp_reading_leaves_its_own_variance_where_the_plain_update_leaves_none() {
        let mut factor = Factor::diagonal([100.0; 4]);
        let (projection, _) = factor.project::<Dense>(&[1.0, 0.0, 0.0, 0.0], Dense::gradient(0));
        factor.condition::<Dense>(&projection, 1e-4);
        assert!((factor.root()[0][0] - 0.01).abs() < 1e-8);
    }
}
