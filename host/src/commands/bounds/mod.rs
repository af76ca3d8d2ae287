//! The `bounds` command: every bound side by side, before there is any data.

mod catalogue;
mod setting;

use serde::Serialize;

use crate::failure::{Outcome, Result};
use crate::output::{self, console, layout};
use catalogue::{CATALOGUE, Entry};
use setting::{Setting, number};

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    setting: Setting,
    /// Also find the sample size at which each bound reaches this gap
    #[arg(long, value_parser = number::positive, help_heading = "Output")]
    gap: Option<f64>,
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Comparison<'a> {
    inputs: &'a Setting,
    wanted_gap: Option<f64>,
    bounds: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: &'static str,
    assumes: &'static str,
    gap: Option<f64>,
    risk_at_most: Option<f64>,
    /// Whether the limit on the risk is no lower than the loss's range.
    vacuous: Option<bool>,
    /// Why there is no gap.
    refused: Option<String>,
    /// Absent if no gap was asked for, or no sample is large enough.
    samples_needed: Option<u64>,
}

pub fn run(Args { setting, gap: wanted_gap, json }: Args) -> Result<Outcome> {
    setting.check()?;
    let bounds = CATALOGUE.iter().map(|entry| row(entry, &setting, wanted_gap)).collect();
    let comparison = Comparison { inputs: &setting, wanted_gap, bounds };
    if json { output::say_json("bounds", &comparison) } else { console::say(comparison.text()) }?;
    Ok(Outcome::Done)
}

fn row(entry: &Entry, setting: &Setting, wanted_gap: Option<f64>) -> Row {
    let result = (entry.gap)(setting);
    let risk_at_most = result.ok().map(|gap| setting.empirical + gap);
    Row {
        name: entry.name,
        assumes: entry.assumes,
        gap: result.ok(),
        risk_at_most,
        vacuous: risk_at_most.map(|risk| risk >= setting.range),
        refused: result.err().map(|error| error.to_string()),
        samples_needed: wanted_gap.and_then(|wanted| samples_needed(entry, setting, wanted)),
    }
}

/// A size at which the gap is small enough, and at which one fewer is not.
fn samples_needed(entry: &Entry, setting: &Setting, wanted: f64) -> Option<u64> {
    let enough =
        |samples| (entry.gap)(&Setting { samples, ..*setting }).is_ok_and(|gap| gap <= wanted);
    let powers = (0..=53).map(|power| 1u64 << power);
    // A sample of all the items is enough for a count, though no power of two may be.
    let mut high = powers.chain([setting.population]).find(|&samples| enough(samples))?;
    let mut low = high / 2;
    while high - low > 1 {
        let middle = low.midpoint(high);
        if enough(middle) { high = middle } else { low = middle }
    }
    Some(high)
}

impl Comparison<'_> {
    fn text(&self) -> String {
        let line = |name: &str, figures: [&str; 3], needed: Option<String>| {
            let cells = [format!("{name:<14}")].into_iter().chain(figures.map(String::from));
            cells.chain(needed).collect()
        };
        let needs = self.wanted_gap.map(|gap| format!("m for {gap}"));
        let head = (line("bound", ["gap ≤", "risk ≤", ""], needs), "assumes");
        let rows = self.bounds.iter().map(|row| {
            let [gap, risk] =
                [row.gap, row.risk_at_most].map(|x| x.map_or("-".into(), three_digits_up));
            let verdict =
                row.vacuous.map_or("refused", |vacuous| if vacuous { "vacuous" } else { "" });
            let needed = row.samples_needed.map_or("out of reach".into(), |m| m.to_string());
            let cells = line(row.name, [&gap, &risk, verdict], self.wanted_gap.map(|_| needed));
            (cells, row.refused.as_deref().unwrap_or(row.assumes))
        });
        let table = layout::table([head].into_iter().chain(rows), "");
        format!("{}\n\n{table}\n{FOOTNOTE}", self.inputs)
    }
}

const FOOTNOTE: &str = "
Each row holds alone with probability 1 − δ, if the prior and every constant were fixed before the
sample was drawn. hypergeometric needs a draw without replacement, and all others but catoni_anytime
need independent draws. The gap is the true risk minus the empirical one, and a vacuous
bound allows a risk of C or more. --help names the symbols.";

/// A printed limit is rounded against us too.
fn three_digits_up(x: f64) -> String {
    if x <= 0.0 {
        return "0".into();
    }
    let exponent = x.log10().floor() as i32;
    let unit = 10f64.powi(exponent - 2);
    let rounded = (x / unit).ceil() * unit;
    match exponent {
        -4..=4 => format!("{rounded:.*}", (2 - exponent).max(0) as usize),
        _ => format!("{rounded:.2e}"),
    }
}
