//! `filter` and `simulate --inputs`: streams a log to a device's filter.
//!
//! A `session` gets an [`Estimate`] for each row, which goes to the `table`. The `record` sums
//! them up, judges their `whiteness` and keeps their `pictures`; `fit` uses it too.

mod pictures;
mod record;
mod result;
mod session;
mod table;
mod whiteness;

use std::path::{Path, PathBuf};

use sdecert_core::filter::Restart;

pub use pictures::judge;
pub use record::{Record, SensorFindings};
use result::Findings;
pub use result::lead_with_innovations;
use session::Session;

use crate::device;
use crate::failure::{Failure, Result};
use crate::log::{Reader, Row};
use crate::model::Equations;
use crate::output::{Csv, Dialect, Output, console};

pub struct Job<'a> {
    pub equations: &'a Equations<'a>,
    pub logs: &'a [PathBuf],
    /// After so many rows the filter is shown no reading, and runs free.
    pub warm_up: Option<u64>,
    pub destination: Destination<'a>,
}

/// Where the estimates of the rows go.
pub enum Destination<'a> {
    Nowhere,
    StandardOutput,
    File(&'a Path),
}

impl Job<'_> {
    pub fn run(self, device: &device::Options, output: Output) -> Result<()> {
        let (equations, head) = (self.equations, table::head(self.equations));
        let mut record = Record::new(equations, output.has_page());
        let (findings, output) = match self.destination {
            Destination::Nowhere => (self.stream(device, &mut record, |_, _| Ok(()))?, output),
            Destination::StandardOutput => {
                let mut csv =
                    Csv::new(console::stdout(), "standard output".as_ref(), &Dialect::new());
                let mut head = Some(head);
                let findings = self.stream(device, &mut record, |row, estimate| {
                    head.take().map_or(Ok(()), |head| csv.row(head))?;
                    table::write(&mut csv, equations, row, estimate)
                })?;
                (csv.finish().map(|_| findings)?, output.aside())
            }
            Destination::File(path) => {
                let mut csv = Csv::create(path, head)?;
                let findings = self.stream(device, &mut record, |row, estimate| {
                    table::write(&mut csv, equations, row, estimate)
                })?;
                (csv.commit().map(|()| findings)?, output)
            }
        };
        output.show(
            &findings,
            &findings.warnings,
            |answer| findings.answer(answer),
            || findings.page(&record),
        )
    }

    fn stream(
        &self,
        device: &device::Options,
        record: &mut Record,
        each: impl FnMut((&Row, &Reader), &Estimate) -> Result<()>,
    ) -> Result<Findings> {
        let reader = Reader::open(&self.equations.model.log_spec(), self.logs)?;
        let mut reader = reader.sparse().announcing("filtering");
        let last =
            Session::start(self.equations, self.warm_up, device)?.run(&mut reader, record, each)?;
        let findings = Findings::new(self.equations, &reader, record, last, self.warm_up);
        match (findings.rows.read, self.warm_up) {
            (rows, Some(warm_up)) if rows <= warm_up => Err(Failure::input(format!(
                "the log's {rows} rows leave none after a warm-up of {warm_up}; give a longer log, or a lower --warm-up"
            ))),
            _ => Ok(findings),
        }
    }
}

/// The filter after one row. Values are less their origins.
pub struct Estimate {
    /// Each state's mean and deviation. Empty while an input has never had a value.
    pub states: Vec<[f64; 2]>,
    pub sensors: Vec<Sensed>,
    pub restart: Option<Restart>,
}

/// One sensor in one row.
#[derive(Clone, Copy)]
pub struct Sensed {
    /// As the log has it, whether or not the filter saw it.
    pub reading: Option<f64>,
    /// What it would read at the estimate. `fit` leaves this out.
    pub expected: Option<f64>,
    /// With its deviation, if the filter took the reading in.
    pub innovation: Option<[f64; 2]>,
}
