//! No statement is false more often than its δ allows, on streams that break every assumption of
//! the model. The truth is counted here in f64, over the whole stream.

use sdecert_core::model::{Layout, Reading};
use sdecert_core::random::Generator;

use crate::plant::{TWO_INPUTS, Watcher, certify, feed, two_inputs, watcher};

const WINDOWS: usize = 1500;
const SEEDS: u64 = 500;
/// Gives each statement 0.1: large, so that a fault would show.
const DELTA: f32 = 0.6;

/// The inputs of one step, and how the state moves over it.
type Law = fn(usize, &mut Generator) -> ([f32; 2], f32);

const HEAVY_TAILS: Law = |_, g| {
    let inputs = [g.normal() / g.normal().abs().max(1e-3), g.normal()];
    (inputs, 2.0 * inputs[0] - inputs[1] + 0.2 * g.normal() / g.normal().abs().max(1e-4))
};
const REGIME_SWITCH: Law = |step, g| {
    let inputs = [g.normal(), 1.0];
    (inputs, if step < 1100 { inputs[0] } else { 2.5 * inputs[0] + 0.7 } + 0.2 * g.normal())
};
const WRONG_MODEL: Law = |step, g| {
    let inputs = [g.normal(), g.normal()];
    (inputs, inputs[0] * inputs[1] + 0.6 * (step as f32 / 30.0).sin())
};

fn stream(law: Law) -> Vec<Reading> {
    let (mut generator, mut level) = (Generator::new(99), 0.0);
    let reading = |step: usize| {
        let ([u0, u1], movement) = law(step, &mut generator);
        let reading =
            Reading::at(step as u32).with_state(0, level).with_input(0, u0).with_input(1, u1);
        level += movement;
        reading
    };
    (0..=WINDOWS).map(reading).collect()
}

/// The hit rate, the drawn hit rate and the mean capped error of these parameters, with the
/// monitor's certified spread.
fn truth(monitor: &Watcher<2>, parameters: [f64; 2], stream: &[Reading]) -> [f64; 3] {
    let evidence = monitor.evidence(0).unwrap();
    let root = |i: usize, j: usize| {
        (0..2)
            .map(|k| f64::from(evidence.basis[i][k]) * f64::from(evidence.factor[k][j]))
            .sum::<f64>()
    };
    let root = [[root(0, 0), root(0, 1)], [root(1, 0), root(1, 1)]];
    let mut sums = [0.0; 3];
    for pair in stream.windows(2) {
        let [u0, u1] = [0, 1].map(|i| f64::from(pair[0].input(i).unwrap()));
        let error = f64::from(pair[1].state(0).unwrap() - pair[0].state(0).unwrap())
            - parameters[0] * u0
            - parameters[1] * u1;
        let scale = 2f64.sqrt()
            * (u0 * root[0][0] + u1 * root[1][0]).hypot(u0 * root[0][1] + u1 * root[1][1]);
        sums[0] += f64::from(error.abs() <= 1.0);
        sums[1] += (libm::erf((1.0 - error) / scale) + libm::erf((1.0 + error) / scale)) / 2.0;
        sums[2] += error.abs().min(2.0);
    }
    sums.map(|sum| sum / WINDOWS as f64)
}

fn certified(layout: Layout, stream: &[Reading], seed: u64) -> (Watcher<2>, [f64; 3], [f64; 3]) {
    let mut monitor = watcher(two_inputs(layout), seed);
    feed(&mut monitor, stream.iter().copied());
    certify(&mut monitor);
    let certificate = monitor.certificate(0).unwrap();
    let claims = [
        certificate.hit_rate_at_least(),
        certificate.drawn_hit_rate_at_least(),
        certificate.mean_error_at_most(),
    ];
    let truth = truth(&monitor, [0, 1].map(|i| certificate.parameters()[i].into()), stream);
    (monitor, claims.map(f64::from), truth)
}

fn check(law: Law, audit: u32, seeds: u64) {
    let (stream, layout) = (stream(law), TWO_INPUTS.with_slots(128, audit).with_delta(DELTA));
    let (mut false_claims, mut slack) = ([0u32; 3], [0.0; 3]);
    for seed in 0..seeds {
        let (_, claims, truth) = certified(layout, &stream, seed);
        for (i, margin) in [truth[0] - claims[0], truth[1] - claims[1], claims[2] - truth[2]]
            .into_iter()
            .enumerate()
        {
            false_claims[i] += u32::from(margin < 0.0);
            slack[i] += margin / seeds as f64;
        }
    }
    let expected = seeds as f64 * f64::from(DELTA) / 6.0;
    assert!(
        false_claims.iter().all(|&n| f64::from(n) <= expected + 3.0 * expected.sqrt()),
        "{false_claims:?}"
    );
    // A certificate that claimed nothing would pass the line above.
    assert!(slack[1] < 0.2 && slack[2] < 0.5 && (audit == 0 || slack[0] < 0.2), "{slack:?}");
}

#[test]
fn heavy_tails_break_no_statement() {
    check(HEAVY_TAILS, 64, SEEDS);
}

#[test]
fn a_regime_switch_breaks_no_statement() {
    check(REGIME_SWITCH, 64, SEEDS);
}

#[test]
fn a_wrong_model_breaks_no_statement() {
    check(WRONG_MODEL, 64, SEEDS);
}

#[test]
fn without_an_audit_the_deployed_forecast_is_still_covered() {
    check(REGIME_SWITCH, 0, 100);
}

#[test]
fn exact_counts_are_the_truth_rounded_against_us() {
    for law in [HEAVY_TAILS, REGIME_SWITCH, WRONG_MODEL] {
        let (monitor, claims, truth) = certified(TWO_INPUTS.with_slots(2048, 0), &stream(law), 0);
        assert!(monitor.certificate(0).unwrap().is_exact());
        for margin in [truth[0] - claims[0], truth[1] - claims[1], claims[2] - truth[2]] {
            assert!((0.0..1e-4).contains(&margin), "{claims:?} against {truth:?}");
        }
    }
}

#[test]
fn the_transferred_bound_covers_the_tracked_parameters_on_the_certified_windows() {
    let past = stream(REGIME_SWITCH);
    let (mut monitor, claims, _) = certified(TWO_INPUTS.with_slots(2048, 0), &past, 0);
    let (mut generator, mut level, mut loosest) = (Generator::new(3), 0.0, 0.0f64);
    for step in 0..200 {
        let u = generator.normal();
        monitor.push(
            &Reading::at(10_000 + step).with_state(0, level).with_input(0, u).with_input(1, 1.0),
        );
        level += 2.4 * u + 0.5;
        let tracked = [0, 1].map(|i| monitor.trend(0, i).unwrap().tracked.into());
        let (bound, error) =
            (monitor.drift(0).unwrap().mean_error_at_most, truth(&monitor, tracked, &past)[2]);
        assert!(error <= bound.into(), "{error} against {bound}");
        loosest = loosest.max(error);
    }
    assert!(loosest > claims[2] + 0.2, "the tracker must move far enough to test the transfer");
}

#[test]
fn windows_without_a_forecast_count_as_misses() {
    let root = crate::plant::Plant(TWO_INPUTS, |_, at, features| {
        features[0] = sdecert_core::math::sqrt(at.input(0));
        0.0
    });
    let mut monitor = watcher::<2>(root, 0);
    let input = |step| if step % 4 == 0 { -1.0 } else { 1.0 };
    feed(
        &mut monitor,
        (0..=400).map(|step| {
            Reading::at(step).with_state(0, 0.0).with_input(0, input(step)).with_input(1, 0.0)
        }),
    );
    certify(&mut monitor);
    let certificate = monitor.certificate(0).unwrap();
    assert_eq!((certificate.windows(), certificate.unforecast_windows()), (400, 100));
    assert!((0.7499..=0.75).contains(&certificate.hit_rate_at_least()));
    assert!((0.5..0.5001).contains(&certificate.mean_error_at_most()));
}
