//! Several series in one table are never pooled, and a column of notes is no reason to stop.

use sdecert::internals::log::{Cause, Column, Spec};

use crate::{assert_refused, attempt, read, spec};

fn table(heading: &str, row: impl Fn(u32) -> (f64, &'static str, f64)) -> String {
    (0..40)
        .map(row)
        .fold(format!("t,{heading},x\n"), |log, (t, label, x)| log + &format!("{t},{label},{x}\n"))
}

fn turn(row: u32) -> &'static str {
    ["attic", "shed"][row as usize % 2]
}

#[test]
fn series_that_overlap_or_take_turns_are_refused_and_can_be_picked() {
    let half = |row: u32| f64::from(row / 2);
    for log in [
        table("place", |row| (f64::from(row % 20), turn(row / 20), 1.0)),
        table("place", |row| (half(row), turn(row), 1.0)),
        table("place", |row| (f64::from(row) / 2.0, turn(row), 1.0)),
        table("place", |row| (f64::from(row), turn(row), half(row) / 8.0 + f64::from(row % 2 * 9))),
    ] {
        let parts =
            ["several series", "\"shed\" under \"place\"", "`where = { place = \"attic\" }`"];
        assert_refused(attempt(&spec(&["x"]), &log), &parts);
        let picked =
            read(&Spec { only: vec![("place".into(), "attic".into())], ..spec(&["x"]) }, &log);
        assert_eq!((picked.summary.read, picked.summary.dropped), (20, 0));
        assert!(matches!(picked.tallies().last(), Some((Cause::OtherSeries, 20, _))));
    }
}

#[test]
fn labels_may_be_numbers_or_stand_in_named_lines_or_under_no_header() {
    let log = table("node_id", |row| (f64::from(row % 20), ["7", "9"][row as usize / 20], 1.0));
    assert_refused(attempt(&spec(&["x"]), log), &["`where = { node_id = \"7\" }`"]);

    let lines = |line: fn(u32, &str) -> String| {
        (0..40).map(|row| line(row / 2, turn(row))).collect::<String>()
    };
    let log = lines(|t, label| format!("{{\"t\":{t},\"at\":\"{label}\",\"x\":1}}\n"));
    assert_refused(attempt(&spec(&["x"]), log), &["`where = { at = \"attic\" }`"]);

    let by_place = Spec::new(Column::Place(1), 1.0, vec![Column::Place(3)]);
    let log = lines(|t, label| format!("{t},{label},1\n"));
    assert_refused(attempt(&by_place, &log), &["`where = { 2 = \"attic\" }`"]);
    assert_eq!(
        read(&Spec { only: vec![(Column::Place(2), "shed".into())], ..by_place }, &log)
            .summary
            .read,
        20
    );
}

#[test]
fn two_columns_may_name_a_series_together() {
    for order in [[1, 2, 4], [10, 20, 1]] {
        let row = |row: u32| {
            let [room, kind, t] = order.map(|every| row / every);
            format!("{},{},{},1\n", t % 10, turn(room), ["warmth", "damp"][kind as usize % 2])
        };
        let log = format!("t,room,kind,x\n{}", (0..40).map(row).collect::<String>());
        assert_refused(attempt(&spec(&["x"]), log), &["several series", "`where"]);
    }
}

#[test]
fn notes_modes_and_runs_of_one_plant_are_one_series() {
    for log in [
        table("mode", |row| (f64::from(row), turn(row), f64::from(row))),
        table("mode", |row| (f64::from(row / 6), turn(row / 2), f64::from(row))),
        table("mode", |row| (f64::from(row % 20), if row == 20 { "reset" } else { "ok" }, 1.0)),
        table("mode", |row| {
            (f64::from(row % 20), ["warm", "hold", "idle", "cool"][row as usize / 10], 1.0)
        }),
        table("sensor1", |row| (f64::from(row), ["512", "513"][row as usize % 2], 1.0)),
        table("mode", |row| (f64::from(row % 20), turn(row / 28), 1.0)),
        table("run", |row| (f64::from(row % 20), turn(row / 20), 1.0)),
        table("source", |row| (f64::from(row / 2), turn(row), [1.0, f64::NAN][row as usize % 2])),
    ] {
        assert_eq!(read(&spec(&["x"]), &log).summary.read, 40);
    }
}

#[test]
fn a_label_that_no_row_has_is_refused_with_one_that_is_there() {
    let log = table("place", |row| (f64::from(row), "attic", 1.0));
    let only = |column: &str| Spec { only: vec![(column.into(), "atic".into())], ..spec(&["x"]) };
    assert_refused(
        attempt(&only("place"), &log),
        &["no rows", "`where`", "\"attic\" under \"place\""],
    );
    assert_refused(attempt(&only("plaze"), &log), &["no column \"plaze\"", "`where`"]);
}
