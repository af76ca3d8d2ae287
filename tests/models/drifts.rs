//! Compiled drifts compute what was written.

use proptest::prelude::*;
use sdecert::internals::model::{self, Model, Values, fuzz};
use sdecert_core::blob::{Blob, Dynamics};
use sdecert_core::model::{Model as _, Point};
use sdecert_tests::seeded;

use crate::model_with;

const X: f32 = 1.5;
const Y: f32 = -0.75;
const U: f32 = 0.5;
const RATE: f32 = 0.25;
const GAPS: [f32; 2] = [0.125, -0.375];
const TIME: f32 = 2.5;

fn point(x: f32, y: f32) -> Point {
    Point::from_parts(&[x, y], &[U], &[RATE], &GAPS)
}

fn dynamics(drift: &str) -> Dynamics<Vec<u8>> {
    Blob::parse(model_with(drift).compile_simulation().unwrap()).unwrap().dynamics().unwrap()
}

fn on_host(drift: &str) -> f64 {
    let mut at = Values { parameters: &[2.0, -0.5], time: TIME.into(), ..Values::default() };
    at.states[..2].copy_from_slice(&[X.into(), Y.into()]);
    at.lag_gaps[..2].copy_from_slice(&GAPS.map(f64::from));
    (at.inputs[0], at.rates[0]) = (U.into(), RATE.into());
    model_with(drift).states[0].drift.evaluate(&at)
}

fn split(model: &Model, state: usize, at: &Point) -> ([f32; 8], f32) {
    let blob = model.compile_forecast().unwrap().blob;
    let mut features = [9.0; 8];
    let offset = Blob::parse(blob).unwrap().forecast().unwrap().drift(state, at, &mut features);
    (features, offset)
}

#[test]
fn every_operator_and_function_means_what_it_does_in_mathematics() {
    let [x, y, u, t] = [X, Y, U, TIME].map(f64::from);
    for (drift, expected) in [
        ("1 + 2*3 - 4/8", 6.5),
        ("x - y - u", 1.75),
        ("x / y / u", -4.0),
        ("-x^2", -2.25),
        ("2^3^2", 512.0),
        ("x^-2 + y^0 + u^1", 1.0 / 2.25 + 1.5),
        ("(x + y)^7 - y^3", 0.75f64.powi(7) + 0.75f64.powi(3)),
        ("x^u + 2^y + y^17", x.powf(u) + y.exp2() + y.powi(17)),
        ("1.5e1 + .5 + 2. + 1E-1 + +-x", 16.1),
        ("sin(x) + 2*cos(y) + 4*tanh(u)", x.sin() + 2.0 * y.cos() + 4.0 * u.tanh()),
        ("exp(y) + 2*ln(x) + 4*sqrt(u)", y.exp() + 2.0 * x.ln() + 4.0 * u.sqrt()),
        ("abs(y) + 2*sign(y) + 4*sign(x) + 8*sign(u - 0.5)", 2.75),
        ("min(x, y) + 2*max(u, x)", 2.25),
        ("a*b*rate(u) + sin(2*pi*t/10)", 0.75),
        ("lag(x, 5) + 2*lag(u, 10/2) + lag(x, 5.0)^2", 1.625 + 0.25 + 1.625 * 1.625),
        ("t/(1 + x/(2 + y/(3 + u)))", t / (1.0 + x / (2.0 + y / (3.0 + u)))),
    ] {
        let device = f64::from(dynamics(drift).drift(0, &point(X, Y), TIME));
        assert!((device - expected).abs() < 2e-6, "{drift}: {device}, not {expected}");
        assert!((on_host(drift) - expected).abs() < 1e-13, "{drift}: {}", on_host(drift));
    }
}

#[test]
fn an_undefined_value_is_never_turned_into_a_number() {
    for shape in ["min(#, x)", "min(x, #)", "max(#, x)", "max(x, #)", "sign(#)", "#^(u - 0.5)"] {
        let drift = shape.replace('#', "sqrt(y)");
        assert!(dynamics(&drift).drift(0, &point(X, Y), TIME).is_nan(), "{drift}");
        assert!(on_host(&drift).is_nan(), "{drift}");
    }
}

#[test]
fn an_origin_cancels_before_anything_becomes_an_f32() {
    let [x, y, u] = [1e7 + f64::from(X), 1e7 + 64.0 + f64::from(Y), f64::from(U) - 3e9];
    for (drift, expected) in [
        ("a*(x - 10000000.25)", 2.0 * (x - 10_000_000.25)),
        ("1e7 + u + 3e9 - x", 1e7 + u + 3e9 - x),
        ("(x - y)/4", (x - y) / 4.0),
        ("lag(x, 5) - 1e7", f64::from(X + GAPS[0])),
        ("x - lag(x, 5)", -f64::from(GAPS[0])),
        ("sqrt(x)/1024", x.sqrt() / 1024.0),
    ] {
        let text = crate::text_with(drift)
            .replace("[states.x]", "[states.x]\norigin = 1e7")
            .replace("[states.y]", "[states.y]\norigin = 10000064")
            .replace("[inputs.u]", "[inputs.u]\norigin = -3e9")
            .replace("initial = 0", "initial = 10000000.5");
        let blob = crate::parsed(&text).compile_simulation().unwrap();
        let dynamics = Blob::parse(blob).unwrap().dynamics().unwrap();
        let device = f64::from(dynamics.drift(0, &point(X, Y), TIME));
        assert!((device - expected).abs() < 1e-6, "{drift}: {device}, not {expected}");
        assert_eq!(dynamics.states()[1].initial_mean, -63.5);
    }
}

/// A random expression, and its value by plain arithmetic. `size` bounds its rounding errors.
#[derive(Debug, Clone)]
struct Sample {
    text: String,
    value: f64,
    size: f64,
}

fn samples() -> impl Strategy<Value = Sample> {
    let leaves = [
        ("x", X),
        ("y", Y),
        ("u", U),
        ("rate(u)", RATE),
        ("lag(x, 5)", X + GAPS[0]),
        ("3", 3.0),
        ("0", 0.0),
        ("1", 1.0),
    ];
    let leaf = prop::sample::select(leaves.to_vec()).prop_map(|(text, value)| Sample {
        text: text.to_owned(),
        value: value.into(),
        size: 3.0,
    });
    leaf.prop_recursive(5, 24, 2, |inner| {
        (0..10, inner.clone(), inner).prop_map(|(choice, left, right)| {
            let (Sample { text: l, value: x, size: m }, Sample { text: r, value: y, size: n }) =
                (left, right);
            let product = m * y.abs() + n * x.abs() + 1.0;
            let (text, value, size) = match choice {
                0 | 1 => (format!("({l} + {r})"), x + y, m + n),
                2 | 3 => (format!("({l} - {r})"), x - y, m + n),
                4 | 5 => (format!("({l} * {r})"), x * y, product),
                6 => (format!("({l} / (1 + abs({r})))"), x / (1.0 + y.abs()), m + product),
                7 => (format!("({l})^3"), x.powi(3), 4.0 * m * (1.0 + x * x)),
                8 => (format!("min({l}, -{r})"), x.min(-y), m + n),
                _ => (format!("sin({l})"), x.sin(), m + 1.0),
            };
            Sample { text, value, size }
        })
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_linear_drift_splits_into_the_factors_of_its_parameters(
        f in samples(), g in samples(), h in samples(),
    ) {
        let drift = format!("{} - (b*{} - a)*{}/2", f.text, g.text, h.text);
        let (features, offset) = split(&model_with(&drift), 0, &point(X, Y));
        let product = g.size * h.size;
        for (found, expected, size) in [
            (offset, f.value, f.size),
            (features[0], h.value / 2.0, h.size),
            (features[1], -g.value * h.value / 2.0, product),
        ] {
            prop_assert!((f64::from(found) - expected).abs() <= 1e-6 * size, "{found} {expected}");
        }
        prop_assert_eq!(&features[2..], &[0.0; 6]);
    }

    /// Along any line, differences of order `degree + 1` vanish only for such a polynomial.
    #[test]
    fn the_degree_is_never_too_low(sample in samples()) {
        let Some(degree @ ..=9) = dynamics(&sample.text).states()[0].degree else { return Ok(()) };
        let drift = &model_with(&sample.text).states[0].drift;
        let mut values: Vec<f64> = (0..=degree + 1).map(|k| {
            let mut at = Values { inputs: [0.5; 8], rates: [0.25; 8], ..Values::default() };
            at.states[..2].copy_from_slice(&[0.7 * f64::from(k) - 1.0, 0.9 - 1.1 * f64::from(k)]);
            drift.evaluate(&at)
        }).collect();
        let size = values.iter().fold(1.0, |size: f64, value| size.max(value.abs()));
        while values.len() > 1 {
            values = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        }
        prop_assert!(values[0].abs() < 1e-10 * size, "degree {degree} leaves {}", values[0]);
    }

    #[test]
    fn no_text_makes_the_compiler_panic(text in "([-+*/^(),. ]|[xyuabt0-9]|lag\\(|min\\(|1e38|\\PC){0,24}") {
        fuzz::expression(&text);
    }
}

#[test]
fn the_degree_is_the_polynomials_own_or_none() {
    for (drift, degree) in [
        ("0", Some(0)),
        ("sin(t)*u + lag(u, 3)/rate(u)", Some(0)),
        ("a*x - y*exp(u)/(1 + t)", Some(1)),
        ("x*y - b*x", Some(2)),
        ("4*x*(1 - x^2)", Some(3)),
        ("(x*y + 1)^3", Some(6)),
        ("((x^16)^16)^2", None),
        ("x^2.5", None),
        ("x^-1", None),
        ("x^u", None),
        ("2^x", None),
        ("u/x", None),
        ("sin(x)", None),
        ("abs(x)", None),
        ("max(x, 0)", None),
        ("lag(x, 3)", None),
    ] {
        assert_eq!(dynamics(drift).states()[0].degree, degree, "{drift}");
    }
}

#[test]
fn differences_keep_their_precision_at_a_large_offset() {
    // An f32 near 101325 moves in steps of 1/128, which would swallow the gap and most of y.
    let (x, y, gap) = (101_325.25, 1e-3, 1e-4);
    let at = Point::from_parts(&[x, y], &[0.0], &[0.0], &[gap, 3.0 * gap]);
    for (drift, expected) in [
        ("a*(x - lag(x, 60))", -gap),
        ("a*(lag(x, 60) - x)/3600", gap / 3600.0),
        ("a*x/7 - a*lag(x, 60)/7", -gap / 7.0),
        ("a*(y + x - lag(x, 60))", y - gap),
        ("a*(lag(x, 60) - lag(x, 600))", -2.0 * gap),
        ("a*((x - P0) - (lag(x, 60) - P0))", -gap),
        ("a*(lag(x, 60) - P0)", 0.25 + gap),
        ("0.1*a*(x - P0)", 0.025),
        ("a*(y + (x - P0))/3", (y + 0.25) / 3.0),
        ("a*y*(1e8 + 1 - 1e8)", y),
    ] {
        let found = split(&model_with(drift), 0, &at).0[0];
        assert!((found / expected - 1.0).abs() < 3e-7, "{drift}: {found}, not {expected}");
    }
}

#[test]
fn the_battery_has_the_features_of_its_circuit() {
    let battery = model::load(&sdecert_tests::model("battery")).unwrap();
    let at = Point::from_parts(&[3.7], &[-9.0], &[0.5], &[1.0, 4.0]);
    assert_eq!(split(&battery, 0, &at), ([0.5, -0.2, -0.08, -0.0025, 0.0, 0.0, 0.0, 0.0], 0.0));
}

#[test]
fn a_parameter_in_two_states_is_a_feature_of_each() {
    let text = crate::text_with("b*x + a").replace("[states.y]", "[states.y]\ndrift = 'b*y + u'");
    let model = crate::parsed(&text);
    let drifts = model.compile_forecast().unwrap().drifts;
    assert_eq!([&drifts[0].parameters[..], &drifts[1].parameters], [&[0, 1][..], &[1]]);
    assert_eq!(split(&model, 0, &point(X, Y)).0[..2], [1.0, X]);
    assert_eq!(split(&model, 1, &point(X, Y)), ([Y, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], U));
}

#[test]
fn a_state_may_have_a_tolerance_and_no_parameter() {
    assert_eq!(split(&model_with("u - x"), 0, &point(X, Y)), ([0.0; 8], U - X));
}

#[test]
fn a_deep_expression_does_not_run_out_of_registers() {
    let fraction = (0..15).fold("x".to_owned(), |inner, _| format!("sin(u)/(cos(y) + {inner})"));
    let [u, y] = [U, Y].map(f64::from);
    let expected = (0..15).fold(f64::from(X), |inner, _| u.sin() / (y.cos() + inner));
    assert!((f64::from(dynamics(&fraction).drift(0, &point(X, Y), 0.0)) - expected).abs() < 1e-6);

    let tree = (0..6).fold("sin(u)".to_owned(), |half, _| format!("({half} + {half})"));
    assert!((f64::from(dynamics(&tree).drift(0, &point(X, Y), 0.0)) - 64.0 * u.sin()).abs() < 2e-5);
}
