//! Small models in Rust, and monitors of them.

use sdecert_core::forecast::Clock;
use sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Reading, State};
use sdecert_core::monitor::{Forecaster, Learner, Learners, Monitor, slot_floats};
use sdecert_core::random::Generator;

pub type Drift = fn(usize, &Point, &mut [f32; MAX_PARAMETERS]) -> f32;

#[derive(Clone, Copy)]
pub struct Plant(pub Layout, pub Drift);

impl Model for Plant {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        self.1(state, at, features)
    }

    fn fingerprint(&self) -> u32 {
        1
    }
}

pub type Watcher<const D: usize> = Monitor<Plant, Learner<D>, Vec<f32>>;

pub fn watcher<const D: usize>(plant: Plant, seed: u64) -> Watcher<D> {
    Monitor::new(plant, Learner::new(), vec![0.0; slot_floats(&plant.0)], Clock::hertz(1), seed)
        .unwrap()
}

/// `dy = (θ₀ u₀ + θ₁ u₁) dt`, read once a second and forecast one step ahead to within 1.
pub const TWO_INPUTS: Layout =
    Layout::new(1.0, 1).with_state(State::new(2).within(1.0)).with_inputs(2);

pub fn two_inputs(layout: Layout) -> Plant {
    Plant(layout, |_, at, features| {
        (features[0], features[1]) = (at.input(0), at.input(1));
        0.0
    })
}

/// Readings of that plant with θ = (2, −1) and normal noise of this deviation on each step.
pub fn readings(seed: u64, noise: f32) -> impl Iterator<Item = Reading> {
    let (mut generator, mut level) = (Generator::new(seed), 0.0);
    (0..).map(move |second| {
        let (u0, u1) = (generator.normal(), generator.normal());
        let reading = Reading::at(second).with_state(0, level).with_input(0, u0).with_input(1, u1);
        level += 2.0 * u0 - u1 + noise * generator.normal();
        reading
    })
}

pub fn feed<const D: usize>(monitor: &mut Watcher<D>, readings: impl Iterator<Item = Reading>) {
    readings.for_each(|reading| _ = monitor.push(&reading));
}

pub fn certify<const D: usize>(monitor: &mut Watcher<D>) {
    monitor.seal().unwrap();
    assert_eq!(monitor.finish().collect::<Vec<_>>(), [sdecert_core::monitor::Event::Certified]);
}

pub fn saved<M>(monitor: &mut Monitor<M, impl Learners, Vec<f32>, impl Forecaster>) -> Vec<u8> {
    let mut bytes = vec![0; monitor.saved_len()];
    assert_eq!(monitor.save_part(0, &mut bytes), bytes.len());
    bytes
}
