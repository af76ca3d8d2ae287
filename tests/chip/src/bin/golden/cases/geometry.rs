//! Pairs of Gaussians, and optimiser steps.

use core::array::from_fn;

use sdecert_core::bures::{BwSgd, Derivatives, ForwardBackward};
use sdecert_core::gaussian::{Gaussian, GeometryError};

use super::{Wire, kind};

/// Reads the dimension, and then a case of that size.
pub(super) fn answer(kind: u32, wire: &mut Wire) {
    let [pair, step] = match wire.word() {
        1 => [pair::<1>, step::<1>],
        2 => [pair::<2>, step::<2>],
        3 => [pair::<3>, step::<3>],
        4 => [pair::<4>, step::<4>],
        6 => [pair::<6>, step::<6>],
        8 => [pair::<8>, step::<8>],
        other => panic!("no case has {other} dimensions"),
    };
    if kind == kind::PAIR { pair(wire) } else { step(wire) }
}

impl Wire<'_> {
    fn vector<const D: usize>(&mut self) -> [f32; D] {
        from_fn(|_| self.real())
    }

    fn matrix<const D: usize>(&mut self) -> [[f32; D]; D] {
        from_fn(|_| self.vector())
    }

    /// Whether the matrix is a factor or a covariance, the mean, and the matrix.
    fn gaussian<const D: usize>(&mut self) -> Gaussian<D> {
        let make = if self.word() == 1 { Gaussian::from_factor } else { Gaussian::from_covariance };
        make(self.vector(), self.matrix()).expect("a Gaussian")
    }

    fn say_gaussian<const D: usize>(&mut self, result: Result<Gaussian<D>, GeometryError>) {
        match result {
            Ok(gaussian) => {
                self.say(gaussian.mean());
                self.say(gaussian.factor().as_flattened());
            }
            Err(_) => self.say(&[f32::NAN]),
        }
    }
}

fn pair<const D: usize>(wire: &mut Wire) {
    let (p, q, t) = (wire.gaussian::<D>(), wire.gaussian(), wire.real());
    for result in [q.w2(&p), q.w2_upper(&p), q.kl(&p), q.kl_upper(&p), p.kl(&q)] {
        wire.say_result(result);
    }
    wire.say_gaussian(p.geodesic_to(&q).and_then(|geodesic| geodesic.at(t)));
    wire.say_gaussian(Gaussian::barycentre(&[(1.0 - t, p), (t, q)]));
    wire.say(&p.transport_to(&q).map_or([f32::NAN; D], |map| map.apply(q.mean())));
}

fn step<const D: usize>(wire: &mut Wire) {
    let start = wire.gaussian::<D>();
    let derivatives = Derivatives { gradient: wire.vector(), hessian: wire.matrix() };
    let [step, convexity, mean_limit] = wire.vector();
    let (mut by_sgd, mut by_splitting) = (start, start);
    let sgd = BwSgd::new(step, 1.0 / convexity, mean_limit).expect("valid settings");
    wire.say_gaussian(sgd.apply(&mut by_sgd, &derivatives).map(|()| by_sgd));
    let splitting = ForwardBackward::new(step).expect("a valid step");
    wire.say_gaussian(splitting.apply(&mut by_splitting, &derivatives).map(|()| by_splitting));
}
