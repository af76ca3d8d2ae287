//! Damage costs the damaged lines alone, and each is counted.

use proptest::prelude::*;
use sdecert::internals::log::Cause;

use crate::{SECOND, assert_mentions, attempt, read, spec};

/// Ten whole rows, and then `last` with no line end.
fn ending_in(last: &str) -> String {
    (0..10).fold("t,x,y\n".to_owned(), |log, t| log + &format!("{t},1.25,7.50\n")) + last
}

#[test]
fn lines_of_binary_noise_are_dropped_and_counted() {
    let log = read(&spec(&["x"]), b"\xfe\0\x13\nt,x\n0,1\n1,2\0\x93\x03\n\x01\"\xff\n3,4\n");
    assert_eq!(log.column(0), [Some(1.0), Some(4.0)]);
    assert_eq!(log.tallies(), [(Cause::Noise, 3, 1), (Cause::Gap, 1, 6)]);
    assert_eq!(log.summary.dropped, 3);
}

#[test]
fn a_cut_off_last_line_is_dropped_wherever_the_cut_falls() {
    let last = "10,1.25,7.50";
    for length in 1..last.len() {
        let log = read(&spec(&["x", "y"]), ending_in(&last[..length]));
        assert_eq!(log.tallies(), [(Cause::CutOff, 1, 12)], "{}", &last[..length]);
        assert_eq!((log.summary.read, log.summary.dropped), (10, 1));
    }
    assert_eq!(read(&spec(&["x", "y"]), ending_in(last)).summary.read, 11);
}

#[test]
fn a_last_line_that_may_be_whole_is_kept_and_reported() {
    let log = read(&spec(&["x"]), "t,x\n0,1.5\n1,1.25\n2,1.2");
    assert_eq!(log.column(0), [1.5, 1.25, 1.2].map(Some));
    assert_eq!(log.tallies(), [(Cause::MaybeCutOff, 1, 4)]);
}

#[test]
fn cells_never_shift_into_another_column() {
    let log = read(&spec(&["x"]), "t,x,y\n0,1,9\n1,9\n2,3,3,3,9\nRebooting...\n4,5,9\n5,6,9\n");
    assert_eq!(log.column(0), [1.0, 5.0, 6.0].map(Some));
    assert_eq!(log.tallies()[0], (Cause::WrongCellCount, 3, 3));

    let aligned = "t  x  y\n2024-01-31 00:00:00  1  9\n2024-01-31 00:00:01     9\n";
    assert_eq!(read(&spec(&["x"]), aligned).tallies(), [(Cause::WrongCellCount, 1, 3)]);
}

#[test]
fn a_stray_quote_swallows_no_other_row() {
    let log = read(&spec(&["x"]), "t,x\n0,1\n1,\"2\n2,3\n3,4\"\n4,5\n5,\"6\n6,7\n");
    assert_eq!(log.stamps(), [0, 2, 3, 4, 6].map(|t| t * SECOND));
    assert_eq!(log.tallies()[0], (Cause::OpenQuote, 2, 3));
}

#[test]
fn a_row_of_totals_is_no_reading() {
    let log = read(&spec(&["x"]), "t,x\n0,1\n1,2\nTotal,3\n");
    assert_eq!(log.tallies(), [(Cause::UnreadableTime, 1, 4)]);
}

#[test]
fn a_log_that_is_mostly_dropped_is_a_warning() {
    let log = read(&spec(&["x"]), "t,x\n0,1\n1,2,5\n2,3,5\n");
    assert_mentions(&log.summary.warnings[0], &["most lines", "line 3"]);
}

#[test]
fn text_from_a_log_cannot_steer_the_terminal() {
    let log = read(&spec(&["x"]), "t,x\n0,1\n1,\u{9b}2J\u{202e}\n2,1\n");
    assert_mentions(&log.summary.to_string(), &[r"\u{9b}2J\u{202e}"]);
}

#[test]
fn the_summary_is_the_rows_key_of_a_result() {
    let summary = read(&spec(&["x"]), "t,x\n0,1\n\0\n1,2\n").summary;
    let expected = serde_json::json!({
        "read": 2,
        "dropped": 1,
        "dropped_by_cause": [{ "cause": "noise", "count": 1, "first": { "file": "log.csv", "line": 3 } }],
        "irregular": [],
        "skipped": [],
        "warnings": [],
        "notes": [],
    });
    assert_eq!(serde_json::to_value(summary).unwrap(), expected);
}

proptest! {
    #![proptest_config(sdecert_tests::seeded(500))]

    #[test]
    fn every_line_is_accounted_for(lines in prop::collection::vec("[0-9,,,.;tx# \0-]{0,8}", 0..30)) {
        let log = format!("t,x\n0,0.5\n{}", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        if let Ok(log) = attempt(&spec(&["x"]), log) {
            let skipped: u64 = log.summary.skipped.iter().map(|tally| tally.count).sum();
            prop_assert_eq!(log.summary.read + log.summary.dropped + skipped, 1 + lines.len() as u64);
        }
    }
}
