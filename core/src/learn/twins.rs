//! Copies of the filter, each with one coordinate of `w` nudged. Their differences from the centre
//! are the derivatives by the parameters, so nobody writes those either.

use super::posterior::Counts;
use crate::filter::{Comparison, Estimate, Filter, Mean, Parameters, Substep};
use crate::linalg;
use crate::stored::{Stored, stored};
use crate::system::{MAX_NOISE_LEVELS, MAX_PARAMETERS, MAX_PHYSICAL, System};

/// How far a twin's coordinate is from the centre's.
pub const NUDGE: f32 = 1.0 / 64.0;

/// A physical parameter's twin is a mean alone, corrected with the centre's gain. A noise level
/// acts only through the gain, so its twin is a whole filter.
#[derive(Debug, Clone)]
pub struct Twins<const N: usize> {
    pub means: [Mean<N>; MAX_PHYSICAL],
    estimates: [Estimate<N>; MAX_NOISE_LEVELS],
    /// Each parameter as its own twin has it.
    pub nudged: Parameters,
}
stored!(Twins<N> { means, estimates, nudged });

/// What the twins make of one reading.
pub struct Slopes {
    /// `ψ`, the gradient by `w` of the predicted reading.
    pub reading: Parameters,
    /// `κ`, that of the logarithm of its variance.
    pub log_variance: Parameters,
    /// Of the physical parameters' twins.
    innovations: [f32; MAX_PHYSICAL],
}

/// The parameters of the `index`-th twin.
pub fn own(centre: &Parameters, nudged: &[f32], index: usize) -> Parameters {
    let mut own = *centre;
    if let Some((value, nudged)) = own.get_mut(index).zip(nudged.get(index)) {
        *value = *nudged;
    }
    own
}

impl<const N: usize> Twins<N> {
    pub fn restart(&mut self, centre: &Estimate<N>) {
        self.means.fill(centre.mean);
        self.estimates.fill(*centre);
    }

    pub fn are_in_range<Y: System<N>>(&self, Counts { physical, all }: Counts) -> bool {
        self.means.iter().take(physical).all(Mean::is_in_range)
            && self.estimates.iter().zip(physical..all).all(|(twin, _)| twin.is_in_range::<Y>())
    }

    pub fn predict(
        &mut self,
        system: &impl System<N>,
        centre: &Parameters,
        step: &Substep,
        counts: Counts,
    ) {
        for (mean, index) in self.means.iter_mut().zip(0..counts.physical) {
            mean.advance(system, &own(centre, &self.nudged, index), step);
        }
        for (estimate, index) in self.estimates.iter_mut().zip(counts.physical..counts.all) {
            estimate.predict(system, &own(centre, &self.nudged, index), step);
        }
    }

    pub fn compare(
        &self,
        Filter { system, parameters, timeline, .. }: &Filter<impl System<N>, N>,
        (sensor, value): (usize, f32),
        centre: &Comparison<N>,
        counts: Counts,
    ) -> Slopes {
        let mut slopes =
            Slopes { reading: Stored::ZERO, log_variance: Stored::ZERO, innovations: Stored::ZERO };
        let own = |index| own(parameters, &self.nudged, index);
        for index in 0..counts.physical.min(MAX_PHYSICAL) {
            let expected = self.means[index].reads(system, sensor, &timeline.inputs, &own(index));
            slopes.innovations[index] = expected.error(value);
            slopes.reading[index] = (centre.innovation - slopes.innovations[index]) / NUDGE;
        }
        for (estimate, index) in
            self.estimates.iter().zip(counts.physical..counts.all.min(MAX_PARAMETERS))
        {
            let twin = estimate.compare(system, (sensor, value), &timeline.inputs, &own(index));
            slopes.reading[index] = (centre.innovation - twin.innovation) / NUDGE;
            slopes.log_variance[index] =
                2.0 / NUDGE * (twin.variance - centre.variance) / (twin.variance + centre.variance);
        }
        slopes
    }

    /// Takes a reading in, as the centre has with `gain`.
    pub fn correct<Y: System<N>>(
        &mut self,
        Filter { system, parameters, timeline, .. }: &Filter<Y, N>,
        reading: (usize, f32),
        (gain, doubt): (&[f32; N], f32),
        slopes: &Slopes,
        counts: Counts,
    ) {
        for (mean, &innovation) in
            self.means.iter_mut().zip(&slopes.innovations).take(counts.physical)
        {
            mean.add(innovation, gain);
        }
        for (estimate, index) in self.estimates.iter_mut().zip(counts.physical..counts.all) {
            // Worked out again, since keeping ten of them would take more stack than this takes time.
            let own = own(parameters, &self.nudged, index);
            let comparison = estimate.compare(system, reading, &timeline.inputs, &own);
            estimate.correct::<Y>(reading.0, &comparison, doubt);
        }
    }

    /// Moves every mean to where it would be had `w` always been `step` further on.
    pub fn shift(
        &mut self,
        centre: &mut Mean<N>,
        step: &Parameters,
        Counts { physical, all }: Counts,
    ) {
        let mut shift = [0.0; N];
        for (mean, &step) in self.all_means(physical, all).zip(step) {
            let mut gap = linalg::difference(&mean.value(), &centre.value());
            linalg::add_scaled(&mut gap, 1.0, &linalg::difference(&mean.rest(), &centre.rest()));
            linalg::add_scaled(&mut shift, step, &gap);
        }
        self.all_means(physical, all)
            .chain([centre])
            .for_each(|mean| mean.add(1.0 / NUDGE, &shift));
    }

    /// Takes off the whole turns that the centre has lost.
    pub fn unwind(&mut self, turns: &[f32; N], Counts { physical, all }: Counts) {
        self.all_means(physical, all).for_each(|mean| mean.subtract(turns));
    }

    fn all_means(&mut self, physical: usize, all: usize) -> impl Iterator<Item = &mut Mean<N>> {
        let levels = self.estimates.iter_mut().take(all.saturating_sub(physical));
        self.means.iter_mut().take(physical).chain(levels.map(|estimate| &mut estimate.mean))
    }
}
