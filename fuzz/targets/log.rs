//! Any bytes as a log with the columns `t`, `x` and `y`. The first two pick the model's keys.
#![no_main]

use std::io::{self, Cursor, Read};

use sdecert::internals::log::{
    Column, DecimalMark, Hold, Outline, Reader, Spec, Step, Summary, TimeUnit, encoding,
};

/// Hands over at most so many bytes at a time.
struct Pieces(Cursor<Vec<u8>>, u64);

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

fn spec(choice: u16) -> Spec {
    let pick = |shift: u8| usize::from(choice >> shift & 3);
    let has = |bit: u8| choice >> bit & 1 == 1;
    let columns = |keys: &str| keys.split_whitespace().map(Column::from_key).collect::<Vec<_>>();
    let format = [None, Some("day-first"), Some("year-first"), Some("%y-%m-%d %H:%M%z")][pick(0)];
    let [time, fields, values, label] =
        [["t", "t m d h", "x y", "n"], ["1", "1 5", "2 3", "4"]][usize::from(has(10))];
    Spec {
        time: columns([time, "", fields, "received"][pick(8)]),
        period: [1.0, 60.0, 1e-9, 1e9][pick(6)],
        format: format.map(str::to_owned),
        decimal: [None, None, Some(DecimalMark::Point), Some(DecimalMark::Comma)][pick(2)],
        unit: [None, None, Some(TimeUnit::Nanoseconds), Some(TimeUnit::Days)][pick(4)],
        missing: vec![-99.0],
        encoding: encoding(["", "", "gbk", "utf-16be"][pick(13)]).ok(),
        only: has(11).then(|| (Column::from_key(label), "a".to_owned())).into_iter().collect(),
        columns: columns(values),
        holds: vec![Hold::Never, if has(12) { Hold::Yes } else { Hold::No }],
    }
}

/// A stamp and the values beside it, or why the log was refused.
type Outcome = Result<(i128, [Option<f64>; 2]), String>;

fn read(mut reader: Reader) -> (Vec<Outcome>, Summary) {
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
    let summary = reader.summary();
    assert_eq!(summary.read, outcomes.iter().flatten().count() as u64);
    let messages = outcomes.iter().filter_map(|outcome| outcome.clone().err());
    for message in messages.chain([summary.to_string()]).chain(summary.warnings.clone()) {
        assert!(!message.contains(|c: char| c.is_control() && c != '\n'), "{message:?}");
    }
    (outcomes, summary)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, log)) = input.split_first_chunk() else { return };
    let spec = spec(u16::from_le_bytes(choice));
    let [whole, in_pieces] = [u64::MAX, 3].map(|piece| {
        read(Reader::from_stream(&spec, "log", Pieces(Cursor::new(log.into()), piece)).unwrap())
    });
    assert_eq!(whole, in_pieces, "the size of the pieces matters");
    read(Reader::from_bytes(&spec, "log", log.into()).unwrap());
    drop(Outline::of("log", log.into(), &spec, None));
});
