//! `--out`: the mean path and its spread, as CSV.
//!
//! A mean has all the digits of an f64: the few of an f32 would name a path beside the certified one.
//! The only text in it is the model's own names, which are identifiers and so never a formula.

use std::path::Path;

use super::cut::Cut;
use super::remote::Law;
use crate::failure::Result;
use crate::log::Reader;
use crate::model::Model;
use crate::output::Csv;

pub struct Table {
    csv: Csv,
    states: usize,
    windows: u64,
}

impl Table {
    pub fn create(path: &Path, model: &Model) -> Result<Self> {
        let states = model.states.iter().flat_map(|s| [s.name.clone(), format!("{}_sd", s.name)]);
        let csv = Csv::create(path, ["t".into(), "window".into()].into_iter().chain(states))?;
        Ok(Self { csv, states: model.states.len(), windows: 0 })
    }

    pub fn write(&mut self, cut: &Cut, law: &Law, reader: &Reader) -> Result<()> {
        self.windows += 1;
        (0..law.steps()).try_for_each(|step| {
            let start = [time(cut.nanoseconds(step), reader), self.windows.to_string()];
            let moments =
                |i| [format!("{:?}", law.mean(step, i)), format!("{:?}", law.deviation(step, i))];
            self.csv.row(start.into_iter().chain((0..self.states).flat_map(moments)))
        })
    }

    pub fn commit(self) -> Result<()> {
        self.csv.commit()
    }
}

fn time(nanoseconds: i128, reader: &Reader) -> String {
    if reader.calendar() {
        return reader.stamp(nanoseconds);
    }
    let (sign, size) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let seconds = format!("{sign}{}.{:09}", size / 1_000_000_000, size % 1_000_000_000);
    seconds.trim_end_matches('0').trim_end_matches('.').into()
}
