//! The device's one pass, on plants whose parameters are known.

use sdecert_core::filter::Filter;
use sdecert_core::forecast::Clock;
use sdecert_core::learn::AdaptiveFilter;

use crate::compiled;
use crate::plants::{CHAIN, MOTOR, REACTOR};

#[test]
fn from_guesses_three_times_off_one_pass_mostly_finds_the_parameters() {
    for plant in [MOTOR, REACTOR] {
        let succeeds = |&seed: &u64| {
            let mut learner =
                AdaptiveFilter::new(compiled::<2>(&plant.guessed_wrong(seed)), Clock::hertz(1000))
                    .unwrap();
            for row in plant.rows(seed).take(4000) {
                learner.push(&row.reading());
            }
            plant.is_recovered(
                &learner.filter().parameters().iter().map(|&x| x.into()).collect::<Vec<_>>(),
            )
        };
        let successes = (0..20).filter(succeeds).count();
        println!("{}: {successes} of 20", plant.name);
        assert!(successes >= 17, "{}: {successes} of 20", plant.name);
    }
}

/// The chain's parameters are weakly determined, so it is judged by its forecasts on another log.
#[test]
#[ignore = "takes two minutes"]
fn from_guesses_three_times_off_one_pass_mostly_forecasts_the_chain_as_the_truth_does() {
    let truth = Filter::new(compiled::<6>(&CHAIN.model()), Clock::hertz(1000)).unwrap();
    let rows: Vec<_> = CHAIN.rows(99).take(1000).collect();
    // The mean capped error of the first sensor's forecasts, ten rows ahead.
    let error = |parameters: &[f32]| {
        let mut filter = truth.clone();
        filter.set_parameters(parameters).unwrap();
        let errors = rows.chunks(10).filter_map(|window| {
            let mut forecast = filter.clone();
            for row in window {
                filter.push(&row.reading());
                forecast.push(&row.blind());
            }
            Some((window[9].readings[0]? - f64::from(forecast.expected(0)?)).abs().min(0.24))
        });
        errors.skip(10).sum::<f64>()
    };
    let least = error(truth.parameters());
    let succeeds = |&seed: &u64| {
        let system = compiled::<6>(&CHAIN.guessed_wrong(seed));
        let mut learner = AdaptiveFilter::new(system, Clock::hertz(1000)).unwrap();
        CHAIN.rows(seed).take(4000).for_each(|row| _ = learner.push(&row.reading()));
        error(learner.filter().parameters()) <= 1.1 * least
    };
    let successes = (0..20).filter(succeeds).count();
    println!("chain: {successes} of 20");
    assert!(successes >= 17, "{successes} of 20");
}

/// The motor learns from 4000 rows, idles, and is driven for 4000 more.
fn recovers_after_idling(readings: usize) {
    let driven = |row| !(4000..readings - 4000).contains(&row);
    let mut learner =
        AdaptiveFilter::new(compiled::<2>(&MOTOR.guessed_wrong(1)), Clock::hertz(1000)).unwrap();
    MOTOR.rows_while(1, driven).take(readings).for_each(|row| _ = learner.push(&row.reading()));
    let found: Vec<f64> = learner.filter().parameters().iter().map(|&x| x.into()).collect();
    println!("{found:?}");
    assert!(MOTOR.is_recovered(&found) && learner.filter().restarts() == 0, "{found:?}");
}

#[test]
fn after_idling_until_it_has_settled_the_learner_still_has_the_motor() {
    recovers_after_idling(40_000);
}

#[test]
#[ignore = "takes ten minutes"]
fn after_ten_million_readings_most_of_them_idle_the_learner_still_has_the_motor() {
    recovers_after_idling(10_000_000);
}
