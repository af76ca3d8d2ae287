//! Each way to save one table gives the rows of the clean file.

use sdecert::internals::log::{Cause, Spec};

use crate::{Log, SECOND, assert_refused, attempt, read, spec};

const CLEAN: &str = "t,U [V],T [°C]\n0,4.5,-0.25\n1,4.25,20\n2,3.125,0.001\n";

fn cell() -> Spec {
    spec(&["U [V]", "T [°C]"])
}

#[track_caller]
fn assert_clean(text: impl AsRef<[u8]>) -> Log {
    let log = read(&cell(), text);
    assert_eq!(log.stamps(), [0, SECOND, 2 * SECOND]);
    assert_eq!(log.column(0), [4.5, 4.25, 3.125].map(Some));
    assert_eq!(log.column(1), [-0.25, 20.0, 0.001].map(Some));
    assert_eq!((log.summary.read, log.summary.dropped), (3, 0));
    assert!(log.summary.irregular.is_empty() && log.summary.warnings.is_empty(), "{}", log.summary);
    log
}

fn below_the_header(line: &str) -> String {
    CLEAN.replacen('\n', &format!("\n{line}\n"), 1)
}

#[test]
fn a_clean_file_has_nothing_to_report() {
    let log = assert_clean(CLEAN);
    assert_eq!(log.summary.to_string(), "3 rows read, 0 dropped");
    assert_eq!(log.rows.iter().map(|row| row.number).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn semicolons_tabs_and_bars_part_cells() {
    for separator in [";", "\t", "|", ", ", " ; "] {
        assert_clean(CLEAN.replace(',', separator));
    }
}

#[test]
fn aligned_spaces_part_cells() {
    assert_clean(
        "  t   U [V]   T [°C]\n---   -----   ------\n  0     4.5    -0.25\n  1    4.25       20\n  2   3.125    0.001  \n",
    );
    assert_clean(CLEAN.replace(',', " "));
    let log = read(&spec(&["cell volts"]), "t  cell volts  other name\n0  1.5  7\n");
    assert_eq!(log.column(0), [Some(1.5)]);
}

#[test]
fn decimal_commas_are_read() {
    assert_clean(CLEAN.replace(',', ";").replace('.', ","));
    assert_clean(CLEAN.replace(',', "\t").replace('.', ","));
    assert_clean(CLEAN.replace(',', "  ").replace('.', ","));
    assert_clean("t,U [V],T [°C]\n0,\"4,5\",\"-0,25\"\n1,\"4,25\",20\n2,\"3,125\",\"0,001\"\n");
}

#[test]
fn quotes_are_no_part_of_a_cell() {
    for separator in ["\",\"", "\", \"", "\" \""] {
        let quote = |line: &str| format!("\"{}\"\n", line.replace(',', separator));
        assert_clean(CLEAN.lines().map(quote).collect::<String>());
    }
    let log = read(&spec(&["a, \"b\""]), "t,\"a, \"\"b\"\"\"\n0,7\n");
    assert_eq!(log.column(0), [Some(7.0)]);
}

#[test]
fn a_quoted_note_may_hold_separators_and_line_ends() {
    assert_clean(
        "t,note,U [V],T [°C]\n0,\"a, b\",4.5,-0.25\n1,\"one\r\n\r\ntwo\",4.25,20\n2,5\" pipe,3.125,0.001\n",
    );
}

#[test]
fn trailing_separators_are_ignored() {
    assert_clean(CLEAN.replace('\n', ",\n"));
    assert_clean(CLEAN.replacen('\n', ",,\n", 1));
    assert_clean(CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1));
}

#[test]
fn rows_may_leave_out_an_unwanted_last_column() {
    assert_clean("t,U [V],T [°C],note\n0,4.5,-0.25\n1,4.25,20,door open\n2,3.125,0.001\n");
}

#[test]
fn every_line_end_is_read_and_counted_once() {
    for end in ["\r\n", "\r", "\n"] {
        let log = assert_clean(below_the_header("# note").replace('\n', end));
        assert_eq!(log.tallies(), [(Cause::Comment, 1, 2)]);
    }
    assert_clean(CLEAN.replace('\n', "\r\r\n"));
    assert_clean(CLEAN.replacen('\n', "\r\n", 2));
    assert_clean(CLEAN.trim_end());
}

#[test]
fn a_byte_order_mark_is_ignored() {
    assert_clean(format!("\u{feff}{CLEAN}"));
}

#[test]
fn utf_16_is_read_in_both_orders_with_or_without_a_mark() {
    for text in [format!("\u{feff}{CLEAN}"), CLEAN.to_owned()] {
        assert_clean(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert_clean(text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    }
}

#[test]
fn utf_16_with_no_mark_may_begin_with_a_sign_and_end_in_half_a_character() {
    let bytes: Vec<u8> = "°C,t\n7,0\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&spec(&["°C"]), &bytes[..bytes.len() - 1]).column(0), [Some(7.0)]);
}

#[test]
fn noise_before_the_header_is_not_taken_for_utf_16() {
    for noise in [&b"\0\n\0\n"[..], b"\xff\0\xff\0\n", b"\xfe\xff\xf8\n", b"\0# boot\n"] {
        assert_eq!(read(&spec(&["x"]), [noise, b"t,x\n0,7\n"].concat()).column(0), [Some(7.0)]);
    }
}

#[test]
fn latin_1_is_read() {
    assert_clean(CLEAN.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>());
}

#[test]
fn titles_and_comments_above_the_header_are_skipped_and_counted() {
    let log = assert_clean(format!("Bench 3; \"cell A\nserial,1234\n# t in seconds\n\n{CLEAN}"));
    let expected = [(Cause::Title, 2, 1), (Cause::Comment, 1, 3), (Cause::Blank, 1, 4)];
    assert_eq!(log.tallies(), expected);
}

#[test]
fn the_header_may_itself_be_a_comment() {
    assert_clean(format!("# {CLEAN}"));
    assert_clean(format!("# {CLEAN}").replace(',', " "));
}

#[test]
fn a_row_of_units_or_a_second_header_is_skipped_and_counted() {
    for line in ["s,V,°C", "[s],[m/s2],", ",-,-", "Zeit,Spannung 1,Temperatur 2"] {
        assert_eq!(assert_clean(below_the_header(line)).tallies(), [(Cause::Heading, 1, 2)]);
    }
}

#[test]
fn blank_rows_are_skipped_and_counted() {
    let log = assert_clean(CLEAN.replace("\n1,", "\n\n  \n,,\n1,") + "\n");
    assert_eq!(log.tallies(), [(Cause::Blank, 4, 3)]);
}

#[test]
fn a_header_repeated_midway_may_even_reorder_the_columns() {
    let log = assert_clean(CLEAN.replace("\n2,", "\n\u{feff}t,U [V],T [°C]\n2,"));
    assert_eq!(log.tallies(), [(Cause::Heading, 1, 4)]);
    assert_clean(CLEAN.replace("2,3.125,0.001", "T [°C],U [V],t\n0.001,3.125,2"));
}

#[test]
fn names_match_in_any_case_and_spacing() {
    assert_clean(CLEAN.replace("t,U [V],T [°C]", " T , u[v] ,t  [ °c ]"));
    assert_eq!(read(&spec(&["-x"]), "t,'-x\n0,7\n").column(0), [Some(7.0)]);
}

#[test]
fn an_exact_name_beats_one_in_another_case() {
    assert_eq!(read(&spec(&["T"]), "T,t\n20,0\n").column(0), [Some(20.0)]);
    assert_refused(attempt(&spec(&["T"]), "t,x\n0,1\n"), &["no column \"T\""]);
}

#[test]
fn a_name_that_is_there_twice_is_refused() {
    assert_refused(attempt(&spec(&["x"]), "t,x,y,x\n0,1,2,3\n"), &["line 1", "columns 2 and 4"]);
}

#[test]
fn an_absent_column_is_refused_with_the_nearest_name() {
    assert_refused(attempt(&spec(&["x"]), "t\n0\n"), &["line 1", "no column \"x\""]);
    let outcome = attempt(&spec(&["voltage"]), "My long title here\nt;Voltage [V];I\n0;1;2\n");
    assert_refused(
        outcome,
        &["log.csv line 2", "Did you mean \"Voltage [V]\"?", "`column`", "\"I\""],
    );
}

#[test]
fn a_file_without_a_header_or_without_rows_is_refused() {
    assert_refused(attempt(&cell(), "0,1,2\n1,2,3\n"), &["no header", "\"U [V]\""]);
    assert_refused(attempt(&cell(), "t,U [V],T [°C]\n"), &["no rows"]);
    assert_refused(attempt(&cell(), ""), &["no rows"]);
}

#[test]
fn workbooks_and_archives_are_named_as_such() {
    assert_refused(attempt(&cell(), b"PK\x03\x04\x14\0"), &["save the table as CSV"]);
    assert_refused(attempt(&cell(), b"\x1f\x8b\x08\0\0"), &["zcat"]);
}
