//! Finds the steps that the deployed parameters miss wildly, so that a warning can name the line.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};

use sdecert_core::forecast::{self, Clock, Cut, Windows};
use sdecert_core::model::{Layout, Model, State};
use sdecert_firmware::jobs::monitor::readings;

use super::replay::no_room;
use super::result::StateFindings;
use super::subject::Subject;
use crate::failure::{Failure, Result};
use crate::jobs::confused;
use crate::log::{Labels, Place, Position};
use crate::output::quantity::{about, exactly, shortest};

/// An error is wild beyond so many tolerances, over the hit rate.
const WILD: f64 = 5.0;

/// The device's readings, each after its file and line, in a temporary file.
pub struct Tape {
    file: BufWriter<File>,
    rows: u64,
    labels: Labels,
}

/// The wild steps of one state.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Wild {
    pub steps: u64,
    /// The error that they exceed, in the state's unit.
    pub beyond: f64,
    /// Of the reading that ends the first.
    pub first: Place,
    /// That reading, and its change from the one before.
    #[serde(skip)]
    reading: f64,
    #[serde(skip)]
    movement: f64,
}

impl Tape {
    pub fn new(labels: Labels) -> Result<Self> {
        let file = BufWriter::with_capacity(1 << 16, tempfile::tempfile().map_err(no_room)?);
        Ok(Self { file, rows: 0, labels })
    }

    #[inline]
    pub fn add(&mut self, Position { file, line }: Position, reading: &[u8]) -> Result<()> {
        self.rows += 1;
        let parts = [&(file as u32).to_le_bytes()[..], &line.to_le_bytes(), reading];
        parts.into_iter().try_for_each(|part| self.file.write_all(part)).map_err(no_room)
    }

    /// Replays the readings a step at a time, for each state that shows a sign of a wild one.
    pub fn replay(
        self,
        model: &impl Model,
        clock: Clock,
        subjects: &[Subject],
        states: &mut [StateFindings],
    ) -> Result<()> {
        let searches = subjects.iter().zip(states);
        let mut searches: Vec<_> = searches.filter_map(|(a, b)| Search::new(a, b)).collect();
        let Some(period) = searches.first().map(|search| search.subject.model.time.period) else {
            return Ok(());
        };
        let (count, inputs) = (model.layout().states().len(), model.layout().inputs());
        // A cutter takes only the horizon, the period and the shape of a reading from its layout.
        let stepwise = Layout::new(period as f32, 1).with_inputs(inputs);
        let stepwise = (0..count).fold(stepwise, |layout, _| layout.with_state(State::new(0)));
        let mut steps = Windows::new(&stepwise, clock).map_err(Failure::input)?;

        let mut file = self.file.into_inner().map_err(|error| no_room(error.into_error()))?;
        file.rewind().map_err(no_room)?;
        let mut file = BufReader::with_capacity(1 << 16, file);
        let (mut index, mut line, mut bytes) =
            ([0; 4], [0; 8], vec![0; readings::length(count + inputs)]);
        for _ in 0..self.rows {
            let parts = [&mut index[..], &mut line, &mut bytes];
            parts.into_iter().try_for_each(|part| file.read_exact(part)).map_err(no_room)?;
            let (reading, interrupted) = readings::decode(&bytes, count).ok_or_else(confused)?;
            if interrupted {
                steps.interrupt();
            }
            if steps.push(model, &reading) == Cut::Complete {
                let (file, line) = (u32::from_le_bytes(index) as usize, u64::from_le_bytes(line));
                for search in &mut searches {
                    let state = search.subject.index;
                    let (step, end) =
                        steps.window(state).zip(reading.state(state)).ok_or_else(confused)?;
                    search.add(step, end, || self.labels.place_at(Position { file, line }));
                }
            }
        }
        Ok(())
    }
}

struct Search<'a> {
    subject: &'a Subject<'a>,
    parameters: Vec<f64>,
    beyond: f64,
    found: &'a mut Option<Wild>,
}

impl<'a> Search<'a> {
    /// A wild step spoils its window, or else takes the jump limit to its cap.
    fn new(subject: &'a Subject, state: &'a mut StateFindings) -> Option<Self> {
        let count = state.count?;
        let beyond = WILD * state.tolerance * count.windows as f64 / count.model.hits.max(1) as f64;
        let capped =
            state.alarm_limits.is_none_or(|limits| limits.jump > 0.99 * WILD * state.tolerance);
        let parameters = state.parameters.values().filter_map(|value| value.as_f64()).collect();
        (capped || count.worst > beyond).then_some(Self {
            subject,
            parameters,
            beyond,
            found: &mut state.wild,
        })
    }

    fn add(&mut self, step: &forecast::Window, end: f32, place: impl FnOnce() -> Place) {
        let terms = step.features().into_iter().zip(&self.parameters);
        let error = f64::from(step.change()) - terms.map(|(a, b)| f64::from(a) * b).sum::<f64>();
        if error.abs() > self.beyond {
            let first = || Wild {
                steps: 0,
                beyond: self.beyond,
                first: place(),
                reading: shortest(end) + self.subject.state.origin,
                movement: step.movement().into(),
            };
            self.found.get_or_insert_with(first).steps += 1;
        }
    }
}

impl Wild {
    pub fn warning(&self, subject: &Subject) -> String {
        let (name, unit) = (&subject.state.name, subject.unit());
        let (steps, which) = match self.steps {
            1 => (format!("one step of {name} was"), "It"),
            many => (format!("{many} steps of {name} were"), "The first"),
        };
        format!(
            "{steps} wild, more than {} off the model's forecast; a window that this spoils counts as a miss. \
             {which} ends at {}, where {name} moves by {} to {}. If a reading is a placeholder, list it in \
             `missing` under [log]; if {name} is an angle or a counter, give it a `wrap` under [states.{name}]",
            about(self.beyond, unit),
            self.first,
            about(self.movement, unit),
            exactly(self.reading, unit),
        )
    }
}
