//! What a serial monitor, a plotter or R writes gives the rows of the plain table.

use sdecert::internals::log::{Cause, Column, Spec};

use crate::{Log, SECOND, assert_refused, attempt, read, spec};

/// Three rows, each with `T`, `X` and `U` replaced.
fn rows(line: &str) -> String {
    let row = |(t, x, u)| line.replace('T', t).replace('X', x).replace('U', u) + "\n";
    [("0", "22.5", "1"), ("1", "-3.25", "0"), ("2", "7.5", "1")].map(row).concat()
}

#[track_caller]
fn assert_plain(spec: &Spec, text: &str) -> Log {
    let log = read(spec, text);
    assert_eq!(log.column(0), [22.5, -3.25, 7.5].map(Some), "{text}");
    assert_eq!(log.column(1), [1.0, 0.0, 1.0].map(Some), "{text}");
    assert!(log.stamps().windows(2).all(|pair| pair[1] - pair[0] == SECOND), "{text}");
    assert!(log.summary.dropped == 0 && log.summary.irregular.is_empty(), "{}", log.summary);
    log
}

fn places() -> Spec {
    Spec::new(Column::Place(1), 1.0, vec![Column::Place(2), Column::Place(3)])
}

#[test]
fn a_serial_monitors_prefix_is_no_part_of_the_table() {
    for prefix in
        ["09:00:00.120 -> ", "09:00:00:120 -> ", "09:00:00.120 > ", "[2024-03-14 09:00:00.120] "]
    {
        for separator in [",", "\t", " "] {
            let rows = rows(&format!("{prefix}T,X,U")).replace(',', separator);
            let header = "t,x,u\n".replace(',', separator);
            let log = assert_plain(
                &spec(&["x", "u"]),
                &format!("{prefix}Booting\n{prefix}{header}{prefix}\n{prefix}# on\n{rows}"),
            );
            assert_eq!(
                log.tallies(),
                [(Cause::Title, 1, 1), (Cause::Comment, 1, 4), (Cause::Blank, 1, 3)]
            );
            assert_plain(&spec(&["x", "u"]), &format!("{header}{rows}"));
            assert_plain(&places(), &rows);
        }
    }
}

#[test]
fn the_monitors_stamp_can_be_the_time() {
    let received = |spec| Spec { time: vec!["received".into()], ..spec };
    let plain = rows("09:00:0T.120 -> X,U");
    assert_plain(&received(spec(&["x", "u"])), &format!("08:59:59.000 -> x,u\n{plain}"));
    assert_plain(
        &received(Spec { columns: vec![Column::Place(1), Column::Place(2)], ..places() }),
        &plain,
    );
    assert_plain(&received(spec(&["x", "u"])), &rows("[09:00:0T] x=X u=U"));
    assert_plain(&received(spec(&["x", "u"])), &rows("2024-03-14 09:00:0T x=X u=U"));
    assert_plain(&spec(&["x", "u"]), &format!("t,x,u\n{plain}"));
    assert_plain(&spec(&["x", "u"]), &format!("t -> x u\n{}", plain.replace(',', " ")));
}

#[test]
fn lines_may_name_their_values() {
    for line in [
        "t:T,x:X,u:U",
        "t=T x=X u=U",
        "u: U; t: T; x: X;",
        "t = T\tx = X *C\tu = U",
        "t: T s  x: X°C  other name: 5 u: U",
        "t:2024-03-14 09:00:0T,mac:AA:BB,x:X,u:U",
        "I (31T) oven: t=T, x=X, u=U",
        "09:00:00.120 -> t:T x:X u:U",
        r#"{"t":T,"y":nan,"x":X,"u":U,}"#,
        r#"{"t":T,"x":X,"more":{"x":[1,2]},"u":U}"#,
        r#"  { "u": "U", "t": "2024-03-14 09:00:0T", "x": X },"#,
    ] {
        assert_plain(&spec(&["x", "u"]), &rows(line));
    }
    assert_plain(&spec(&["x", "u"]), &rows("t=T x=X u=U").replace('.', ","));
}

#[test]
fn every_line_among_named_values_is_accounted_for() {
    let text =
        "boot:1\nt:0,x:1\nrssi:-60\nt:1,x:2,u:5\nRelay on\nt:2,x:t:3,x:4,t:3\nt:3,u:6\n{\"t\":4,";
    let log = read(&spec(&["x", "u"]), text);
    assert_eq!(
        (log.column(0), log.column(1)),
        (vec![Some(1.0), Some(2.0), None], vec![None, Some(5.0), Some(6.0)])
    );
    let expected = [
        (Cause::WrongCellCount, 1, 6),
        (Cause::CutOff, 1, 8),
        (Cause::MissingValue, 2, 2),
        (Cause::Gap, 1, 7),
        (Cause::Title, 1, 1),
        (Cause::OtherSeries, 1, 3),
        (Cause::Comment, 1, 5),
    ];
    assert_eq!(log.tallies(), expected);
}

#[test]
fn named_settings_above_a_header_are_titles() {
    let log =
        assert_plain(&spec(&["x", "u"]), &format!("t: 5, x: 20, u: 1\nt,x,u\n{}", rows("T,X,U")));
    assert_eq!(log.tallies(), [(Cause::Title, 1, 1)]);
}

#[test]
fn a_name_that_no_line_has_is_refused_with_those_that_are_there() {
    let outcome = attempt(&spec(&["tmp"]), rows("t:T,temp:X,u:U"));
    assert_refused(outcome, &["line 1", "no column \"tmp\"", "Did you mean \"temp\"?"]);
    assert_refused(attempt(&spec(&["x"]), r#"[{"t":0,"x":1}]"#), &["one object on each line"]);
}

#[test]
fn a_log_whose_columns_are_given_by_place_needs_no_header() {
    for line in ["T,X,U", "T;X;U;note", "T X U", "T\tX V\tU", "2024-03-14 09:00:0T,X,U"] {
        assert_plain(&places(), &rows(line));
        let log = assert_plain(&places(), &format!("ets Jun 8 2016\n5,1\n{}", rows(line)));
        assert_eq!(log.tallies(), [(Cause::Title, 2, 1)]);
    }
    assert_plain(&places(), &format!("Time [ms],a,b\n{}", rows("T000,X,U")));
    assert_plain(&places(), &rows("T X U").replace('.', ","));
    let mixed = Spec { columns: vec![Column::Place(3), "u".into()], ..spec(&[]) };
    assert_plain(&mixed, &format!("t,x,x,u\n{}", rows("T,9,X,U")));
    assert_refused(attempt(&places(), rows("T,X")), &["no row with data in", "column 3"]);
    assert_refused(attempt(&spec(&["x", "u"]), rows("T,X,U")), &["no header", "`column = 1`"]);
}

#[test]
fn the_forms_combine() {
    assert_plain(&places(), &rows("09:00:00.120 -> T,X °C,U W"));
    assert_plain(&spec(&["x", "u"]), &format!("t x u\n{}", rows("2024-03-14 09:00:0T X °C U")));
}

#[test]
fn only_a_number_in_quotes_is_a_row_name() {
    assert_plain(&spec(&["x", "u"]), &format!("\"t\",\"x\",\"u\"\n{}", rows("\"1T\",T,X,U")));
    assert_plain(&spec(&["x", "u"]), &format!("\"t\" \"x\" \"u\"\n{}", rows("\"1T\" T X U")));
    assert_refused(
        attempt(&spec(&["x", "u"]), format!("t,x,u\n{}", rows("1T,T,X,U"))),
        &["4 under 3"],
    );
}
