//! The physics of the motor: heat flows from its winding to its housing, and on to the room.

use sdecert_core::math::Scalar;
use sdecert_core::model::{Layout, State};
use sdecert_core::system::{Arguments, Between, FilterModel, Initial, Parameter, System};

/// The two states are in °C. The one sensor is on the housing, and the one input is in watts.
pub const STATES: usize = 2;
pub const WINDING: usize = 0;
pub const THERMOMETER: usize = 0;
pub const LOSS: usize = 0;

/// In J/K, from the mass of its copper. With the loss, it sets the scale of the hidden state: the
/// housing's readings alone cannot.
const WINDING_CAPACITY: f32 = 200.0;

/// Rough guesses. The first [`PHYSICAL`] are certified, and the rest are noise levels.
const PRIORS: [Parameter; 6] = [
    Parameter::positive(0.15, 3.0), // from the winding to the housing, in K/W
    Parameter::positive(0.8, 3.0),  // from the housing to the room, in K/W
    Parameter::positive(600.0, 3.0), // the housing's capacity, in J/K
    Parameter::signed(25.0, 10.0),  // the room, in °C
    Parameter::noise_level(0.05, 10.0), // the winding's diffusion, in K/√s
    Parameter::noise_level(0.05, 10.0), // the thermometer's noise, in K
];
pub const PHYSICAL: usize = 4;

/// A reading a second, and forecasts 10 s ahead to within 0.08 K.
pub const LAYOUT: Layout = Layout::new(1.0, 10)
    .with_sensor(State::new(PHYSICAL as u8).within(0.08))
    .with_inputs(1)
    .with_slots(192, 0);

pub struct Motor;

impl System<STATES> for Motor {
    fn period(&self) -> f32 {
        1.0
    }

    /// Wide, since a reset may find it hot.
    fn initial(&self) -> [Initial; STATES] {
        [Initial::new(40.0, 30.0); STATES]
    }

    fn inputs(&self) -> &[Between] {
        &[Between::Previous]
    }

    fn parameters(&self) -> &[Parameter] {
        &PRIORS
    }

    fn drift<S: Scalar>(&self, at: &Arguments<S, STATES>) -> [S; STATES] {
        let ([winding, housing], [loss]) = (at.states(), at.inputs());
        let [inner, outer, capacity, room] = at.parameters();
        let flow = (winding - housing) / inner;
        [(loss - flow) / WINDING_CAPACITY, (flow - (housing - room) / outer) / capacity]
    }

    fn diffusion(&self, at: &Arguments<f32, STATES>) -> [f32; STATES] {
        let [.., diffusion, _] = at.parameters::<{ PRIORS.len() }>();
        [diffusion, 0.0]
    }

    fn reads<S: Scalar>(&self, _: usize, at: &Arguments<S, STATES>) -> S {
        let [_, housing] = at.states();
        housing
    }

    fn noise(&self, _: usize, at: &Arguments<f32, STATES>) -> f32 {
        let [.., noise] = at.parameters::<{ PRIORS.len() }>();
        noise
    }
}

impl FilterModel<STATES> for Motor {
    fn layout(&self) -> &Layout {
        &LAYOUT
    }

    fn fingerprint(&self) -> u32 {
        1
    }
}
