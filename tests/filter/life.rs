//! The life of a filter model's monitor, on the reactor: two sensors, one of them 30 times slower.

use sdecert_core::blob::Equations;
use sdecert_core::filter::Filter;
use sdecert_core::forecast::{Clock, SetupError};
use sdecert_core::model::Reading;
use sdecert_core::monitor::{Event, FilterMonitor, Learner, Monitor, MonitorError, slot_floats};
use sdecert_core::system::FilterModel;

use crate::compiled;
use crate::plants::REACTOR;

type Reactor = FilterMonitor<Equations<Vec<u8>, 2>, 2, [Learner<5>; 2], Vec<f32>>;

fn model() -> String {
    let both = REACTOR.model().replace("[states.c]\n", "[states.c]\ntolerance = 0.03\n");
    both + "reservoir = 64\n"
}

/// Its slots start as `litter`.
fn reactor(model: &str, seed: u64, litter: f32) -> Result<Reactor, MonitorError> {
    let model = compiled(model);
    let slots = vec![litter; slot_floats(model.layout())];
    Monitor::filtering(model, [Learner::new(), Learner::new()], slots, Clock::hertz(1000), seed)
}

fn saved(monitor: &mut Reactor) -> Vec<u8> {
    let mut bytes = vec![0; monitor.saved_len()];
    assert_eq!(monitor.save_part(0, &mut bytes), bytes.len());
    bytes
}

fn feed(monitor: &mut Reactor, rows: std::ops::Range<usize>) {
    REACTOR
        .rows(1)
        .take(rows.end)
        .skip(rows.start)
        .for_each(|row| _ = monitor.push(&row.reading()));
}

#[test]
fn a_run_that_is_saved_and_restored_goes_on_to_the_same_bits() {
    let [mut whole, mut broken] = [0.0, 7.0].map(|litter| reactor(&model(), 1, litter).unwrap());
    let mut certificates = 0;
    for (index, row) in REACTOR.rows(1).take(3000).enumerate() {
        let events = [&mut whole, &mut broken].map(|monitor| {
            match index {
                0 => monitor.pause_sampling(),
                200 => monitor.resume_sampling(),
                1400 | 2700 => monitor.seal().unwrap(),
                _ => {}
            }
            monitor.push(&row.reading()).collect::<Vec<_>>()
        });
        assert_eq!(events[0], events[1]);
        certificates += events[0].iter().filter(|&&event| event == Event::Certified).count();
        // Learning, sampling, fitting and watching are each cut several times.
        if index % 31 == 0 {
            let bytes = saved(&mut broken);
            assert!(bytes == saved(&mut whole), "row {index}");
            broken = reactor(&model(), 2, index as f32).unwrap();
            broken.restore(&bytes).unwrap();
        }
    }
    assert_eq!((certificates, whole.filter().mean()), (2, broken.filter().mean()));
    assert_eq!([0, 1].map(|j| whole.certificate(j)), [0, 1].map(|j| broken.certificate(j)));
}

#[test]
fn each_sensors_windows_run_from_one_of_its_readings_to_the_first_a_horizon_later() {
    let mut monitor = reactor(&model(), 1, 0.0).unwrap();
    monitor.pause_sampling();
    feed(&mut monitor, 0..300);
    monitor.resume_sampling();
    feed(&mut monitor, 300..1500);
    monitor.seal().unwrap();
    monitor.finish();
    for sensor in 0..2 {
        // Each window's first row and length.
        let (mut windows, mut open) = (Vec::new(), None::<(usize, u32)>);
        for (index, row) in REACTOR.rows(1).take(1500).enumerate() {
            let now = row.milliseconds;
            if row.readings[sensor].is_some() && open.is_none_or(|(_, then)| now - then >= 9500) {
                windows.extend(open.replace((index, now)).map(|(first, then)| (first, now - then)));
            }
        }
        let (before, within): (Vec<_>, Vec<_>) =
            windows.iter().partition(|&&(first, _)| first < 300);
        let certificate = monitor.certificate(sensor).unwrap();
        let counts = [certificate.first_window(), certificate.windows()];
        assert_eq!(counts, [before.len() as u64, within.len() as u64]);
        let longest = within.iter().map(|&(_, length): &(usize, u32)| length).max().unwrap();
        assert_eq!(monitor.counted(sensor).unwrap().span.unwrap().longest, longest as f32 / 1000.0);
    }
}

#[test]
fn giving_up_a_stretch_spends_a_number_once_a_window_of_it_has_opened() {
    let mut monitor = reactor(&model(), 1, 0.0).unwrap();
    monitor.pause_sampling();
    feed(&mut monitor, 0..100);
    monitor.pause_sampling();
    monitor.resume_sampling();
    monitor.pause_sampling();
    assert_eq!(monitor.certificates_spent(), 0);

    monitor.resume_sampling();
    feed(&mut monitor, 100..115);
    monitor.pause_sampling();
    assert_eq!((monitor.certificates_spent(), monitor.sampled_windows()), (1, 0));
}

#[test]
fn a_window_with_a_restart_or_a_wild_reading_is_a_miss_and_is_not_dropped() {
    let run = |spoil: bool| {
        let mut monitor = reactor(&model().replace("horizon = 10", "horizon = 1"), 1, 0.0).unwrap();
        for second in 0..200 {
            if spoil && second == 50 {
                monitor.interrupt();
            }
            // The plant at rest under this jacket.
            let reading = Reading::at(1000 * second).with_input(0, 323.5).with_sensor(1, 0.526);
            monitor
                .push(&reading.with_sensor(0, if spoil && second == 199 { 1e12 } else { 329.9 }));
        }
        monitor.seal().unwrap();
        monitor.finish();
        (monitor.certificate(0).unwrap(), monitor.counted(0).unwrap().model)
    };
    let [(clean, all), (spoiled, fewer)] = [false, true].map(run);
    assert_eq!([clean.windows(), spoiled.windows(), spoiled.unforecast_windows()], [199, 199, 2]);
    assert_eq!((all.hits, fewer.hits, fewer.rms_error), (199, 197, None));
}

#[test]
fn with_learning_off_the_parameters_stay_at_their_guesses() {
    let mut monitor =
        reactor(&model().replace("[filter]", "[filter]\nlearn = false"), 1, 0.0).unwrap();
    feed(&mut monitor, 0..1000);
    let guesses: Vec<f32> = REACTOR.truth.iter().map(|&(_, value)| value as f32).collect();
    assert_eq!(monitor.filter().parameters(), guesses);
    monitor.seal().unwrap();
    monitor.finish();
    assert!(monitor.certificate(0).unwrap().hit_rate_at_least() > 0.8);
}

#[test]
fn a_model_with_no_tolerance_or_a_clock_too_coarse_is_refused() {
    let untold = REACTOR.model().replace("tolerance = 0.4", "");
    assert_eq!(reactor(&untold, 1, 0.0).err(), Some(MonitorError::NothingToCertify));
    let fast = model().replace("period = 1.0", "period = 1e-5");
    assert_eq!(reactor(&fast, 1, 0.0).err(), Some(MonitorError::Setup(SetupError::Clock)));
}

#[test]
fn the_watch_judges_by_a_filter_that_is_frozen_at_the_certified_parameters() {
    let mut monitor = reactor(&model(), 1, 0.0).unwrap();
    feed(&mut monitor, 0..1000);
    monitor.seal().unwrap();
    monitor.finish();
    let mut frozen = monitor.filter().clone();
    let noise_levels = &frozen.parameters()[5..];
    frozen
        .set_parameters(&[monitor.certificate(0).unwrap().parameters(), noise_levels].concat())
        .unwrap();

    let (mut forecast, mut compared) = (None::<Filter<_, 2>>, 0);
    for mut row in REACTOR.rows(1).skip(1000).take(500) {
        // A fault, which the learner follows.
        row.inputs[0] += 3.0;
        frozen.push(&row.reading());
        forecast.iter_mut().for_each(|forecast| _ = forecast.push(&row.blind()));
        if monitor.push(&row.reading()).any(|event| event == Event::Forecast { state: 0 })
            && let Some(forecast) = forecast.replace(frozen.clone())
        {
            let error = row.readings[0].unwrap() as f32 - forecast.expected(0).unwrap();
            assert!((monitor.forecast(0).unwrap().error.unwrap() - error).abs() < 1e-3);
            compared += 1;
        }
    }
    assert!(compared > 40 && monitor.filter().parameters() != frozen.parameters());
}
