//! The device's one pass, on plants whose parameters are known.

use sdecert_core::forecast::Clock;
use sdecert_core::learn::AdaptiveFilter;

use crate::compiled;
use crate::plants::{MOTOR, REACTOR};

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
