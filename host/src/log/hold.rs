//! Inputs that are logged only when they change.

use super::column::VALUES;
use super::table::Record;
use super::{Column, Hold, Spec};

struct Input {
    index: usize,
    holds: bool,
    /// As it was read, so that what was no reading does not bring back an older one.
    last: f64,
    empty_cells: u64,
}

pub struct Inputs(Vec<Input>);

impl Inputs {
    pub fn new(spec: &Spec) -> Self {
        let inputs =
            spec.holds.iter().zip(0..spec.columns.len()).filter(|(hold, _)| **hold != Hold::Never);
        let input = |(hold, index): (&Hold, usize)| Input {
            index,
            holds: *hold == Hold::Yes,
            last: f64::NAN,
            empty_cells: 0,
        };
        Self(inputs.map(input).collect())
    }

    pub fn any_holds(&self) -> bool {
        self.0.iter().any(|input| input.holds)
    }

    /// Puts the last value in the place of each empty cell.
    pub fn fill(&mut self, record: &Record, values: &mut [f64]) {
        for Input { index, last, .. } in self.0.iter_mut().filter(|input| input.holds) {
            match record.cell(VALUES + *index) {
                [] => values[*index] = *last,
                _ => *last = values[*index],
            }
        }
    }

    /// Counts the empty cells that `hold` would have filled.
    pub fn count_empty(&mut self, record: &Record) {
        for input in self.0.iter_mut().filter(|input| !input.holds) {
            input.empty_cells += u64::from(record.cell(VALUES + input.index).is_empty());
        }
    }

    pub fn warnings<'a>(
        &'a self,
        columns: &'a [Column],
        rows: u64,
    ) -> impl Iterator<Item = String> + 'a {
        let is_sparse =
            move |input: &&Input| 2 * input.empty_cells >= rows && input.empty_cells < rows;
        self.0.iter().filter(is_sparse).map(|input| {
            format!(
                "most cells under {} are empty; if that input is logged only when it changes, \
                 give it `hold = true` in the model file",
                columns[input.index]
            )
        })
    }
}
