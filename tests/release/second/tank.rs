// Written by sdecert from a model file. Change that file, not this one.

#[allow(unused_imports)]
pub use self::generated::*;

#[rustfmt::skip]
#[allow(dead_code, unused_imports, unused_variables, non_snake_case, clippy::all, clippy::pedantic)]
mod generated {
    use ::sdecert_core::generated::*;
    use ::sdecert_core::math::Scalar;
    use ::sdecert_core::model::{Layout, State};
    use ::sdecert_core::system::{Arguments, Between, FilterModel, Initial, Parameter, System};
    use ::sdecert_core::monitor::{self, AnyLearner, Learner};

    /// The equations of the model file.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct Tank;

    /// Its place among the states.
    pub const STATE_UPPER: usize = 0;
    /// Its place among the states.
    pub const STATE_LOWER: usize = 1;
    /// Its place among the inputs.
    pub const INPUT_PUMP: usize = 0;
    /// Its place among the sensors.
    pub const SENSOR_LEVEL: usize = 0;
    /// The device holds that signal less this.
    pub const ORIGIN_SENSOR_LEVEL: f64 = 100.0;
    /// Its place among the parameters.
    pub const PARAMETER_OUTFLOW: usize = 0;
    /// Its place among the parameters.
    pub const PARAMETER_EMPTYING: usize = 1; // in s
    /// Its place among the parameters.
    pub const PARAMETER_UPPER_DIFFUSION: usize = 2;
    /// Its place among the parameters.
    pub const PARAMETER_LEVEL_NOISE: usize = 3;

    /// The settings, each rounded so that it promises no less than the file.
    pub const LAYOUT: Layout = Layout::new(1.0, 3)
        .with_inputs(1)
        .with_sensor(State::new(2).within(0.12))
        .with_slots(48, 0)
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
    pub type Monitor<S = &'static mut [f32]> = monitor::FilterMonitor<Tank, STATES, Learners, S>;

    /// How many states there are.
    pub const STATES: usize = 2;

    static TABLE_GAUGE: [[f32; 2]; 4] = [
        [0.0, 0.0],
        [5.0, 6.0],
        [10.0, 11.0],
        [40.0, 35.0],
    ];

    impl System<STATES> for Tank {
        #[inline]
        fn period(&self) -> f32 {
            1.0
        }

        #[inline]
        fn initial(&self) -> [Initial; STATES] {
            [
                Initial::new(8.0, 1.0),
                Initial::new(12.0, 1.0),
            ]
        }

        #[inline]
        fn inputs(&self) -> &[Between] {
            &[Between::Linear]
        }

        #[inline]
        fn parameters(&self) -> &[Parameter] {
            const {
                &[
                    // outflow
                    Parameter::positive(0.6, 3.0),
                    // emptying
                    Parameter::positive(5.0, 3.0),
                    // upper.diffusion
                    Parameter::noise_level(0.02, 10.0),
                    // level.noise
                    Parameter::noise_level(0.03, 10.0),
                ]
            }
        }

        #[inline]
        fn learns(&self) -> bool {
            true
        }

        #[inline]
        fn sensors(&self) -> usize {
            1
        }

        #[inline]
        fn drift<S: Scalar>(&self, at: &Arguments<S, STATES>) -> [S; STATES] {
            let [upper, lower] = at.states();
            let [pump] = at.inputs();
            let [outflow, emptying] = at.parameters();
            let z1 = sqrt(max(upper, S::from(0.01))) * outflow;
            [
                // upper: pump - outflow*sqrt(max(upper, 0.01))
                pump - z1,
                // lower: outflow*sqrt(max(upper, 0.01)) - lower/emptying
                z1 - lower / emptying,
            ]
        }

        #[inline]
        fn diffusion(&self, at: &Arguments<f32, STATES>) -> [f32; STATES] {
            let [_, _, upper_diffusion] = at.parameters();
            [upper_diffusion, 0.0]
        }

        #[inline]
        fn reads<S: Scalar>(&self, sensor: usize, at: &Arguments<S, STATES>) -> S {
            // level: gauge(lower) + 100
            let [_, lower] = at.states();
            lookup(&TABLE_GAUGE, lower) + 100.0 - 100.0
        }

        #[inline]
        fn noise(&self, sensor: usize, at: &Arguments<f32, STATES>) -> f32 {
            let [_, _, _, level_noise] = at.parameters();
            level_noise
        }

        const SPARSITY: Option<Sparsity<STATES>> = Some(Sparsity::new(
            // The states that each drift reads.
            [
                [1, 0],
                [1, 1],
            ],
            // The states that have a diffusion.
            [1, 0],
            // The states that each sensor reads.
            &[[0, 1]],
        ));

        #[inline]
        fn drift_with_jacobian(&self, at: &Arguments<f32, STATES>) -> ([f32; STATES], [[f32; STATES]; STATES]) {
            let [upper, lower] = at.states();
            let [pump] = at.inputs();
            let [outflow, emptying] = at.parameters();
            let z1 = sqrt(max(upper, 0.01));
            let z2 = z1 * outflow;
            let z3 = outflow * (slope::of_sqrt(z1) * slope::of_max(upper, 0.01, 1.0, 0.0));
            let drift = [
                pump - z2,
                z2 - lower / emptying,
            ];
            let jacobian = [
                [-z3, 0.0],
                [z3, -1.0 / emptying],
            ];
            (drift, jacobian)
        }

        #[inline]
        fn reads_with_gradient(&self, sensor: usize, at: &Arguments<f32, STATES>) -> (f32, [f32; STATES]) {
            let [_, lower] = at.states();
            let z1 = slope::of_table(&TABLE_GAUGE, lower);
            (z1.0 + 100.0 - 100.0, [0.0, z1.1])
        }
    }

    impl FilterModel<STATES> for Tank {
        #[inline]
        fn layout(&self) -> &Layout {
            &LAYOUT
        }

        #[inline]
        fn fingerprint(&self) -> u32 {
            0x39d8b323
        }
    }
}
