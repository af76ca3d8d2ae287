//! Decimal marks, and values that are none.

use proptest::prelude::*;
use sdecert::internals::log::{Cause, DecimalMark, Spec};

use crate::{assert_mentions, assert_refused, attempt, read, spec};

#[test]
fn a_mark_that_may_part_thousands_is_refused_with_its_key() {
    for log in ["t;x\n0;1,234\n1;1,250\n", "t;x\n0;1.234\n1;1.250\n", "t,x\n0,\"1,234\"\n"] {
        assert_refused(
            attempt(&spec(&["x"]), log),
            &["line 2", "234", "`decimal = \",\"`", "[log]"],
        );
    }
}

#[test]
fn the_decimal_key_settles_it() {
    for (mark, expected) in [(DecimalMark::Comma, 1.234), (DecimalMark::Point, 1234.0)] {
        let spec = Spec { decimal: Some(mark), ..spec(&["x"]) };
        assert_eq!(read(&spec, "t;x\n0;1,234\n").column(0), [Some(expected)]);
    }
}

#[test]
fn a_later_row_settles_it() {
    let column = |log| read(&spec(&["x"]), log).column(0);
    assert_eq!(column("t;x\n0;1,234\n1;1,250\n2;1,25\n"), [1.234, 1.25, 1.25].map(Some));
    assert_eq!(column("t;x\n0;1.234\n1;1.250,5\n"), [1234.0, 1250.5].map(Some));
    assert_eq!(column("t\tx\n0\t1,234\n1\t1,000,000\n"), [1234.0, 1e6].map(Some));
}

#[test]
fn another_column_may_confirm_a_decimal_mark_but_never_scale_a_value() {
    let log = read(&spec(&["x", "y"]), "t;x;y\n0;1,234;0,5\n");
    assert_eq!(log.column(0), [Some(1.234)]);
    assert_refused(attempt(&spec(&["x", "y"]), "t\tx\ty\n0\t101.325\t0,5\n"), &["101.325"]);
}

#[test]
fn a_point_between_commas_or_tabs_is_decimal() {
    for log in ["t,x\n0,4.194\n", "t\tx\n0\t4.194\n"] {
        assert_eq!(read(&spec(&["x"]), log).column(0), [Some(4.194)]);
    }
}

#[test]
fn unquoted_decimal_commas_between_commas_are_refused() {
    assert_refused(attempt(&spec(&["x"]), "t,x\n0,4,5\n1,4,25\n"), &["line 2", "decimal comma"]);
}

#[test]
fn empty_cells_and_the_words_for_them_are_missing_values() {
    let log =
        read(&spec(&["x"]), "t,x\n0,1\n1,\n2,NA\n3,NaN\n4,-nan\n5,n/a\n6,#N/A\n7,null\n8,-\n");
    assert_eq!(log.column(0), [Some(1.0), None, None, None, None, None, None, None, None]);
    assert_eq!(log.tallies(), [(Cause::MissingValue, 8, 3)]);
}

#[test]
fn declared_placeholders_are_missing_values_in_any_spelling() {
    let spec = Spec { missing: vec![-999.9], ..spec(&["x"]) };
    let log = read(&spec, "t;x\n0;-999,9\n1;-999,8\n2;-999,900024\n3;-9,999e2\n");
    assert_eq!(log.column(0), [None, Some(-999.8), None, None]);
    assert_eq!(log.tallies(), [(Cause::MissingValue, 3, 2)]);
}

#[test]
fn a_reading_that_only_shares_its_f32_with_a_placeholder_is_kept() {
    let spec = Spec { missing: vec![1e7, 0.0, 4_294_967_295.0], ..spec(&["x"]) };
    let kept = ["10000000.023", "9999999.9", "1e-60", "4294967290"];
    // The last two are 2³² − 1 as a float prints it.
    let cells = [&kept[..], &["10000000.000", "-0.0", "4294967295", "4294967296", "4.2949673e9"]];
    let rows: String = (0..).zip(cells.concat()).map(|(t, x)| format!("{t},{x}\n")).collect();
    let log = read(&spec, format!("t,x\n{rows}"));
    assert_eq!(log.column(0)[..4], kept.map(|cell| cell.parse().ok()));
    assert_eq!(log.tallies(), [(Cause::MissingValue, 5, 6)]);
}

#[test]
fn other_text_is_never_read_as_a_number() {
    for cell in
        ["ERR", "inf", "1e39", "1.5 V", "(3)", "3-", "--3", "1.2.3", "12,34.5", "0x10", "1 2"]
    {
        let log = read(&spec(&["x"]), format!("t;x\n0;0.5\n1;{cell}\n2;3\n"));
        assert_eq!(log.column(0), [Some(0.5), None, Some(3.0)], "{cell}");
        assert_eq!(log.tallies(), [(Cause::NotANumber, 1, 3)]);
        assert_mentions(&log.summary.to_string(), &[cell, "under \"x\""]);
    }
}

#[test]
fn signs_and_exponents_are_read() {
    let log = read(&spec(&["x"]), "t,x\n0,+2\n1,\u{2212}2.5\n2,.5\n3,1.5E+02\n4,5.\n");
    assert_eq!(log.column(0), [2.0, -2.5, 0.5, 150.0, 5.0].map(Some));
}

#[test]
fn a_column_without_any_reading_is_refused() {
    assert_refused(attempt(&spec(&["x"]), "t,x\n0,\n1,\n"), &["no reading under \"x\""]);
    assert_refused(
        attempt(&spec(&["x"]), "t,x\n0,4 V\n1,5 mV\n"),
        &["line 2", "\"4 V\"", "one unit"],
    );
}

#[test]
fn a_column_may_keep_to_one_unit_or_to_the_words_of_a_switch() {
    for (cells, expected) in [
        (["-2.5 °C", "3°C", "1e1\u{a0}°C"], [-2.5, 3.0, 10.0]),
        (["1,250 m/s2", "0,5 m/s2", "1 200,5 m/s2"], [1.25, 0.5, 1200.5]),
        (["40%", "41 %", "'-1%"], [40.0, 41.0, -1.0]),
        (["on", "OFF", "1"], [1.0, 0.0, 1.0]),
        (["False", "TRUE", "true"], [0.0, 1.0, 1.0]),
        (["'-2.98", "2.5", "'-1"], [-2.98, 2.5, -1.0]),
        (["1 060,02", "1\u{202f}059,999", "999,5"], [1060.02, 1059.999, 999.5]),
        (["1'060.5", "-12'000'000", "7"], [1060.5, -12e6, 7.0]),
    ] {
        let log =
            read(&spec(&["x"]), format!("t;x\n0;{}\n1;{}\n2;{}\n", cells[0], cells[1], cells[2]));
        assert_eq!(log.column(0), expected.map(Some), "{cells:?}");
    }
}

#[test]
fn a_cell_in_another_spelling_than_its_column_is_no_reading() {
    for (usual, odd) in [("5 V", "5 mV"), ("5 V", "5"), ("5", "5 V"), ("5", "off")] {
        for place in [0, 12] {
            let row = |t| format!("{t},{}\n", if t == place { odd } else { usual });
            let log = read(
                &spec(&["x"]),
                (0..20).map(row).fold("t,x\n".to_owned(), |log, row| log + &row),
            );
            if (usual, place) != ("5 V", 0) || odd != "5" {
                let expected: Vec<_> = (0..20).map(|t| (t != place).then_some(5.0)).collect();
                assert_eq!(log.column(0), expected, "{odd} among {usual}");
            } else {
                assert_mentions(&log.summary.warnings[0], &["most lines", "5 V"]);
            }
        }
    }
}

proptest! {
    #![proptest_config(sdecert_tests::seeded(200))]

    #[test]
    fn printed_values_come_back_to_the_bit_with_either_mark(
        values in prop::collection::vec(-1e30..1e30f64, 1..20),
        scale in -60..0i32,
        mark in prop::sample::select(&[".", ","]),
    ) {
        let values: Vec<f64> = values.iter().map(|value| value * 10f64.powi(scale)).collect();
        let rows: String = values.iter().enumerate().map(|(t, x)| format!("{t};{x:?}\n")).collect();
        let log = read(&spec(&["x"]), format!("t;x\n{}", rows.replace('.', mark)));
        prop_assert_eq!(log.column(0), values.into_iter().map(Some).collect::<Vec<_>>());
    }

    #[test]
    fn short_decimals_are_rounded_as_the_standard_library_rounds_them(
        cell in "-?[0-9]{1,12}\\.[0-9]{0,12}",
    ) {
        let log = read(&spec(&["x"]), format!("t,x\n0,0.5\n1,{cell}\n"));
        prop_assert_eq!(log.column(0)[1].map(f64::to_bits), cell.parse().ok().map(f64::to_bits));
    }

    #[test]
    fn one_stray_byte_spoils_a_long_fraction(at in 0..9usize, stray in "[!#-*/:<-@ -]|[g-z]") {
        let mut fraction = "123456789".to_owned();
        fraction.insert_str(at, &stray);
        let log = read(&spec(&["x"]), format!("t,x\n0,0.5\n1,0.{fraction}\n"));
        prop_assert_eq!(log.column(0), [Some(0.5), None]);
    }

    /// Rows with quotes take another way through the reader.
    #[test]
    fn quotes_change_no_stamp_and_no_value(
        rows in prop::collection::vec(["[0-9]{1,4}[.,]?[0-9]{0,3}", "[-0-9., e]{0,7}"], 1..12),
    ) {
        let [bare, quoted] = ["", "\""].map(|q| {
            let lines = rows.iter().map(|[t, x]| format!("{q}{t}{q};{q}{x}{q}\n"));
            let log = attempt(&spec(&["x"]), lines.fold("t;x\n".to_owned(), |log, line| log + &line));
            log.map(|log| (log.stamps(), log.column(0), log.summary))
        });
        prop_assert_eq!(bare, quoted);
    }
}
