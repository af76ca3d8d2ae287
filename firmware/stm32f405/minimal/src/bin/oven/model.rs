//! The physics of the oven.

use sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Signal, State};

/// The one state, in °C, and the one input, 0 or 1.
pub const TEMPERATURE: usize = 0;
pub const HEATER: usize = 0;

pub const PARAMETERS: usize = 4;

/// A reading a second, and forecasts 5 s ahead to within 0.1 K.
pub const LAYOUT: Layout = Layout::new(1.0, 5)
    .with_state(State::new(PARAMETERS as u8).within(0.1))
    .with_inputs(1)
    .with_lag(Signal::Input(HEATER as u8), 20.0)
    .with_slots(256, 0);

/// `dT = (gain · heater + inertia · (lag(heater, 20) − heater) − loss · T + ambient) dt + noise`.
pub struct Oven;

impl Model for Oven {
    fn layout(&self) -> &Layout {
        &LAYOUT
    }

    fn drift(&self, _: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        let factors = [at.input(HEATER), at.lag_gap(0), -at.state(TEMPERATURE), 1.0];
        features[..PARAMETERS].copy_from_slice(&factors);
        0.0
    }

    fn fingerprint(&self) -> u32 {
        1
    }
}
