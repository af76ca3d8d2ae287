//! Saved state.

use sdecert_core::forecast::{Clock, Optimiser};
use sdecert_core::model::{Layout, Reading, Signal};
use sdecert_core::monitor::{Event, Learner, Monitor, MonitorError, Phase, Restored};
use sdecert_tests::{exits, json, sdecert};

use crate::plant::{TWO_INPUTS, Watcher, certify, feed, readings, saved, two_inputs, watcher};
use crate::scratch::{HEATER, Scratch};

const LAYOUT: Layout = TWO_INPUTS.with_slots(20, 10).with_lag(Signal::Input(0), 3.0);

fn fresh(seed: u64) -> Watcher<2> {
    watcher(two_inputs(LAYOUT), seed)
}

/// One reading of a life with two certificates, a missing value and a fault.
fn live(monitor: &mut Watcher<2>, reading: Reading) -> Vec<Event> {
    match reading.ticks() {
        60 => monitor.seal().unwrap(),
        200 => monitor.seal_with(Optimiser::BwSgd).unwrap(),
        _ => {}
    }
    let value = match reading.ticks() {
        150 => f32::NAN,
        650.. => 0.0,
        _ => reading.state(0).unwrap(),
    };
    monitor.push(&reading.with_state(0, value)).collect()
}

fn watching() -> Watcher<2> {
    let (mut monitor, mut stream) = (fresh(1), readings(1, 0.3));
    feed(&mut monitor, stream.by_ref().take(60));
    certify(&mut monitor);
    feed(&mut monitor, stream.take(30));
    monitor
}

#[test]
fn a_run_restored_after_every_reading_equals_an_unbroken_one() {
    let (mut unbroken, mut broken) = (fresh(1), fresh(1));
    for reading in readings(1, 0.3).take(720) {
        assert_eq!(live(&mut broken, reading), live(&mut unbroken, reading));
        let (bytes, part) = (saved(&mut broken), 24 + 4 * reading.ticks() as usize);
        broken = fresh(999);
        let parts = bytes
            .chunks(part)
            .enumerate()
            .map(|(index, bytes)| broken.restore_part(index * part, bytes).unwrap());
        assert_eq!(parts.last(), Some(Restored::Wholly));
        assert_eq!(
            (broken.certificate(0), broken.forecast(0), broken.drift(0)),
            (unbroken.certificate(0), unbroken.forecast(0), unbroken.drift(0))
        );
    }
    assert_eq!(
        (unbroken.certificate(0).unwrap().number(), saved(&mut broken)),
        (2, saved(&mut unbroken))
    );
}

#[test]
fn parts_of_any_length_add_up_to_the_whole() {
    let (mut monitor, mut joined, mut part) = (watching(), Vec::<u8>::new(), [0; 37]);
    while let length @ 1.. = monitor.save_part(joined.len(), &mut part) {
        joined.extend(&part[..length]);
    }
    assert_eq!(joined, saved(&mut monitor));
}

#[test]
fn any_damage_is_refused_and_never_leaves_a_certificate() {
    let (bytes, mut monitor) = (saved(&mut watching()), watching());
    for position in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[position] ^= 1 << (position % 8);
        assert!(monitor.restore(&damaged).is_err() && monitor.restore(&bytes[..position]).is_err());
        let mut in_parts = fresh(2);
        assert_ne!(in_parts.restore_part(0, &damaged), Ok(Restored::Wholly), "byte {position}");
        assert_eq!(in_parts.certificate(0), None);
    }
    assert_eq!(saved(&mut monitor), bytes, "a refused restore loses nothing");
}

#[test]
fn a_mended_checksum_never_lets_a_hit_rate_above_one_through() {
    let whole = saved(&mut watching());
    let mut certificates = 0;
    for word in 0..whole.len() / 4 - 1 {
        let mut bytes = whole.clone();
        bytes[4 * word..][..4].copy_from_slice(&(-1f32).to_le_bytes());
        let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
        *checksum = sdecert_core::blob::format::checksum(body).to_le_bytes();
        let mut monitor = fresh(2);
        if let Some(claims) = monitor.restore(&bytes).ok().and_then(|()| monitor.certificate(0)) {
            assert!(claims.hit_rate_at_least().max(claims.drawn_hit_rate_at_least()) <= 1.0);
            certificates += 1;
        }
    }
    assert!(certificates > 0, "no altered state got past the checksum");
}

#[test]
fn state_is_bound_to_its_model_and_its_format() {
    let mut bytes = saved(&mut watching());
    assert_eq!(
        watcher::<2>(two_inputs(LAYOUT.with_delta(0.01)), 0).restore(&bytes),
        Err(MonitorError::OtherModel)
    );
    bytes[4] = 3;
    assert_eq!(fresh(0).restore(&bytes), Err(MonitorError::NewerFormat));
}

#[test]
fn an_old_state_never_winds_the_delta_counter_back() {
    let mut monitor = watching();
    let old = saved(&mut monitor);
    certify(&mut monitor);
    monitor.restore(&old).unwrap();
    assert_eq!((monitor.certificate(0).unwrap().number(), monitor.certificates_spent()), (1, 2));
}

#[test]
fn state_from_another_clock_keeps_its_certificate_and_drops_the_open_window() {
    let (mut before, plant) = (watching(), two_inputs(LAYOUT));
    let mut after =
        Monitor::new(plant, Learner::<2>::new(), vec![0.0; 90], Clock::hertz(2), 0).unwrap();
    after.restore(&saved(&mut before)).unwrap();
    assert_eq!((after.phase(), after.certificate(0)), (Phase::Watching, before.certificate(0)));
    let next = Reading::at(91).with_state(0, 0.0).with_input(0, 0.0).with_input(1, 0.0);
    assert!(matches!(after.push(&next).next(), Some(Event::Dropped(_))));
}

/// One fixture for each stage of the next certificate, all beside a watch in force.
#[test]
fn states_of_format_1_open_whole() {
    // A fit under way may have shown its certificate, so it starts again under the next number.
    for (stage, readings_before, number) in
        [("sampling", 190, 2), ("descending", 260, 3), ("assessing", 605, 3)]
    {
        let path = sdecert_tests::root().join(format!("tests/fixtures/state/{stage}-1.bin"));
        let (bytes, mut monitor) = (std::fs::read(path).unwrap(), fresh(0));
        monitor.restore(&bytes).unwrap();
        assert_eq!((monitor.span(), monitor.rounding(0)), (None, None));
        // The band starts afresh, at 0.7 · 2 · √(2 · 2) · √0.03 tolerances, and its old counts stay.
        assert!((monitor.half_width(0).unwrap() - 0.484_974).abs() < 1e-6 && monitor.vouches(0));
        assert!(monitor.ledger(0).unwrap().windows == 0 && monitor.tally(0).unwrap().windows > 0);
        let migrated = saved(&mut monitor);
        assert_eq!((bytes[4], migrated[4]), (1, 2));
        monitor = fresh(0);
        for (index, part) in bytes.chunks(24).enumerate() {
            let _ = monitor.restore_part(24 * index, part).unwrap();
        }
        assert_eq!(saved(&mut monitor), migrated, "in parts");
        monitor.restore(&migrated).unwrap();
        assert_eq!(
            monitor.certificate(0).map(|first| (first.number(), first.windows())),
            Some((1, 59))
        );
        let mut rest = readings(1, 0.3).skip(readings_before);
        while monitor.phase() != Phase::Certifying {
            live(&mut monitor, rest.next().unwrap());
        }
        assert_goes_on_with_the_fits_rows(&monitor, (stage != "sampling").then_some(&bytes));
        monitor.finish();
        let second = monitor.certificate(0).unwrap();
        assert!(
            second.number() == number
                && second.delta() < 0.05 / (3 * number * (number + 1)) as f32
                && (second.parameters()[0] - 2.0).abs() < 0.2,
            "{stage}: {second:?}"
        );
        assert_eq!(monitor.span(), None, "its sample began in version 1");
        feed(&mut monitor, rest.take(50));
        certify(&mut monitor);
        assert!(monitor.sealed_row(0, true, 9).is_some(), "the next sample has all the slots");
        assert_eq!(monitor.span().map(|span| (span.shortest, span.longest)), Some((1.0, 1.0)));
    }
}

/// The `old` state ends in 20 fitted rows, 10 audited ones and its checksum. The first 20 go on
/// alone, in another order, and a third of them are audited.
fn assert_goes_on_with_the_fits_rows(monitor: &Watcher<2>, old: Option<&Vec<u8>>) {
    let [fit, audit] = [false, true].map(|audit| {
        let rows = (0..).map_while(|index| monitor.sealed_row(0, audit, index));
        rows.map(|row| row.iter().flat_map(|x| x.to_le_bytes()).collect()).collect::<Vec<Vec<u8>>>()
    });
    assert_eq!((fit.len(), audit.len()), (14, 6));
    let Some(old) = old else { return };
    let mut before: Vec<_> = old[old.len() - 4 - 30 * 12..][..20 * 12].chunks(12).collect();
    let mut now = [fit, audit].concat();
    assert_ne!(now, before);
    before.sort();
    now.sort();
    assert_eq!(now, before);
}

/// The first release certified the first 43 rows with `--seed 1 --save`, and so left a
/// window open after two of its four steps.
#[test]
fn a_window_that_format_1_left_open_ends_on_time_with_an_unknown_span() {
    let scratch = Scratch::new();
    let model = scratch.file("model.toml", HEATER.replace("horizon = 2", "horizon = 4"));
    let old = std::fs::read(sdecert_tests::root().join("tests/fixtures/state/open-window-1.bin"));
    let state = scratch.file("state", old.unwrap());
    let go_on = |command: &str, rows: std::ops::Range<u32>| {
        let rows: String = rows.map(|t| format!("{t},{},{}\n", t % 2, t / 2)).collect();
        let log = scratch.file("log.csv", format!("t,P,T\n{rows}"));
        sdecert!(command, &model, log, "--state", &state, "--save", &state)
    };
    let text = exits(0, &mut go_on("monitor", 43..44)).0;
    assert!(text.contains("nominally 4 s") && text.contains("0 windows complete"), "{text}");
    assert_eq!(json(0, &mut go_on("monitor", 44..45))["windows"]["complete"], 1);
    let second = json(0, &mut go_on("certify", 45..141))["states"][0].take();
    assert!(second["windows"] == 25 && second["span"].is_null() && second["rounding"].is_null());
    let third = json(0, &mut go_on("certify", 141..241))["states"][0].take();
    assert!(third["span"]["longest"] == 4.0 && third["rounding"].is_f64(), "{third}");
}
