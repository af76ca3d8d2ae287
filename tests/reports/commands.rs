//! The pages that the commands write.

use std::fmt::Write;
use std::fs;

use sdecert_tests::{exits, sdecert};

use crate::{assert_self_contained, labels, lines};

const MARKUP: &str = "<script>alert(1)</script>";

/// A noisy level, with markup wherever a user's own text can stand.
fn model() -> String {
    format!(
        "name = '{MARKUP}'
         time = {{ column = 't', period = 1 }}
         parameters.pull = {{ value = 1, unit = '{MARKUP}' }}
         forecast.horizon = 5
         reconstruct = {{ steps = 500, wakes = 49 }}
         [states.level]
         column = '{MARKUP}'
         unit = 'mm'
         drift = '-pull*level/100'
         tolerance = 0.1
         diffusion = 0.01
         noise = 0.01
         initial = {{ mean = 0, sd = 1 }}"
    )
}

/// The page of a command that ends with `status`, on a log with one spike and one bad cell.
fn page(arguments: &[&str], status: i32, rows: u32, spike: u32) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [model_path, log_path, page] =
        ["model.toml", "log.csv", "page.html"].map(|name| folder.path().join(name));
    let mut log = format!("t,{MARKUP}\n0,{MARKUP}\n");
    for t in 1..rows {
        let level = if t == spike { 5.0 } else { f64::from(t * 7 % 11) / 500.0 };
        writeln!(log, "{t},{level}").unwrap();
    }
    fs::write(&model_path, model()).unwrap();
    fs::write(&log_path, log).unwrap();
    let mut command =
        sdecert!(arguments[0], model_path, log_path, "--seed", "1", "--report", &page);
    exits(status, command.args(&arguments[1..]));
    fs::read_to_string(page).unwrap()
}

const COMMANDS: [(&[&str], i32); 3] =
    [(&["certify"], 0), (&["monitor", "--commission", "0.5"], 1), (&["reconstruct"], 0)];

#[test]
fn each_page_opens_with_its_verdict_and_keeps_markup_as_text() {
    for (arguments, status) in COMMANDS {
        let html = page(arguments, status, 2000, 1503);
        assert_self_contained(&html);
        assert!(html.contains("</h1>\n<p class=\"verdict "), "{arguments:?}");
        assert!(html.contains("under &#34;&#60;script&#62;alert(1)"), "the column is named");
        assert!(["level (mm)", "time (s)"].iter().all(|axis| labels(&html).contains(axis)));
    }
}

#[test]
fn each_page_has_the_pictures_of_its_job() {
    let expected: [&[&str]; 3] = [
        &["certified, at least", "replayed", "repeating the last reading", "</i>forecast"],
        &["class=\"band\"", "</i>jump", "Parameter pull", "repeating the last reading"],
        &["class=\"band\"", "class=\"points\"", "</i>mean path"],
    ];
    for ((arguments, status), expected) in COMMANDS.into_iter().zip(expected) {
        let html = page(arguments, status, 2000, 1503);
        expected.iter().for_each(|part| assert!(html.contains(part), "{arguments:?}: {part}"));
    }
}

#[test]
fn a_million_rows_make_a_small_page_that_keeps_a_spike_inside_a_window() {
    for (arguments, status) in &COMMANDS[..2] {
        let html = page(arguments, *status, 1_000_000, 750_003);
        assert!(html.len() < 2_000_000);
        // A chart's first curve is its readings, and only the spike can stretch their axis this far.
        let chart = html.split("</figure>").find(|chart| chart.contains("</i>reading<")).unwrap();
        assert!(labels(chart).contains(&"5"), "{arguments:?}: {:?}", labels(chart));
        assert!(lines(chart)[0].iter().any(|point| point.1 < 60.0));
    }
}
