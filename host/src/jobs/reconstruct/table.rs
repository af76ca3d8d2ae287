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
            let start = [reader.time(cut.nanoseconds(step)), self.windows.to_string()];
            let moments =
                |i| [format!("{:?}", law.mean(step, i)), format!("{:?}", law.deviation(step, i))];
            self.csv.row(start.into_iter().chain((0..self.states).flat_map(moments)))
        })
    }

    pub fn commit(self) -> Result<()> {
        self.csv.commit()
    }
}
