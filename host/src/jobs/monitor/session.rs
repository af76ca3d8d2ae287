//! One model on one device, from its first reading to its findings.

use std::panic::resume_unwind;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::{iter, thread};

use sdecert_core::forecast::{Cut, Optimiser};
use sdecert_core::monitor::{Alarm, Alarms, Event};
use sdecert_firmware::jobs::monitor::{Notice, readings};
use sdecert_firmware::link::JobKind;

use super::drops::Drops;
use super::fault::Injector;
use super::filtering::Lesson;
use super::journal::{Journal, Seen};
use super::remote::Remote;
use super::replay::{Spool, Traces, draw_reading};
use super::result::{Evidence, Extent, Findings, Sample, StateEvidence, StateFindings};
use super::resume::Past;
use super::room::check_room;
use super::subject::Subject;
use super::wild::Tape;
use super::{doubts, words};
use crate::device::Connection;
use crate::failure::{Failure, Result};
use crate::jobs::{Encoder, Mirror, confused};
use crate::log::{Reader, Row, Summary};
use crate::model::{ForecastSettings, Model};
use crate::output::{Run, console};
use crate::reference::{self, forecast::Posterior};

/// Rows handed to the device at a time.
pub(super) const BATCH: usize = 4096;

pub struct Session<'m> {
    pub model: &'m Model,
    pub subjects: Vec<Subject<'m>>,
    settings: ForecastSettings,
    pub(super) remote: Remote,
    pub(super) encoder: Encoder,
    /// A regression's. A filter model's windows depend on what the device has learned.
    mirror: Option<Mirror<'m>>,
    pub(super) lesson: Option<Lesson>,
    /// How many windows a restored device had completed before this run.
    pub(super) restored: Option<u64>,
    pub(super) past: Past,
    pub(super) seed: u64,
    pub(super) drops: Drops,
    /// How many windows the host cut for the sample, if it saw them all.
    counted: Option<u64>,
    spool: Option<Spool>,
    tape: Option<Tape>,
    samples: Vec<Sample>,
}

impl<'m> Session<'m> {
    /// Compiles the model, and only then spends time on `connect`.
    pub fn start(
        model: &'m Model,
        seed: u64,
        connect: impl FnOnce() -> Result<Connection>,
    ) -> Result<Self> {
        let compiled = model.compile_forecast()?;
        let settings =
            model.forecast.ok_or_else(|| Failure::input("the model has no [forecast]"))?;
        let subjects = Subject::all(model, &compiled);
        let (connection, encoder) = (connect()?, Encoder::new(model));
        check_room(&subjects, &settings, connection.arena_floats())?;
        let job = if model.system.is_some() { JobKind::WatchFilter } else { JobKind::Watch };
        let remote = Remote::start(connection, (job, &compiled.blob), encoder.hertz(), seed)?;
        let mirror = model.system.is_none().then(|| Mirror::new(model, compiled, &encoder));
        Ok(Self {
            model,
            subjects,
            settings,
            remote,
            mirror: mirror.transpose()?,
            lesson: None,
            restored: None,
            past: Past::default(),
            encoder,
            seed,
            drops: Drops::default(),
            counted: None,
            spool: None,
            tape: None,
            samples: Vec::new(),
        })
    }

    /// Streams up to `rows` rows to a new regression. The host cuts the same windows meanwhile, and
    /// keeps them for the replay. Reading, cutting and the device take a thread each.
    pub fn commission(
        &mut self,
        reader: &mut Reader,
        mut rows: u64,
        traces: &mut [Traces],
    ) -> Result<()> {
        let Self { model, remote, encoder, mirror, drops, subjects, .. } = self;
        let mirror = mirror.as_mut().ok_or_else(confused)?;
        let (length, states, labels) = (encoder.length(), model.states.len(), reader.labels());
        // The same three batches go round, so memory is fixed however the threads are scheduled.
        let ((to_cutter, read), (to_reader, spent)) =
            (mpsc::channel::<Vec<Row>>(), mpsc::channel());
        let mut spent = iter::repeat_n(Vec::new(), 3).chain(spent);
        let (to_device, encoded) = mpsc::sync_channel::<Vec<u8>>(4);
        let push =
            || encoded.into_iter().try_for_each(|batch| remote.push(&batch, length, |_, _| Ok(())));
        let mut tape = Tape::new(reader.labels())?;
        let cut = move || {
            let mut spool = Spool::new()?;
            for mut rows in read {
                let mut batch = Vec::with_capacity(BATCH * length);
                for row in &rows {
                    for (traces, subject) in traces.iter_mut().zip(&*subjects) {
                        draw_reading(&mut traces.readings, row, row.value(subject.index));
                    }
                    let bytes = encoder.append(&mut batch, row, |index| row.value(index));
                    tape.add(row.position, bytes)?;
                    let (reading, interrupted) =
                        readings::decode(bytes, states).ok_or_else(confused)?;
                    drops.note(row, model.time.period);
                    match mirror.cut(row, &reading, interrupted) {
                        Cut::Complete => {
                            drops.complete += 1;
                            spool.add(mirror, row, subjects)?;
                        }
                        Cut::Dropped(cause) => drops.add(cause, row, |row| labels.place(row)),
                        _ => {}
                    }
                }
                rows.clear();
                let _ = to_reader.send(rows);
                if to_device.send(batch).is_err() {
                    break;
                }
            }
            Ok((spool, tape))
        };
        let (spool, tape) = thread::scope(|scope| {
            // Dropped on every way out, which lets the other threads end.
            let to_cutter = to_cutter;
            let (device, cutter) = (scope.spawn(push), scope.spawn(cut));
            while rows > 0 {
                // If a thread fails no batch comes back, and joining them says why.
                let Some(mut batch) = spent.next() else { break };
                while rows > 0 && batch.len() < BATCH {
                    let row = reader.advance()?;
                    rows = row.map_or(0, |_| rows - 1);
                    batch.extend_from_slice(row.map_or(&[], std::slice::from_ref));
                }
                let _ = to_cutter.send(batch);
            }
            drop(to_cutter);
            device.join().unwrap_or_else(|panic| resume_unwind(panic))?;
            cutter.join().unwrap_or_else(|panic| resume_unwind(panic))
        })?;
        (self.counted, self.spool, self.tape) =
            (Some(self.drops.complete), Some(spool), Some(tape));
        Ok(())
    }

    /// Streams the remaining rows, and enters what the device makes of each in the `journal`.
    pub fn follow(
        &mut self,
        reader: &mut Reader,
        mut injector: Injector,
        journal: &mut Journal,
    ) -> Result<()> {
        let Self { model, remote, encoder, mirror, drops, subjects, .. } = self;
        let mut logged = mirror.as_mut().map(|mirror| &mut mirror.logged);
        let (mut batch, mut state, stop) = (Vec::new(), 0, journal.stop.clone());
        // Saved state brings an open window and lags, whose readings the host never saw.
        let (mut whole, lags_known) =
            (self.restored.is_none(), self.restored.is_none() || model.lags.is_empty());
        let (width, mut values) = (model.origins().len(), Vec::new());
        let (mut last, mut vouched) = (None, false);
        let place =
            |state| subjects.iter().position(|subject| subject.index == state).ok_or_else(confused);
        reader.follow(&stop, journal.patience, |rows, labels| {
            if rows.is_empty() {
                for (state, alarm) in remote.time_out()? {
                    journal.alarm(place(state)?, alarm, last.as_ref(), labels)?;
                }
                return Ok(());
            }
            last = rows.last().copied();
            batch.clear();
            values.clear();
            for (at, row) in rows.iter().enumerate() {
                values.extend((0..width).map(|index| injector.value(row, index)));
                let own = &values[at * width..];
                encoder.append(&mut batch, row, |index| own[index]);
                for (pictures, subject) in journal.pictures.iter_mut().zip(&*subjects) {
                    // A sensor need not be read in every row.
                    if own[subject.index].is_some() || !subject.is_sensor() {
                        draw_reading(&mut pictures.readings, row, own[subject.index]);
                    }
                }
                if logged.is_some() {
                    drops.note(row, model.time.period);
                }
            }
            // Gives the host's windows the rows up to one that the device has spoken of.
            let mut fed = 0;
            let mut feed =
                |logged: &mut Option<&mut reference::windows::Windows>, last: usize, cut: Cut| {
                    let Some(logged) = logged else { return };
                    for at in std::mem::replace(&mut fed, last + 1)..=last {
                        let cut = if at == last { cut } else { Cut::Open };
                        logged.push(rows[at].nanoseconds, |index| values[at * width + index], cut);
                    }
                };
            remote.watch(&batch, encoder.length(), |at, notice| {
                match notice {
                    Notice::Event(_, Event::Dropped(cause)) => {
                        feed(&mut logged, at, Cut::Dropped(cause));
                        drops.add(cause, &rows[at], |row| labels.place(row));
                        whole = true;
                    }
                    Notice::Event(_, Event::Alarm { state, alarm }) => {
                        journal.alarm(place(state)?, alarm, Some(&rows[at]), labels)?
                    }
                    Notice::Event(_, Event::Forecast { state: index }) => {
                        feed(&mut logged, at, Cut::Complete);
                        state = place(index)?;
                        drops.complete += u64::from(state == 0);
                    }
                    Notice::Vouched(promised) => vouched = promised,
                    Notice::WideLive(live) => {
                        let window = logged.as_ref().map(|it| it.window(subjects[state].index));
                        let seen = match window.filter(|_| whole) {
                            None => Seen::Nothing,
                            Some(window) if lags_known => Seen::Everything(window),
                            Some(window) => Seen::Readings(window),
                        };
                        journal.window(state, (live, vouched), seen, &rows[at], labels)?;
                        whole |= state + 1 == subjects.len();
                    }
                    _ => {}
                }
                Ok(())
            })?;
            feed(&mut logged, rows.len() - 1, Cut::Open);
            if journal.endless && console::is_closed() {
                stop.store(true, Relaxed);
            }
            Ok(())
        })?;
        // A device that has no certificate yet says nothing of its windows.
        if let Some(before) = self.restored {
            drops.complete = remote.windows()?.checked_sub(before).ok_or_else(confused)?;
        }
        Ok(())
    }

    /// Seals the sample, fetches it as evidence, and has the device fit and certify.
    pub fn certify(&mut self, optimiser: Optimiser, reader: &Reader) -> Result<()> {
        if let Some((seen, needed)) = self.remote.seal(optimiser)? {
            let (rows, horizon) = (reader.summary(), self.settings.horizon);
            let help = self.drops.warning(rows.read, horizon).unwrap_or_else(|| {
                format!(
                    "give at least {} rows a `period` apart{}, or shorten `horizon` under [forecast]",
                    needed * u64::from(horizon) + 1,
                    if self.lesson.is_some() { " after the share that --learn takes" } else { "" }
                )
            });
            return Err(Failure::input(format!(
                "too few rows: a certificate needs {needed} complete windows, and there are {seen}; {help}\n{rows}\n{}",
                self.drops
            )));
        }
        for subject in &self.subjects {
            let mut rows = |audit| self.remote.sample(subject.index, audit, subject.dimension());
            self.samples.push(Sample { fit: rows(false)?, audit: rows(true)? });
        }
        if self.remote.finish()? {
            return Ok(());
        }
        Err(Failure::input(
            "the fit left the range of f32, so there is no certificate; bring the model's terms and tolerances nearer to 1 by a change of units",
        ))
    }

    /// Each subject's active alarms, after any that is `acknowledged`.
    pub fn alarms(&mut self, acknowledged: Option<Alarm>) -> Result<Vec<Alarms>> {
        self.subjects
            .iter()
            .map(|subject| self.remote.alarms(subject.index, acknowledged))
            .collect()
    }

    pub fn save(&mut self, without_sample: bool) -> Result<Vec<u8>> {
        if without_sample {
            self.remote.omit_sample()?;
        }
        self.remote.save()
    }

    /// The device's latest certificates, with the replay. `traces` is empty, or has one for each subject.
    pub fn findings(&mut self, rows: Summary, traces: &mut [Traces]) -> Result<Findings> {
        let mut samples = std::mem::take(&mut self.samples).into_iter();
        let (mut states, mut evidence, mut posteriors) = (Vec::new(), Vec::new(), Vec::new());
        for subject in &self.subjects {
            let certified = self.remote.certificate(subject.index)?;
            let state = StateFindings::new(subject, &certified);
            let proof = StateEvidence::new(subject, &certified, samples.next());
            if self.counted.is_some_and(|windows| windows != state.windows) {
                return Err(confused());
            }
            posteriors.push(state.posterior(subject, &proof).ok_or_else(confused)?);
            states.push(state);
            evidence.push(proof);
        }
        let mut filter = None;
        match self.model.system {
            Some(_) => {
                filter = Some(self.count(&mut states, &mut evidence, &posteriors, traces)?)
            }
            None => self.replay(&mut states, &mut evidence, &posteriors, traces)?,
        }
        if let Some((tape, mirror)) = self.tape.take().zip(self.mirror.as_ref()) {
            tape.replay(&mirror.model, self.encoder.clock(), &self.subjects, &mut states)?;
        }
        Ok(Findings {
            run: Run::new(&self.model.name, self.seed, self.past.warnings.clone(), rows),
            ticks_per_second: self.encoder.hertz(),
            windows: self.drops.clone(),
            injected: None,
            caveat: words::CAVEAT,
            confidence: self.past.confidence.unwrap_or(self.settings.confidence),
            states,
            filter,
            evidence: Evidence {
                model: self.model.source.clone(),
                earlier_certificates: self.past.certificates,
                earlier_confidence: self.past.confidence,
                states: evidence,
            },
        })
    }

    /// Makes a regression's claims into claims about the log.
    fn replay(
        &mut self,
        states: &mut [StateFindings],
        evidence: &mut [StateEvidence],
        posteriors: &[Posterior],
        traces: &mut [Traces],
    ) -> Result<()> {
        let span = self.mirror.as_ref().and_then(|mirror| mirror.logged.span());
        let replay = |spool: Spool| spool.replay(&self.subjects, states, posteriors, traces);
        let mut counts = self.spool.take().map(replay).transpose()?.into_iter().flatten();
        for ((subject, state), proof) in self.subjects.iter().zip(states).zip(evidence) {
            let count = counts.next();
            let extent = match &count {
                Some(count) => Extent::replayed(count, span),
                None => {
                    self.remote.extent(subject.index)?.map(Extent::estimated).unwrap_or_default()
                }
            };
            state.allow_for(extent, count);
            proof.extent = extent;
            // A certificate from saved state has been issued already, and gets a warning.
            if let Some(why) = doubts::refusal(subject, state).filter(|_| proof.sample.is_some()) {
                return Err(Failure::input(format!("{}: {why}", self.model.file)));
            }
        }
        Ok(())
    }

    /// Brings findings up to date with the rows read since, and adds the warnings.
    pub fn conclude(&mut self, findings: &mut Findings, rows: Summary) -> Result<()> {
        if let Some(filter) = &mut findings.filter {
            filter.update(self.model, &self.remote.learned()?);
            findings.run.warnings.extend(doubts::of_filter(filter, self.remote.windows()?));
        }
        (findings.run.rows, findings.windows) = (rows, self.drops.clone());
        findings
            .run
            .warnings
            .extend(self.drops.warning(findings.run.rows.read, self.settings.horizon));
        let doubts = self.subjects.iter().zip(&findings.states).zip(&findings.evidence.states);
        let doubts: Vec<_> = doubts
            .flat_map(|((subject, state), proof)| doubts::doubts(subject, state, proof))
            .collect();
        findings.run.warnings.extend(doubts);
        Ok(())
    }
}
