//! Property tests of one's own model file. That each check can fail is tested beside it.

use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{TestError, TestRunner};
use sdecert::strategies::{Mishap, Stream, Streams, streams};
use sdecert_core::model::Reading;
use sdecert_tests::{model, seeded};

/// From an example model with one edit.
fn edited(name: &str, from: &str, to: &str) -> Streams {
    let text = fs::read_to_string(model(name)).unwrap();
    assert!(text.contains(from));
    written(&text.replace(from, to))
}

fn written(text: &str) -> Streams {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    streams(&file)
}

/// `STREAMS_EFFORT=100` runs a hundred times as many cases.
#[test]
fn models_of_both_kinds_pass_every_check_whatever_befalls_the_readings() {
    let effort = std::env::var("STREAMS_EFFORT").map_or(1, |text| text.parse().unwrap());
    let inputs = [
        "[inputs.left]\n\n[inputs.right]",
        "[inputs]\nleft.value = \"20*sin(t/9)\"\nright.value = \"5\"",
    ];
    for (streams, cases) in [
        (edited("oven", "unit = \"W\"", "hold = true"), 4),
        (edited("oven", "unit = \"°C\"", "origin = 60"), 4),
        (streams(model("filter/motor")).with_rows(800), 4),
        (streams(model("filter/cell")).with_rows(600), 4),
        (edited("filter/chain", inputs[0], inputs[1]).with_rows(900), 1),
    ] {
        let outcome = TestRunner::new(seeded(cases * effort)).run(&streams, |stream| {
            stream.check_reference()?;
            stream.check_saved_state()?;
            stream.check_certificate()
        });
        outcome.unwrap_or_else(|failure| panic!("{failure}"));
    }
}

/// In each, a lone reference with its own steps would part from a sound device.
#[test]
fn ties_corners_and_tiny_units_do_not_fail_against_the_reference() {
    for (drift, unit) in [
        // A period is exactly the longest that one step may be.
        ("100*g*u - x/2", 0.01),
        ("g*u - 0.4*max(x, 0)", 0.01),
        ("g*u - 0.5*sign(x)", 0.01),
        ("1e-7*g*u - 1e12*x^3", 1e-8),
    ] {
        let streams = written(&format!(
            r#"time = {{ column = "t", period = 1 }}
filter = {{}}
inputs.u.value = "sin(t/3)"
parameters.g.guess = 1
states.x = {{ drift = "{drift}", diffusion = {unit:e}, noise = {unit:e}, initial = 0 }}"#
        ));
        let outcome =
            TestRunner::new(seeded(8)).run(&streams.with_rows(200), |it| it.check_reference());
        outcome.unwrap_or_else(|failure| panic!("{drift}: {failure}"));
    }
}

fn shrunk(
    streams: Streams,
    holds: impl Fn(&Stream) -> Result<(), TestCaseError>,
) -> (String, Stream) {
    let config = ProptestConfig { max_shrink_iters: 1024, ..seeded(64) };
    match TestRunner::new(config).run(&streams, |stream| holds(&stream)) {
        Err(TestError::Fail(reason, stream)) => (reason.to_string(), stream),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_reading_too_large_for_f32_fails_against_the_reference_on_a_short_stream() {
    let motor = edited("filter/motor", "295", "1e6").with_rows(200);
    let (message, stream) = shrunk(motor, Stream::check_reference);
    assert!(message.contains("in f64") && stream.readings().len() <= 5, "{message}: {stream:?}");
}

#[test]
fn a_property_of_ones_own_shrinks_to_the_one_glitch_that_breaks_it() {
    let glitches =
        streams(model("oven")).with_mishaps(&[Mishap::Jitter, Mishap::Gap, Mishap::Glitch]);
    let (_, stream) = shrunk(glitches, |stream| {
        for (reading, truth) in stream.readings().iter().zip(stream.states()) {
            prop_assert!(reading.state(0).is_none_or(|x| (f64::from(x) - truth[0]).abs() < 1.0));
        }
        Ok(())
    });
    // 13 tolerances of 0.08 are the fewest beyond 1.
    let text = format!("{stream:?}").replace('-', "");
    assert!(
        text.starts_with("1 readings") && text.ends_with("[Glitch { sensor: 0, size: 13 }]"),
        "{text}"
    );
}

#[test]
fn each_mishap_leaves_its_own_mark_and_no_other() {
    // A period of the oven is a million ticks, and its noise is 0.01.
    let marks = |stream: &Stream| {
        let readings = stream.readings();
        let steps =
            || readings.windows(2).map(|pair| pair[1].ticks().wrapping_sub(pair[0].ticks()));
        let is_missing = |reading: &Reading| reading.state(0).and(reading.input(0)).is_none();
        let is_off = |(reading, truth): (&Reading, &[f64])| {
            reading.state(0).is_some_and(|x| (f64::from(x) - truth[0]).abs() > 0.07)
        };
        [
            steps().any(|step| step % 1_000_000 != 0),
            steps().any(|step| step >= 2_000_000),
            readings.iter().any(is_missing),
            readings.iter().zip(stream.states()).any(is_off),
            readings.iter().filter_map(|reading| reading.input(0)).any(|power| power % 4.0 != 0.0),
        ]
    };
    for (mishaps, expected) in [
        (&[][..], [false; 5]),
        (&[Mishap::Jitter], [true, false, false, false, false]),
        (&[Mishap::Gap], [false, true, true, false, false]),
        (&[Mishap::Glitch], [false, false, false, true, false]),
        (&[Mishap::Fault], [false, false, false, true, true]),
    ] {
        let (streams, mut runner) = (
            streams(model("oven")).with_mishaps(mishaps).with_rows(100),
            TestRunner::new(seeded(1)),
        );
        let found: Vec<_> =
            (0..10).map(|_| marks(&streams.new_tree(&mut runner).unwrap().current())).collect();
        assert_eq!(
            std::array::from_fn(|i| found.iter().any(|marks| marks[i])),
            expected,
            "{mishaps:?}"
        );
    }
}

#[test]
fn no_check_passes_a_stream_that_gives_it_nothing_to_check() {
    type Check = fn(&Stream) -> Result<(), TestCaseError>;
    let checks: [(Check, _, _); 5] = [
        (Stream::check_reference, "oven", 9),
        (Stream::check_reference, "heater", 1),
        (Stream::check_saved_state, "oven", 70),
        (Stream::check_certificate, "oven", 70),
        (Stream::check_certificate, "heater", 70),
    ];
    // The horizon of both is 10, and a certificate needs 8 windows.
    for (check, name, rows) in checks {
        let config = ProptestConfig { max_global_rejects: 16, ..seeded(1) };
        let outcome =
            TestRunner::new(config).run(&streams(model(name)).with_rows(rows), |it| check(&it));
        assert!(matches!(outcome, Err(TestError::Abort(_))), "{name}, {rows}: {outcome:?}");
    }
}

#[test]
#[should_panic = "simulating needs a `value` for the input `left`"]
fn a_file_that_cannot_be_simulated_is_refused_in_the_commands_words() {
    let _ = streams(model("filter/chain"));
}
