//! Every key is read, and reaches the device rounded against us.

use proptest::prelude::*;
use sdecert::internals::log::{DecimalMark, TimeUnit};
use sdecert::internals::model::{self, Initial, Values, band_misses, delta};
use sdecert_core::blob::Blob;
use sdecert_core::model::{Layout, Model as _, State};
use sdecert_tests::seeded;

use crate::{model_with, parsed};

#[test]
fn the_example_models_compile_for_their_jobs() {
    for (name, parameters) in [
        ("battery", &[4][..]),
        ("lorenz", &[1, 1, 1]),
        ("machine_temperature", &[3]),
        ("pendulum", &[0, 4]),
        ("solar_tank", &[4]),
        ("tclab", &[3, 0]),
    ] {
        let blob = model::load(&sdecert_tests::model(name)).unwrap().compile_all().unwrap();
        let forecast = Blob::parse(blob).unwrap().forecast().unwrap();
        let found: Vec<_> = forecast.layout().states().iter().map(State::parameters).collect();
        assert_eq!(found, parameters, "{name}");
    }
    for (name, degrees) in
        [("lorenz", &[Some(1), Some(2), Some(2)][..]), ("pendulum_path", &[Some(1), None])]
    {
        let blob = model::load(&sdecert_tests::model(name)).unwrap().compile_all().unwrap();
        let dynamics = Blob::parse(blob).unwrap().dynamics().unwrap();
        assert_eq!(dynamics.states().iter().map(|s| s.degree).collect::<Vec<_>>(), degrees);
    }
}

#[test]
fn keys_that_are_left_out_take_their_documented_defaults() {
    let model = model_with("a*x");
    assert_eq!((model.name.as_str(), model.states[1].column.name()), ("m", Some("y")));
    let blob = Blob::parse(model.compile_all().unwrap()).unwrap();
    // 0.1 and 0.05 both lie just below their nearest f32.
    let layout = Layout::new(0.5, 5)
        .with_state(State::new(1).within(0.1f32.next_down()))
        .with_state(State::new(0))
        .with_inputs(1)
        .with_slots(1024, 512)
        .with_delta(0.05f32.next_down())
        .with_band(1, 10)
        .with_alarm(4, 10_000);
    assert_eq!(*blob.clone().forecast().unwrap().layout(), layout);
    let dynamics = blob.dynamics().unwrap();
    let windows = dynamics.windows().unwrap();
    assert_eq!((windows.audit, windows.delta, windows.radius), (10, 0.05f32.next_down(), None));
    assert_eq!(dynamics.states()[0].tolerance, Some(0.1f32.next_down()));
}

#[test]
fn the_keys_for_the_host_are_read() {
    let model = parsed(
        r#"name = "Kessel 1"
        time = { column = "Zeit", period = 60, unit = "ms", format = "day-first" }
        log = { missing = [888.8, -9_999, 0xffff], decimal = "," }
        constants.amplitude = 3
        parameters."τ" = { value = 1e3, unit = "s" }
        inputs.pump = { column = "Pumpe [%]", unit = "%", value = "amplitude*t" }
        states.wall = { measured = false, tolerance = 1, initial = { mean = 20, sd = 2 } }
        states.water = { unit = "°C", drift = "(wall - water)/τ" }"#,
    );
    let spec = model.log_spec();
    assert_eq!((spec.time[0].name(), spec.period), (Some("Zeit"), 60.0));
    assert_eq!((spec.unit, spec.decimal), (Some(TimeUnit::Milliseconds), Some(DecimalMark::Comma)));
    assert_eq!(spec.format.as_deref(), Some("day-first"));
    assert_eq!(spec.missing, [888.8, -9999.0, 65535.0]);
    assert_eq!(spec.columns, ["water".into(), "Pumpe [%]".into()]);
    assert_eq!((model.name.as_str(), model.parameters[0].value), ("Kessel 1", Some(1000.0)));
    let units = [&model.parameters[0].unit, &model.states[1].unit];
    assert_eq!(units.map(Option::as_deref), ["s", "°C"].map(Some));
    let (wall, pump) = (&model.states[0], model.inputs[0].value.as_ref().unwrap());
    assert_eq!((wall.initial, wall.tolerance), (Some(Initial { mean: 20.0, sd: 2.0 }), None));
    assert_eq!(pump.evaluate(&Values { time: 2.0, ..Values::default() }), 6.0);
}

#[test]
fn coverage_becomes_a_ratio_that_promises_no_less() {
    for (coverage, ratio) in [(0.9, (1, 10)), (0.75, (1, 4)), (0.9973, (27, 10_000))] {
        assert_eq!(band_misses(coverage), ratio);
    }
    // 0.0876543 × 65535 = 5744.4
    assert_eq!(band_misses(0.912_345_7), (5744, 65535));
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn delta_is_the_largest_f32_within_the_written_decimal(rest in 1u64..1000, places in 3u32..=12) {
        let whole = 10u64.pow(places);
        let written = format!("0.{:01$}", whole - rest, places as usize);
        let delta = delta(written.parse().unwrap());
        // In integers, since every such f32 is a multiple of 2⁻⁶⁴.
        let within = |x: f32| {
            (f64::from(x) * 2f64.powi(64)) as u128 * u128::from(whole) <= u128::from(rest) << 64
        };
        prop_assert!(within(delta) && !within(delta.next_up()), "{written}: {delta}");
    }
}
