//! The measured logs with glitches injected, which are therefore model-labelled.

use sdecert::internals::log::Reader;
use sdecert::internals::model;
use sdecert_core::blob::{Blob, Forecast};
use sdecert_core::forecast::{Clock, Cut, Window, Windows};
use sdecert_core::model::{Model, Reading};
use sdecert_core::monitor::{AnyLearner, Monitor, slot_floats};
use sdecert_core::random::Generator;

use crate::measured::logs;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Glitch {
    /// Single readings between two windows, which spoil both.
    Spikes,
    /// The same at the very start.
    First,
    Burst,
    Stuck,
    /// The level moves for good.
    Reset,
    /// Spikes in the first input.
    Input,
}

/// Each row is a stamp, and the values of the states and the inputs.
type Log = Vec<(u32, Vec<f32>)>;

struct Bench {
    model: Forecast<Vec<u8>>,
    clock: Clock,
    /// The one that is certified.
    state: usize,
    tolerance: f32,
    clean: Log,
}

impl Bench {
    fn new(name: &str) -> Option<Self> {
        let file = model::load(&sdecert_tests::model(name)).unwrap();
        let model = Blob::parse(file.compile_forecast().unwrap().blob).unwrap().forecast().unwrap();
        let (layout, spec) = (model.layout(), file.log_spec());
        let mut states = layout.states().iter().enumerate();
        let (state, tolerance) = states.find_map(|(i, state)| Some((i, state.tolerance()?)))?;
        let (width, hertz) = (
            layout.states().len() + layout.inputs(),
            if name == "pendulum" { 100_000 } else { 100 },
        );
        let clean = Reader::open(&spec, &logs(name)?).unwrap().map(|row| {
            let row = row.unwrap();
            let values = (0..width).map(|index| row.value(index).map_or(f32::NAN, |x| x as f32));
            ((row.nanoseconds * i128::from(hertz) / 1_000_000_000) as u32, values.collect())
        });
        Some(Self { clean: clean.collect(), model, clock: Clock::hertz(hertz), state, tolerance })
    }

    fn readings(&self, log: &Log) -> Vec<Reading> {
        let states = self.model.layout().states().len();
        let reading = |(ticks, values): &(u32, Vec<f32>)| {
            values.iter().enumerate().fold(Reading::at(*ticks), |reading, (index, &value)| {
                match index.checked_sub(states) {
                    None => reading.with_state(index, value),
                    Some(input) => reading.with_input(input, value),
                }
            })
        };
        log.iter().map(reading).collect()
    }

    /// Each with the index of its last row.
    fn windows(&self, log: &Log) -> Vec<(usize, Window)> {
        let mut windows = Windows::new(self.model.layout(), self.clock).unwrap();
        let cut = |(row, reading): (usize, Reading)| {
            let complete = windows.push(&self.model, &reading) == Cut::Complete;
            complete.then(|| (row, *windows.window(self.state).unwrap()))
        };
        self.readings(log).into_iter().enumerate().filter_map(cut).collect()
    }

    /// In tolerances.
    fn errors(&self, log: &Log, parameters: &[f32]) -> Vec<f64> {
        let error = |(_, window): (usize, Window)| {
            let terms = window.features().into_iter().zip(parameters);
            let forecast: f64 = terms.map(|(a, &b)| f64::from(a) * f64::from(b)).sum();
            (f64::from(window.change()) - forecast) / f64::from(self.tolerance)
        };
        self.windows(log).into_iter().map(error).collect()
    }

    fn hit_rate(&self, log: &Log, parameters: &[f32]) -> f64 {
        let errors = self.errors(log, parameters);
        errors.iter().filter(|error| error.abs() <= 1.0).count() as f64 / errors.len() as f64
    }

    fn fit(&self, log: &Log, seed: u64) -> Vec<f32> {
        let slots = vec![0.0; slot_floats(self.model.layout())];
        let mut monitor =
            Monitor::new(self.model.clone(), AnyLearner::new(), slots, self.clock, seed).unwrap();
        self.readings(log).iter().for_each(|reading| _ = monitor.push(reading));
        monitor.seal().unwrap();
        monitor.finish();
        monitor.certificate(self.state).unwrap().parameters().to_vec()
    }

    /// As many glitches of so many tolerances as move the errors of at most 5% of the windows by
    /// more than one, ringing included. Even one may spoil more.
    fn glitched(&self, kind: Glitch, size: f32, parameters: &[f32], seed: u64) -> Option<Log> {
        let (mut generator, input) = (Generator::new(seed), self.model.layout().states().len());
        let ends: Vec<usize> = self.windows(&self.clean).iter().map(|window| window.0).collect();
        let (clean, mut count) = (self.errors(&self.clean, parameters), (ends.len() / 40).max(1));
        let moves = |log: &Log| -> Vec<f64> {
            self.errors(log, parameters).iter().zip(&clean).map(|(a, b)| (a - b).abs()).collect()
        };
        loop {
            let (mut log, sign) = (self.clean.clone(), [-1.0, 1.0][generator.below(2) as usize]);
            let mut pick = || generator.below((ends.len() - 2 * count) as u64) as usize;
            let (first, amount) = (pick(), sign * size * self.tolerance);
            let spikes: Vec<usize> = (0..count).map(|_| ends[pick()]).collect();
            let add = |log: &mut Log, rows: &[usize], column: usize, amount: f32| {
                rows.iter().for_each(|&row| log[row].1[column] += amount)
            };
            match kind {
                Glitch::Spikes => add(&mut log, &spikes, self.state, amount),
                Glitch::First => add(&mut log, &ends[..count], self.state, amount),
                Glitch::Reset => add(
                    &mut log,
                    &Vec::from_iter(ends[first] + 1..self.clean.len()),
                    self.state,
                    amount,
                ),
                Glitch::Burst | Glitch::Stuck => {
                    let level = log[ends[first]].1[self.state];
                    for (_, values) in &mut log[ends[first]..ends[first + 2 * count - 1]] {
                        let more = if kind == Glitch::Burst { generator.uniform() } else { 0.0 };
                        values[self.state] = level + amount * (1.0 + more);
                    }
                }
                // Scaled so that a typical one moves a forecast by the size.
                Glitch::Input => {
                    self.clean[0].1.get(input)?;
                    add(&mut log, &spikes, input, 1.0);
                    let mut moves = moves(&log);
                    moves.sort_by(|a, b| b.total_cmp(a));
                    let typical = Some(moves[count / 2] as f32).filter(|&x| x > 0.0).unwrap_or(1.0);
                    add(&mut log, &spikes, input, sign * size / typical - 1.0);
                }
            }
            let spoiled =
                moves(&log).iter().filter(|&&moved| moved > 1.0 || moved.is_nan()).count();
            let allowed = ends.len() / 20;
            if spoiled <= allowed {
                return Some(log);
            } else if count == 1 || kind == Glitch::Reset {
                return None;
            }
            count = (count * allowed / spoiled).clamp(1, count - 1);
        }
    }
}

/// The hit rate that each clean log had when least squares on all windows was the only prior. It
/// is the median of 11 seeds.
const LOGS: [(&str, f64); 5] = [
    ("battery", 0.970),
    ("pendulum", 0.884),
    ("solar_tank", 0.822),
    ("tclab", 0.966),
    ("machine_temperature", 0.947),
];

#[test]
fn a_clean_log_loses_at_most_two_points_to_the_pilot() {
    for (name, plain) in LOGS {
        let Some(bench) = Bench::new(name) else { return };
        let rates =
            (0..40).map(|seed| bench.hit_rate(&bench.clean, &bench.fit(&bench.clean, seed)));
        let worst = rates.fold(1.0, f64::min);
        println!("{name}: the worst seed hits {worst:.3}");
        assert!(worst >= plain - 0.02, "{name}: {worst}");
    }
}

#[test]
fn glitches_cost_at_most_five_points_in_nineteen_trials_of_twenty() {
    use Glitch::*;
    for (name, _) in LOGS {
        let Some(bench) = Bench::new(name) else { return };
        let (clean, mut rates, mut losses) = (bench.fit(&bench.clean, 0), Vec::new(), Vec::new());
        let kinds = [Spikes, First, Burst, Stuck, Reset, Input];
        let trials =
            kinds.into_iter().flat_map(|kind| [10.0, 100.0, 1e4, 1e9].map(|size| (kind, size)));
        for ((kind, size), seed) in trials.cycle().zip(0..120) {
            if let Some(log) = bench.glitched(kind, size, &clean, seed) {
                let rate = bench.hit_rate(&log, &bench.fit(&log, seed));
                rates.push(rate);
                losses.push(bench.hit_rate(&log, &clean) - rate);
            }
        }
        rates.sort_by(f64::total_cmp);
        losses.sort_by(f64::total_cmp);
        let (trials, worst) = (losses.len(), losses[losses.len() - 1]);
        let most = losses[(19 * trials).div_ceil(20) - 1];
        println!(
            "{name}: {trials} trials hit {:.3}, and lose {most:.3}, at worst {worst:.3}",
            rates[trials / 2]
        );
        assert!(trials >= 40 && most <= 0.05, "{name}: {trials} trials, {most}");
    }
}
