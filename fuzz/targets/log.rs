//! Any bytes as a log with the columns `t`, `x` and `y`. The first byte picks the model's keys.
#![no_main]

use std::io::{self, Cursor, Read};

use sdecert::internals::log::{DecimalMark, Reader, Spec, Step, Summary, TimeUnit};

/// Hands over at most so many bytes at a time.
struct Pieces(Cursor<Vec<u8>>, u64);

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

fn spec(choice: u8) -> Spec {
    let pick = |shift: u8| usize::from(choice >> shift & 3);
    let format = [None, Some("day-first"), Some("month-first"), Some("%y-%m-%d %H:%M%z")][pick(0)];
    Spec {
        format: format.map(str::to_owned),
        decimal: [None, None, Some(DecimalMark::Point), Some(DecimalMark::Comma)][pick(2)],
        unit: [None, None, Some(TimeUnit::Nanoseconds), Some(TimeUnit::Days)][pick(4)],
        missing: vec![-99.0],
        ..Spec::new("t", [1.0, 60.0, 1e-9, 1e9][pick(6)], vec!["x".into(), "y".into()])
    }
}

/// A stamp and the values beside it, or why the log was refused.
type Outcome = Result<(i128, [Option<f64>; 2]), String>;

fn read(spec: &Spec, log: &[u8], piece: u64) -> (Vec<Outcome>, Summary) {
    let mut reader =
        Reader::from_stream(spec, "log", Pieces(Cursor::new(log.into()), piece)).unwrap();
    let (mut outcomes, mut last) = (Vec::new(), None);
    while let Some(row) = reader.next() {
        outcomes.push(row.map_err(|failure| failure.to_string()).map(|row| {
            let values = [row.value(0), row.value(1)];
            assert!(values.iter().flatten().all(|&value| (value as f32).is_finite()));
            assert!(row.seconds().is_finite() && !reader.stamp(row.nanoseconds).is_empty());
            let advances = last.replace(row.nanoseconds).is_some_and(|last| last < row.nanoseconds);
            assert_eq!(advances, matches!(row.step, Step::Regular | Step::Gap));
            (row.nanoseconds, values)
        }));
    }
    (outcomes, reader.summary())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, log)) = input.split_first() else { return };
    let spec = spec(choice);
    let (outcomes, summary) = read(&spec, log, u64::MAX);
    assert_eq!(summary.read, outcomes.iter().flatten().count() as u64);
    let messages = outcomes.iter().filter_map(|outcome| outcome.clone().err());
    for message in messages.chain([summary.to_string()]).chain(summary.warnings.clone()) {
        assert!(!message.contains(|c: char| c.is_control() && c != '\n'), "{message:?}");
    }
    assert_eq!(read(&spec, log, 3), (outcomes, summary), "the size of the pieces matters");
});
