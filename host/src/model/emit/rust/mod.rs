//! Writes a model as Rust that gives its blob's bits.
//!
//! `graph` runs the blob's instructions on `names`, and `body` spells the result. A `regression` or
//! a `system` puts that into its trait's functions, after the constants that both kinds share.

mod body;
mod graph;
mod names;
mod regression;
mod system;

use super::constants::{Constants, Index};
use crate::failure::Result;
use crate::model::diagnostic::Diagnostic;
use crate::model::rounding::{band_misses, delta, round_down};
use crate::model::{ForecastSettings, Model};
use body::literal;
use names::{Names, comment};

const OPENING: &str = "\
// Written by sdecert from a model file. Change that file, not this one.

#[allow(unused_imports)]
pub use self::generated::*;

#[rustfmt::skip]
#[allow(dead_code, unused_imports, unused_variables, non_snake_case, clippy::all, clippy::pedantic)]
mod generated {";

/// What differs between the two kinds of model.
struct Kind {
    imports: &'static str,
    /// The calls that add its states or sensors, and whatever else only it has, to its `Layout`.
    layout: Vec<String>,
    settings: ForecastSettings,
    /// The name and the leading arguments of its monitor's type.
    monitor: String,
    items: Vec<String>,
}

impl Model {
    /// A module for `mod` or `include!`, which needs only `sdecert-core`.
    pub fn to_rust(&self) -> Result<String> {
        let names = Names::new(self);
        let kind = match (&self.system, self.forecast) {
            (Some(_), _) => system::kind(self, &names)?,
            (None, Some(settings)) => regression::kind(self, settings, &names)?,
            (None, None) => self.explained(|| {
                let help = "add one; a model that is only reconstructed runs from its blob";
                Err(Diagnostic::in_file("Rust code needs a [forecast] or a [filter] table", help))
            })?,
        };
        let constants = Constants::new(self)?;
        let mut items = vec![
            format!(
                "use ::sdecert_core::generated::*;\n{}\n\
                 use ::sdecert_core::monitor::{{self, AnyLearner, Learner}};",
                kind.imports
            ),
            format!(
                "/// The equations of the model file.\n#[derive(Debug, Clone, Copy, Default)]\n\
                 pub struct {};",
                names.model
            ),
            constants.indices.iter().map(index).collect::<Vec<_>>().join("\n"),
            layout(self, &kind),
        ];
        items.extend(sizes(&constants.learners, &kind.monitor));
        items.extend(kind.items);
        Ok(format!("{OPENING}\n{}\n}}\n", indented(&items.join("\n\n"))))
    }
}

fn index(Index { name, index, origin, unit }: &Index) -> String {
    let kind = name.split('_').next().unwrap_or_default().to_lowercase();
    let unit = unit.as_ref().map(|unit| format!(" {}", comment(&format!("in {unit}"))));
    let mut text = format!(
        "/// Its place among the {kind}s.\npub const {name}: usize = {index};{}",
        unit.unwrap_or_default()
    );
    if *origin != 0.0 {
        text += "\n/// The device holds that signal less this.";
        text += &format!("\npub const ORIGIN_{name}: f64 = {origin:?};");
    }
    text
}

fn layout(model: &Model, Kind { layout, settings, .. }: &Kind) -> String {
    let (misses, out_of) = band_misses(model.monitor.coverage);
    let mut calls = vec![format!("with_inputs({})", model.inputs.len())];
    calls.extend(layout.iter().cloned());
    calls.extend([
        format!("with_slots({}, {})", settings.reservoir, settings.audit),
        format!("with_delta({})", literal(delta(settings.confidence))),
        format!("with_band({misses}, {out_of})"),
        format!("with_alarm({}, {})", model.monitor.block, model.monitor.run_length),
    ]);
    format!(
        "/// The settings, each rounded so that it promises no less than the file.\n\
         pub const LAYOUT: Layout = Layout::new({}, {})\n    .{};",
        single(model.time.period),
        settings.horizon,
        calls.join("\n    .")
    )
}

/// One state or sensor of a `Layout`.
fn state(parameters: usize, tolerance: Option<f64>) -> String {
    let within = tolerance.map(|tolerance| format!(".within({})", literal(round_down(tolerance))));
    format!("State::new({parameters}){}", within.unwrap_or_default())
}

/// The memory of a monitor, if anything is certified.
fn sizes(learners: &[usize], monitor: &str) -> Option<String> {
    let (size, count) = (*learners.first()?, learners.len());
    let mut text = "/// The floats that hold a monitor's sample.\n\
                    pub const SLOT_FLOATS: usize = monitor::slot_floats(&LAYOUT);\n"
        .to_owned();
    let learner = if learners.iter().all(|&other| other == size) {
        text += &format!("/// The size of a learner.\npub const LEARNER_SIZE: usize = {size};\n");
        "Learner<LEARNER_SIZE>"
    } else {
        "AnyLearner"
    };
    let learners = if count == 1 { learner.to_owned() } else { format!("[{learner}; {count}]") };
    Some(format!(
        "{text}/// One learner for each signal that has a tolerance.\n\
         pub type Learners = {learners};\n\
         /// The monitor of this model, with its sample in `S`.\n\
         pub type Monitor<S = &'static mut [f32]> = monitor::{monitor}, Learners, S>;"
    ))
}

fn single(number: f64) -> String {
    literal(number as f32)
}

/// `opening { lines }`.
fn block(opening: &str, lines: &[String]) -> String {
    format!("{opening} {{\n{}\n}}", indented(&lines.join("\n")))
}

/// An array with a line for each item.
fn list(items: impl IntoIterator<Item = String>) -> String {
    let lines: String = items.into_iter().map(|item| indented(&item) + ",\n").collect();
    if lines.is_empty() { "[]".to_owned() } else { format!("[\n{lines}]") }
}

fn function(signature: &str, lines: &[String]) -> String {
    block(&format!("#[inline]\nfn {signature}"), lines)
}

/// The lines of the `index`-th of `arms`.
fn chosen(index: &str, mut arms: Vec<Vec<String>>) -> Vec<String> {
    if arms.len() == 1 {
        return arms.remove(0);
    }
    let arm = |(place, lines): (usize, &Vec<String>)| {
        let pattern = if place + 1 == arms.len() { "_".to_owned() } else { place.to_string() };
        block(&format!("{pattern} =>"), lines)
    };
    vec![block(&format!("match {index}"), &arms.iter().enumerate().map(arm).collect::<Vec<_>>())]
}

fn implementation(of: &str, names: &Names, items: &[String]) -> String {
    block(&format!("impl {of} for {}", names.model), &[items.join("\n\n")])
}

/// The two functions that both kinds have.
fn layout_and_fingerprint(fingerprint: u32) -> [String; 2] {
    [
        function("layout(&self) -> &Layout", &["&LAYOUT".to_owned()]),
        function("fingerprint(&self) -> u32", &[format!("{fingerprint:#010x}")]),
    ]
}

fn indented(text: &str) -> String {
    let line = |line: &str| if line.is_empty() { String::new() } else { format!("    {line}") };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}
