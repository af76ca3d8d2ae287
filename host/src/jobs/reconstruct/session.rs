//! One run: shows the device each window, and gathers what it finds.

use sdecert_core::random::Generator;
use sdecert_firmware::jobs::reconstruct::{Claims, Wake};

use super::cut::{Cut, Cutter};
use super::remote::{Law, Remote};
use super::result::{Evidence, Findings, Instants, Measured, Reading, Shown, Span, WindowFindings};
use super::rounding::{self, Rounding};
use super::setup::Setup;
use super::{replay, sparse, stiffness};
use crate::device::Connection;
use crate::failure::{Failure, Result};
use crate::log::{Reader, Row};
use crate::model::Values;
use crate::output::Run;

/// The instants of a window at which the drift's rate is found.
const RATES: u32 = 9;

pub struct Session<'a> {
    setup: &'a Setup<'a>,
    remote: Remote,
    seed: u64,
    /// For the host's own draws.
    generator: Generator,
    /// The most rows of a sparse log in one window.
    room: u32,
    /// Each input's last value.
    inputs: Vec<Option<f32>>,
    /// The instants of a dense log that had no row.
    empty_instants: u64,
    rounding: Rounding,
    span: Span,
    /// The drifts' `t` at the present window's start.
    time: f64,
    /// The greatest of the windows' typical rates of the drift.
    fastest: f64,
    /// The sums of the mean path's certificates: in all, and where the plant was at rest.
    certified: f64,
    certified_at_rest: f64,
    warnings: Vec<String>,
    windows: Vec<WindowFindings>,
    evidence: Vec<Shown>,
}

/// What the outputs show of a window.
pub struct Fitted {
    pub law: Law,
    pub readings: Vec<Reading>,
}

impl<'a> Session<'a> {
    pub fn start(setup: &'a Setup<'a>, seed: u64, connection: Connection) -> Result<Self> {
        let room = setup.room(connection.arena_floats())?;
        Ok(Self {
            setup,
            remote: Remote::start(connection, setup, seed, room)?,
            seed,
            generator: Generator::new(!seed),
            room,
            inputs: vec![None; setup.model.inputs.len()],
            empty_instants: 0,
            rounding: Rounding::new(setup),
            span: Span { shortest: f64::INFINITY, longest: 0.0 },
            time: 0.0,
            fastest: 0.0,
            certified: 0.0,
            certified_at_rest: 0.0,
            warnings: Vec::new(),
            windows: Vec::new(),
            evidence: Vec::new(),
        })
    }

    pub fn window(
        &mut self,
        cut: &Cut,
        reader: &Reader,
        replays: bool,
        keeps: bool,
    ) -> Result<Fitted> {
        let (setup, number) = (self.setup, self.windows.len() + 1);
        let (model, steps) = (setup.model, setup.windows.steps);
        if number > 1 {
            self.remote.next_window(cut.idle)?;
            self.time += (f64::from(steps) + f64::from(cut.idle)) * model.time.period;
        }
        self.rounding.add(setup, cut);
        let shown = match setup.instants {
            Instants::Drawn => self.answer(cut)?,
            _ => self.supply(cut, reader)?,
        };
        self.remote.push_inputs(&shown.inputs)?;
        let mut claims = match self.remote.fit()? {
            Ok(claims) => claims,
            Err(step) => return Err(self.diverged(&shown, reader.place(&cut.row_near(step).1))),
        };
        self.scrutinise(cut, number, &mut claims);

        let law = self.remote.law(model, steps)?;
        self.note_pace(cut, &shown, &law);
        let is_sparse = setup.instants != Instants::Drawn;
        let drawn = claims.drawn.filter(|_| replays || is_sparse);
        let drawn = drawn.map(|_| self.remote.drawn_law(model, steps)).transpose()?;
        if setup.instants == Instants::LoggedAtRandom {
            drawn.iter().chain([&law]).for_each(|law| self.include_unread(law));
        }
        let mut found = findings(cut, reader, &shown, &claims);
        if replays {
            let (drawn, generator) = (drawn.as_ref(), &mut self.generator);
            found.replay = Some(replay::replay(setup, cut, &shown.fit, &law, drawn, generator));
        }
        self.windows.push(found);
        let readings = shown.fit.clone();
        self.evidence.extend(keeps.then_some(shown));
        Ok(Fitted { law, readings })
    }

    fn diverged(&self, shown: &Shown, place: impl std::fmt::Display) -> Failure {
        let (model, number) = (self.setup.model, self.windows.len() + 1);
        let initial = |state: usize| model.states[state].initial.unwrap_or_default();
        let rate = self.rate(shown, 0, |state| (initial(state).mean, initial(state).sd));
        let why = stiffness::complaint(model, rate).unwrap_or_else(|| {
            "A drift is unstable or undefined there, or a reading is wild; check `initial` and \
             the drifts, add `wakes`, or shorten `period`"
                .to_owned()
        });
        self.rounding.check(self.setup).err().unwrap_or_else(|| {
            Failure::input(format!("{place}: the fit of window {number} diverged near here. {why}"))
        })
    }

    /// The drift's fastest rate at an instant, given each state's mean and deviation.
    fn rate(&self, shown: &Shown, step: u32, law: impl Fn(usize) -> (f64, f64)) -> f64 {
        let model = self.setup.model;
        let time = self.time + f64::from(step) * model.time.period;
        let mut at = Values { time, parameters: &self.setup.parameters, ..Values::default() };
        for (i, &input) in shown.inputs.get(step as usize).into_iter().flatten().enumerate() {
            at.inputs[i] = model.inputs[i].origin + f64::from(input);
        }
        let (means, deviations): (Vec<_>, Vec<_>) = (0..model.states.len()).map(law).unzip();
        at.states[..means.len()].copy_from_slice(&means);
        stiffness::rate(model, &at, &deviations)
    }

    /// Notes how long the window took, and how fast the drift was in it.
    fn note_pace(&mut self, cut: &Cut, shown: &Shown, law: &Law) {
        let seconds = (cut.nanoseconds(law.steps()) - cut.nanoseconds(0)) as f64 / 1e9;
        self.span.shortest = self.span.shortest.min(seconds);
        self.span.longest = self.span.longest.max(seconds);
        let at =
            |step| self.rate(shown, step, |i| (law.mean(step, i), law.deviation(step, i).into()));
        let mut rates: Vec<_> = (0..RATES).map(|k| at(k * law.steps() / RATES)).collect();
        rates.sort_by(f64::total_cmp);
        self.fastest = self.fastest.max(rates[rates.len() / 2]);
    }

    /// A sparse log does not show the other instants' readings, but those that hit are near a path.
    fn include_unread(&mut self, law: &Law) {
        for (c, &state) in self.setup.channels.iter().enumerate() {
            let limit = self.setup.limit(&self.setup.model.states[state]);
            for step in 0..law.steps() {
                let (mean, deviation) = (law.offset(step, state), law.deviation(step, state));
                self.rounding.include(c, rounding::largest_hit(mean, deviation, limit));
            }
        }
    }

    /// Gives the device the rows that it asks for, and no others.
    fn answer(&mut self, cut: &Cut) -> Result<Shown> {
        let windows = self.setup.windows;
        let mut read = |audit, count| -> Result<Vec<_>> {
            let instants = self.remote.instants(audit, count, windows.steps)?;
            Ok(instants.into_iter().map(|step| reading(self.setup, step, cut.row(step))).collect())
        };
        let (fit, audit) = (read(false, windows.wakes)?, read(true, windows.audit)?);
        let mut wakes: Vec<_> = fit.iter().chain(&audit).map(wake).collect();
        wakes.sort_by_key(|wake| wake.step);
        wakes.dedup_by_key(|wake| wake.step);
        self.remote.record(&wakes)?;
        self.empty_instants += u64::from(windows.steps) - cut.rows.len() as u64;
        Ok(Shown { idle: cut.idle, fit, audit, inputs: self.held_inputs(&cut.rows) })
    }

    fn supply(&mut self, cut: &Cut, reader: &Reader) -> Result<Shown> {
        if let Some((_, row)) = cut.rows.get(self.room as usize) {
            return Err(Failure::input(format!(
                "{}: the device holds {} rows of a window, and this one has {}; lower `steps` \
                 under [reconstruct], or leave out --sparse",
                reader.place(row),
                self.room,
                cut.rows.len()
            )));
        }
        // By a coin each, so that both halves are still independent uniform draws.
        let splits = self.setup.splits();
        let (audit, fit): (Vec<_>, Vec<_>) =
            cut.rows.iter().partition(|_| splits && self.generator.below(2) == 1);
        let inputs = self.held_inputs(&fit);
        let [fit, audit] = [fit, audit].map(|rows| -> Vec<_> {
            rows.iter().map(|(step, row)| reading(self.setup, *step, Some(row))).collect()
        });
        for (is_audit, readings) in [(false, &fit), (true, &audit)] {
            self.remote.supply(is_audit, &readings.iter().map(wake).collect::<Vec<_>>())?;
        }
        Ok(Shown { idle: cut.idle, fit, audit, inputs })
    }

    /// The inputs at every instant. Each is held at its last value or, before any, at its first.
    fn held_inputs(&mut self, rows: &[(u32, Row)]) -> Vec<Vec<f32>> {
        let Setup { model, channels, .. } = self.setup;
        let value = |row: &Row, i: usize| {
            let offset = row.value(channels.len() + i)? - model.inputs[i].origin;
            Some(offset as f32).filter(|offset| offset.is_finite())
        };
        for (i, held) in self.inputs.iter_mut().enumerate() {
            *held = held.or_else(|| rows.iter().find_map(|(_, row)| value(row, i)));
        }
        let steps = if self.inputs.is_empty() { 0 } else { self.setup.windows.steps };
        let mut rows = rows.iter().peekable();
        let at = |step| {
            while let Some((_, row)) = rows.next_if(|(at, _)| *at == step) {
                self.inputs
                    .iter_mut()
                    .enumerate()
                    .for_each(|(i, held)| *held = value(row, i).or(*held));
            }
            self.inputs.iter().map(|held| held.unwrap_or(0.0)).collect()
        };
        (0..steps).map(at).collect()
    }

    /// Notes a plant at rest, and withholds a certificate that rests on a broken word.
    fn scrutinise(&mut self, cut: &Cut, number: usize, claims: &mut Claims) {
        let rests = self.setup.measured().enumerate().all(|(c, state)| {
            let least = cut.values(c).fold(f64::INFINITY, f64::min);
            self.setup.limit(state).is_none_or(|limit| cut.values(c).all(|y| y - least <= limit))
        });
        let instants: Vec<_> = cut.rows.iter().map(|(step, _)| *step).collect();
        if self.setup.instants == Instants::LoggedAtRandom
            && let Some(why) = sparse::objection(&instants, self.setup.windows.steps)
        {
            (claims.hit_rate_at_least, claims.drawn) = (None, None);
            self.warnings.push(format!(
                "window {number} is not certified: {why}, so they were not drawn at random from \
                 all of it"
            ));
        }
        let certified = claims.hit_rate_at_least.map_or(0.0, f64::from);
        self.certified += certified;
        self.certified_at_rest += if rests { certified } else { 0.0 };
    }

    pub fn finish(mut self, cutter: &Cutter) -> Result<Findings> {
        let (setup, rows) = (self.setup, cutter.reader.summary());
        if self.windows.is_empty() {
            return Err(Failure::input(format!(
                "the log's {} rows fill no window of {} steps; lower `steps` under [reconstruct], \
                 check `period`, or pass --sparse if the log holds only the wakes",
                rows.read, setup.windows.steps
            )));
        }
        self.rounding.check(setup)?;
        self.warn(cutter);
        let states = measured(setup, Some(&self.rounding.largest));
        Ok(Findings {
            run: Run::new(&setup.model.name, self.seed, self.warnings, rows),
            rows_unused: cutter.left_over + cutter.crowded,
            fit: setup.family,
            instants: setup.instants,
            steps: setup.windows.steps,
            span: self.span,
            confidence: setup.windows.confidence,
            radius: setup.windows.radius,
            rounding: states.iter().filter_map(|state| state.rounding).fold(0.0, f64::max),
            states,
            no_drawn_certificate_because: setup.no_pac_bayes(),
            windows: self.windows,
            evidence: Evidence {
                model: setup.model.source.clone(),
                largest: Some(self.rounding.largest),
                windows: self.evidence,
            },
        })
    }

    fn warn(&mut self, cutter: &Cutter) {
        let counts = [
            (cutter.left_over, "rows are left out, since they fill no window"),
            (cutter.crowded, "rows are left out, since they share an instant with the row before"),
            (self.empty_instants, "instants have no row, and count as misses"),
            (
                self.rounding.coarse,
                "rows count as misses, since f32 may round them by more than a quarter of the \
                 tolerance; if they are no glitches, set `origin` amid the readings",
            ),
        ];
        for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
            self.warnings.push(format!("{count} {what}"));
        }
        self.warnings.extend(stiffness::complaint(self.setup.model, self.fastest));
        if 2.0 * self.certified_at_rest > self.certified {
            let what = "most certified hits come from windows in which no reading is further than \
                        the tolerance from any other. A constant would hit those too, so they say \
                        little of the model";
            self.warnings.push(what.to_owned());
        }
    }
}

/// With their roundings, if the `largest` readings are known.
pub fn measured(setup: &Setup, largest: Option<&[f32]>) -> Vec<Measured> {
    let widening = largest.map(|largest| rounding::widening(setup, largest)).unwrap_or_default();
    let describe = |(c, state): (usize, &crate::model::State)| Measured {
        name: state.name.clone(),
        unit: state.unit.clone(),
        tolerance: state.tolerance.filter(|_| setup.windows.radius.is_none()),
        rounding: widening.get(c).copied().flatten(),
    };
    setup.measured().enumerate().map(describe).collect()
}

fn reading(setup: &Setup, step: u32, row: Option<&Row>) -> Reading {
    (step, row.map_or_else(|| vec![None; setup.channels.len()], |row| rounding::shown(setup, row)))
}

fn wake((step, values): &Reading) -> Wake {
    Wake { step: *step, values: std::array::from_fn(|c| values.get(c).copied().flatten()) }
}

fn findings(cut: &Cut, reader: &Reader, shown: &Shown, claims: &Claims) -> WindowFindings {
    let drawn = claims.drawn;
    WindowFindings {
        first_row: cut.rows[0].1.number,
        start: reader.stamp(cut.nanoseconds(0)),
        wakes: shown.fit.len(),
        audit: shown.audit.len(),
        audit_misses: claims.audit_misses,
        kl: drawn.map(|drawn| drawn.kl).or(claims.kl).map(f64::from),
        beta: drawn.map(|drawn| drawn.beta.into()),
        empirical_miss: drawn.map(|drawn| drawn.empirical_miss.into()),
        mean_path_kl: claims.kl.map(f64::from),
        free_energy: claims.free_energy.into(),
        sweeps: claims.sweeps,
        hit_rate_at_least: claims.hit_rate_at_least.map(f64::from),
        drawn_hit_rate_at_least: drawn.map(|drawn| drawn.hit_rate_at_least.into()),
        replay: None,
    }
}
