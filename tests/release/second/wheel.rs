// Written by sdecert from a model file. Change that file, not this one.

#[allow(unused_imports)]
pub use self::generated::*;

#[rustfmt::skip]
#[allow(dead_code, unused_imports, unused_variables, non_snake_case, clippy::all, clippy::pedantic)]
mod generated {
    use ::sdecert_core::generated::*;
    use ::sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Signal, State};
    use ::sdecert_core::monitor::{self, AnyLearner, Learner};

    /// The equations of the model file.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct Wheel;

    /// Its place among the states.
    pub const STATE_ANGLE: usize = 0;
    /// Its place among the inputs.
    pub const INPUT_DRIVE: usize = 0;
    /// The device holds that signal less this.
    pub const ORIGIN_INPUT_DRIVE: f64 = 1000.0;
    /// Its place among the parameters.
    pub const PARAMETER_ANGLE_GAIN: usize = 0;
    /// Its place among the parameters.
    pub const PARAMETER_ANGLE_CREEP: usize = 1;

    /// The settings, each rounded so that it promises no less than the file.
    pub const LAYOUT: Layout = Layout::new(0.5, 2)
        .with_inputs(1)
        .with_state(State::new(2).within(0.19999999).wrapping(360.0))
        .with_lag(Signal::Input(0), 3.0)
        .with_drifts_of_inputs_only()
        .with_settings_in_fingerprint(0xa74ae3f5)
        .with_slots(64, 32)
        .with_delta(0.049999997)
        .with_band(1, 10)
        .with_alarm(4, 10000);

    /// The floats that hold a monitor's sample.
    pub const SLOT_FLOATS: usize = monitor::slot_floats(&LAYOUT);
    /// The size of a learner.
    pub const LEARNER_SIZE: usize = 2;
    /// One learner for each signal that has a tolerance.
    pub type Learners = Learner<LEARNER_SIZE>;
    /// The monitor of this model, with its sample in `S`.
    pub type Monitor<S = &'static mut [f32]> = monitor::Monitor<Wheel, Learners, S>;

    impl Model for Wheel {
        #[inline]
        fn layout(&self) -> &Layout {
            &LAYOUT
        }

        #[inline]
        fn drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
            // angle: gain*(lag(drive, 3) - 1000) + creep
            let drive = at.input(0);
            let drive_gap_0 = at.lag_gap(0);
            features[0] = drive + drive_gap_0; // gain
            features[1] = 1.0; // creep
            0.0
        }

        #[inline]
        fn fingerprint(&self) -> u32 {
            0x9bc85953
        }
    }
}
