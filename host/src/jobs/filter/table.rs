//! A CSV line for each row: every state with its deviation, then what each further sensor would read.
//!
//! The only text in it is the model's own names, which are identifiers and so never a formula.

use std::io::Write;

use super::Estimate;
use crate::failure::Result;
use crate::log::{Reader, Row};
use crate::model::{Equations, Sensor};
use crate::output::Csv;

pub fn head(Equations { model, system, .. }: &Equations) -> Vec<String> {
    let mut head = vec!["time".to_owned()];
    head.extend(
        model.states.iter().flat_map(|state| [state.name.clone(), format!("{}_sd", state.name)]),
    );
    for Sensor { name, .. } in system.sensors.iter().filter(|sensor| sensor.state.is_none()) {
        head.push(if head.contains(name) { format!("{name}_sensor") } else { name.clone() });
    }
    head
}

pub fn write(
    csv: &mut Csv<impl Write>,
    equations: &Equations,
    (row, reader): (&Row, &Reader),
    estimate: &Estimate,
) -> Result<()> {
    // An f32 has its own shortest digits, unless an origin adds to them.
    let cell = |value: Option<f64>, origin: f64| match value {
        Some(value) if origin == 0.0 => format!("{:?}", value as f32),
        Some(value) => format!("{:?}", value + origin),
        None => String::new(),
    };
    let mut cells = vec![reader.time(row.nanoseconds)];
    for (index, state) in equations.model.states.iter().enumerate() {
        let part = |part: usize| estimate.states.get(index).map(|state| state[part]);
        cells.extend([cell(part(0), state.origin), cell(part(1), 0.0)]);
    }
    let sensors = equations.system.sensors.iter().zip(&estimate.sensors);
    let sensors = sensors.filter(|(sensor, _)| sensor.state.is_none());
    cells.extend(sensors.map(|(sensor, sensed)| {
        cell(sensed.expected.filter(|_| !estimate.states.is_empty()), sensor.origin)
    }));
    csv.row(cells)?;
    if reader.rereadable() { Ok(()) } else { csv.flush() }
}
