//! W2 and Algorithm 1's step by sdecert, nalgebra and Eigen, from the same Cholesky factors.
//!
//! The peers check no input and use the difference of traces for W2, which is their quickest route.
#![no_std]
#![no_main]

#[path = "../geometry.rs"]
mod geometry;

use geometry::{CLIP_ACTIVE, CLIP_IDLE, close_pairs, count_step, count_w2, pairs, steps};
use nalgebra::{ComplexField, SMatrix, SVector};
use sdecert_chip::{Table, Tally, entry};
use sdecert_core::gaussian::Gaussian;

/// How far a peer's answer may lie from ours, in W2. The Gaussians' spreads are 1 to 10.
const AGREEMENT: f32 = 1e-3;

/// A mean with a factor, or a gradient with a Hessian.
#[repr(C)]
struct Moments<const D: usize> {
    vector: SVector<f32, D>,
    matrix: SMatrix<f32, D, D>,
}

impl<const D: usize> Moments<D> {
    fn new(vector: &[f32; D], rows: &[[f32; D]; D]) -> Self {
        Self { vector: (*vector).into(), matrix: SMatrix::from_fn(|i, j| rows[i][j]) }
    }

    fn of(gaussian: &Gaussian<D>) -> Self {
        Self::new(gaussian.mean(), gaussian.factor())
    }

    fn w2_given(&self, other: &Self, nuclear_norm: f32) -> f32 {
        let traces = self.matrix.norm_squared() + other.matrix.norm_squared();
        ((self.vector - other.vector).norm_squared() + traces - 2.0 * nuclear_norm).sqrt()
    }
}

type Distance<const D: usize> = extern "C" fn(&Moments<D>, &Moments<D>) -> f32;

/// One library's code for one dimension.
#[repr(C)]
struct Routes<const D: usize> {
    by_eigenvalues: Distance<D>,
    by_svd: Distance<D>,
    /// The settings are the step size and the limits on the variance and on the mean.
    step: extern "C" fn(&mut Moments<D>, &Moments<D>, &[f32; 3]),
}

#[allow(unsafe_code, reason = "Eigen is C++")]
// SAFETY: `eigen.cpp` defines these constants with the same layout, and its functions touch only
// what their references point to.
unsafe extern "C" {
    safe static EIGEN_2: Routes<2>;
    safe static EIGEN_3: Routes<3>;
    safe static EIGEN_4: Routes<4>;
    safe static EIGEN_6: Routes<6>;
    safe static EIGEN_8: Routes<8>;
}

/// Eigen links these for sizes far above ours.
#[allow(unsafe_code, reason = "C's names")]
mod no_heap {
    // SAFETY: nothing else in the image has either name.
    #[unsafe(no_mangle)]
    extern "C" fn malloc(size: usize) -> *mut u8 {
        panic!("Eigen asked for {size} bytes of heap")
    }

    #[unsafe(no_mangle)]
    extern "C" fn free(_: *mut u8) {}
}

/// A macro, because nalgebra's decompositions are not generic over a const dimension.
macro_rules! nalgebra_routes {
    ($d:literal) => {{
        extern "C" fn by_eigenvalues(p: &Moments<$d>, q: &Moments<$d>) -> f32 {
            let cross = q.matrix.tr_mul(&p.matrix);
            let squares = cross.tr_mul(&cross).symmetric_eigenvalues();
            p.w2_given(q, squares.iter().map(|square| square.abs().sqrt()).sum())
        }

        extern "C" fn by_svd(p: &Moments<$d>, q: &Moments<$d>) -> f32 {
            p.w2_given(q, q.matrix.tr_mul(&p.matrix).singular_values_unordered().sum())
        }

        extern "C" fn step(q: &mut Moments<$d>, derivatives: &Moments<$d>, settings: &[f32; 3]) {
            let [size, max_variance, max_mean_norm] = *settings;
            q.vector = (q.vector - derivatives.vector * size).cap_magnitude(max_mean_norm);
            let mut inverse = SMatrix::<f32, $d, $d>::identity();
            q.matrix.solve_lower_triangular_unchecked_mut(&mut inverse);
            let moved = q.matrix + (inverse.transpose() - derivatives.matrix * q.matrix) * size;
            let mut eigen = (moved * moved.transpose()).symmetric_eigen();
            eigen.eigenvalues.apply(|value| *value = value.clamp(0.0, max_variance));
            q.matrix = eigen.recompose().cholesky().unwrap().unpack();
        }

        Routes { by_eigenvalues, by_svd, step }
    }};
}

#[entry]
fn main() -> ! {
    Table::run(|table| {
        compare(table, &nalgebra_routes!(2), &EIGEN_2);
        compare(table, &nalgebra_routes!(3), &EIGEN_3);
        compare(table, &nalgebra_routes!(4), &EIGEN_4);
        compare(table, &nalgebra_routes!(6), &EIGEN_6);
        compare(table, &nalgebra_routes!(8), &EIGEN_8);
    })
}

/// `count_geometry` holds our counts to their budgets, so they have none here.
fn compare<const D: usize>(table: &mut Table, nalgebra: &Routes<D>, eigen: &Routes<D>) {
    let work = format_args!("W2, d = {D}");
    table.row(work, count_w2(pairs::<D>()), u32::MAX);
    table.peer(work, "nalgebra, eigenvalues", peers_w2(nalgebra.by_eigenvalues));
    table.peer(work, "nalgebra, SVD", peers_w2(nalgebra.by_svd));
    table.peer(work, "Eigen, eigenvalues", peers_w2(eigen.by_eigenvalues));
    table.peer(work, "Eigen, SVD", peers_w2(eigen.by_svd));
    // Their difference of traces cancels here, so only its cost is compared.
    let (work, mut calls) = (format_args!("W2 of a close pair, d = {D}"), Tally::default());
    table.row(work, count_w2(close_pairs::<D>(0.01)), u32::MAX);
    for (p, q) in close_pairs::<D>(0.01) {
        let (first, second) = (Moments::of(&p), Moments::of(&q));
        calls.count(|| (eigen.by_eigenvalues)(&first, &second));
    }
    table.peer(work, "Eigen, eigenvalues", calls.mean());
    for (clip, headroom) in [("", CLIP_IDLE), (", clip active", CLIP_ACTIVE)] {
        let work = format_args!("Algorithm 1's step{clip}, d = {D}");
        table.row(work, count_step(steps::<D>(headroom)), u32::MAX);
        table.peer(work, "nalgebra", peers_step(nalgebra, headroom));
        table.peer(work, "Eigen", peers_step(eigen, headroom));
    }
}

fn peers_w2<const D: usize>(distance: Distance<D>) -> u32 {
    let mut calls = Tally::default();
    for (p, q) in pairs::<D>() {
        let (first, second) = (Moments::of(&p), Moments::of(&q));
        let (theirs, ours) = (calls.count(|| distance(&first, &second)), p.w2(&q).unwrap());
        assert!((theirs - ours).abs() <= AGREEMENT, "W2 is {theirs}, and ours {ours}");
    }
    calls.mean()
}

fn peers_step<const D: usize>(routes: &Routes<D>, headroom: f32) -> u32 {
    let mut calls = Tally::default();
    for step in steps::<D>(headroom) {
        let (mut theirs, mut ours) = (Moments::of(&step.from), step.from);
        let derivatives = Moments::new(&step.derivatives.gradient, &step.derivatives.hessian);
        let settings = [step.size, step.max_variance, step.max_mean_norm];
        calls.count(|| (routes.step)(&mut theirs, &derivatives, &settings));
        step.optimiser().apply(&mut ours, &step.derivatives).unwrap();
        let theirs = Gaussian::from_factor(theirs.vector.into(), theirs.matrix.transpose().into());
        let apart = ours.w2(&theirs.unwrap()).unwrap();
        assert!(apart <= AGREEMENT, "the steps end {apart} apart");
    }
    calls.mean()
}
