//! The constants that firmware needs beside a model. The user's text becomes ASCII identifiers.

use sdecert_core::model::State;

use crate::failure::Result;
use crate::model::Model;

#[derive(Debug, Default)]
pub struct Constants {
    /// The states, the inputs, the sensors and the parameters, in that order.
    pub indices: Vec<Index>,
    /// The size of the learner of each certified state or sensor.
    pub learners: Vec<usize>,
}

/// Where something stands among its kind.
#[derive(Debug)]
pub struct Index {
    /// Such as `STATE_WINDING`.
    pub name: String,
    pub index: usize,
    /// What firmware subtracts from a reading, and adds to an estimate.
    pub origin: f64,
    /// As the user wrote it.
    pub unit: Option<String>,
}

impl Constants {
    pub fn new(model: &Model) -> Result<Self> {
        let mut constants = Self::default();
        for (index, state) in model.states.iter().enumerate() {
            constants.add(["STATE", &state.name], index, state.origin, &state.unit);
        }
        for (index, input) in model.inputs.iter().enumerate() {
            constants.add(["INPUT", &input.name], index, input.origin, &None);
        }
        let physical = model.learned().filter(|(_, prior)| !prior.is_noise_level()).count();
        for (index, sensor) in model.system.iter().flat_map(|system| &system.sensors).enumerate() {
            constants.add(["SENSOR", &sensor.name], index, sensor.origin, &sensor.unit);
            if model.forecast.and(sensor.tolerance).is_some() {
                constants.learners.push(State::new(physical as u8).dimension());
            }
        }
        for (index, (parameter, _)) in model.learned().enumerate() {
            constants.add(["PARAMETER", &parameter.name], index, 0.0, &parameter.unit);
        }
        let regression = model.forecast.filter(|_| model.system.is_none());
        let forecast = regression.map(|_| model.compile_forecast()).transpose()?;
        let drifts = model.states.iter().zip(forecast.iter().flat_map(|f| &f.drifts));
        for (state, drift) in drifts.filter(|(state, _)| state.tolerance.is_some()) {
            constants.learners.push(drift.parameters.len().max(1));
            for (index, &parameter) in drift.parameters.iter().enumerate() {
                let parameter = &model.parameters[parameter];
                let words = ["PARAMETER", &state.name, &parameter.name];
                constants.add(words, index, 0.0, &parameter.unit);
            }
        }
        Ok(constants)
    }

    fn add<const K: usize>(
        &mut self,
        words: [&str; K],
        index: usize,
        origin: f64,
        unit: &Option<String>,
    ) {
        let mut name = identifier(&words.join("_"));
        // `T` and `t` are two names in a model.
        while self.indices.iter().any(|taken| taken.name == name) {
            name.push('_');
        }
        self.indices.push(Index { name, index, origin, unit: unit.clone() });
    }
}

/// In capitals, with `_` for punctuation and the code point for other alphabets.
pub fn identifier(text: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_ascii_alphanumeric() => c.to_ascii_uppercase().to_string(),
        _ if c.is_alphanumeric() => format!("U{:04X}", u32::from(c)),
        _ => "_".to_owned(),
    };
    text.chars().map(spell).collect()
}

/// The words of a model's name, in capitals. The first starts with a letter.
pub fn title(name: &str) -> Vec<String> {
    let name = identifier(&name.chars().take(40).collect::<String>());
    let mut words: Vec<_> = name.split('_').filter(|word| !word.is_empty()).collect();
    if words.first().is_none_or(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
        words.insert(0, "MODEL");
    }
    words.into_iter().map(str::to_owned).collect()
}
