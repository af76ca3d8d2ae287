//! A filter's row by sdecert, nalgebra, adskalman and Eigen, on the same models and readings.
//!
//! The peers have our integrator, Jacobians written by hand, and Joseph's update. Like us they take
//! the parameters and the time step afresh in each row. Unlike us they check nothing, gate no
//! outlier, know their count of substeps, and find the transition once for all of those.
#![no_std]
#![no_main]

#[path = "../plants.rs"]
mod plants;

use core::array::from_fn;
use core::mem::replace;

use adskalman::CovarianceUpdateMethod::JosephForm;
use adskalman::{ObservationModel, StateAndCovariance, TransitionModelLinearNoControl};
use nalgebra::{Const, DimMin, SMatrix};
use plants::{CELL, CHAIN, Cell, Chain, Inputs, MOTOR, Matrix, Motor, Plant, Vector};
use sdecert_chip::models::{CLOCK, cell, chain, motor, readings};
use sdecert_chip::{Table, Tally, entry};
use sdecert_core::filter::Filter;
use sdecert_core::math::sqrt;
use sdecert_core::model::Reading;
use sdecert_core::system::System;

const ROWS: usize = 200;
/// How far a peer's means and covariances may lie from ours, in our deviations.
const AGREEMENT: f32 = 0.01;

#[repr(C)]
struct Estimate<const N: usize> {
    mean: Vector<N>,
    covariance: Matrix<N>,
}

#[repr(C)]
struct Row<const Y: usize> {
    seconds: f32,
    from: Inputs,
    to: Inputs,
    readings: Vector<Y>,
}

type Push<P, const N: usize, const Y: usize> = extern "C" fn(&P, &mut Estimate<N>, &Row<Y>);

#[repr(C)]
struct Pushes {
    motor: Push<Motor, 2, 1>,
    cell: Push<Cell, 3, 1>,
    chain: Push<Chain, 6, 3>,
}

#[allow(unsafe_code, reason = "Eigen is C++")]
// SAFETY: `eigen_filter.cpp` defines these constants with the same layout, and its functions touch
// only what their references point to.
unsafe extern "C" {
    safe static EIGEN: Pushes;
    safe static WITH_FAST_MATH: Pushes;
}

/// The transition over one substep, its transpose, and the covariance that the noise adds.
struct Transition<const N: usize>(Matrix<N>, Matrix<N>, Matrix<N>);

#[inline(always)]
fn transition<P: Plant<N, Y>, const N: usize, const Y: usize>(
    plant: &P,
    row: &Row<Y>,
) -> Transition<N> {
    let dt = row.seconds / f32::from(P::SUBSTEPS);
    let (a, g) = (plant.jacobian() * dt, plant.noise().0 * sqrt(dt));
    let mut f = a + a * (a * 0.5 + a * a * (1.0 / 6.0));
    let spread = f.column(P::DRIVEN) * g;
    let mut middle = spread * 0.5;
    middle[P::DRIVEN] += g;
    (0..N).for_each(|i| f[(i, i)] += 1.0);
    let q = middle * middle.transpose() + spread * (1.0 / 12.0) * spread.transpose();
    Transition(f, f.transpose(), q)
}

#[inline(always)]
fn runge_kutta<P: Plant<N, Y>, const N: usize, const Y: usize>(
    plant: &P,
    x: Vector<N>,
    row: &Row<Y>,
    step: u8,
) -> Vector<N> {
    let dt = row.seconds / f32::from(P::SUBSTEPS);
    let inputs = |part: f32| {
        let share = (f32::from(step) + part) / f32::from(P::SUBSTEPS);
        let joined = |i: usize| row.from[i] + share * (row.to[i] - row.from[i]);
        if P::JOINED { from_fn(joined) } else { row.from }
    };
    let k1 = plant.drift(&x, inputs(0.0));
    let k2 = plant.drift(&(x + k1 * (0.5 * dt)), inputs(0.5));
    let k3 = plant.drift(&(x + k2 * (0.5 * dt)), inputs(0.5));
    let k4 = plant.drift(&(x + k3 * dt), inputs(1.0));
    x + (k1 + (k2 + k3) * 2.0 + k4) * (dt / 6.0)
}

extern "C" fn by_nalgebra<P: Plant<N, Y>, const N: usize, const Y: usize>(
    plant: &P,
    estimate: &mut Estimate<N>,
    row: &Row<Y>,
) {
    let Transition(f, transposed, q) = transition(plant, row);
    let Estimate { mean: mut x, covariance: mut p } = *estimate;
    for step in 0..P::SUBSTEPS {
        (x, p) = (runge_kutta(plant, x, row, step), f * p * transposed + q);
    }
    let ((expected, h), r) = (plant.reads(&x, row.to), noise_covariance(plant));
    let pull = p * h.transpose();
    let gain = pull * (h * pull + r).try_inverse().unwrap();
    let keep = Matrix::<N>::identity() - gain * h;
    estimate.mean = x + gain * (row.readings - expected);
    estimate.covariance = keep * p * keep.transpose() + gain * r * gain.transpose();
}

#[inline(always)]
fn noise_covariance<const N: usize, const Y: usize>(plant: &impl Plant<N, Y>) -> Matrix<Y> {
    Matrix::from_diagonal(&plant.noise().1.map(|deviation| deviation * deviation))
}

impl<const N: usize> TransitionModelLinearNoControl<f32, Const<N>> for Transition<N> {
    fn F(&self) -> &Matrix<N> {
        &self.0
    }
    fn FT(&self) -> &Matrix<N> {
        &self.1
    }
    fn Q(&self) -> &Matrix<N> {
        &self.2
    }
}

/// The sensors, linearised at the predicted mean.
struct Observation<const N: usize, const Y: usize> {
    expected: Vector<Y>,
    h: SMatrix<f32, Y, N>,
    transposed: SMatrix<f32, N, Y>,
    r: Matrix<Y>,
}

impl<const N: usize, const Y: usize> ObservationModel<f32, Const<N>, Const<Y>> for Observation<N, Y>
where
    Const<Y>: DimMin<Const<Y>, Output = Const<Y>>,
{
    fn predict_observation(&self, _: &Vector<N>) -> Vector<Y> {
        self.expected
    }
    fn H(&self) -> &SMatrix<f32, Y, N> {
        &self.h
    }
    fn HT(&self) -> &SMatrix<f32, N, Y> {
        &self.transposed
    }
    fn R(&self) -> &Matrix<Y> {
        &self.r
    }
}

type Belief<const N: usize> = StateAndCovariance<f32, Const<N>>;

/// Its two models are called directly, which spares the dynamic calls of its filter type.
extern "C" fn by_adskalman<P: Plant<N, Y>, const N: usize, const Y: usize>(
    plant: &P,
    estimate: &mut Estimate<N>,
    row: &Row<Y>,
) where
    Const<Y>: DimMin<Const<Y>, Output = Const<Y>>,
{
    let model = transition(plant, row);
    let mut prior = Belief::<N>::new(estimate.mean, estimate.covariance);
    for step in 0..P::SUBSTEPS {
        let mean = runge_kutta(plant, *prior.state(), row, step);
        prior = Belief::<N>::new(mean, model.predict(&prior).inner().1);
    }
    let (expected, h) = plant.reads(prior.state(), row.to);
    let sensors =
        Observation { expected, h, transposed: h.transpose(), r: noise_covariance(plant) };
    let posterior = ObservationModel::<f32, Const<N>, Const<Y>>::update(
        &sensors,
        &prior,
        &row.readings,
        JosephForm,
    );
    (estimate.mean, estimate.covariance) = posterior.unwrap().inner();
}

#[entry]
fn main() -> ! {
    Table::run(|table| {
        compare(table, "motor", motor::Motor, &MOTOR, |eigen| eigen.motor);
        compare(table, "cell", cell::Cell, &CELL, |eigen| eigen.cell);
        compare(table, "chain", chain::Chain, &CHAIN, |eigen| eigen.chain);
    })
}

/// The first row has no step, and is not counted. `count_filter` holds our count to its budget.
fn compare<P: Plant<N, Y>, const N: usize, const Y: usize>(
    table: &mut Table,
    name: &str,
    system: impl System<N> + Copy,
    plant: &P,
    among: fn(&Pushes) -> Push<P, N, Y>,
) where
    Const<Y>: DimMin<Const<Y>, Output = Const<Y>>,
{
    let work = format_args!("A filter's row, {name}, generated");
    let start = || {
        let (mut ours, mut rest) =
            (Filter::new(system, CLOCK).unwrap(), readings(system, plant.noise().1[0]));
        let first = rest.next().unwrap();
        ours.push(&first);
        (ours, first, rest.take(ROWS), Tally::default())
    };
    let (mut ours, _, rest, mut calls) = start();
    for reading in rest {
        assert_eq!(calls.count(|| ours.push(&reading)).substeps(), P::SUBSTEPS);
    }
    table.row(work, calls.mean(), u32::MAX);

    for (peer, push) in [
        ("nalgebra", by_nalgebra as Push<P, N, Y>),
        ("adskalman", by_adskalman),
        ("Eigen", among(&EIGEN)),
        ("Eigen, -ffast-math", among(&WITH_FAST_MATH)),
    ] {
        let (mut ours, mut last, rest, mut calls) = start();
        let mut theirs = Estimate::of(&ours);
        for reading in rest {
            let row = Row::between(&replace(&mut last, reading), &reading);
            calls.count(|| push(plant, &mut theirs, &row));
            ours.push(&reading);
            let apart = Estimate::of(&ours).distance_to(&theirs);
            assert!(apart <= AGREEMENT, "{name}, row {}: {peer} is {apart} off", reading.ticks());
        }
        table.peer(work, peer, calls.mean());
    }
}

impl<const Y: usize> Row<Y> {
    fn between(last: &Reading, next: &Reading) -> Self {
        let [from, to] = [last, next].map(|reading| from_fn(|i| reading.input(i).unwrap()));
        let readings = Vector::<Y>::from_fn(|y, _| next.sensor(y).unwrap());
        Self { seconds: (next.ticks() - last.ticks()) as f32, from, to, readings }
    }
}

impl<const N: usize> Estimate<N> {
    fn of(filter: &Filter<impl System<N>, N>) -> Self {
        let upper = Matrix::<N>::from(filter.factor());
        Self { mean: filter.mean().into(), covariance: upper.tr_mul(&upper) }
    }

    /// The Euclidean norm of all differences, with each state in units of our deviation.
    fn distance_to(&self, other: &Self) -> f32 {
        // No noise drives the cell's `v1`, whose deviation falls below its mean's last digit.
        let scale = self.covariance.diagonal().map(|variance| sqrt(variance).max(1e-6));
        let means = (self.mean - other.mean).component_div(&scale);
        let rest = (self.covariance - other.covariance).component_div(&(scale * scale.transpose()));
        sqrt(means.norm_squared() + rest.norm_squared())
    }
}
