//! Years of uptime, against the same filter in f64.

use nalgebra::{Matrix3, Vector3};
use sdecert_core::forecast::Clock;
use sdecert_core::model::{Layout, Reading, State};
use sdecert_core::monitor::{Learner, Monitor, slot_floats};
use sdecert_core::random::Generator;

use crate::plant::Plant;

/// Two nearly collinear terms and an idle one, on a microsecond clock that wraps every 72 minutes.
fn endure(readings: u64) {
    let layout = Layout::new(1.0, 1).with_state(State::new(3).within(1.0)).with_inputs(2);
    let plant = Plant(layout, |_, at, features| {
        features[..3].copy_from_slice(&[1.0, at.input(0), at.input(1)]);
        -at.state(0)
    });
    let slots = vec![0.0; slot_floats(&layout)];
    let mut monitor =
        Monitor::new(plant, Learner::<3>::new(), slots, Clock::hertz(1_000_000), 1).unwrap();
    let (mut generator, mut ticks, mut level) = (Generator::new(2), 0u32, 0.0);
    // Pushes a reading, and returns the row of the window that it opens.
    let mut step = |monitor: &mut Monitor<_, _, _>| {
        let input = 85.0 + generator.normal();
        monitor
            .push(&Reading::at(ticks).with_state(0, level).with_input(0, input).with_input(1, 0.0));
        (ticks, level) =
            (ticks.wrapping_add(1_000_000), 0.5 * (input - 85.0) + 0.4 * generator.normal());
        (Vector3::new(1.0, input.into(), 0.0), f64::from(level))
    };
    (0..2000).for_each(|_| _ = step(&mut monitor));
    let mut open = step(&mut monitor);
    monitor.seal().unwrap();
    monitor.finish();

    let first = monitor.evidence(0).unwrap();
    let matrix = |rows: [[f32; 12]; 12]| Matrix3::from_fn(|i, j| f64::from(rows[i][j]));
    let (basis, deployed) =
        (matrix(first.basis), Vector3::from_fn(|i, _| f64::from(first.parameters[i])));
    let (mut shift, mut covariance) =
        (Vector3::zeros(), matrix(first.factor) * matrix(first.factor).transpose());
    let (mut gram, mut moment, mut hits, mut tracked_hits) =
        (Matrix3::zeros(), Vector3::zeros(), 0u64, 0u64);
    for _ in 0..readings {
        let (features, change) = std::mem::replace(&mut open, step(&mut monitor));
        gram += features * features.transpose();
        moment += features * change;
        let (white, error) = (basis.tr_mul(&features), change - features.dot(&deployed));
        let residual = error - white.dot(&shift);
        hits += u64::from(error.abs() <= 1.0);
        tracked_hits += u64::from(residual.abs() <= 1.0);
        covariance += Matrix3::identity() * 0.0025;
        // Only the idle coordinate, which stays uncorrelated, ever reaches the clip.
        covariance[(2, 2)] = covariance[(2, 2)].min(1.0);
        let pull = covariance * white;
        let gain = pull / (white.dot(&pull) + 0.25 * (1.0 + 4.0 * residual * residual).sqrt());
        shift += gain * residual;
        covariance -= gain * pull.transpose();
        covariance = (covariance + covariance.transpose()) / 2.0;
    }

    let tally = monitor.tally(0).unwrap();
    assert_eq!((tally.windows, monitor.sampled_windows()), (readings, readings));
    // Only an error within f32's rounding of the tolerance may be counted differently.
    assert!(tally.hits.abs_diff(hits) <= 2 + readings / 1_000_000, "{tally:?} against {hits}");
    assert!(
        tally.tracked_hits.abs_diff(tracked_hits) <= 2 + readings / 1_000_000,
        "{tally:?} against {tracked_hits}"
    );
    assert!((readings / 20..=readings / 10 + 6).contains(&(tally.windows - tally.covered)));
    let tracked = Vector3::from_fn(|i, _| f64::from(monitor.trend(0, i).unwrap().tracked));
    let apart = basis.try_inverse().unwrap() * (tracked - deployed) - shift;
    assert!(apart.norm() < 1e-3, "the trackers are {apart} tolerances apart");

    monitor.seal().unwrap();
    monitor.finish();
    let second = monitor.evidence(0).unwrap();
    let ridged = gram
        + Matrix3::from_diagonal(
            &gram.diagonal().map(|sum| if sum > 0.0 { 1e-6 * sum } else { 1.0 }),
        );
    let whitened =
        matrix(second.basis).transpose() * ridged * matrix(second.basis) / readings as f64;
    assert!((whitened - Matrix3::identity()).amax() < 1e-3, "{whitened}");
    let centre = ridged.try_inverse().unwrap() * moment
        - Vector3::from_fn(|i, _| f64::from(second.centre[i]));
    assert!((centre.dot(&(gram * centre)) / readings as f64).sqrt() < 1e-3, "{centre}");
    assert!((matrix(second.gram) - gram).amax() < 1e-6 * gram.amax());
    assert!(monitor.certificate(0).unwrap().hit_rate_at_least() > 0.95);
}

#[test]
fn the_frame_the_tracker_and_the_counters_agree_with_f64_past_both_merges() {
    endure((1 << 20) + 5000);
}

#[test]
#[ignore = "takes minutes"]
fn they_still_agree_after_a_hundred_million_readings() {
    endure(100_000_000);
}
