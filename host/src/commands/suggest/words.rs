//! A suggestion as a table and a few sentences.

use std::fmt;

use super::score::Score;
use super::{Advice, Suggestion};
use crate::output::layout;
use crate::output::quantity::{exactly, lead};

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.states.iter().try_for_each(|advice| writeln!(f, "{advice}"))?;
        write!(f, "{}\n\n{}\nSeed {}.", self.caveat, self.rows, self.seed)
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: the tolerance that holds nine forecasts in ten\n", self.name)?;
        let head = ["horizon", "ahead", "windows", "model", "last reading", "mean error"];
        let row = |score: &Score| {
            (self.cells(score).into(), if score.skill { "skill" } else { "no skill" })
        };
        let rows =
            [(head.map(String::from).into(), "")].into_iter().chain(self.horizons.iter().map(row));
        writeln!(f, "{}", layout::table(rows, "  "))?;
        writeln!(
            f,
            "\nThe mean error is the model's, capped, against that of repeating the last reading."
        )?;
        if self.horizons.iter().any(|score| score.coarse) {
            writeln!(
                f,
                "A tolerance is wider than the model needs where f32 cannot resolve the readings;\n\
                 an `origin` near them, under [{}.{}], allows a finer one.",
                self.table, self.name
            )?;
        }
        match self.horizons.iter().find(|score| Some(score.horizon) == self.best_horizon) {
            Some(Score { horizon, tolerance, .. }) => writeln!(
                f,
                "The model has the most skill at horizon {horizon}, with a tolerance of {tolerance:?}."
            )?,
            None => writeln!(
                f,
                "The model has no skill at any horizon: its drift needs better physics."
            )?,
        }
        writeln!(
            f,
            "For `horizon = {}` under [forecast], try `tolerance = {:?}` under [{}.{}].",
            self.horizon, self.tolerance, self.table, self.name
        )
    }
}

impl Advice {
    fn cells(&self, score: &Score) -> [String; 6] {
        let within = |tolerance| format!("±{}", exactly(tolerance, self.unit.as_deref()));
        [
            score.horizon.to_string(),
            lead(score.seconds, score.span),
            score.windows.to_string(),
            within(score.tolerance),
            within(score.persistence_tolerance),
            format!("{:+.0}%", 0.0 - (100.0 * score.gain).round()),
        ]
    }
}
