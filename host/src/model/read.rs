//! From the tables of a model file to a [`Model`].

use std::path::Path;
use std::sync::Arc;

use sdecert_core::blob::format::MAX_TABLES;
use sdecert_core::model::{MAX_INPUTS, MAX_STATES};

use super::diagnostic::{Checked, Diagnostic, is_unprintable, quoted};
use super::expr::{Expr, Kind, Signal};
use super::parser::{self, Names};
use super::settings::{ForecastSettings, LogSettings, MonitorSettings, ReconstructSettings, Time};
use super::table::{self, Document, Entry, Table};
use super::{Initial, Input, Lag, Lookup, Model, Parameter, Prior, State, file, lexer, system};

pub fn model(file: &str, text: &str) -> Checked<Model> {
    if text.len() > file::MAX_BYTES {
        return Err(file::too_large());
    }
    let document = Document::parse(text)?;
    let top = document.top()?;
    let time =
        top.required("time", "[time] with the log's `column` and its `period` in seconds")?;
    let time = Time::read(time)?;
    let section =
        |key, schema| top.optional(key, |entry| entry.table(schema)).map(Option::unwrap_or_default);
    let log = LogSettings::read(&section("log", &table::LOG)?)?;

    let declared = Declared::read(&top)?;
    let tables = declared.tables.entries().iter().enumerate();
    let tables = tables.map(|(index, &entry)| Lookup::read(index, entry).map(Arc::new));
    let tables = tables.collect::<Checked<Vec<_>>>()?;
    let names = declared.names(&tables)?;
    let mut lags = Vec::new();
    let mut model = Model {
        file: file.to_owned(),
        source: text.to_owned(),
        name: top.optional("name", Entry::label)?.unwrap_or_else(|| name_after(file)),
        time,
        log,
        parameters: each(declared.parameters.entries(), parameter)?,
        inputs: each(declared.inputs.entries(), |entry| {
            input(entry, &names, top.get("filter").is_some())
        })?,
        states: each(declared.states.entries(), |entry| state(entry, &names, &mut lags))?,
        lags,
        system: None,
        forecast: top.optional("forecast", ForecastSettings::read)?,
        monitor: MonitorSettings::read(&section("monitor", &table::MONITOR)?)?,
        reconstruct: top.optional("reconstruct", ReconstructSettings::read)?,
    };
    if let Some(filter) = top.get("filter") {
        let reader = system::Reader { model: &mut model, names: &names };
        model.system =
            Some(reader.system(filter, [&declared.states, &declared.sensors], tables)?);
    } else if let Some((entry, what)) = declared.needs_filter(&top) {
        let message = format!("{what} needs a [filter] table");
        return Err(Diagnostic::at(entry.key_span, message, model.filter_keys()));
    }
    Ok(model)
}

fn each<'a, T>(
    entries: &[Entry<'a>],
    read: impl FnMut(Entry<'a>) -> Checked<T>,
) -> Checked<Vec<T>> {
    entries.iter().copied().map(read).collect()
}

fn name_after(file: &str) -> String {
    Path::new(file).file_stem().unwrap_or_default().to_string_lossy().replace(is_unprintable, "_")
}

/// The tables whose keys are the user's own names.
struct Declared<'a> {
    constants: Table<'a>,
    parameters: Table<'a>,
    inputs: Table<'a>,
    states: Table<'a>,
    tables: Table<'a>,
    sensors: Table<'a>,
}

impl<'a> Declared<'a> {
    fn read(top: &Table<'a>) -> Checked<Self> {
        let table = |key| top.optional(key, Entry::names).map(Option::unwrap_or_default);
        let (inputs, states) = (table("inputs")?, table("states")?);
        if states.entries().is_empty() {
            let help = "add a table such as [states.T], with a `column` and a `drift`";
            return Err(Diagnostic::in_file("the model has no state", help));
        }
        let (tables, sensors) = (table("tables")?, table("sensors")?);
        let is_filter = top.get("filter").is_some();
        let limits = [
            (
                &states,
                "states",
                if is_filter { sdecert_core::system::MAX_STATES } else { MAX_STATES },
            ),
            (&inputs, "inputs", MAX_INPUTS),
            (&tables, "tables", MAX_TABLES),
            (&sensors, "sensors", sdecert_core::system::MAX_SENSORS),
        ];
        for (table, kind, most) in limits {
            if let Some(stray) = table.entries().iter().find(|entry| !entry.is_table()) {
                let message = format!("{} stands directly in [{kind}]", quoted(stray.key));
                let help = format!("give each its own table, as in [{kind}.NAME], with keys below");
                return Err(Diagnostic::at(stray.key_span, message, help));
            }
            if let Some(extra) = table.entries().get(most) {
                let message = format!("a model may have at most {most} {kind}");
                let error = Diagnostic::at(extra.key_span, message, "split it into two models");
                let is_near = kind == "states" && !is_filter;
                return Err(if is_near {
                    error.or("add a [filter] table, which allows 6")
                } else {
                    error
                });
            }
        }
        Ok(Self {
            constants: table("constants")?,
            parameters: table("parameters")?,
            inputs,
            states,
            tables,
            sensors,
        })
    }

    /// The first key that means something only to a filter, and what to call it.
    fn needs_filter(&self, top: &Table<'a>) -> Option<(Entry<'a>, String)> {
        let within = |table: &Table<'a>, key: &'static str| {
            table
                .entries()
                .iter()
                .filter_map(move |entry| entry.names().ok()?.get(key))
                .collect::<Vec<_>>()
        };
        let levels = ["diffusion", "noise"].into_iter().flat_map(|key| within(&self.states, key));
        let keys = [within(&self.parameters, "guess"), within(&self.inputs, "between")].concat();
        let keys = ["sensors", "tables"].into_iter().filter_map(|key| top.get(key)).chain(keys);
        (keys.map(|entry| (entry, quoted(entry.key))))
            .chain(
                levels
                    .filter(|level| level.is_table())
                    .map(|level| (level, format!("a learned `{}`", level.key))),
            )
            .next()
    }

    fn names(&self, tables: &[Arc<Lookup>]) -> Checked<Names<'a>> {
        let mut names = Names::new();
        let mut declare = |entry: &Entry<'a>, meaning| {
            check_name(entry)?;
            let name = quoted(entry.key);
            if names.insert(entry.key, meaning).is_some() {
                let help = "give each state, input, parameter and constant a name of its own";
                return Err(Diagnostic::at(
                    entry.key_span,
                    format!("{name} is declared twice"),
                    help,
                ));
            }
            Ok(())
        };
        for (index, entry) in self.states.entries().iter().enumerate() {
            declare(entry, Kind::Signal(Signal::State(index)))?;
        }
        for (index, entry) in self.inputs.entries().iter().enumerate() {
            declare(entry, Kind::Signal(Signal::Input(index)))?;
        }
        for (index, entry) in self.parameters.entries().iter().enumerate() {
            declare(entry, Kind::Parameter(index))?;
        }
        for (entry, table) in self.tables.entries().iter().zip(tables) {
            declare(entry, Kind::Lookup(table.clone(), Expr::number(0.0, entry.key_span).into()))?;
        }
        for entry in self.constants.entries() {
            declare(entry, Kind::Number(entry.number()?))?;
        }
        names.entry("t").or_insert(Kind::Time);
        names.entry("pi").or_insert(Kind::Number(std::f64::consts::PI));
        Ok(names)
    }
}

pub(super) fn check_name(entry: &Entry) -> Checked<()> {
    if lexer::is_name(entry.key) {
        return Ok(());
    }
    let help = "a name has up to 64 letters, digits and `_`, and no digit comes first; \
                a log's own heading goes in `column`";
    Err(Diagnostic::at(entry.key_span, format!("{} cannot be a name", quoted(entry.key)), help))
}

fn parameter(entry: Entry) -> Checked<Parameter> {
    let (value, table) = if entry.is_table() {
        let table = entry.table(&table::PARAMETER)?;
        (table.optional("value", Entry::number)?, table)
    } else {
        (Some(entry.number()?), Table::default())
    };
    Ok(Parameter {
        name: entry.key.to_owned(),
        unit: table.optional("unit", Entry::label)?,
        value,
        prior: Prior::read(&table)?,
        home: vec!["parameters".to_owned(), entry.key.to_owned()],
        span: entry.key_span,
    })
}

fn input(entry: Entry, names: &Names, is_filtered: bool) -> Checked<Input> {
    let table = entry.table(&table::INPUT)?;
    // No result shows an input, so its unit is only for the file's reader.
    table.optional("unit", Entry::label)?;
    let value = table.optional("value", |value| expression(value, names, &mut Vec::new()))?;
    let foreign = |kind: &Kind| kind.is_variable() && !matches!(kind, Kind::Time);
    if let Some(part) = value.as_ref().and_then(|value| value.find(&foreign)) {
        let message = "an input's `value` may use only `t` and constants";
        return Err(Diagnostic::at(part.span, message, "move the rest into the drift"));
    }
    if let Some(hold) = table.get("hold").filter(|_| is_filtered)
        && !hold.flag()?
    {
        return Err(hold
            .refuse("true in a filter model", "a filter always holds its inputs; remove the key"));
    }
    Ok(Input {
        holds: table.optional("hold", Entry::flag)?.unwrap_or(is_filtered),
        name: entry.key.to_owned(),
        column: table.column(entry.key)?,
        origin: table.optional("origin", Entry::single)?.unwrap_or(0.0),
        joined: table.optional("between", is_joined)?.unwrap_or(false),
        value,
        span: entry.key_span,
    })
}

fn is_joined(between: Entry) -> Checked<bool> {
    match between.text()? {
        "previous" => Ok(false),
        "linear" => Ok(true),
        _ => Err(between.refuse(
            "\"previous\" or \"linear\"",
            "the first holds a value, the second joins them",
        )),
    }
}

/// A diffusion or a noise as a number: itself, or the `value` of a filter model's level.
fn level(entry: Entry) -> Checked<f64> {
    if entry.is_text() {
        return Err(entry
            .refuse("a number", "write 0.1; or with a [filter], { guess = 0.1, times = \"x\" }"));
    }
    let number = if entry.is_table() { entry.names()?.get("value") } else { Some(entry) };
    number.map_or(Ok(0.0), Entry::not_negative)
}

fn state(entry: Entry, names: &Names, lags: &mut Vec<Lag>) -> Checked<State> {
    let table = entry.table(&table::STATE)?;
    let drift = table.optional("drift", |drift| expression(drift, names, lags))?;
    let measured = table.optional("measured", Entry::flag)?.unwrap_or(true);
    Ok(State {
        name: entry.key.to_owned(),
        column: table.column(entry.key)?,
        unit: table.optional("unit", Entry::label)?,
        origin: table.optional("origin", Entry::single)?.unwrap_or(0.0),
        wrap: table.optional("wrap", Entry::positive)?,
        drift: drift.unwrap_or(Expr::number(0.0, entry.key_span)),
        tolerance: table.optional("tolerance", Entry::positive)?.filter(|_| measured),
        diffusion: table.optional("diffusion", level)?.unwrap_or(0.0),
        noise: table.optional("noise", level)?,
        initial: table.optional("initial", initial)?,
        measured,
        span: entry.key_span,
    })
}

fn initial(entry: Entry) -> Checked<Initial> {
    if !entry.is_table() {
        return Ok(Initial { mean: entry.single()?, sd: 0.0 });
    }
    let table = entry.table(&table::INITIAL)?;
    Ok(Initial {
        mean: table.required("mean", "it: initial = { mean = 0.0, sd = 1.0 }")?.single()?,
        sd: table.optional("sd", Entry::not_negative)?.unwrap_or(0.0),
    })
}

pub(super) fn expression(entry: Entry, names: &Names, lags: &mut Vec<Lag>) -> Checked<Expr> {
    if !entry.is_text() {
        return Ok(Expr::number(entry.single()?, entry.span));
    }
    parser::parse(&lexer::tokens(entry.text()?, entry.written(), entry.span)?, names, lags)
}
