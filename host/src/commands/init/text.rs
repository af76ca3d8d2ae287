//! The text of a first model file.

use super::column::{Column, rounded};
use super::survey::Survey;

/// Steps in a forecast, if the log has a hundred such windows.
const HORIZON: usize = 5;

pub fn model_file(name: &str, survey: &Survey) -> String {
    let Survey { spec, state, inputs, others } = survey;
    let horizon = (state.values.len() / 100).clamp(1, HORIZON);
    let tolerance = rounded(state.typical_change(horizon).unwrap_or(1.0).clamp(1e-30, 1e30), 1);
    let origin = state.origin(Some(tolerance));
    let mut names = Names::default();
    let x = names.declare(&state.heading);
    let mut drift = format!("a - b*{}", centred(&x, state, origin));
    let mut parameters = format!(
        "a = {{}}  # a steady trend\nb = {{ unit = \"1/s\" }}  # the pull of {x} towards its usual level\n"
    );
    let mut input_tables = String::new();
    for (index, input) in (1..).zip(inputs) {
        let (u, origin) = (names.declare(&input.heading), input.origin(None));
        input_tables += &format!("\n[inputs.{}]\n{}", key(&u), column_keys(input, origin));
        drift += &format!(" + c{index}*{} + d{index}*rate({u})", centred(&u, input, origin));
        parameters += &format!(
            "c{index} = {{}}  # the push of {u}\nd{index} = {{}}  # the step of {x} for a step of {u}\n"
        );
    }
    for other in others {
        let name = key(&names.declare(&other.heading));
        let table = format!("[inputs.{name}]\n{}", column_keys(other, other.origin(None)));
        input_tables +=
            &table.lines().fold("\n".to_owned(), |text, line| format!("{text}# {line}\n"));
    }

    let unit = spec.unit.map(|unit| {
        format!("unit = \"{unit}\"  # of the stamps; if it is wrong, mend the period too\n")
    });
    let format = spec.format.as_deref().map(|format| format!("format = {}\n", string(format)));
    let decimal = spec.decimal.map(|mark| format!("decimal = \"{mark}\"\n"));
    format!(
        include_str!("model.toml.in"),
        name = string(&name.replace(|c: char| !c.is_alphanumeric(), "_")),
        time = string(&spec.time_column),
        period = spec.period,
        time_keys = unit.unwrap_or_default() + &format.unwrap_or_default(),
        log_keys = decimal.unwrap_or_default(),
        state = key(&x),
        state_keys = column_keys(state, origin),
        x = x,
        drift = drift,
        tolerance = tolerance,
        inputs = input_tables,
        parameters = parameters,
        horizon = horizon,
    )
}

/// The names that expressions can use, each given out once.
struct Names(Vec<String>);

impl Default for Names {
    fn default() -> Self {
        Self("t a b c1 d1 c2 d2".split(' ').map(str::to_owned).collect())
    }
}

impl Names {
    fn declare(&mut self, heading: &str) -> String {
        let words = split_unit(heading)
            .0
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let mut stem: String = words.collect::<Vec<_>>().join("_").chars().take(32).collect();
        if !stem.starts_with(char::is_alphabetic) {
            stem.insert(0, 'x');
        }
        let mut name = stem.clone();
        for number in 2.. {
            if !self.0.contains(&name) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        self.0.push(name.clone());
        name
    }
}

/// `U [V]` and `U (V)` are `U` in `V`.
fn split_unit(heading: &str) -> (&str, Option<&str>) {
    let split = heading.strip_suffix([']', ')']).and_then(|rest| rest.split_once(['[', '(']));
    let is_unit = |unit: &&str| {
        !unit.is_empty() && unit.chars().all(|c| c.is_alphanumeric() || " %°/^*·()".contains(c))
    };
    split.map_or((heading, None), |(name, unit)| (name, Some(unit.trim()).filter(is_unit)))
}

fn column_keys(Column { heading, .. }: &Column, origin: Option<f64>) -> String {
    let unit = split_unit(heading).1.map(|unit| format!("unit = {}\n", string(unit)));
    let origin = origin.map(|origin| {
        format!(
            "origin = {origin:?}  # f32 is too coarse here; firmware passes the reading less this\n"
        )
    });
    format!(
        "column = {}\n{}{}",
        string(heading),
        unit.unwrap_or_default(),
        origin.unwrap_or_default()
    )
}

/// The signal less its usual level, which keeps its term apart from the constant one in f32.
fn centred(name: &str, column: &Column, origin: Option<f64>) -> String {
    let (mean, spread) = (column.mean(), column.spread());
    let level = match origin {
        Some(origin) => origin,
        None if mean.abs() <= spread => return name.to_owned(),
        None => rounded(mean, (mean.abs() / spread).log10().min(6.0) as usize + 2),
    };
    format!("({name} {} {:?})", if level < 0.0 { '+' } else { '-' }, level.abs())
}

fn key(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { string(name) }
}

/// A TOML string on one line, which is safe in a comment and on a terminal too.
fn string(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c != '\'' && c.escape_debug().len() > 1 => format!("\\U{:08X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
