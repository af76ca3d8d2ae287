//! What a file with a `[filter]` table adds to a model: sensors, noise levels and tables.

use std::sync::Arc;

use sdecert_core::system::{MAX_PARAMETERS, MAX_PHYSICAL, MAX_SENSORS};

use super::diagnostic::{Checked, Diagnostic, Span, quoted};
use super::expr::{Expr, Kind, Operator, Signal};
use super::parser::Names;
use super::prior::Prior;
use super::read::{check_name, expression};
use super::table::{self, Entry, Table};
use super::{Lookup, Model, Parameter};

#[derive(Debug, Clone)]
pub struct System {
    /// Whether the device may move the parameters from their guesses.
    pub learns: bool,
    /// One for each state.
    pub diffusions: Vec<Expr>,
    /// The measured states, then those of `[sensors]`.
    pub sensors: Vec<Sensor>,
    pub tables: Vec<Arc<Lookup>>,
}

#[derive(Debug, Clone)]
pub struct Sensor {
    pub name: String,
    pub column: crate::log::Column,
    pub unit: Option<String>,
    /// The device takes a reading less this.
    pub origin: f64,
    pub wrap: Option<f64>,
    pub tolerance: Option<f64>,
    pub reads: Expr,
    /// The standard deviation of a reading.
    pub noise: Expr,
    /// The measured state that it is short for.
    pub state: Option<usize>,
    pub(super) span: Span,
}

/// Reads a system into a `model` whose other parts have been read. Its noise levels become further
/// parameters of the model.
pub(super) struct Reader<'a> {
    pub model: &'a mut Model,
    pub names: &'a Names<'a>,
}

impl Reader<'_> {
    pub fn system(
        mut self,
        filter: Entry,
        [states, sensors]: [&Table; 2],
        tables: Vec<Arc<Lookup>>,
    ) -> Checked<System> {
        let learns = filter.table(&table::FILTER)?.optional("learn", Entry::flag)?.unwrap_or(true);
        let mut system = System { learns, diffusions: Vec::new(), sensors: Vec::new(), tables };
        for (index, &entry) in states.entries().iter().enumerate() {
            let (table, unit) = (entry.names()?, self.model.states[index].unit.clone());
            table.required("initial", "where it may start: initial = { mean = 0.0, sd = 1.0 }")?;
            let per_root = unit.map(|unit| format!("{unit}/√s"));
            let level = |level| self.level(["states", entry.key], level, per_root);
            let diffusion = table.optional("diffusion", level)?;
            system.diffusions.push(diffusion.unwrap_or(Expr::number(0.0, entry.key_span)));
            if self.model.states[index].measured {
                system.sensors.push(self.sensor(entry, &table, Some(index))?);
            }
        }
        for &entry in sensors.entries() {
            check_name(&entry)?;
            if system.sensors.iter().any(|sensor| sensor.name == entry.key) {
                let message = format!("{} is a sensor and a measured state", quoted(entry.key));
                let help = "give that state `measured = false`, or the sensor a name of its own";
                return Err(Diagnostic::at(entry.key_span, message, help));
            }
            system.sensors.push(self.sensor(entry, &entry.table(&table::SENSOR)?, None)?);
        }
        system.check(self.model, filter.key_span).map(|()| system)
    }

    fn sensor(&mut self, entry: Entry, table: &Table, state: Option<usize>) -> Checked<Sensor> {
        let reads = match state {
            Some(index) => Expr { kind: Kind::Signal(Signal::State(index)), span: entry.key_span },
            None => {
                let reads =
                    table.required("reads", "what it reads if it has no noise: reads = \"x\"")?;
                expression(reads, self.names, &mut Vec::new())?
            }
        };
        let hidden =
            if state.is_some() { "; or `measured = false`, if it has no sensor" } else { "" };
        let noise = table.required(
            "noise",
            &format!("a reading's deviation: noise = {{ guess = 0.1 }}{hidden}"),
        )?;
        let tolerance = table.optional("tolerance", Entry::positive)?;
        let unit = table.optional("unit", Entry::label)?;
        let home = [if state.is_some() { "states" } else { "sensors" }, entry.key];
        Ok(Sensor {
            name: entry.key.to_owned(),
            column: table.column(entry.key)?,
            origin: table.optional("origin", Entry::single)?.unwrap_or(0.0),
            wrap: table.optional("wrap", Entry::positive)?,
            tolerance,
            reads,
            noise: self.level(home, noise, unit.clone())?,
            unit,
            state,
            span: entry.key_span,
        })
    }

    /// A `diffusion` or a `noise`: a number, or a parameter that an expression may multiply.
    fn level(
        &mut self,
        [kind, owner]: [&str; 2],
        entry: Entry,
        unit: Option<String>,
    ) -> Checked<Expr> {
        let number = if entry.key == "noise" { Entry::positive } else { Entry::not_negative };
        if entry.is_text() {
            return Err(entry.refuse("a number or a table", "write { guess = 0.1, times = \"x\" }"));
        } else if !entry.is_table() {
            return Ok(Expr::number(number(entry)?, entry.span));
        }
        let table = entry.table(&table::LEVEL)?;
        let times =
            table.optional("times", |times| expression(times, self.names, &mut Vec::new()))?;
        if let Some(part) = times.iter().find_map(|e| e.find(&|k| matches!(k, Kind::Parameter(_))))
        {
            let help = "the level in front of it is the one number that is learned here";
            return Err(Diagnostic::at(part.span, "`times` cannot use a parameter", help));
        }
        let level = Expr { kind: Kind::Parameter(self.model.parameters.len()), span: entry.span };
        self.model.parameters.push(Parameter {
            name: format!("{owner}.{}", entry.key),
            unit: unit.filter(|_| times.is_none()),
            value: table.optional("value", number)?,
            prior: Prior::read_level(&table)?,
            home: [kind, owner, entry.key].map(str::to_owned).into(),
            span: entry.key_span,
        });
        let product = |times: Expr| Expr {
            span: entry.span,
            ..Expr::binary(Operator::Multiply, level.clone(), times)
        };
        Ok(times.map_or(level.clone(), product))
    }
}

impl System {
    /// Every expression, the drifts aside.
    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.sensors
            .iter()
            .flat_map(|sensor| [&sensor.reads, &sensor.noise])
            .chain(&self.diffusions)
    }

    fn check(&self, model: &Model, filter: Span) -> Checked<()> {
        if self.sensors.is_empty() {
            let help =
                "add [sensors.NAME] with `reads` and `noise`, or remove a `measured = false`";
            return Err(Diagnostic::at(filter, "a filter needs a sensor", help));
        }
        if let Some(extra) = self.sensors.get(MAX_SENSORS) {
            let message = format!("a model may have at most {MAX_SENSORS} sensors");
            return Err(Diagnostic::at(extra.span, message, "each measured state is one of them"));
        }
        let expressions =
            || model.states.iter().map(|state| &state.drift).chain(self.expressions());
        let barred = |kind: &Kind| matches!(kind, Kind::Lag { .. } | Kind::Rate(_) | Kind::Time);
        if let Some(part) = expressions().find_map(|expression| expression.find(&barred)) {
            let (name, help) = match part.kind {
                Kind::Time => ("t", "log what depends on the time as an input"),
                Kind::Rate(_) => ("rate", "put the input itself into the sensor's `reads`"),
                _ => ("lag", "add a state z with `measured = false` and the drift (x - z)/seconds"),
            };
            return Err(Diagnostic::at(
                part.span,
                format!("a filter's equations cannot use `{name}`"),
                help,
            ));
        }
        for (index, Parameter { name, value, prior, span, .. }) in
            model.parameters.iter().enumerate()
        {
            let is_used = expressions().any(|expression| expression.has_parameter(index));
            let (message, help) = match (value, prior, is_used) {
                (_, Some(_), false) => {
                    ("is to be learned, but no equation uses it", "use it or remove it")
                }
                (None, None, true) => {
                    ("has no `guess`", "add guess = 1.0 to learn it, or a `value` to fix it")
                }
                _ => continue,
            };
            return Err(Diagnostic::at(*span, format!("the parameter `{name}` {message}"), help));
        }
        let physical = model.learned().filter(|(_, prior)| !prior.is_noise_level());
        if let Some((extra, _)) =
            physical.skip(MAX_PHYSICAL).chain(model.learned().skip(MAX_PARAMETERS)).next()
        {
            let message = format!(
                "a model may learn at most {MAX_PHYSICAL} parameters, and {MAX_PARAMETERS} with its noise levels"
            );
            return Err(Diagnostic::at(
                extra.span,
                message,
                "fix some, by a `value` with no `guess`",
            ));
        }
        Ok(())
    }
}

impl Model {
    /// The parameters that have a `guess`, in order: the noise levels come last.
    pub fn learned(&self) -> impl Iterator<Item = (&Parameter, Prior)> {
        self.parameters.iter().filter_map(|parameter| Some((parameter, parameter.prior?)))
    }

    /// The same model with every diffusion 0.
    pub fn without_diffusion(mut self) -> Self {
        for diffusion in self.system.iter_mut().flat_map(|system| &mut system.diffusions) {
            let has = |index| diffusion.has_parameter(index);
            (0..)
                .zip(&mut self.parameters)
                .filter(|(index, _)| has(*index))
                .for_each(|(_, p)| p.prior = None);
            *diffusion = Expr::number(0.0, diffusion.span);
        }
        self
    }

    /// What a file without `[filter]` must add to take that path.
    pub(super) fn filter_keys(&self) -> String {
        let lacking = |key: &str, names: Vec<&String>| {
            let names: Vec<_> = names.into_iter().map(String::as_str).collect();
            (!names.is_empty()).then(|| format!("{key} for {}", names.join(", ")))
        };
        let states = |lacks: fn(&super::State) -> bool| {
            self.states.iter().filter(|s| lacks(s)).map(|s| &s.name).collect()
        };
        let unknown = self
            .parameters
            .iter()
            .filter(|p| p.value.is_none() && p.prior.is_none())
            .map(|p| &p.name);
        let keys = [
            Some("add a [filter] table".to_owned()),
            lacking("`guess = …`", unknown.collect()),
            lacking("`initial = { mean = …, sd = … }`", states(|state| state.initial.is_none())),
            lacking(
                "`noise = { guess = … }`",
                states(|state| state.measured && state.noise.is_none()),
            ),
        ];
        keys.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}
