//! A table of a model file, which an expression calls as a function.

use sdecert_core::blob::format::MAX_POINTS;

use super::diagnostic::{Checked, Diagnostic};
use super::table::{self, Entry};

#[derive(Debug, PartialEq)]
pub struct Lookup {
    /// Its place among the file's tables.
    pub index: usize,
    pub name: String,
    /// At least two, each `[x, y]`, with x rising.
    pub points: Vec<[f64; 2]>,
}

impl Lookup {
    pub(super) fn read(index: usize, entry: Entry) -> Checked<Self> {
        let table = entry.table(&table::LOOKUP)?;
        let x = table.required("x", "the points' places, rising: x = [0, 0.5, 1]")?;
        let y = table.required("y", "the value at each x: y = [3.0, 3.7, 4.2]")?;
        let (xs, ys) = (x.items(), y.items());
        if !(2..=MAX_POINTS).contains(&xs.len()) {
            let help =
                format!("it has {}; between two points the table is a straight line", xs.len());
            return Err(x.refuse(&format!("a list of 2 to {MAX_POINTS} numbers"), help));
        }
        if xs.len() != ys.len() {
            let help = format!("`x` has {} numbers, and `y` has {}", xs.len(), ys.len());
            return Err(y.refuse("as long as `x`", help));
        }
        for pair in xs.windows(2) {
            if pair[1].single()? as f32 <= pair[0].single()? as f32 {
                let (last, next) = (pair[0].written(), pair[1].written());
                let message =
                    format!("the `x` of `{}` must rise, but {next} follows {last}", entry.key);
                let help = "sort the points by x, and keep them apart in f32's seven digits";
                return Err(Diagnostic::at(pair[1].span, message, help));
            }
        }
        let points = xs.iter().zip(&ys).map(|(x, y)| Ok([x.single()?, y.single()?]));
        Ok(Self { index, name: entry.key.to_owned(), points: points.collect::<Checked<_>>()? })
    }

    /// Interpolates linearly, and continues the end slopes.
    pub fn at(&self, x: f64) -> f64 {
        let [[x0, y0], _] = self.segment(x);
        y0 + self.slope(x) * (x - x0)
    }

    pub fn slope(&self, x: f64) -> f64 {
        let [[x0, y0], [x1, y1]] = self.segment(x);
        (y1 - y0) / (x1 - x0)
    }

    fn segment(&self, x: f64) -> [[f64; 2]; 2] {
        let first = self.points[1..self.points.len() - 1].partition_point(|point| point[0] <= x);
        [self.points[first], self.points[first + 1]]
    }
}
