//! Copies of the filter, each with one coordinate of `w` nudged. Their differences from the centre
//! are the derivatives by the parameters, so nobody writes those either.

use core::ops::Range;

use super::posterior::Counts;
use crate::filter::{Comparison, Estimate, Filter, Mean, Parameters, Substep};
use crate::linalg;
use crate::stored::{Stored, stored};
use crate::system::{MAX_NOISE_LEVELS, MAX_PARAMETERS, MAX_PHYSICAL, System};

/// How far a twin's coordinate is from the centre's.
pub const NUDGE: f32 = 1.0 / 64.0;
/// So many means share one pass through a blob's instructions. Two teams hold the most twins and
/// their centre, and one pays from about half full.
const TEAM: usize = 7;
/// A chip's build for size has no flash or stack to spare for them.
const HAS_TEAMS: bool = cfg!(any(optimised_for_speed, not(target_os = "none")));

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
    innovations: Parameters,
}

/// Shows `visit` each of the `twins` with its index and its own parameters.
#[inline(always)]
pub fn each_twin<T>(
    twins: impl Iterator<Item = T>,
    (centre, nudged): (&Parameters, &[f32]),
    indices: Range<usize>,
    mut visit: impl FnMut(T, usize, &Parameters),
) {
    let (mut own, end) = (*centre, indices.end.min(nudged.len()).min(MAX_PARAMETERS));
    for (twin, index) in twins.zip(indices.start..end) {
        own[index] = nudged[index];
        visit(twin, index, &own);
        own[index] = centre[index];
    }
}

/// Moves on by one step `CENTRES` means, 0 or 1, and the twins of the `physical` parameters after them.
#[inline(always)]
pub fn advance<const CENTRES: usize, Y: System<N>, const N: usize>(
    means: &mut [Mean<N>],
    system: &Y,
    (centre, nudged): (&Parameters, &[f32]),
    (step, physical): (&Substep, usize),
) {
    let (physical, mut done) = (physical.min(MAX_PHYSICAL), 0);
    let means = &mut means[..CENTRES + physical];
    if const { Y::IS_INTERPRETED && HAS_TEAMS } {
        for team in means.chunks_mut(TEAM).filter(|team| team.len() >= TEAM / 2) {
            let mut own = [*centre; TEAM];
            for own in own.iter_mut().take(team.len()) {
                if let Some(index) = usize::checked_sub(done, CENTRES) {
                    own[index] = nudged[index];
                }
                done += 1;
            }
            Mean::advance_together(team, system, own.each_ref(), step);
        }
    }
    if done < CENTRES {
        means[0].advance(system, centre, step);
        done = CENTRES;
    }
    each_twin(
        means[done..].iter_mut(),
        (centre, nudged),
        done - CENTRES..physical,
        |twin, _, own| {
            twin.advance(system, own, step);
        },
    );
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
        let (values, Counts { physical, all }) = ((centre, &self.nudged[..]), counts);
        advance::<0, _, N>(&mut self.means, system, values, (step, physical));
        each_twin(self.estimates.iter_mut(), values, physical..all, |estimate, _, own| {
            estimate.predict(system, own, step);
        });
    }

    pub fn compare(
        &self,
        Filter { system, parameters, timeline, .. }: &Filter<impl System<N>, N>,
        (sensor, value): (usize, f32),
        centre: &Comparison<N>,
        Counts { physical, all }: Counts,
    ) -> Slopes {
        let mut slopes = Slopes { reading: Stored::ZERO, innovations: Stored::ZERO };
        let levels = self.estimates.iter().map(|estimate| &estimate.mean);
        let means = self.means.iter().take(physical).chain(levels);
        each_twin(means, (parameters, &self.nudged), 0..all, |mean, index, own| {
            let expected =
                mean.reads_near(system, (sensor, &centre.gradient), &timeline.inputs, own);
            slopes.innovations[index] = expected.error(value);
            slopes.reading[index] = (centre.innovation - slopes.innovations[index]) / NUDGE;
        });
        slopes
    }

    /// Takes a reading in, as the `centre` has with `gain`. Returns `κ`, the gradient by `w` of the
    /// logarithm of the reading's variance.
    pub fn correct<Y: System<N>>(
        &mut self,
        Filter { system, parameters, timeline, .. }: &Filter<Y, N>,
        reading: (usize, f32),
        (centre, gain, doubt): (&Comparison<N>, &[f32; N], f32),
        slopes: &Slopes,
        Counts { physical, all }: Counts,
    ) -> Parameters {
        for (mean, &innovation) in self.means.iter_mut().zip(&slopes.innovations).take(physical) {
            mean.add(innovation, gain);
        }
        let (values, mut kappa) = ((parameters, &self.nudged[..]), Parameters::ZERO);
        each_twin(self.estimates.iter_mut(), values, physical..all, |estimate, index, own| {
            let twin = estimate.compare(system, reading, &timeline.inputs, own);
            kappa[index] =
                2.0 / NUDGE * (twin.variance - centre.variance) / (twin.variance + centre.variance);
            estimate.correct::<Y>(reading.0, &twin, doubt);
        });
        kappa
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
