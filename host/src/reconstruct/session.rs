//! One run: shows the device each window, and gathers what it finds.

use sdecert_core::random::Generator;
use sdecert_firmware::path::{Claims, Wake};

use super::cut::{Cut, Cutter};
use super::remote::{Law, Remote};
use super::result::{Evidence, Findings, Instants, Measured, Reading, Shown, WindowFindings};
use super::setup::{Setup, mistake};
use super::{replay, sparse};
use crate::console;
use crate::device::Connection;
use crate::failure::{Failure, Result};
use crate::log::{Reader, Row};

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
    /// The instants of a dense log that had no row, and each channel's largest value.
    empty_instants: u64,
    largest: Vec<f64>,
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
        let remote =
            Remote::start(connection, &setup.blob, seed, setup.settings(room), setup.slice())?;
        Ok(Self {
            setup,
            remote: remote.map_err(|reason| mistake(setup.model, reason))?,
            seed,
            generator: Generator::new(!seed),
            room,
            inputs: vec![None; setup.model.inputs.len()],
            empty_instants: 0,
            largest: vec![0.0; setup.channels.len()],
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
        let (states, steps) = (setup.model.states.len(), setup.windows.steps);
        if number > 1 {
            self.remote.next_window(cut.idle)?;
        }
        let shown = match setup.instants {
            Instants::Drawn => self.answer(cut)?,
            _ => self.supply(cut, reader)?,
        };
        self.remote.push_inputs(&shown.inputs)?;
        let mut claims = self.remote.fit()?.map_err(|step| {
            Failure::input(format!(
                "{}: the fit of window {number} diverged near here. A drift is unstable or \
                 undefined there, or a reading is wild; check `initial` and the drifts, add \
                 `wakes`, or shorten `period`",
                reader.place(&cut.row_near(step).1)
            ))
        })?;
        self.scrutinise(cut, number, &mut claims);

        let law = self.remote.law(states, steps)?;
        let mut found = findings(cut, reader, &shown, &claims);
        if replays {
            let drawn = claims.drawn.map(|_| self.remote.drawn_law(states, steps)).transpose()?;
            let (drawn, generator) = (drawn.as_ref(), &mut self.generator);
            found.replay = Some(replay::replay(setup, cut, &shown.fit, &law, drawn, generator));
        }
        self.windows.push(found);
        let readings = shown.fit.clone();
        self.evidence.extend(keeps.then_some(shown));
        Ok(Fitted { law, readings })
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
        let value = |row: &Row, i| row.value(self.setup.channels.len() + i).map(|u| u as f32);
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

    /// Notes the sizes of the values, and withholds a certificate that rests on a broken word.
    fn scrutinise(&mut self, cut: &Cut, number: usize, claims: &mut Claims) {
        for (c, largest) in self.largest.iter_mut().enumerate() {
            let sizes = cut.rows.iter().filter_map(|(_, row)| row.value(c)).map(f64::abs);
            *largest = sizes.fold(*largest, f64::max);
        }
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
    }

    pub fn finish(mut self, cutter: &Cutter) -> Result<Findings> {
        let (setup, rows) = (self.setup, cutter.reader().summary());
        if self.windows.is_empty() {
            return Err(Failure::input(format!(
                "the log's {} rows fill no window of {} steps; lower `steps` under [reconstruct], \
                 check `period`, or pass --sparse if the log holds only the wakes",
                rows.read, setup.windows.steps
            )));
        }
        self.warn(cutter);
        Ok(Findings {
            format: console::JSON_FORMAT,
            model: setup.model.name.clone(),
            seed: self.seed,
            generator: Generator::NAME,
            warnings: self.warnings,
            rows,
            rows_unused: cutter.left_over + cutter.crowded,
            fit: setup.family,
            instants: setup.instants,
            steps: setup.windows.steps,
            confidence: setup.windows.confidence,
            radius: setup.windows.radius,
            states: measured(setup),
            no_drawn_certificate_because: setup.no_pac_bayes(),
            windows: self.windows,
            evidence: Evidence { model: setup.model.source.clone(), windows: self.evidence },
        })
    }

    fn warn(&mut self, cutter: &Cutter) {
        let counts = [
            (cutter.left_over, "rows are left out, since they fill no window"),
            (cutter.crowded, "rows are left out, since they share an instant with the row before"),
            (self.empty_instants, "instants have no row, and count as misses"),
        ];
        for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
            self.warnings.push(format!("{count} {what}"));
        }
        for (state, largest) in self.setup.measured().zip(&self.largest) {
            let digit = largest * f64::from(f32::EPSILON);
            if self.setup.limit(state).is_some_and(|limit| limit < 20.0 * digit) {
                self.warnings.push(format!(
                    "{} reaches {largest:e}, where the device's f32 is too coarse for its \
                     tolerance. What is certified is the rounded reading; subtract an offset",
                    state.name
                ));
            }
        }
    }
}

pub fn measured(setup: &Setup) -> Vec<Measured> {
    let describe = |state: &crate::model::State| Measured {
        name: state.name.clone(),
        unit: state.unit.clone(),
        tolerance: state.tolerance.filter(|_| setup.windows.radius.is_none()),
    };
    setup.measured().map(describe).collect()
}

fn reading(setup: &Setup, step: u32, row: Option<&Row>) -> Reading {
    (step, (0..setup.channels.len()).map(|c| Some(row?.value(c)? as f32)).collect())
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
