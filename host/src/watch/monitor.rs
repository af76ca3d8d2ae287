//! The `monitor` command.

use std::path::PathBuf;

use sdecert_core::forecast::Optimiser;

use super::fault::{Fault, Injector};
use super::journal::Journal;
use super::options::{Common, Output, Report};
use super::result::Findings;
use super::session::Session;
use super::table::Table;
use crate::console;
use crate::failure::{Failure, Outcome, Result};
use crate::log::Reader;

#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("start").required(true).args(["commission", "state"])))]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// Certify on this share of the rows, and watch the rest
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    commission: Option<f64>,
    /// Try a fault from a row on: gain (inputs ÷ 1.5), bias (+ 4 tolerances) or stuck
    #[arg(long, value_name = "KIND@ROW", conflicts_with = "save")]
    inject: Option<Fault>,
    /// Write each window's forecast, band and signals
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
}

fn fraction(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&share| 0.0 < share && share < 1.0)
        .ok_or("give a number between 0 and 1, such as 0.5")
}

pub fn run(Args { common, commission, inject, out }: Args) -> Result<Outcome> {
    let model = common.load(out.as_ref())?;
    let save = common.lock(false)?;
    let commissioned =
        commission.map_or(Ok(0), |share| share_of_rows(common.open(&model)?, share))?;
    let injector = Injector::new(inject, &model, commissioned)?;
    let mut reader = common.open(&model)?.announcing("monitoring");
    let mut session = common.start(&model)?;
    let mut watch = Watch::prepare(&session, &common.output)?;
    watch.journal.endless = common.is_endless();
    watch.journal.table = out.map(|path| Table::create(&path, &session.subjects)).transpose()?;

    match &common.state {
        Some(state) if session.restore(state)? => {}
        Some(state) => {
            let state = state.display();
            return Err(Failure::input(format!(
                "{state} holds no certificate yet; `certify --state` issues one"
            )));
        }
        None => {
            watch.commission(&mut session, &mut reader, commissioned, common.optimiser())?;
        }
    }
    let findings = watch.run("monitor", &mut session, &mut reader, injector)?;
    save.map_or(Ok(()), |save| save.commit(&session.save()?))?;
    watch.show(&session, &findings, &reader)?;
    let quiet = findings.states.iter().flat_map(|state| &state.alarms).all(Vec::is_empty);
    Ok(if quiet { Outcome::Done } else { Outcome::Flagged })
}

fn share_of_rows(mut reader: Reader, share: f64) -> Result<u64> {
    if !reader.rereadable() {
        return Err(Failure::input(
            "--commission needs the log's length, which a stream does not tell; run `certify --save STATE` on a stretch \
             of it, then pass --state STATE",
        ));
    }
    let rows = reader.try_fold(0u64, |rows, row| row.map(|_| rows + 1))?;
    Ok((rows as f64 * share) as u64)
}

/// The life of a session that goes on to keep watch.
pub struct Watch<'a> {
    output: &'a Output,
    report: Report,
    journal: Journal,
}

impl<'a> Watch<'a> {
    pub fn prepare(session: &Session, output: &'a Output) -> Result<Self> {
        let mut journal = Journal::new(&session.subjects);
        journal.pictures = output.blanks(session);
        journal.announce = if output.json {
            |alarm| {
                console::warn(alarm);
                Ok(())
            }
        } else {
            |alarm| console::say(alarm)
        };
        Ok(Self { output, report: output.prepare(session)?, journal })
    }

    /// Certifies on the first `rows`.
    pub fn commission(
        &mut self,
        session: &mut Session,
        reader: &mut Reader,
        rows: u64,
        optimiser: Optimiser,
    ) -> Result<()> {
        session.commission(reader, rows, &mut self.report.traces)?;
        session.certify(optimiser, reader)
    }

    /// Watches the remaining rows.
    pub fn run(
        &mut self,
        kind: &'static str,
        session: &mut Session,
        reader: &mut Reader,
        injector: Injector,
    ) -> Result<Findings> {
        let (mut findings, fault) =
            (session.findings(kind, reader, &mut self.report.traces)?, injector.fault);
        self.journal.allow_for(&findings.states);
        session.follow(reader, injector, &mut self.journal)?;
        for (index, (state, subject)) in
            findings.states.iter_mut().zip(&session.subjects).enumerate()
        {
            let (live, alarms) = self.journal.summary(index, subject);
            (state.live, state.alarms) = (Some(live), Some(alarms));
        }
        session.conclude(&mut findings, reader);
        match fault {
            Some(fault) if fault.row > findings.rows.read => {
                findings.warnings.push(format!(
                    "the log ends at row {}, before the fault {fault}",
                    findings.rows.read
                ));
            }
            _ => findings.injected = fault.map(|fault| fault.to_string()),
        }
        Ok(findings)
    }

    pub fn show(self, session: &Session, findings: &Findings, reader: &Reader) -> Result<()> {
        self.journal.table.map_or(Ok(()), Table::commit)?;
        self.output.show(session, findings, reader, self.report, &self.journal.pictures)
    }
}
