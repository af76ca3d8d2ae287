//! The kernels' speed on the host: `cargo bench --workspace --bench kernels`.

use std::array::from_fn;

use divan::{Bencher, black_box};
use sdecert_core::bounds::{self, Sample};
use sdecert_core::bures::{BwSgd, Derivatives, ForwardBackward, Gibbs, Loss, Potential};
use sdecert_core::gaussian::Gaussian;
use sdecert_core::{math, random::Generator};

const SIZES: [usize; 3] = [2, 4, 8];

fn main() {
    divan::main();
}

/// With a standard normal mean, and a factor that is the identity plus noise.
fn gaussian<const D: usize>(seed: u64) -> Gaussian<D> {
    let mut generator = Generator::new(seed);
    let factor = from_fn(|i| from_fn(|j| f32::from(i == j) + 0.3 * generator.normal()));
    Gaussian::from_factor(from_fn(|_| generator.normal()), factor).unwrap()
}

fn derivatives<const D: usize>() -> Derivatives<D> {
    let source = gaussian(3);
    Derivatives { gradient: *source.mean(), hessian: source.covariance() }
}

#[divan::bench(consts = SIZES, args = [1.0, 0.01])]
fn w2_at_separation<const D: usize>(bencher: Bencher, separation: f32) {
    let p = gaussian::<D>(1);
    let q = p.geodesic_to(&gaussian(2)).unwrap().at(separation).unwrap();
    bencher.bench(|| black_box(&p).w2(black_box(&q)).unwrap());
}

#[divan::bench(consts = SIZES)]
fn w2_upper<const D: usize>(bencher: Bencher) {
    let (p, q) = (gaussian::<D>(1), gaussian(2));
    bencher.bench(|| black_box(&p).w2_upper(black_box(&q)).unwrap());
}

#[divan::bench(consts = SIZES)]
fn kl_upper<const D: usize>(bencher: Bencher) {
    let (p, q) = (gaussian::<D>(1), gaussian(2));
    bencher.bench(|| black_box(&p).kl_upper(black_box(&q)).unwrap());
}

#[divan::bench(consts = SIZES, args = [f32::INFINITY, 0.5])]
fn bw_sgd_step_clipped_at<const D: usize>(bencher: Bencher, max_variance: f32) {
    let optimiser = BwSgd::new(0.001, max_variance, 100.0).unwrap();
    let derivatives = derivatives::<D>();
    bencher
        .with_inputs(|| gaussian(1))
        .bench_refs(|q| black_box(&optimiser).apply(q, black_box(&derivatives)).unwrap());
}

#[divan::bench(consts = SIZES)]
fn forward_backward_step<const D: usize>(bencher: Bencher) {
    let (optimiser, derivatives) = (ForwardBackward::new(0.1).unwrap(), derivatives::<D>());
    bencher
        .with_inputs(|| gaussian(1))
        .bench_refs(|q| black_box(&optimiser).apply(q, black_box(&derivatives)).unwrap());
}

#[divan::bench(consts = SIZES)]
fn gibbs_means_of_1024_rows<const D: usize>(bencher: Bencher) {
    let (mut generator, prior) = (Generator::new(1), Gaussian::<D>::standard());
    let features: Vec<_> = (0..1024).map(|_| prior.sample(&mut generator)).collect();
    let targets: Vec<_> = (0..1024).map(|_| generator.normal()).collect();
    let loss = Loss::PseudoHuber { width: 1.0 };
    let gibbs = Gibbs::new(loss, &features, &targets, 1024.0, &prior).unwrap();
    bencher.bench(|| gibbs.mean_derivatives(black_box(&prior)));
}

#[divan::bench]
fn normal_draw(bencher: Bencher) {
    let mut generator = Generator::new(1);
    bencher.bench_local(|| generator.normal());
}

#[divan::bench]
fn sin() -> f32 {
    math::sin(black_box(123.4))
}

#[divan::bench]
fn pac_bayes_kl(bencher: Bencher) {
    let sample = Sample::new(1024, 0.05).unwrap();
    bencher
        .bench(|| bounds::pac_bayes_kl(black_box(sample), black_box(0.1), black_box(5.0)).unwrap());
}
