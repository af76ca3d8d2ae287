//! The text of a first model file.

use super::readings::{Readings, rounded};
use super::survey::Survey;
use crate::log::Column;
use crate::text::{toml_key as key, toml_string as string};

/// Steps in a forecast, if the log has a hundred such windows.
const HORIZON: usize = 5;

pub fn model_file(name: &str, survey: &Survey) -> String {
    let Survey { spec, state, inputs, others, account } = survey;
    let horizon = (state.values.len() / 100).clamp(1, HORIZON);
    let tolerance = rounded(state.typical_change(horizon).unwrap_or(1.0).clamp(1e-30, 1e30), 1);
    let origin = state.origin(Some(tolerance));
    let mut names = Names::default();
    let x = names.declare(&state.column);
    let mut drift = format!("a - b*{}", centred(&x, state, origin));
    let mut parameters = format!(
        "a = {{}}  # a steady trend\nb = {{ unit = \"1/s\" }}  # the pull of {x} towards its usual level\n"
    );
    let mut input_tables = String::new();
    for (index, input) in (1..).zip(inputs) {
        let (u, origin) = (names.declare(&input.column), input.origin(None));
        input_tables += &format!("\n[inputs.{}]\n{}", key(&u), column_keys(input, origin));
        drift += &format!(" + c{index}*{} + d{index}*rate({u})", centred(&u, input, origin));
        parameters += &format!(
            "c{index} = {{}}  # the push of {u}\nd{index} = {{}}  # the step of {x} for a step of {u}\n"
        );
    }
    for other in others {
        let name = key(&names.declare(&other.column));
        let table = format!("[inputs.{name}]\n{}", column_keys(other, other.origin(None)));
        input_tables +=
            &table.lines().fold("\n".to_owned(), |text, line| format!("{text}# {line}\n"));
    }

    let unit = spec.unit.map(|unit| {
        format!("unit = \"{unit}\"  # of the stamps; if it is wrong, mend the period too\n")
    });
    let format = spec.format.as_deref().map(|format| format!("format = {}\n", string(format)));
    let decimal = spec.decimal.map(|mark| format!("decimal = \"{mark}\"\n"));
    let encoding = spec.encoding.map(|encoding| format!("encoding = \"{}\"\n", encoding.name()));
    let only =
        spec.only.iter().map(|(column, text)| format!("{} = {}", column.key(), string(text)));
    let only = only
        .reduce(|all, next| format!("{all}, {next}"))
        .map(|all| format!("where = {{ {all} }}\n"));
    let time = match &spec.time.iter().map(value).collect::<Vec<_>>()[..] {
        [] => "# With no `column`, the rows are `period` apart.\n".to_owned(),
        [column] => format!("column = {column}\n"),
        fields => format!("column = [{}]\n", fields.join(", ")),
    };
    let check = |doubt: &String| format!("# Check: {doubt}.\n");
    format!(
        include_str!("model.toml.in"),
        name = string(&name.replace(|c: char| !c.is_alphanumeric(), "_")),
        doubts = account.doubts.iter().map(check).collect::<String>(),
        time = time,
        period = spec.period,
        time_keys = unit.unwrap_or_default() + &format.unwrap_or_default(),
        log_keys = [decimal, encoding, only].into_iter().flatten().collect::<String>(),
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
    fn declare(&mut self, column: &Column) -> String {
        let heading = match column {
            Column::Named(name) => name.clone(),
            Column::Place(place) => place.to_string(),
        };
        let words = split_unit(&heading)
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

/// `U [V]` and `U (V)` are `U` in `V`, while `gyro[0]` and `gyro[x]` are names.
fn split_unit(heading: &str) -> (&str, Option<&str>) {
    let square = heading.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let round = heading.strip_suffix(')').and_then(|rest| rest.split_once('('));
    let is_index =
        |text: &str| text.chars().all(|c| c.is_ascii_digit()) || matches!(text, "x" | "y" | "z");
    let is_unit =
        |unit: &&str| unit.chars().all(|c| c.is_alphanumeric() || " %°℃℉/^*·()".contains(c));
    let split = square.or(round).filter(|(_, unit)| !is_index(unit.trim()));
    split.map_or((heading, None), |(name, unit)| (name, Some(unit.trim()).filter(is_unit)))
}

/// As the value of a `column`.
fn value(column: &Column) -> String {
    column.name().map_or_else(|| column.key(), string)
}

fn column_keys(Readings { column, unit, holds, .. }: &Readings, origin: Option<f64>) -> String {
    let unit = unit.as_deref().filter(|unit| string(unit).len() == unit.len() + 2);
    let unit = unit.or(column.name().and_then(|name| split_unit(name).1));
    let unit = unit.map(|unit| format!("unit = {}\n", string(unit)));
    let hold = if *holds { "hold = true  # an empty cell repeats the last value\n" } else { "" };
    let origin = origin.map(|origin| {
        format!(
            "origin = {origin:?}  # f32 is too coarse here; firmware passes the reading less this\n"
        )
    });
    format!(
        "column = {}\n{hold}{}{}",
        value(column),
        unit.unwrap_or_default(),
        origin.unwrap_or_default()
    )
}

/// The signal less its usual level, which keeps its term apart from the constant one in f32.
fn centred(name: &str, column: &Readings, origin: Option<f64>) -> String {
    let (mean, spread) = (column.mean(), column.spread());
    let level = match origin {
        Some(origin) => origin,
        None if mean.abs() <= spread => return name.to_owned(),
        None => rounded(mean, (mean.abs() / spread).log10().min(6.0) as usize + 2),
    };
    format!("({name} {} {:?})", if level < 0.0 { '+' } else { '-' }, level.abs())
}
