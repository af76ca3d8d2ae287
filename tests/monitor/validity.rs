//! No statement is false more often than its δ allows, on streams that break every assumption of
//! the model. The truth is counted here in f64, over the whole stream.

use sdecert_core::model::{Layout, Reading, State};
use sdecert_core::random::Generator;

use crate::plant::{Plant, TWO_INPUTS, Watcher, certify, feed, watcher};

const WINDOWS: usize = 1500;
const SEEDS: u64 = 500;
/// Gives each statement 0.1: large, so that a fault would show.
const DELTA: f32 = 0.6;

/// The inputs of one step, and how the state moves over it.
type Law<const D: usize = 2> = fn(usize, &mut Generator) -> ([f32; D], f32);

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
/// One step in 25 has a wild input or a wild change, of up to 10⁹ tolerances.
const GLITCHES: Law = |step, g| {
    let (mut inputs, wild) = ([g.normal(), g.normal()], 10f32.powf(1.0 + 8.0 * g.uniform()));
    let change = 2.0 * inputs[0] - inputs[1] + 0.6 * g.normal();
    inputs[0] += if step % 50 == 7 { wild } else { 0.0 };
    (inputs, change + if step % 50 == 32 { wild } else { 0.0 })
};
/// The first windows are the easy ones, which a reservoir that kept its order would favour.
const EASY_START: Law = |step, g| {
    let inputs = [g.normal(), g.normal()];
    (inputs, inputs[0] + if step < 100 { 0.1 } else { 3.0 } * g.normal())
};
/// Nothing to learn, though eight parameters fit any eight rows exactly.
const NOISE: Law<8> = |_, g| ([(); 8].map(|()| g.normal()), 30.0 * g.normal());

/// Each window is one step from 0, after a gap.
fn stream<const D: usize>(law: Law<D>, windows: usize) -> Vec<([f32; D], f32)> {
    let mut generator = Generator::new(99);
    (0..windows).map(|step| law(step, &mut generator)).collect()
}

/// The hit rate, the drawn hit rate and the mean capped error of these parameters, with the
/// monitor's certified spread.
fn truth<const D: usize>(
    monitor: &Watcher<D>,
    parameters: &[f32],
    stream: &[([f32; D], f32)],
) -> [f64; 3] {
    let evidence = monitor.evidence(0).unwrap();
    let dot = |a: &[f32], b: &dyn Fn(usize) -> f64| -> f64 {
        (0..D).map(|k| f64::from(a[k]) * b(k)).sum()
    };
    let root: [[f64; D]; D] = std::array::from_fn(|i| {
        std::array::from_fn(|j| dot(&evidence.basis[i], &|k| evidence.factor[k][j].into()))
    });
    let mut sums = [0.0; 3];
    for (inputs, change) in stream {
        let error = f64::from(*change) - dot(inputs, &|i| parameters[i].into());
        let variance: f64 = (0..D).map(|j| dot(inputs, &|i| root[i][j]).powi(2)).sum();
        let scale = (2.0 * variance).sqrt();
        sums[0] += f64::from(error.abs() <= 1.0);
        sums[1] += (libm::erf((1.0 - error) / scale) + libm::erf((1.0 + error) / scale)) / 2.0;
        sums[2] += error.abs().min(2.0);
    }
    sums.map(|sum| sum / stream.len() as f64)
}

/// The monitor, its three claims, and the truth.
fn certified<const D: usize>(
    [fit, audit]: [u32; 2],
    stream: &[([f32; D], f32)],
    seed: u64,
) -> (Watcher<D>, [f64; 3], [f64; 3]) {
    let layout = Layout::new(1.0, 1).with_state(State::new(D as u8).within(1.0)).with_inputs(D);
    let plant = Plant(layout.with_slots(fit, audit).with_delta(DELTA), |_, at, features| {
        *features = std::array::from_fn(|index| at.input(index));
        0.0
    });
    let mut monitor = watcher(plant, seed);
    for (&(inputs, change), start) in stream.iter().zip((0..).step_by(4)) {
        let at = |ticks| (0..D).fold(Reading::at(ticks), |all, i| all.with_input(i, inputs[i]));
        feed(
            &mut monitor,
            [at(start).with_state(0, 0.0), at(start + 1).with_state(0, change)].into_iter(),
        );
    }
    certify(&mut monitor);
    let certificate = monitor.certificate(0).unwrap();
    let claims = [
        certificate.hit_rate_at_least(),
        certificate.drawn_hit_rate_at_least(),
        certificate.mean_error_at_most(),
    ];
    let truth = truth(&monitor, certificate.parameters(), stream);
    (monitor, claims.map(f64::from), truth)
}

/// Returns the share of the seeds whose prior came from the pilot.
fn check<const D: usize>(stream: &[([f32; D], f32)], slots: [u32; 2], seeds: u64) -> f64 {
    let (mut false_claims, mut slack, mut piloted) = ([0u32; 3], [0.0; 3], 0.0);
    for seed in 0..seeds {
        let (monitor, claims, truth) = certified(slots, stream, seed);
        assert!(!monitor.certificate(0).unwrap().is_exact());
        piloted += f64::from(monitor.pilot(0).unwrap() > 0) / seeds as f64;
        for (i, margin) in [truth[0] - claims[0], truth[1] - claims[1], claims[2] - truth[2]]
            .into_iter()
            .enumerate()
        {
            false_claims[i] += u32::from(margin < 0.0);
            slack[i] += margin / seeds as f64;
        }
    }
    println!("false {false_claims:?}, slack {slack:?}, piloted {piloted}");
    // The audit's bound is exact, so it does spend nearly all of its δ.
    let expected = seeds as f64 * f64::from(DELTA) / 6.0;
    assert!(
        false_claims.iter().all(|&n| f64::from(n) <= expected + 3.0 * expected.sqrt()),
        "{false_claims:?}"
    );
    // A certificate that claimed nothing would pass the line above.
    assert!(slack[1] < 0.3 && slack[2] < 0.8 && (slots[1] == 0 || slack[0] < 0.12), "{slack:?}");
    piloted
}

#[test]
fn heavy_tails_break_no_statement() {
    check(&stream(HEAVY_TAILS, WINDOWS), [128, 64], SEEDS);
}

#[test]
fn a_regime_switch_breaks_no_statement() {
    check(&stream(REGIME_SWITCH, WINDOWS), [128, 64], SEEDS);
}

#[test]
fn a_wrong_model_breaks_no_statement() {
    check(&stream(WRONG_MODEL, WINDOWS), [128, 64], SEEDS);
}

#[test]
fn glitches_break_no_statement_in_the_pilots_frame() {
    for windows in [WINDOWS, 220] {
        assert!(check(&stream(GLITCHES, windows), [128, 64], SEEDS) > 0.99);
    }
}

#[test]
fn a_sample_of_nearly_all_the_windows_breaks_no_statement() {
    check(&stream(EASY_START, 220), [64, 128], SEEDS);
    check(&stream(EASY_START, 220), [128, 64], SEEDS);
}

#[test]
fn a_fit_that_memorises_its_pilot_breaks_no_statement() {
    for windows in [40, WINDOWS] {
        assert!(check(&stream(NOISE, windows), [16, 16], SEEDS) > 0.9);
    }
}

#[test]
fn without_an_audit_the_deployed_forecast_is_still_covered() {
    check(&stream(REGIME_SWITCH, WINDOWS), [128, 0], 100);
    check(&stream(GLITCHES, WINDOWS), [128, 0], 100);
}

#[test]
fn exact_counts_are_the_truth_rounded_against_us() {
    for law in [HEAVY_TAILS, REGIME_SWITCH, WRONG_MODEL, GLITCHES] {
        let (monitor, claims, truth) = certified([1024, 512], &stream(law, WINDOWS), 0);
        assert!(monitor.certificate(0).unwrap().is_exact());
        for margin in [truth[0] - claims[0], truth[1] - claims[1], claims[2] - truth[2]] {
            assert!((0.0..1e-4).contains(&margin), "{claims:?} against {truth:?}");
        }
    }
}

#[test]
fn the_transferred_bound_covers_the_tracked_parameters_on_the_certified_windows() {
    // The second is a bound with capped leverage.
    for (law, slots) in [(REGIME_SWITCH, [2048, 0]), (GLITCHES, [1024, 256])] {
        let past = stream(law, WINDOWS);
        let (mut monitor, claims, _) = certified(slots, &past, 0);
        let (mut generator, mut level, mut loosest) = (Generator::new(3), 0.0, 0.0f64);
        for step in 0..200 {
            let u = generator.normal();
            monitor.push(
                &Reading::at(10_000 + step)
                    .with_state(0, level)
                    .with_input(0, u)
                    .with_input(1, 1.0),
            );
            level += 2.4 * u + 0.5;
            let tracked = [0, 1].map(|i| monitor.trend(0, i).unwrap().tracked);
            let (bound, error) =
                (monitor.drift(0).unwrap().mean_error_at_most, truth(&monitor, &tracked, &past)[2]);
            assert!(error <= bound.into() && (step > 1 || bound < 1.5), "{error} against {bound}");
            loosest = loosest.max(error);
        }
        assert!(loosest > claims[2] + 0.2, "the tracker must move far enough to test the transfer");
    }
}

#[test]
fn windows_without_a_forecast_count_as_misses() {
    let root = Plant(TWO_INPUTS, |_, at, features| {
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
