//! Estimates a motor's winding temperature from a sensor on its housing.
//!
//! Run it with `cargo run --package sdecert-core --example winding`.

use sdecert_core::filter::Filter;
use sdecert_core::forecast::{Clock, SetupError};
use sdecert_core::math::Scalar;
use sdecert_core::model::Reading;
use sdecert_core::random::Generator;
use sdecert_core::system::{Arguments, Between, Initial, Parameter, System};

/// Two heat capacities in a row, in °C. The input is the power lost in the winding.
struct Motor;

impl System<2> for Motor {
    fn period(&self) -> f32 {
        1.0
    }

    fn initial(&self) -> [Initial; 2] {
        [Initial::new(22.0, 20.0); 2]
    }

    fn inputs(&self) -> &[Between] {
        &[Between::Previous]
    }

    /// The thermal resistances from the winding to the housing, and from there to the air, in K/W.
    fn parameters(&self) -> &[Parameter] {
        const { &[Parameter::positive(0.2, 3.0), Parameter::positive(0.5, 3.0)] }
    }

    fn drift<S: Scalar>(&self, at: &Arguments<S, 2>) -> [S; 2] {
        let ([winding, housing], [power], [inner, outer]) =
            (at.states(), at.inputs(), at.parameters());
        let (through, away) = ((winding - housing) / inner, (housing - 22.0) / outer);
        [(power - through) / 200.0, (through - away) / 400.0]
    }

    fn diffusion(&self, _: &Arguments<f32, 2>) -> [f32; 2] {
        [0.02, 0.0]
    }

    fn reads<S: Scalar>(&self, _sensor: usize, at: &Arguments<S, 2>) -> S {
        at.states()[1]
    }

    fn noise(&self, _sensor: usize, _: &Arguments<f32, 2>) -> f32 {
        0.05
    }
}

fn main() -> Result<(), SetupError> {
    let mut filter = Filter::new(Motor, Clock::hertz(1))?;

    // In place of a real motor: one that was switched on again while still hot.
    let (mut winding, mut housing, mut noise) = (55.0, 35.0, Generator::new(1));
    println!("second   winding   estimate");
    for second in 0..=600 {
        let power = if second % 400 < 200 { 60.0 } else { 0.0 };
        let measured = housing + 0.05 * noise.normal();
        filter.push(&Reading::at(second).with_sensor(0, measured).with_input(0, power));

        if second % 60 == 0 {
            let (mean, deviation) = (filter.mean()[0], filter.deviations()[0]);
            println!("{second:6} {winding:9.2} {mean:10.2} ± {:.2}", 2.0 * deviation);
        }
        for _ in 0..10 {
            let through = (winding - housing) / 0.2;
            winding += 0.1 * (power - through) / 200.0;
            housing += 0.1 * (through - (housing - 22.0) / 0.5) / 400.0;
        }
    }
    Ok(())
}
