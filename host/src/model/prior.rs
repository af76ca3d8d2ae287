//! What a model file says of a parameter that is to be learned.

use super::diagnostic::{Checked, Diagnostic};
use super::table::{Entry, Table};

/// A parameter as a function of a coordinate `w` whose prior is N(0, 1).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prior {
    pub guess: f64,
    pub range: Range,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Range {
    Positive { factor: f64 },
    Signed { sd: f64 },
    Bounded { min: f64, max: f64 },
    NoiseLevel { factor: f64 },
}

impl Prior {
    /// Of a physical parameter, unless it has no `guess` and so is fixed.
    pub(super) fn read(table: &Table) -> Checked<Option<Self>> {
        let given = |keys: &[&str]| keys.iter().find_map(|key| table.get(key));
        let kinds = [given(&["factor"]), given(&["sd"]), given(&["min", "max"])];
        let mut kinds = kinds.into_iter().flatten();
        let (kind, extra) = (kinds.next(), kinds.next());
        if let Some(extra) = extra {
            let message = "a parameter has only one of `factor`, `sd`, and `min` with `max`";
            return Err(Diagnostic::at(extra.key_span, message, "keep one of them"));
        }
        if kind.is_none() && table.get("guess").is_none() {
            return Ok(None);
        }
        let entry = table.required("guess", "the value that you expect: guess = 1.0")?;
        let guess = entry.single()?;
        let range = match kind {
            Some(sd) if sd.key == "sd" => Range::Signed { sd: sd.positive()? },
            Some(end) if end.key != "factor" => {
                let end =
                    |key| table.required(key, "both ends, or use `factor` for a positive one");
                let (min, max) = (end("min")?.single()?, end("max")?.single()?);
                if !((min as f32) < guess as f32 && (guess as f32) < max as f32) {
                    return Err(entry.refuse("above `min` and below `max`", "move it inside"));
                }
                Range::Bounded { min, max }
            }
            _ if guess <= 0.0 => {
                let help = "for a parameter of either sign, add how far off it may be, as sd = 1.0";
                return Err(entry.refuse("above 0, unless there is an `sd`", help));
            }
            _ => Range::Positive { factor: table.optional("factor", factor)?.unwrap_or(3.0) },
        };
        Ok(Some(Self { guess, range }))
    }

    /// The same of a diffusion or a sensor's noise.
    pub(super) fn read_level(table: &Table) -> Checked<Option<Self>> {
        if table.get("value").is_some() && table.get("guess").or(table.get("factor")).is_none() {
            return Ok(None);
        }
        let guess =
            table.required("guess", "the level that you expect: guess = 0.1")?.positive()?;
        let range = Range::NoiseLevel { factor: table.optional("factor", factor)?.unwrap_or(10.0) };
        Ok(Some(Self { guess, range }))
    }

    pub fn is_noise_level(&self) -> bool {
        matches!(self.range, Range::NoiseLevel { .. })
    }

    pub fn at(&self, w: f64) -> f64 {
        let guess = self.guess;
        match self.range {
            Range::Positive { factor } | Range::NoiseLevel { factor } => {
                guess * libm::pow(factor, w)
            }
            Range::Signed { sd } => guess + sd * w,
            Range::Bounded { min, max } => {
                min + (max - min) / (1.0 + (max - guess) / (guess - min) * libm::exp(-1.5 * w))
            }
        }
    }
}

fn factor(entry: Entry) -> Checked<f64> {
    match entry.number()? {
        factor if (1.0001..=1e6).contains(&factor) => Ok(factor),
        _ => Err(entry.refuse("from 1.0001 to 1e6", "write 2 for a guess that may be 2 times off")),
    }
}
