//! Streams of readings from a model file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::random::Generator;

use super::episode::{Episode, Mishap};
use crate::failure::{Failure, Result};
use crate::model::{self, Model};
use crate::simulator::Simulator;

const MOST_EPISODES: usize = 12;

/// Streams drawn from a model file of either kind, as `sdecert simulate` draws a log, with every
/// [`Mishap`]. They have up to 200 horizons of rows, or 1000 rows if the file has no horizon.
///
/// # Panics
/// With the command's message, if the file cannot be simulated, or later if a path diverges.
#[track_caller]
pub fn streams(model: impl AsRef<Path>) -> Streams {
    match model::open(model.as_ref()).and_then(Streams::new) {
        Ok(streams) => streams,
        Err(failure) => panic!("{failure}"),
    }
}

/// The strategy that [`streams`] returns. It shrinks to few and short mishaps in a short stream.
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct Streams {
    model: Arc<Model>,
    rows: usize,
    mishaps: Vec<Mishap>,
}

impl Streams {
    pub(super) fn new(model: Model) -> Result<Self> {
        model.compile_simulation()?;
        if model.measured().is_empty() {
            return Err(Failure::input(format!("{}: a stream needs a measured state", model.file)));
        }
        let rows = model.forecast.map_or(1000, |forecast| 200 * forecast.horizon as usize);
        let mishaps = vec![Mishap::Jitter, Mishap::Gap, Mishap::Glitch, Mishap::Fault];
        Ok(Self { model: Arc::new(model), rows, mishaps })
    }

    /// No stream lasts longer than this many periods. On average one lasts about half as long.
    pub fn with_rows(self, most: usize) -> Self {
        Self { rows: most, ..self }
    }

    /// Only these happen. With none, the readings are just what the model says.
    pub fn with_mishaps(self, mishaps: &[Mishap]) -> Self {
        Self { mishaps: mishaps.to_vec(), ..self }
    }
}

impl Strategy for Streams {
    type Tree = Box<dyn ValueTree<Value = Stream>>;
    type Value = Stream;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let (model, most) = (self.model.clone(), self.rows);
        let episode = Episode::any(&model, &self.mishaps, (most / 4).max(1));
        let draw = move |(episodes, seed)| {
            Stream::draw(model.clone(), episodes, seed, most).unwrap_or_else(|why| panic!("{why}"))
        };
        let episodes = prop::collection::vec(episode, 1..=MOST_EPISODES);
        (episodes, any::<u64>().no_shrink()).prop_map(draw).boxed().new_tree(runner)
    }
}

/// What a device would be given, and the truth behind it. It prints as the episodes that made it.
#[derive(Clone)]
pub struct Stream {
    pub(super) model: Arc<Model>,
    episodes: Vec<Episode>,
    seed: u64,
    /// The readings before they were rounded to `f32`, and with their origins.
    pub(super) rows: Vec<Row>,
    readings: Vec<Reading>,
}

#[derive(Clone)]
pub(super) struct Row {
    pub nanoseconds: i128,
    /// The sensors, and then the inputs.
    pub values: Vec<Option<f64>>,
    states: Vec<f64>,
}

impl Stream {
    fn draw(model: Arc<Model>, episodes: Vec<Episode>, seed: u64, most: usize) -> Result<Self> {
        let (mut simulator, mut stamps) = (Simulator::new(&model, seed), Generator::new(!seed));
        let (sensors, tick) = (model.measured(), f64::from(model.time.nanoseconds_a_tick()));
        let (mut rows, mut first) = (Vec::new(), Vec::new());
        let each_row = |&episode: &Episode| (0..episode.rows()).map(move |age| (episode, age));
        for (step, (episode, age)) in episodes.iter().flat_map(each_row).take(most).enumerate() {
            let mut values: Vec<_> = simulator.row()?.into_iter().map(Some).collect();
            if age == 0 {
                first.clone_from(&values);
            }
            let mut time = step as f64;
            match episode {
                Episode::Calm { .. } => {}
                Episode::Jitter { percent, .. } => {
                    time += f64::from(percent) / 100.0 * f64::from(2.0 * stamps.uniform() - 1.0);
                }
                Episode::Gap { .. } => continue,
                Episode::Missing { column, .. } => values[column] = None,
                Episode::Glitch { sensor, size } | Episode::Bias { sensor, size, .. } => {
                    let unit = sensors[sensor].tolerance.unwrap_or(simulator.noise(sensor));
                    values[sensor] = values[sensor].map(|x| x + f64::from(size) * unit);
                }
                Episode::Stuck { sensor, .. } => values[sensor] = first[sensor],
                Episode::Gain { percent, .. } => {
                    for input in values[sensors.len()..].iter_mut().flatten() {
                        *input *= f64::from(percent) / 100.0;
                    }
                }
            }
            let ticks = (time * model.time.period * 1e9 / tick).round() as i128;
            let states = simulator.states().to_vec();
            rows.push(Row { nanoseconds: ticks * tick as i128, values, states });
        }
        let origins = model.origins();
        // The clock starts anywhere, so it wraps in many streams.
        let reading = |row: &Row| {
            let ticks = row.nanoseconds / tick as i128 + i128::from(seed);
            let values = row.values.iter().zip(&origins).enumerate();
            values.fold(Reading::at(ticks as u32), |reading, (column, (value, origin))| {
                let value = value.map_or(f32::NAN, |value| (value - origin) as f32);
                match column.checked_sub(sensors.len()) {
                    None => reading.with_sensor(column, value),
                    Some(input) => reading.with_input(input, value),
                }
            })
        };
        let readings = rows.iter().map(reading).collect();
        Ok(Self { model, episodes, seed, rows, readings })
    }

    /// For a monitor or a filter of this model. As always, each value is less its `origin`.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// The clock that stamped the readings. It starts anywhere, and may wrap.
    pub fn clock(&self) -> Clock {
        Clock::hertz(1_000_000_000 / self.model.time.nanoseconds_a_tick())
    }

    /// For each reading, the true value of every state, hidden or not. No `origin` is taken off.
    pub fn states(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.rows.iter().map(|row| &row.states[..])
    }

    /// For the checks' own choices. It shares no draw with the readings.
    pub(super) fn generator(&self) -> Generator {
        Generator::new(self.seed.wrapping_add(1))
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { model, episodes, seed, rows, .. } = self;
        write!(f, "{} readings of {} with seed {seed}: {episodes:?}", rows.len(), model.file)
    }
}
