//! How readings become windows.

use super::{Clock, Cut, DropCause, SetupError, Windows};
use crate::model::{Layout, MAX_PARAMETERS, Model, Point, Reading, Signal, State};
use crate::random::Generator;

#[derive(Clone, Copy)]
struct Plant(Layout, fn(usize, &Point, &mut [f32; MAX_PARAMETERS]) -> f32);

impl Model for Plant {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        self.1(state, at, features)
    }

    fn fingerprint(&self) -> u32 {
        1
    }
}

const ONE: Layout = Layout::new(1.0, 1).with_state(State::new(1).within(1.0));

/// Its one feature is 1, so a window's feature is its length in seconds.
fn stopwatch(period: f32, horizon: u32) -> Plant {
    Plant(Layout::new(period, horizon).with_state(State::new(1).within(1.0)), |_, _, features| {
        features[0] = 1.0;
        0.0
    })
}

fn cuts(plant: Plant, hertz: u32, readings: &[(u32, f32)]) -> (Vec<Cut>, f32) {
    let mut windows = Windows::new(&plant.0, Clock::hertz(hertz)).unwrap();
    let cut = |&(ticks, value): &(u32, f32)| {
        windows.push(&plant, &Reading::at(ticks).with_state(0, value))
    };
    (readings.iter().map(cut).collect(), windows.window(0).unwrap().features()[0])
}

#[test]
fn a_wrap_is_an_ordinary_step_and_a_reboot_is_not() {
    let plant = stopwatch(0.001, 1);
    assert_eq!(
        cuts(plant, 1_000_000, &[(4_294_967_000, 0.0), (704, 0.0)]),
        (vec![Cut::Open, Cut::Complete], 0.001)
    );
    assert_eq!(
        cuts(plant, 1_000_000, &[(900_000_000, 0.0), (704, 0.0)]).0[1],
        Cut::Dropped(DropCause::ClockReset)
    );
}

#[test]
fn a_millisecond_still_counts_after_nine_hours() {
    assert_eq!(cuts(stopwatch(0.001, 1), 1000, &[(32_768_000, 0.0), (32_768_001, 0.0)]).1, 0.001);
}

#[test]
fn after_a_drop_the_next_window_starts_at_the_next_whole_reading() {
    use {Cut::*, DropCause::*};
    let readings = [
        (0, 1.0),
        (10, 1.0),
        (20, f32::NAN),
        (30, 1.0),
        (40, 1.0),
        (54, 1.0),
        (69, 1.0),
        (69, 1.0),
        (79, 1.0),
        (89, 1.0),
    ];
    let expected = [
        Open,
        Open,
        Dropped(MissingValue),
        Open,
        Open,
        Complete,
        Dropped(Gap),
        Dropped(RepeatedTime),
        Open,
        Complete,
    ];
    assert_eq!(cuts(stopwatch(1.0, 2), 10, &readings), (expected.to_vec(), 2.0));
}

#[test]
fn an_interruption_drops_the_window_even_if_the_clock_looks_unbroken() {
    let (plant, mut windows) =
        (stopwatch(1.0, 5), Windows::new(&stopwatch(1.0, 5).0, Clock::hertz(1)).unwrap());
    windows.push(&plant, &Reading::at(7).with_state(0, 0.0));
    windows.interrupt();
    assert_eq!(
        windows.push(&plant, &Reading::at(8).with_state(0, 0.0)),
        Cut::Dropped(DropCause::ClockReset)
    );
}

#[test]
fn a_clock_that_cannot_hold_a_period_is_refused() {
    for (period, hertz) in [(0.001, 100), (3600.0, 1_000_000), (1.0, 0)] {
        assert_eq!(
            Windows::new(&stopwatch(period, 1).0, Clock::hertz(hertz)).err(),
            Some(SetupError::Clock)
        );
    }
    assert_eq!(
        Windows::new(&ONE.with_slots(2, 0), Clock::hertz(1)).err(),
        Some(SetupError::Setting("reservoir"))
    );
}

/// `q` advances by Euler steps, `v` and its lag are held, and the input and its lag are as measured.
#[test]
fn windows_match_their_definition_and_never_see_a_state_inside() {
    let layout = Layout::new(0.01, 4)
        .with_state(State::new(0))
        .with_state(State::new(4).within(1.0))
        .with_inputs(1);
    let plant = Plant(
        layout.with_lag(Signal::State(1), 0.03).with_lag(Signal::Input(0), 0.05),
        |state, at, features| {
            if state == 0 {
                return at.state(1);
            }
            features[..4].copy_from_slice(&[
                at.state(0),
                at.lag_gap(0),
                at.input(0) + at.lag_gap(1),
                at.rate(0),
            ]);
            -3.0 * at.state(1)
        },
    );
    let mut generator = Generator::new(1);
    let rows: Vec<[f64; 4]> = (0..201u32)
        .map(|k| {
            [
                f64::from(100 * k + generator.below(20) as u32) / 1e4,
                generator.normal().into(),
                generator.normal().into(),
                generator.normal().into(),
            ]
        })
        .collect();
    let low_pass = |column: usize, seconds: f64| {
        let mut lag = vec![rows[0][column]];
        for pair in rows.windows(2) {
            let (x, keep) = (pair[1][column], ((pair[0][0] - pair[1][0]) / seconds).exp());
            lag.push(x + keep * (lag[lag.len() - 1] - x));
        }
        lag
    };
    let (v_lag, u_lag) = (low_pass(2, 0.03), low_pass(3, 0.05));

    let mut windows = Windows::new(&plant.0, Clock::hertz(10_000)).unwrap();
    for (k, &[t, q, v, u]) in rows.iter().enumerate() {
        let reading = Reading::at((t * 1e4).round() as u32)
            .with_state(0, q as f32)
            .with_state(1, v as f32)
            .with_input(0, u as f32);
        assert_eq!(windows.push(&plant, &reading) == Cut::Complete, k > 0 && k % 4 == 0);
        let Some(first) = k.checked_sub(4).filter(|first| first % 4 == 0) else { continue };
        let ([t0, q0, v0, _], mut expected) = (rows[first], [0.0; 5]);
        for j in first..k {
            let dt = rows[j + 1][0] - rows[j][0];
            let terms = [
                q0 + v0 * (rows[j][0] - t0),
                v_lag[first] - v0,
                u_lag[j],
                (rows[j + 1][3] - rows[j][3]) / dt,
                3.0 * v0,
            ];
            expected.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * dt);
        }
        expected[4] += v - v0;
        let window = windows.window(1).unwrap();
        for (got, expected) in window.features()[..4].iter().chain([&window.change()]).zip(expected)
        {
            assert!(
                (f64::from(*got) - expected).abs() < 2e-6,
                "window at {k}: {got} against {expected}"
            );
        }
    }
}

#[test]
fn a_lag_keeps_its_precision_at_atmospheric_pressure() {
    let plant = Plant(ONE.with_lag(Signal::State(0), 1000.0), |_, at, features| {
        features[0] = at.lag_gap(0);
        0.0
    });
    let mut windows = Windows::new(&plant.0, Clock::hertz(1)).unwrap();
    for second in 0..=5002 {
        windows.push(
            &plant,
            &Reading::at(second).with_state(0, if second < 2 { 101_325.0 } else { 101_326.0 }),
        );
    }
    // The plain form stalls several pascals short.
    assert!((f64::from(windows.window(0).unwrap().features()[0]) + (-5.0f64).exp()).abs() < 1e-5);
}
