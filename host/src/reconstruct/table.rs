//! `--out`: the mean path and its spread, as CSV.
//!
//! A mean has all the digits of an f64: the few of an f32 would name a path beside the certified one.
//! The only text in it is the model's own names, which are identifiers and so never a formula.

use std::io::{self, Write};
use std::path::Path;

use super::cut::Cut;
use super::remote::Law;
use crate::atomic;
use crate::failure::Result;
use crate::log::Reader;
use crate::model::Model;

pub struct Table {
    file: atomic::File,
    states: usize,
    windows: u64,
}

impl Table {
    pub fn create(path: &Path, model: &Model) -> Result<Self> {
        let mut file = atomic::File::create(path)?;
        let columns = model.states.iter().map(|state| format!(",{0},{0}_sd", state.name));
        writeln!(file, "t,window{}", columns.collect::<String>()).map_err(|e| file.failure(&e))?;
        Ok(Self { file, states: model.states.len(), windows: 0 })
    }

    pub fn write(&mut self, cut: &Cut, law: &Law, reader: &Reader) -> Result<()> {
        self.windows += 1;
        (0..law.steps())
            .try_for_each(|step| self.row(cut.nanoseconds(step), step, law, reader))
            .map_err(|error| self.file.failure(&error))
    }

    fn row(&mut self, nanoseconds: i128, step: u32, law: &Law, reader: &Reader) -> io::Result<()> {
        if reader.calendar() {
            write!(self.file, "{}", reader.stamp(nanoseconds))?;
        } else {
            let (sign, size) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
            let seconds = format!("{sign}{}.{:09}", size / 1_000_000_000, size % 1_000_000_000);
            write!(self.file, "{}", seconds.trim_end_matches('0').trim_end_matches('.'))?;
        }
        write!(self.file, ",{}", self.windows)?;
        for state in 0..self.states {
            write!(self.file, ",{:?},{:?}", law.mean(step, state), law.deviation(step, state))?;
        }
        writeln!(self.file)
    }

    pub fn commit(self) -> Result<()> {
        self.file.commit()
    }
}
