//! Dispatch from a window, which knows its size at run time, to the sweeps compiled for that size.

use super::error::{PathError, Result};
use super::memory::Slots;
use super::pass::{Pass, Problem, Transition};
use super::plan::{Plan, Start};
use super::sweep::Sweep;
use crate::math;
use crate::model::{MAX_STATES, Point};
use crate::sde::{Moments, Sde, SdeError, checked_diffusion};

type Run<S> = fn(&S, &Problem<'_>, &mut Pass, Slots<&mut [f32]>, f32, usize) -> bool;
type Inspect<S> = fn(&S, &Problem<'_>, &Slots<&[f32]>, usize) -> Option<Transition>;

/// What a window needs of a model of type `S`.
pub(super) struct Engine<S> {
    /// The deviation of one step's noise in each state.
    pub noise: [f32; MAX_STATES],
    /// Whether a fit's KL is exact.
    pub exact: bool,
    pub run: Run<S>,
    pub transition: Inspect<S>,
    pub next_start: fn(&S, &Problem<'_>, &[f32]) -> Option<Start>,
}

impl<S> Engine<S> {
    pub fn new<const D: usize>(sde: &S, plan: &Plan) -> Result<Self>
    where
        S: Sde<D>,
    {
        plan.check()?;
        let diffusion = checked_diffusion(sde).map_err(|error| match error {
            SdeError::Domain { input } => PathError::Setting { name: input },
            SdeError::Diverged => PathError::Diverged { step: 0 },
        })?;
        if plan.shape.states != D {
            return Err(PathError::Setting { name: "states" });
        }
        if plan.lags().len() < sde.lags().len() {
            return Err(PathError::Setting { name: "lags" });
        }
        let mut noise = [0.0; MAX_STATES];
        for state in 0..D {
            noise[state] = diffusion[state] * math::sqrt(plan.shape.period);
            if diffusion[state] == 0.0 && !matches!(sde.degree(state), Some(0 | 1)) {
                return Err(PathError::NoiselessNonlinear { state });
            }
            if diffusion[state] != 0.0 && !(noise[state] * noise[state]).is_normal() {
                return Err(PathError::Setting { name: "diffusion" });
            }
        }
        let anywhere = Moments::independent([0.0; D], [1.0; D]);
        Ok(Self {
            noise,
            exact: sde.linearise(&anywhere, &Point::default(), 0.0).exact,
            run: |sde, problem, pass, slots, beta, count| {
                Sweep::new(sde, problem).run(pass, slots, beta, count)
            },
            transition: |sde, problem, slots, step| {
                Sweep::new(sde, problem).transition(slots, step)
            },
            next_start: |sde, problem, work| Sweep::new(sde, problem).next_start(work),
        })
    }
}
