//! A session from its first row to its shown result, with the pictures and the table that are due.

use std::path::Path;
use std::time::Duration;

use sdecert_core::forecast::Optimiser;

use super::answer::Parts;
use super::fault::Injector;
use super::journal::Journal;
use super::page;
use super::replay::Traces;
use super::result::Findings;
use super::session::Session;
use super::table::Table;
use crate::failure::Result;
use crate::log::{Reader, Stop};
use crate::model::Model;
use crate::output::{Answer, Output, console};

/// A log that may never end.
pub struct Endless {
    pub stop: Stop,
    /// How long it may give no row, if not as the model suggests.
    pub patience: Option<Duration>,
}

pub struct Watch<'m> {
    pub session: Session<'m>,
    reader: Reader,
    output: Output,
    /// One for each subject if there is to be a page, or none.
    traces: Vec<Traces>,
    journal: Journal<'m>,
}

impl<'m> Watch<'m> {
    pub fn new(
        session: Session<'m>,
        reader: Reader,
        output: Output,
        table: Option<&Path>,
    ) -> Result<Self> {
        let table = table.map(|path| Table::create(path, &session.subjects)).transpose()?;
        let journal = Journal::new(&session.subjects, table);
        let drawn = session.subjects.iter().filter(|_| output.has_page());
        Ok(Self {
            traces: drawn.map(|_| Traces::default()).collect(),
            session,
            reader,
            output,
            journal,
        })
    }

    /// Certifies a new device on the first `rows`. A filter model only learns from the first
    /// `learning_rows` of those.
    pub fn commission(
        &mut self,
        [learning_rows, rows]: [u64; 2],
        optimiser: Optimiser,
    ) -> Result<()> {
        let Self { session, reader, traces, .. } = self;
        match session.model.system {
            Some(_) => session.learn(reader, [learning_rows, rows], traces)?,
            None => session.commission(reader, rows, traces)?,
        }
        session.certify(optimiser, reader)
    }

    /// Certifies a restored device after all the rows, and reports nothing of its watch.
    pub fn certify_again(&mut self, optimiser: Optimiser) -> Result<()> {
        let no_fault = Injector::new(None, self.session.model, 0)?;
        self.session.follow(&mut self.reader, no_fault, &mut self.journal)?;
        self.session.certify(optimiser, &self.reader)
    }

    /// The latest certificates, before any warning is added.
    pub fn issued(&mut self) -> Result<Findings> {
        self.session.findings(self.reader.summary(), &mut self.traces)
    }

    /// The findings of a run that ends with its certificates.
    pub fn certificates(&mut self) -> Result<Findings> {
        let mut findings = self.issued()?;
        self.session.conclude(&mut findings, self.reader.summary())?;
        Ok(findings)
    }

    /// Watches the remaining rows by what was [`issued`](Self::issued), and tells of each alarm at once.
    pub fn run(
        &mut self,
        mut findings: Findings,
        injector: Injector,
        endless: Option<Endless>,
    ) -> Result<Findings> {
        let Self { session, reader, .. } = self;
        self.journal.pictures.resize_with(self.traces.len(), Default::default);
        self.journal.announce = match self.output.json {
            true => |alarm| {
                console::warn(alarm);
                Ok(())
            },
            false => |alarm| console::tell(alarm),
        };
        let fault = injector.fault;
        self.journal.allow_for(&findings.states);
        if let Some(Endless { stop, patience }) = endless {
            self.journal.patience = patience.unwrap_or(usual_patience(session.model, &findings));
            (self.journal.endless, self.journal.stop) = (true, stop);
        }
        self.journal.recall(&session.alarms(None)?)?;
        session.follow(reader, injector, &mut self.journal)?;
        self.journal.conclude(&mut findings.states, &session.alarms(None)?);
        session.conclude(&mut findings, reader.summary())?;
        match fault {
            Some(fault) if fault.row > findings.run.rows.read => {
                findings.run.warnings.push(format!(
                    "the log ends at row {}, before the fault {fault}",
                    findings.run.rows.read
                ));
            }
            _ => findings.injected = fault.map(|fault| fault.to_string()),
        }
        Ok(findings)
    }

    pub fn show(self, findings: &Findings) -> Result<()> {
        self.show_parts(findings, |parts, answer| parts.all(answer))
    }

    /// The same, but the terminal gets only the parts that are `chosen`.
    pub fn show_parts(
        self,
        findings: &Findings,
        chosen: impl FnOnce(Parts, &mut Answer),
    ) -> Result<()> {
        let Self { session: Session { subjects, .. }, reader, output, traces, journal } = self;
        journal.table.map_or(Ok(()), Table::commit)?;
        let page =
            || page::page(&subjects, findings, reader.calendar(), &traces, &journal.pictures);
        let parts = Parts { subjects: &subjects, findings };
        output.show(findings, &findings.run.warnings, |answer| chosen(parts, answer), page)
    }
}

/// Ten periods, as the device waits for ten readings, but enough for a pipe's own delays. A filter
/// model's rows may be further apart, though never further than its longest window was long.
fn usual_patience(model: &Model, findings: &Findings) -> Duration {
    let spans = findings.states.iter().filter(|_| model.system.is_some()).filter_map(|s| s.span);
    let slowest = spans.map(|span| span.longest).reduce(f64::min).unwrap_or(0.0);
    let seconds = (10.0 * model.time.period).max(2.0 * slowest).max(2.0);
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
