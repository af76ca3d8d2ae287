//! One model's filter on one device.

use sdecert_core::filter::{Innovation, Restart};
use sdecert_firmware::jobs::filter::{self as job, Reply, Request};
use sdecert_firmware::link::JobKind;

use super::record::why;
use super::{Estimate, Record, Sensed};
use crate::device::{self, Connection};
use crate::failure::{Failure, Result};
use crate::jobs::{Encoder, confused};
use crate::log::{Reader, Row};
use crate::model::Equations;
use crate::output::console;

pub struct Session<'m> {
    equations: &'m Equations<'m>,
    connection: Connection,
    encoder: Encoder,
    /// After so many rows the filter is shown no reading, and runs free.
    warm_up: u64,
}

impl<'m> Session<'m> {
    /// Compiles the model, and only then spends time on the device.
    pub fn start(
        equations: &'m Equations,
        warm_up: Option<u64>,
        device: &device::Options,
    ) -> Result<Self> {
        let (blob, encoder) = (equations.blob()?, Encoder::new(equations.model));
        let parameters = equations.values().into_iter().map(|value| value as f32).collect();
        let mut connection = device.connect()?;
        connection.open(JobKind::Filter)?;
        match connection.call(&Request::Start {
            blob: &blob,
            hertz: encoder.hertz(),
            parameters,
        })? {
            Reply::Started => {
                Ok(Self { equations, connection, encoder, warm_up: warm_up.unwrap_or(u64::MAX) })
            }
            Reply::Refused(why) => {
                Err(Failure::input(format!("{}: {}", equations.model.file, why.escape_debug())))
            }
            Reply::Estimates(_) => Err(confused()),
        }
    }

    /// Streams every row, and returns the last estimate.
    pub fn run(
        &mut self,
        reader: &mut Reader,
        record: &mut Record,
        mut each: impl FnMut((&Row, &Reader), &Estimate) -> Result<()>,
    ) -> Result<Option<Estimate>> {
        // A live stream is answered row by row.
        let at_a_time = if reader.rereadable() { job::Estimates::new().capacity() } else { 1 };
        let mut last = None;
        while reader.rereadable() || !console::is_closed() {
            let rows: Vec<Row> = reader.by_ref().take(at_a_time).collect::<Result<_>>()?;
            if rows.is_empty() {
                break;
            }
            for (row, estimate) in rows.iter().zip(self.push(&rows)?) {
                if last.is_none() {
                    record.begin(&reader.place(row).file, reader.calendar());
                }
                let estimate = self.widen(row, estimate, reader)?;
                record.add(row.seconds(), &estimate, || reader.place(row));
                each((row, reader), &estimate)?;
                last = Some(estimate);
            }
        }
        record.check_restarts().map(|()| last)
    }

    fn push(&mut self, rows: &[Row]) -> Result<job::Estimates> {
        let (mut bytes, sensors) = (Vec::new(), self.equations.sensors.len());
        for row in rows {
            let is_shown = |index| index >= sensors || row.number <= self.warm_up;
            self.encoder
                .append(&mut bytes, row, |index| row.value(index).filter(|_| is_shown(index)));
        }
        match self.connection.call(&Request::Readings(&bytes))? {
            Reply::Estimates(estimates) if estimates.len() == rows.len() => Ok(estimates),
            _ => Err(confused()),
        }
    }

    fn widen(&self, row: &Row, estimate: job::Estimate, reader: &Reader) -> Result<Estimate> {
        let (job::Estimate { states, sensors, restart }, is_free) =
            (estimate, row.number > self.warm_up);
        // A free run that went on from its initial state would be scored as if it had not failed.
        if let Some(cause @ (Restart::Stiff | Restart::Diverged)) = restart.filter(|_| is_free) {
            let (file, place) = (&self.equations.model.file, reader.place(row));
            return Err(Failure::input(format!(
                "{file}: the free run ends at {place}, because {}",
                why(cause)
            )));
        }
        let sensed =
            |(index, &(expected, innovation)): (usize, &(Option<f32>, Option<Innovation>))| {
                let innovation = innovation.map(|it| [it.value, it.deviation].map(f64::from));
                let reading = row.value(index).zip(self.equations.system.sensors.get(index));
                // One on which the filter diverged has no innovation, and is no part of a free run.
                let reading = reading
                    .map(|(y, sensor)| {
                        let y = y - sensor.origin;
                        crate::reference::nearest(y, expected.map_or(y, f64::from), sensor.wrap)
                    })
                    .filter(|_| is_free || innovation.is_some());
                Sensed { reading, expected: expected.map(f64::from), innovation }
            };
        Ok(Estimate {
            states: states.iter().map(|state| state.map(f64::from)).collect(),
            sensors: sensors.iter().enumerate().map(sensed).collect(),
            restart,
        })
    }
}
