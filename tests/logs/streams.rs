//! Several files as one log, and logs that are still being written.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use sdecert::internals::failure::Result;
use sdecert::internals::log::{Cause, Reader, Spec};

use crate::{Log, SECOND, Scratch, assert_refused, read, spec};

fn read_files(spec: &Spec, texts: &[&str]) -> Result<Log> {
    let write = |(index, text)| Scratch::new(&format!("{index}.csv"), text);
    let files: Vec<Scratch> = texts.iter().enumerate().map(write).collect();
    let paths: Vec<PathBuf> = files.iter().map(|file| file.to_path_buf()).collect();
    let reader = Reader::open(spec, &paths)?;
    assert!(reader.rereadable());
    Log::collect(reader)
}

#[test]
fn files_are_one_stream_though_each_has_its_own_form() {
    let files =
        ["t\tx\n0\t0,5\n", "", "x\tt\n4.194\t1\n4.2\t2\n", "2.5\t3\n", "Title\nt;x\n4;1,5\n9;2\n"];
    let log = read_files(&spec(&["x"]), &files).unwrap();
    assert_eq!(log.column(0), [0.5, 4.194, 4.2, 2.5, 1.5, 2.0].map(Some));
    let gap = &log.summary.irregular[0];
    assert!(gap.first.file.ends_with("4.csv") && (gap.cause, gap.first.line) == (Cause::Gap, 4));
}

#[test]
fn a_later_file_is_never_read_by_the_wrong_header() {
    let outcome = read_files(&spec(&["x"]), &["t,x\n0,1\n", "t,y\n1,2\n"]);
    assert_refused(outcome, &["1.csv line 1", "no column \"x\""]);
}

#[test]
fn a_later_file_settles_the_order_of_day_and_month() {
    let files = ["t,x\n01/02/2024 23:59:59,1\n", "t,x\n02/02/2024 00:00:00,2\n"];
    let log = read_files(&spec(&["x"]), &files).unwrap();
    assert_eq!(log.stamps(), [1_706_831_999 * SECOND, 1_706_832_000 * SECOND]);
}

#[test]
fn each_file_may_be_a_capture_of_its_own_kind() {
    let files = [
        "t,x\n0,1\n",
        "t:1,x:2\n",
        "09:00:00.1 -> x,t\n09:00:00.2 -> 3,2\n",
        "t,x\n5,6\n4,5\n3,4\n",
    ];
    let log = read_files(&spec(&["x"]), &files).unwrap();
    assert_eq!(log.column(0), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(Some));
}

#[test]
fn a_later_file_cannot_change_the_unit_of_a_column() {
    let log = read_files(&spec(&["x"]), &["t,x\n0,4 V\n1,5 V\n", "t,x\n2,900 mV\n"]).unwrap();
    assert_eq!(log.column(0), [Some(4.0), Some(5.0), None]);
}

#[test]
fn an_absent_file_is_refused_before_any_is_read() {
    let outcome = Reader::open(&spec(&["x"]), &["-".into(), "no such.csv".into()]);
    assert_refused(outcome.and_then(Log::collect), &["no such.csv"]);
}

#[test]
fn each_row_of_a_pipe_is_delivered_before_the_next_is_written() {
    let (output, mut input) = io::pipe().unwrap();
    let reader = Reader::from_stream(&spec(&["x"]), "pipe", output).unwrap();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || reader.for_each(|row| sender.send(row.unwrap().value(0)).unwrap()));
    for (text, value) in [("t,x\n0,4.194\n", 4.194), ("1,2\r\n", 2.0), ("2,3\r", 3.0)] {
        input.write_all(text.as_bytes()).unwrap();
        assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(Some(value)));
    }
}

#[test]
fn the_size_of_the_pieces_in_which_a_log_arrives_changes_nothing() {
    struct Pieces(io::Cursor<Vec<u8>>, u64);

    impl Read for Pieces {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(self.1).read(buffer)
        }
    }

    let text = "\u{feff}t,note,°\r\n0,\"a\r\nb\",1\r\n\r\n1,\"c,2\r\n2,🔋,3";
    let whole = read(&spec(&["°"]), text);
    assert_eq!(whole.column(0), [Some(1.0), Some(3.0)]);
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()]
    {
        for size in 1..=9 {
            let pieces = Pieces(io::Cursor::new(bytes.clone()), size);
            let log = Log::collect(Reader::from_stream(&spec(&["°"]), "log.csv", pieces).unwrap())
                .unwrap();
            assert_eq!((log.column(0), log.summary), (whole.column(0), whole.summary.clone()));
        }
    }
}

#[test]
fn a_sparse_log_may_repeat_and_skip_instants() {
    let log = "t,x\n3,1\n3,2\n40,3\n90,4\n".as_bytes();
    let log =
        Log::collect(Reader::from_stream(&spec(&["x"]), "wakes", log).unwrap().sparse()).unwrap();
    assert_eq!(log.stamps(), [3, 3, 40, 90].map(|t| t * SECOND));
    assert!(log.tallies().is_empty() && log.summary.warnings.is_empty());
}
