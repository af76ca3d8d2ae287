//! Recomputes a result from its evidence.
//!
//! A fit is repeatable, so the evidence holds the readings and not the thousands of numbers of a
//! law. The device's code fits them again, and is trusted for nothing: a certificate holds for any
//! law, and the f64 reference finds that law's moments, its KL, its misses and the bounds.

use nalgebra::DMatrix;
use sdecert_core::blob::Dynamics;
use sdecert_core::random::Generator;
use sdecert_core::reconstruct::{Certificate, Path, PathError, Purpose, Window};
use serde::Deserialize;

use super::result::{Family, Instants, Measured, Reading, Shown, Span, WindowFindings};
use super::session::measured;
use super::setup::{Setup, mistake};
use super::{rounding, sparse};
use crate::failure::{Failure, Result};
use crate::jobs::list::{Few, List, MAX_VALUES};
use crate::jobs::{UNNAMED, failed};
use crate::model::{self, Signal, Values};
use crate::reference::bounds::hold_out;
use crate::reference::path::{Judge, Law, Prior};

/// Covers the reference's own rounding.
const SLACK: f64 = 1e-9;

/// The answer lists the objections to no more windows than this.
const MOST_WINDOWS_REFUSED: usize = 100;

type Blob = Dynamics<Vec<u8>>;

#[derive(Deserialize)]
struct Stated {
    kind: Option<String>,
    model: String,
    generator: String,
    rows: Rows,
    rows_unused: u64,
    span: Option<Span>,
    rounding: Option<f64>,
    no_drawn_certificate_because: Option<String>,
    seed: u64,
    fit: Family,
    instants: Instants,
    steps: u32,
    confidence: f64,
    radius: Option<f64>,
    states: List<Measured>,
    windows: List<WindowFindings>,
    evidence: Evidence,
}

#[derive(Deserialize)]
struct Rows {
    read: u64,
}

#[derive(Deserialize)]
struct Evidence {
    model: String,
    largest: Option<Few<f32>>,
    windows: List<Shown>,
}

/// The ways in which a result does not follow from its evidence.
pub fn check(result: &str) -> Result<Vec<String>> {
    let stated: Stated = serde_json::from_str(result).map_err(|error| {
        Failure::input(format!("this is not a whole result of reconstruct ({error})"))
    })?;
    let model = model::parse(UNNAMED, &stated.evidence.model)?;
    let setup = Setup::new(&model, stated.fit, stated.instants)?;
    let mut objections = stated.contradictions(&setup);

    let shown = &stated.evidence.windows;
    let room = shown.iter().map(|window| window.fit.len().max(window.audit.len())).max();
    // A board may lend a larger arena than ours, but what is allocated here must have a limit.
    let plan = setup.plan(room.unwrap_or(0).clamp(1, setup.room(MAX_VALUES)? as usize) as u32)?;
    let window =
        Window::from_blob(setup.dynamics.clone(), plan, vec![0.0; plan.floats()], stated.seed);
    let window = window.map_err(|error| mistake(&model, error))?;
    let largest = stated.evidence.largest.as_deref();
    let mut check =
        Check { setup: &setup, largest, window, elapsed: 0, last: None, forcing: Vec::new() };
    let windows = stated.windows.iter().zip(shown.iter()).enumerate();
    let refused = windows.filter_map(|(index, (found, shown))| {
        let found = check.window(index, &found, &shown).unwrap_or_else(|why| vec![why]);
        let place = move |why| format!("window {}: {why}", index + 1);
        (!found.is_empty()).then(|| found.into_iter().map(place))
    });
    objections.extend(refused.take(MOST_WINDOWS_REFUSED).flatten());
    Ok(objections)
}

impl Stated {
    /// Where the settings and the counts disagree with the evidence, or with each other.
    fn contradictions(&self, setup: &Setup) -> Vec<String> {
        let (model, settings, shown) = (setup.model, setup.windows, &self.evidence.windows);
        let largest = self.evidence.largest.as_deref();
        let states = measured(setup, largest);
        let rounding = states.iter().filter_map(|state| state.rounding).reduce(f64::max);
        let origins = model.states.iter().map(|state| state.origin);
        let mut origins = origins.chain(model.inputs.iter().map(|input| input.origin));
        let is_first_release = self.kind.is_none() && origins.all(|origin| origin == 0.0);
        let is_sized = |largest: &[f32]| largest.len() == states.len();

        // A dense window takes any step that rounds to a whole number of periods.
        let nominal = f64::from(settings.steps) * model.time.period;
        let slack = 1e-9 + nominal * if self.instants == Instants::Drawn { 0.5 } else { 1e-9 };
        let is_possible = |Span { shortest, longest }| {
            nominal - slack <= shortest && shortest <= longest && longest <= nominal + slack
        };

        // Each window has a row, and one for each reading with a value: a dense one, for each instant.
        let mut next_row = Some(1);
        let mut used = 0;
        for (found, shown) in self.windows.iter().zip(shown.iter()) {
            let read = shown.fit.iter().chain(&shown.audit);
            let read = read.filter(|(_, values)| values.iter().any(Option::is_some));
            let mut steps: Vec<_> = read.map(|(step, _)| *step).collect();
            if self.instants == Instants::Drawn {
                steps.sort_unstable();
                steps.dedup();
            }
            let rows = steps.len().max(1) as u64;
            used += rows;
            let follows = next_row.is_some_and(|next| next <= found.first_row);
            next_row = found.first_row.checked_add(rows).filter(|_| follows);
        }
        let is_counted = next_row.is_some_and(|next| next - 1 <= self.rows.read)
            && self.rows_unused.saturating_add(used) <= self.rows.read;
        let has_reason = self.no_drawn_certificate_because.is_some();
        failed([
            (model.name == UNNAMED || self.model == model.name, "`model` is not the model's name"),
            (self.generator == Generator::NAME, "`generator` is not the device's"),
            (self.steps == settings.steps, "`steps` is not the model's"),
            (self.confidence == settings.confidence, "`confidence` is not the model's"),
            (self.radius == settings.radius, "`radius` is not the model's"),
            (
                self.states.iter().eq(states.iter().cloned()),
                "the states, their tolerances or roundings are not the evidence's",
            ),
            (largest.map_or(is_first_release, is_sized), "the evidence lacks the largest readings"),
            (self.rounding == rounding, "`rounding` is not that of the largest readings"),
            (self.span.map_or(largest.is_none(), is_possible), "no window can have that `span`"),
            (
                has_reason == setup.no_pac_bayes().is_some(),
                "the model belies `no_drawn_certificate_because`",
            ),
            (
                shown.count() > 0 && self.windows.count() == shown.count(),
                "the windows are not those of the evidence",
            ),
            (
                shown.iter().next().is_none_or(|first| first.idle == 0),
                "the first window follows an idle time",
            ),
            (is_counted, "the counts of rows do not leave room for the windows' readings"),
        ])
    }
}

struct Check<'a> {
    setup: &'a Setup<'a>,
    /// For each channel. The first release claimed nothing of rounding.
    largest: Option<&'a [f32]>,
    window: Window<Blob, Vec<f32>>,
    /// The instants before this window.
    elapsed: u64,
    /// What the drifts read at the last instant so far, and at each of this window's.
    last: Option<Values<'static>>,
    forcing: Vec<Values<'static>>,
}

/// An objection after which no more of a window can be checked.
type Checked<T> = std::result::Result<T, String>;

impl Check<'_> {
    fn window(
        &mut self,
        index: usize,
        found: &WindowFindings,
        shown: &Shown,
    ) -> Checked<Vec<String>> {
        if index > 0 {
            self.window.next_window_after(shown.idle);
            self.elapsed += u64::from(self.setup.windows.steps) + u64::from(shown.idle);
        }
        let again = self.refit(shown)?;
        self.follow_inputs(shown);
        let same = |stated: Option<f64>, again: Option<f32>| match (stated, again.map(f64::from)) {
            (Some(stated), Some(again)) => (stated - again).abs() <= 1e-3 * again.abs() + 0.01,
            (stated, _) => stated.is_none(),
        };
        let drawn = again.drawn.filter(|_| found.drawn_hit_rate_at_least.is_some());
        let matches = [
            (found.wakes == shown.fit.len() && found.audit == shown.audit.len(), "its wakes"),
            (found.audit_misses == again.audit_misses, "`audit_misses`"),
            (found.sweeps == again.sweeps, "`sweeps`"),
            (self.covers_readings(shown), "`rounding`"),
            (same(Some(found.free_energy), Some(again.free_energy)), "`free_energy`"),
            (same(found.mean_path_kl, again.kl), "`mean_path_kl`"),
            (same(found.kl, drawn.map(|drawn| drawn.kl).or(again.kl)), "`kl`"),
            (found.beta == drawn.map(|drawn| drawn.beta.into()), "`beta`"),
            (same(found.empirical_miss, drawn.map(|d| d.empirical_miss)), "`empirical_miss`"),
        ];
        let mut objections: Vec<_> = failed(matches)
            .iter()
            .map(|what| format!("the readings do not give {what} as stated"))
            .collect();

        if found.hit_rate_at_least.or(found.drawn_hit_rate_at_least).is_some()
            && self.setup.instants == Instants::LoggedAtRandom
        {
            let mut instants: Vec<_> = shown.fit.iter().chain(&shown.audit).map(|r| r.0).collect();
            instants.sort_unstable();
            let why = sparse::objection(&instants, self.setup.windows.steps);
            objections.extend(why.map(|why| format!("it cannot be certified: {why}")));
        }

        let mut at_most = |key: &str, stated: f64, supported: f64| {
            // Written so that a figure that is not a number is an objection.
            let follows = stated <= supported + SLACK;
            if !follows {
                objections.push(format!("`{key}` is {stated}, but only {supported} follows"));
            }
        };
        let fit = widened(&shown.fit);
        if let Some(stated) = found.hit_rate_at_least {
            again.hit_rate_at_least.ok_or("its readings cannot certify the mean path")?;
            self.require_covered(self.window.path())?;
            at_most("hit_rate_at_least", stated, 1.0 - self.mean_miss_bound(shown, &fit)?);
        }
        if let Some(stated) = found.drawn_hit_rate_at_least {
            self.window.refit_drawn().and_then(|()| self.window.fit()).map_err(because)?;
            self.require_covered(self.window.drawn_path())?;
            let law = self.law(self.window.drawn_path())?;
            let bound = self.judge(&fit).drawn_miss_bound(&law, self.delta());
            at_most("drawn_hit_rate_at_least", stated, 1.0 - bound);
            if found.kl.is_none_or(|kl| kl < law.kl - SLACK) {
                objections.push(format!("`kl` is below the law's, which is {}", law.kl));
            }
        }
        Ok(objections)
    }

    /// Whether `rounding` covers every reading that the device was shown.
    fn covers_readings(&self, shown: &Shown) -> bool {
        let Some(largest) = self.largest else { return true };
        shown.fit.iter().chain(&shown.audit).all(|(_, values)| {
            values.iter().zip(largest).all(|(y, &most)| y.is_none_or(|y| y.abs() <= most))
                && !rounding::coarse(self.setup, values).contains(&true)
        })
    }

    /// In a sparse log `rounding` must also cover whatever reading could hit the path.
    fn require_covered(&self, path: Option<Path<'_, Blob>>) -> Checked<()> {
        let (setup, largest) = (self.setup, self.largest.unwrap_or_default());
        let Some(path) = path.filter(|_| setup.instants != Instants::Drawn) else { return Ok(()) };
        let covered = setup.channels.iter().zip(largest).all(|(&state, &most)| {
            let limit = setup.limit(&setup.model.states[state]);
            let laws =
                (0..).map_while(|step| path.mean(step, state).zip(path.deviation(step, state)));
            laws.map(|(mean, sd)| rounding::largest_hit(mean, sd, limit)).all(|hit| hit <= most)
        });
        covered.then_some(()).ok_or_else(|| "`rounding` does not cover its path".to_owned())
    }

    /// Of each of a window's two statements.
    fn delta(&self) -> f64 {
        (1.0 - self.setup.windows.confidence) / 2.0
    }

    fn refit(&mut self, shown: &Shown) -> Checked<Certificate> {
        let window = &mut self.window;
        for (purpose, readings) in [(Purpose::Fit, &shown.fit), (Purpose::Audit, &shown.audit)] {
            if self.setup.instants != Instants::Drawn {
                for (step, values) in readings {
                    window.supply(purpose, *step, values).map_err(because)?;
                }
            } else if !window.instants(purpose).eq(readings.iter().map(|(step, _)| *step)) {
                return Err("its instants are not those that the seed draws".to_owned());
            }
        }
        if self.setup.instants == Instants::Drawn {
            let mut readings: Vec<_> = shown.fit.iter().chain(&shown.audit).collect();
            readings.sort_by_key(|(step, _)| *step);
            readings.dedup();
            for (step, values) in readings {
                if window.next_wake() != Some(*step) {
                    return Err(format!("instant {step} has two different readings"));
                }
                window.record(values).map_err(because)?;
            }
        }
        shown.inputs.iter().try_for_each(|row| window.push_inputs(row)).map_err(because)?;
        window.fit().map_err(because)
    }

    /// The time, the inputs, their rates and their lags at each instant.
    fn follow_inputs(&mut self, shown: &Shown) {
        let (model, period) = (self.setup.model, self.setup.model.time.period);
        // The device's prior reads an f32 clock.
        let start = self.elapsed as f32 * period as f32;
        self.forcing.clear();
        for step in 0..self.setup.windows.steps as usize {
            let mut now =
                Values { time: (start + step as f32 * period as f32).into(), ..Values::default() };
            for (i, &input) in shown.inputs.get(step).into_iter().flatten().enumerate() {
                let next = shown.inputs.get(step + 1).map_or(input, |row| row[i]);
                now.inputs[i] = model.inputs[i].origin + f64::from(input);
                now.rates[i] = (f64::from(next) - f64::from(input)) / period;
            }
            let (before, idle) = (self.last.unwrap_or(now), if step == 0 { shown.idle } else { 0 });
            for (l, lag) in model.lags.iter().enumerate() {
                let Signal::Input(i) = lag.of else { continue };
                let keep = |steps: u32| (-f64::from(steps) * period / lag.seconds).exp();
                let change = now.inputs[i] - before.inputs[i];
                now.lag_gaps[l] = keep(1) * (keep(idle) * before.lag_gaps[l] - change);
            }
            self.last = Some(now);
            self.forcing.push(now);
        }
    }

    fn mean_miss_bound(&self, shown: &Shown, fit: &[(usize, Vec<Option<f64>>)]) -> Checked<f64> {
        if shown.audit.is_empty() {
            return Ok(self
                .judge(fit)
                .mean_miss_bound(&self.law(self.window.path())?, self.delta()));
        }
        let path = self.window.path().ok_or("it has no mean path")?;
        let misses = shown.audit.iter().filter(|(step, values)| {
            let channels = values.iter().zip(&self.setup.channels);
            let residual = |(y, &state): (&Option<f32>, _)| {
                Some(f64::from((*y)?) - f64::from(path.mean(*step, state)?))
            };
            self.setup.tolerance.misses(channels.map(residual))
        });
        let size = shown.audit.len() as u64;
        Ok(hold_out(size, self.delta(), misses.count() as f64 / size as f64))
    }

    fn judge<'r>(&self, readings: &'r [(usize, Vec<Option<f64>>)]) -> Judge<'r> {
        let states = self.setup.model.states.len();
        let observation = DMatrix::identity(states, states).select_rows(&self.setup.channels);
        Judge { observation, tolerance: self.setup.tolerance.clone(), readings }
    }

    /// The law that a path's messages define, by the model file's own equations.
    fn law(&self, path: Option<Path<'_, Blob>>) -> Checked<Law> {
        let (model, path) = (self.setup.model, path.ok_or("it has no such path")?);
        let drift = |step: usize, states: &[f64], drift: &mut [f64]| {
            let mut values = Values { parameters: &self.setup.parameters, ..self.forcing[step] };
            for (i, (offset, state)) in states.iter().zip(&model.states).enumerate() {
                values.states[i] = state.origin + offset;
            }
            for (drift, state) in drift.iter_mut().zip(&model.states) {
                *drift = state.drift.evaluate(&values);
            }
        };
        let degree = self.setup.dynamics.states().iter().filter_map(|state| state.degree).max();
        let start = (0..).map_while(|state| self.window.prior(state));
        let (mean, deviation) = start.map(|(mean, sd)| (f64::from(mean), f64::from(sd))).unzip();
        let prior = Prior {
            drift: &drift,
            points: usize::from(degree.unwrap_or(1).max(1)) + 1,
            period: model.time.period,
            diffusion: model.states.iter().map(|state| state.diffusion).collect(),
            mean,
            deviation,
        };
        let widen = |message: &[f32]| message.iter().map(|&x| f64::from(x)).collect();
        let messages: Vec<_> = (0..).map_while(|step| path.message(step)).map(widen).collect();
        let law = prior.tilted(&messages, self.setup.family == Family::Riccati);
        law.ok_or_else(|| "its law has no finite KL".to_owned())
    }
}

fn widened(readings: &[Reading]) -> Vec<(usize, Vec<Option<f64>>)> {
    let widen = |values: &[Option<f32>]| values.iter().map(|y| y.map(f64::from)).collect();
    readings.iter().map(|(step, values)| (*step as usize, widen(values))).collect()
}

fn because(error: PathError) -> String {
    format!("its evidence cannot be fitted: {error}")
}
