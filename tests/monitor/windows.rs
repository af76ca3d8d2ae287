//! How windows become a sample.

use sdecert_core::model::Reading;

use crate::plant::{TWO_INPUTS, feed, two_inputs, watcher};

#[test]
fn the_fitted_and_the_audited_rows_are_uniform_and_share_no_window() {
    const SEEDS: u64 = 3000;
    let mut counts = [[0.0; 40]; 2];
    for seed in 0..SEEDS {
        let mut monitor = watcher::<2>(two_inputs(TWO_INPUTS.with_slots(10, 10)), seed);
        feed(
            &mut monitor,
            (0..=40).map(|k| {
                Reading::at(k).with_state(0, 0.0).with_input(0, k as f32).with_input(1, 0.0)
            }),
        );
        monitor.seal().unwrap();
        let [fit, audit] = [false, true].map(|audit| {
            (0..10)
                .map(|slot| monitor.sealed_row(0, audit, slot).unwrap()[0] as usize)
                .collect::<Vec<_>>()
        });
        fit.iter().for_each(|&window| counts[0][window] += 1.0);
        audit.iter().for_each(|&window| counts[1][window] += 1.0);
        assert!(!fit.iter().any(|window| audit.contains(window)));
    }
    let (mean, deviation) = (SEEDS as f64 / 4.0, (SEEDS as f64 * 3.0 / 16.0).sqrt());
    assert!(
        counts.as_flattened().iter().all(|count| (count - mean).abs() < 4.0 * deviation),
        "{counts:?}"
    );
}
