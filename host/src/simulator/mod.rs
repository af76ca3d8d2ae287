//! Draws a model's rows, for `simulate` and for the strategies.

mod plant;

use sdecert_core::random::Generator;

use crate::failure::{Failure, Result};
use crate::model::Model;
use plant::{Breakdown, MOST_STEPS_A_ROW, Plant};

pub struct Simulator<'m> {
    model: &'m Model,
    plant: Plant<'m>,
    sensors: Generator,
    /// How many rows have been drawn.
    rows: u64,
}

impl<'m> Simulator<'m> {
    /// The model must have passed [`Model::compile_simulation`].
    pub fn new(model: &'m Model, seed: u64) -> Self {
        // Not the seed's own stream, from which a device with the same seed draws its sample. And
        // apart, so that a seed gives the same path whatever the sensors are.
        let mut seeds = Generator::new(seed);
        let [rows, sensors, bridges] = [(); 3].map(|()| Generator::new(seeds.next_u64()));
        Self { model, plant: Plant::new(model, rows, bridges), sensors, rows: 0 }
    }

    /// The next row, a period after the last: the sensors with their noise, and then the inputs.
    pub fn row(&mut self) -> Result<Vec<f64>> {
        let (model, time) = (self.model, self.time(self.rows));
        let inputs = &self.plant.inputs(time)[..model.inputs.len()];
        if let Some(index) = inputs.iter().position(|&u| !(u as f32).is_finite()) {
            return Err(Failure::input(format!(
                "{}: the `value` of the input `{}` is not finite at t = {time} s; mend its expression",
                model.file, model.inputs[index].name,
            )));
        }
        if let Some(last) = self.rows.checked_sub(1) {
            self.plant.advance(self.time(last)).map_err(|why| self.explain(why))?;
        }
        let read = |[reads, noise]: [f64; 2]| reads + noise * f64::from(self.sensors.normal());
        let mut values: Vec<f64> = self.plant.sensors(time).into_iter().map(read).collect();
        if !values.iter().all(|&value| (value as f32).is_finite()) {
            return Err(self.explain(Breakdown::Diverged));
        }
        values.extend(inputs);
        self.rows += 1;
        Ok(values)
    }

    /// At the last row, or else at the start.
    pub fn states(&self) -> &[f64] {
        self.plant.states()
    }

    /// The deviation of a sensor's noise there.
    #[cfg(feature = "proptest")]
    pub fn noise(&self, sensor: usize) -> f64 {
        self.plant.sensors(self.time(self.rows.saturating_sub(1)))[sensor][1]
    }

    fn time(&self, row: u64) -> f64 {
        row as f64 * self.model.time.period
    }

    fn explain(&self, why: Breakdown) -> Failure {
        let states = self.model.states.iter().zip(self.states());
        let last: Vec<_> = states.map(|(state, x)| format!("{} = {x:.3e}", state.name)).collect();
        let (file, row, last) = (&self.model.file, self.rows + 1, last.join(", "));
        Failure::input(match why {
            Breakdown::Diverged => format!(
                "{file}: the simulation diverged at row {row}, after {last}. A drift is unstable or \
                 undefined there; check its signs and `initial`"
            ),
            Breakdown::TooStiff => format!(
                "{file}: `period` is too long for the drift, which {MOST_STEPS_A_ROW} steps cannot \
                 follow through row {row}, after {last}. Shorten it, or replace the fastest state or \
                 lag by the value at which it settles"
            ),
        })
    }
}
