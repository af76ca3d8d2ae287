//! Dates, numeric stamps, and the steps between them.

use sdecert::internals::log::{Cause, Spec, Step, TimeUnit, check_format};

use crate::{Log, SECOND, assert_mentions, assert_refused, attempt, attempt_file, read, spec};

/// 2024-01-31 13:05:00 UTC, by `date -u -d '2024-01-31 13:05' +%s`.
const INSTANT: i128 = 1_706_706_300 * SECOND;
/// 2024-02-01 00:00:00 UTC.
const FEBRUARY: i128 = 1_706_745_600 * SECOND;
const DAY: i128 = 86_400 * SECOND;

fn table(stamps: &[&str]) -> String {
    stamps.iter().fold("t;x\n".to_owned(), |log, stamp| log + stamp + ";1\n")
}

fn every(period: f64) -> Spec {
    Spec { period, ..spec(&["x"]) }
}

fn steps(log: &Log) -> Vec<Step> {
    log.rows.iter().map(|row| row.step).collect()
}

#[test]
fn one_instant_is_read_from_every_spelling() {
    for stamp in [
        "2024-01-31T13:05:00",
        "2024-01-31 13:05",
        "2024/01/31 13:05:00.000",
        "2024-01-31T13:05:00Z",
        "2024-01-31 13:05:00 UTC",
        "2024-01-31T14:05:00+01:00",
        "2024-01-31T14:05:00+01:00[Europe/Berlin]",
        "2024-01-31 07:35:00 -0530",
        "2024-02-01T00:05:00+11",
        "20240131T130500Z",
        "31.01.2024 13:05",
        "31/01/2024 13:05:00",
        "31-01-2024 13:05:00",
        "31/01/24 13:05",
        "1/31/2024 1:05:00 PM",
        "1/31/2024, 1:05\u{202f}pm",
        "31 Jan 2024 13:05:00",
        "31-JAN-24 13:05",
        "January 31, 2024 13:05",
        "2024-01-31 14:05:00 CET",
        "2024-01-31 08:05:00 EST",
        "2024-01-31 14:05:00 +0100 CET",
        "'2024-01-31 13:05",
        "20240131130500",
        "202401311305",
        "1706706300",
        "1706706300000",
        "1706706300000000",
        "1706706300000000000",
        "1.7067063e9",
    ] {
        assert_eq!(read(&every(1.0), table(&[stamp])).stamps(), [INSTANT], "{stamp}");
    }
}

#[test]
fn the_rarer_spellings_are_read_too() {
    for (stamp, nanoseconds) in [
        ("2024-01-31 24:00", FEBRUARY),
        ("2024-01-31T23:59:60Z", FEBRUARY),
        ("2024-1-31_13:5:0,1234567891", INSTANT + 123_456_789),
        ("31. Januar 2024 14:05 GMT+1", INSTANT),
        ("2024 Jan 31 18:35 +5:30", INSTANT),
        ("125:00:01", 450_001 * SECOND),
        ("75:00.5", 4_500_500_000_000),
    ] {
        assert_eq!(read(&every(1.0), table(&[stamp])).stamps(), [nanoseconds], "{stamp}");
    }
}

#[test]
fn a_stamp_that_is_cut_short_or_in_another_language_is_no_other_instant() {
    for stamp in ["31/01/202", "2024-01-31 13", "2024-01-31 13:", "30 marraskuu 2024"] {
        let log = read(&every(1.0), table(&["2024-01-31 13:05", stamp]));
        assert_eq!(log.tallies(), [(Cause::UnreadableTime, 1, 3)], "{stamp}");
    }
}

#[test]
fn twelve_in_the_morning_is_midnight() {
    let log = read(
        &every(60.0),
        table(&["1/31/2024 11:59 PM", "2/1/2024 12:00 AM", "2/1/2024 12:00 PM"]),
    );
    assert_eq!(log.stamps(), [FEBRUARY - 60 * SECOND, FEBRUARY, FEBRUARY + DAY / 2]);
}

#[test]
fn stamps_keep_their_last_digit() {
    for stamp in [
        "1706706300.123456789",
        "1706706300,123456789",
        "1706706300123.456789",
        "2024-01-31T13:05:00.123456789Z",
    ] {
        assert_eq!(read(&every(1.0), table(&[stamp])).stamps(), [INSTANT + 123_456_789], "{stamp}");
    }
    let log = read(
        &every(0.005),
        table(&["-5.000000000000000104e-03", "0e0", "4.999999999999999237e-03"]),
    );
    assert_eq!(log.stamps(), [-5_000_000, 0, 5_000_000]);
}

#[test]
fn date_and_time_may_stand_in_two_columns() {
    for log in [
        "t,time,x\n2024-01-31,13:05:00,7\n",
        "date,t,x\n31.01.2024,13:05,7\n",
        "x,t,date\n7,1:05 PM,1/31/2024\n",
        "t  time  x\n2024-01-31  13:05:00  7\n",
        "t  x\n2024-01-31 13:05:00  7\n",
    ] {
        let log = read(&every(1.0), log);
        assert_eq!((log.stamps(), log.column(0)), (vec![INSTANT], vec![Some(7.0)]));
    }
}

#[test]
fn an_open_order_of_day_and_month_is_refused_with_its_key() {
    let log = table(&["01/02/2024 00:00", "01/02/2024 00:01"]);
    assert_refused(
        attempt(&every(60.0), &log),
        &["line 2", "01/02/2024", "`format = \"day-first\"`"],
    );
    for (format, first) in [
        ("day-first", FEBRUARY),
        ("month-first", FEBRUARY - 30 * DAY),
        ("%d/%m/%Y %H:%M", FEBRUARY),
    ] {
        let spec = Spec { format: Some(format.to_owned()), ..every(60.0) };
        assert_eq!(read(&spec, &log).stamps(), [first, first + 60 * SECOND], "{format}");
    }
}

#[test]
fn a_later_row_settles_the_order() {
    let first = |stamps| read(&every(60.0), table(stamps)).stamps()[0];
    assert_eq!(first(&["01/02/2024 00:00", "13/02/2024 00:00"]), FEBRUARY);
    assert_eq!(first(&["02/01/2024 00:00", "02/13/2024 00:00"]), FEBRUARY);
    assert_eq!(first(&["01/02/2024 23:59", "02/02/2024 00:00"]), FEBRUARY + DAY - 60 * SECOND);
    assert_eq!(first(&["02/01/2024 23:59", "02/02/2024 00:00"]), FEBRUARY + DAY - 60 * SECOND);
}

#[test]
fn a_midnight_settles_the_order_wherever_it_falls() {
    let stamps = ["02/01/2024 23:57", "02/01/2024 23:58", "02/01/2024 23:59", "02/02/2024 00:00"];
    assert_eq!(read(&every(60.0), table(&stamps)).stamps()[3], FEBRUARY + DAY);
}

#[test]
fn the_field_that_outlasts_a_midnight_is_the_year() {
    for stamps in [
        ["24.01.31 13:05", "24.01.31 13:06", "24.02.01 00:00"],
        ["24/01/31 13:05", "24/01/31 13:06", "24/02/01 00:00"],
        ["24-01-31 13:05", "24-01-31 13:06", "24-02-01 00:00"],
        ["31.01.24 13:05", "31.01.24 13:06", "01.02.24 00:00"],
        ["31-01-24 13:05", "31-01-24 13:06", "01-02-24 00:00"],
    ] {
        let log = attempt_file(&every(60.0), table(&stamps)).unwrap();
        assert_eq!(log.stamps(), [INSTANT, INSTANT + 60 * SECOND, FEBRUARY], "{stamps:?}");
    }
}

#[test]
fn a_year_that_nothing_places_is_last_by_custom_and_never_read_as_a_day() {
    let log =
        attempt_file(&every(60.0), table(&["31.01.24 13:05", "31.01.28 13:06", "31.01.24 13:07"]))
            .unwrap();
    assert_eq!(log.stamps()[0], INSTANT);
    assert_mentions(&log.summary.to_string(), &["year last", "`format`"]);
    assert_refused(
        attempt(&every(60.0), table(&["24-01-31 13:05"])),
        &["`format = \"year-first\"`"],
    );

    let log = table(&["24.01.31 23:59", "24.02.01 00:00"]);
    assert_refused(attempt(&every(60.0), &log), &["line 3", "`format = \"year-first\"`"]);
    let spec = Spec { format: Some("year-first".to_owned()), ..every(60.0) };
    assert_eq!(read(&spec, &log).stamps(), [FEBRUARY - 60 * SECOND, FEBRUARY]);
}

#[test]
fn elapsed_time_may_count_days_or_bear_a_unit() {
    for stamp in [
        "1 days 02:03:04.5",
        "1 day, 2:03:04.500000",
        "1d 2h 3m 4.5s",
        "P1DT2H3M4.5S",
        "1.02:03:04.5",
        "93784500 ms",
    ] {
        assert_eq!(read(&every(1.0), table(&[stamp])).stamps(), [93_784_500_000_000], "{stamp}");
    }
    let log = read(&every(1.0), table(&["23:59:59", "1 day, 0:00:00"]));
    assert_eq!(steps(&log), [Step::First, Step::Regular]);
}

#[test]
fn zone_letters_with_several_meanings_are_named_as_the_cause() {
    let log = table(&["2024-01-31 13:05:00 CST"]);
    assert_refused(attempt(&every(1.0), &log), &["line 2", "the zone CST", "`format`"]);
    let spec = Spec { format: Some("%F %T CST".to_owned()), ..every(1.0) };
    assert_eq!(read(&spec, &log).stamps(), [INSTANT]);
}

#[test]
fn a_file_with_the_newest_row_first_is_read_from_its_end() {
    // The longer one passes through a temporary file.
    for rows in [3, 9000] {
        let log = (0..rows).rev().fold("t,x\n".to_owned(), |log, t| log + &format!("{t},{t}\n"));
        let log = attempt_file(&every(1.0), log).unwrap();
        assert!(log.stamps().into_iter().eq((0..rows).map(|t| t * SECOND)));
        assert!(log.column(0).into_iter().eq((0..rows).map(|t| Some(t as f64))));
        assert_eq!((log.rows[0].position.line, log.tallies()), (rows as u64 + 1, vec![]));
        assert_mentions(&log.summary.to_string(), &["newest row first"]);
    }
    let rebooted = attempt_file(&every(1.0), table(&["9", "0", "1", "2"])).unwrap();
    assert_eq!(rebooted.stamps(), [9, 0, 1, 2].map(|t| t * SECOND));
}

#[test]
fn advice_on_the_period_never_circles() {
    let warnings = |period, steps: &[(u32, usize)]| {
        let steps = steps.iter().flat_map(|&(step, count)| std::iter::repeat_n(step, count));
        let stamps: Vec<String> = steps
            .scan(0, |t, step| {
                *t += step;
                Some(t.to_string())
            })
            .collect();
        let log = table(&stamps.iter().map(String::as_str).collect::<Vec<_>>());
        read(&every(period), log).summary.warnings.concat()
    };
    let slow_start = [(30, 300), (10, 700)];
    assert_mentions(&warnings(1.0, &slow_start), &["`period = 10.0`"]);
    assert_mentions(&warnings(30.0, &slow_start), &["`period = 10.0`"]);
    assert_eq!(warnings(10.0, &slow_start), "");
    for period in [1.0, 5.0, 10.0, 30.0] {
        let warning = warnings(period, &[(5, 100), (10, 100), (30, 100)]);
        assert_mentions(&warning, &["uneven", "from 5 to 30 s", "[filter]"]);
    }
}

#[test]
fn a_date_with_points_has_the_day_first() {
    assert_eq!(read(&every(60.0), table(&["01.02.2024 00:00"])).stamps(), [FEBRUARY]);
}

#[test]
fn an_unknown_spelling_is_refused_until_a_pattern_describes_it() {
    let log = table(&["2024#031 13:05"]);
    assert_refused(attempt(&every(1.0), &log), &["line 2", "2024#031 13:05", "`format`"]);
    let spec = Spec { format: Some("%Y#%j %H:%M".to_owned()), ..every(1.0) };
    assert_eq!(read(&spec, &log).stamps(), [INSTANT]);
}

#[test]
fn a_format_is_an_order_or_a_pattern() {
    assert_eq!(check_format("%Y%m%d %H%M%S%z").and(check_format("day-first")), Ok(()));
    assert!(check_format("dd/mm/yyyy").is_err() && check_format("%").is_err());
}

#[test]
fn impossible_stamps_are_dropped_and_counted() {
    let stamps = [
        "2024-01-31 13:05:00",
        "2024-02-30 13:05:00",
        "2024-01-31 25:00",
        "05",
        "",
        "2024-01-31 13:05:01",
    ];
    let log = read(&every(1.0), table(&stamps));
    assert_eq!(log.stamps(), [INSTANT, INSTANT + SECOND]);
    assert_eq!(log.tallies(), [(Cause::UnreadableTime, 4, 3)]);
}

#[test]
fn offsets_carry_the_clock_through_the_end_of_summer_time() {
    let log = read(&every(60.0), table(&["2024-10-27T02:59+02:00", "2024-10-27T02:00+01:00"]));
    assert_eq!(steps(&log), [Step::First, Step::Regular]);
}

#[test]
fn the_unit_comes_from_the_model_or_else_from_the_headings() {
    let stamps = |spec: &Spec, log| read(spec, log).stamps();
    let in_minutes = Spec { unit: Some(TimeUnit::Minutes), ..every(90.0) };
    assert_eq!(stamps(&in_minutes, "t,x\nms,V\n1.5,1\n"), [90 * SECOND]);
    assert_eq!(stamps(&every(1.0), "t,x\n[ms],V\n1000,1\n"), [SECOND]);
    let log = read(&Spec { time: vec!["t_us".into()], ..every(1.0) }, "t_us,x\n1000000,1\n");
    assert_eq!(log.stamps(), [SECOND]);
    assert_mentions(&log.summary.to_string(), &["read as us"]);
}

#[test]
fn gaps_repeats_and_backward_steps_are_delivered_and_counted() {
    use Step::{Backward, First, Gap, Regular, Repeated};

    let log =
        read(&every(1.0), table(&["0", "1", "2.49", "3.99", "3.99", "2", "3", "4", "9", "10"]));
    assert_eq!(
        steps(&log),
        [First, Regular, Regular, Gap, Repeated, Backward, Regular, Regular, Gap, Regular]
    );
    assert_eq!(
        log.tallies(),
        [(Cause::Gap, 2, 5), (Cause::RepeatedStamp, 1, 6), (Cause::BackwardStep, 1, 7)]
    );
    assert_eq!((log.summary.read, log.summary.dropped), (10, 0));
}

#[test]
fn a_counter_that_wraps_keeps_its_step() {
    use TimeUnit::{Microseconds, Milliseconds, Seconds};

    for (unit, stamps) in [
        (Microseconds, ["4294967000", "704", "1704"]),
        (Microseconds, ["2147483000", "-2147483296", "-2147482296"]),
        (Milliseconds, ["65535", "0", "1"]),
        (Seconds, ["4294967.295", "0.000", "0.001"]),
        (Seconds, ["23:59:59.999", "00:00:00.000", "00:00:00.001"]),
    ] {
        let log = read(&Spec { unit: Some(unit), ..every(0.001) }, table(&stamps));
        let first = log.stamps()[0];
        assert_eq!(log.stamps(), [first, first + 1_000_000, first + 2_000_000], "{stamps:?}");
        assert_eq!(log.tallies(), [(Cause::Wrap, 1, 3)]);
    }
}

#[test]
fn a_reboot_is_told_apart_from_a_wrap() {
    let spec = Spec { unit: Some(TimeUnit::Microseconds), ..every(0.001) };
    let log = read(&spec, table(&["4294000000", "704", "1704"]));
    assert_eq!(steps(&log), [Step::First, Step::Backward, Step::Regular]);
    assert_eq!(log.stamps()[1], 704_000);
}

#[test]
fn a_period_that_plainly_disagrees_is_a_warning_with_the_cure() {
    let warnings = |period, stamps| read(&every(period), table(stamps)).summary.warnings.concat();
    assert_mentions(&warnings(1.0, &["0", "0.1", "0.2", "0.3"]), &["`period = 0.1`"]);
    assert_mentions(&warnings(1.0, &["0", "5", "10", "15"]), &["`period = 5.0`"]);
    assert_mentions(&warnings(0.01, &["0", "10", "20", "30"]), &["`unit = \"ms\"`"]);
    assert_eq!(warnings(1.0, &["0", "0.9", "2.1", "3", "60", "61"]), "");
}

#[test]
fn a_log_in_reverse_or_with_coarse_stamps_is_a_warning() {
    let warnings = |stamps| read(&every(1.0), table(stamps)).summary.warnings.concat();
    assert_mentions(&warnings(&["3", "2", "1", "0"]), &["oldest to newest"]);
    assert_mentions(&warnings(&["0", "0", "0", "1", "1", "1"]), &["coarse", "remove `column`"]);
}
