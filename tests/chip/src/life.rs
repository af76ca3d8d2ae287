//! A regression and a filter model, and the calls that a product makes of both.

use sdecert_core::blob::{Blob, Forecast};
use sdecert_core::forecast::Clock;
use sdecert_core::math::Scalar;
use sdecert_core::model::{Layout, Reading, State};
use sdecert_core::monitor::{FilterMonitor, Forecaster, Learner, Learners, Monitor};
use sdecert_core::random::Generator;
use sdecert_core::system::{Arguments, Between, FilterModel, Initial, Parameter, System};

use crate::Tally;

const BATTERY: &[u8] = include_bytes!("../../fixtures/blob/battery.blob");

/// Enough for either model.
pub type Slots = [f32; (1024 + 512) * 5];

/// The battery's regression from its blob: 4 parameters, 1024 and 512 slots.
pub fn regression(slots: &mut Slots) -> Monitor<Forecast<&'static [u8]>, Learner<4>, &mut [f32]> {
    let model = Blob::parse(BATTERY).unwrap().forecast().unwrap();
    Monitor::new(model, Learner::new(), &mut slots[..], Clock::hertz(1), 1).unwrap()
}

/// A heater behind a slow probe: 2 states, 2 parameters, 1024 slots.
pub fn filter(slots: &mut Slots) -> FilterMonitor<Heater, 2, Learner<2>, &mut [f32]> {
    Monitor::filtering(Heater, Learner::new(), &mut slots[..], Clock::hertz(1), 1).unwrap()
}

pub struct Heater;

const PRIORS: [Parameter; 2] = [Parameter::positive(0.1, 3.0), Parameter::positive(0.02, 3.0)];
const HEATER: Layout = Layout::new(1.0, 5).with_sensor(State::new(2).within(0.1)).with_inputs(1);

impl System<2> for Heater {
    fn period(&self) -> f32 {
        1.0
    }

    fn initial(&self) -> [Initial; 2] {
        [Initial::new(0.0, 0.1); 2]
    }

    fn inputs(&self) -> &[Between] {
        &[Between::Previous]
    }

    fn parameters(&self) -> &[Parameter] {
        &PRIORS
    }

    fn drift<S: Scalar>(&self, at: &Arguments<S, 2>) -> [S; 2] {
        let ([heater, probe], [power], [gain, loss]) = (at.states(), at.inputs(), at.parameters());
        [gain * power - loss * heater, (heater - probe) * 0.1]
    }

    fn diffusion(&self, _: &Arguments<f32, 2>) -> [f32; 2] {
        [0.01, 0.0]
    }

    fn reads<S: Scalar>(&self, _: usize, at: &Arguments<S, 2>) -> S {
        at.states()[1]
    }

    fn noise(&self, _: usize, _: &Arguments<f32, 2>) -> f32 {
        0.01
    }
}

impl FilterModel<2> for Heater {
    fn layout(&self) -> &Layout {
        &HEATER
    }

    fn fingerprint(&self) -> u32 {
        1
    }
}

/// That heater's readings, which both models are given. It is off from 10 000 s on.
pub fn readings() -> impl Iterator<Item = Reading> {
    let (mut generator, mut heater, mut probe) = (Generator::new(2), 0.0, 0.0);
    (0..).map(move |second| {
        let power = if second < 10_000 { generator.below(2) as f32 } else { 0.0 };
        let measured = probe + 0.01 * generator.normal();
        probe += 0.1 * (heater - probe);
        heater += 0.1 * power - 0.02 * heater;
        Reading::at(second).with_state(0, measured).with_input(0, power)
    })
}

/// The longest `push_without_fitting` of a life with a fit, missing values, and an idle input that
/// drives the tracker to its clip. The second sample passes 1024 windows, where sums are merged.
pub fn worst_push<M, F: Forecaster>(monitor: &mut Monitor<M, impl Learners, &mut [f32], F>) -> u32 {
    let mut pushes = Tally::default();
    for reading in readings().skip(9000).take(7500) {
        match reading.ticks() {
            9900 => monitor.seal().unwrap(),
            10_000 => _ = monitor.finish(),
            _ => {}
        }
        let missing = reading.ticks().is_multiple_of(701);
        let reading = if missing { reading.with_state(0, f32::NAN) } else { reading };
        pushes.count(|| monitor.push_without_fitting(&reading));
    }
    assert!(monitor.certificate(0).is_some() && monitor.sampled_windows() > 1024);
    pushes.worst()
}
