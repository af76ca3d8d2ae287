//! Past a limit the refusal is quick, even of an endless input.

use std::io::{self, Read};

use sdecert::internals::log::Reader;

use crate::{Log, assert_refused, attempt, read, spec};

// As docs/reference/logs.md gives them.
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 4096;
const MAX_TITLE_LINES: u64 = 1000;

/// `head`, and then `line` for ever.
fn endless(head: &'static str, line: &'static str) -> Reader {
    struct Cycle(std::iter::Cycle<std::str::Bytes<'static>>);

    impl Read for Cycle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            Ok(buffer.iter_mut().zip(&mut self.0).map(|(slot, byte)| *slot = byte).count())
        }
    }

    let log = head.as_bytes().chain(Cycle(line.bytes().cycle()));
    Reader::from_stream(&spec(&["x"]), "log.csv", log).unwrap()
}

#[test]
fn a_line_may_be_as_long_as_the_limit_and_no_longer() {
    let log = |length: usize| format!("t,x,note\n0,1,{}\n", "n".repeat(length - 4));
    assert_eq!(read(&spec(&["x"]), log(MAX_LINE_BYTES)).summary.read, 1);
    assert_refused(attempt(&spec(&["x"]), log(MAX_LINE_BYTES + 1)), &["line 2", "1048576 bytes"]);
    assert_refused(Log::collect(endless("", "\0")), &["line 1", "1048576 bytes"]);
}

#[test]
fn a_log_may_be_as_wide_as_the_limit_and_no_wider() {
    let log =
        |width: usize| format!("t,{}x\n0,{}7\n", "c,".repeat(width - 2), "1,".repeat(width - 2));
    assert_eq!(read(&spec(&["x"]), log(MAX_COLUMNS)).column(0), [Some(7.0)]);
    assert_refused(attempt(&spec(&["x"]), log(MAX_COLUMNS + 1)), &["line 1", "limit of 4096"]);
}

#[test]
fn the_search_for_a_header_ends() {
    let log = "title\n".repeat(MAX_TITLE_LINES as usize) + "t,x\n0,1\n";
    assert_eq!(read(&spec(&["x"]), log).summary.read, 1);
    assert_refused(Log::collect(endless("", "1,2\n")), &["no header", "1000 lines"]);
}

#[test]
fn the_wait_for_a_deciding_row_ends() {
    assert_refused(Log::collect(endless("t,x\n", "01/02/2024,1\n")), &["line 2", "`format"]);
    assert_refused(Log::collect(endless("t;x\n", "0;1,234\n")), &["line 2", "`decimal"]);
}
