//! The jobs' messages as bytes.

use std::fmt::Debug;

use sdecert_firmware::jobs::{filter, monitor};

fn meaning<T: Debug>(decoded: postcard::Result<(T, &[u8])>) -> String {
    let (message, rest) = decoded.unwrap();
    assert!(rest.is_empty(), "after {message:?}");
    format!("{message:?}")
}

/// The order of the fields and variants is the format, and host and device would change together.
#[test]
fn every_message_keeps_its_pinned_bytes() {
    let text = std::fs::read_to_string(crate::fixture("messages-2.hex")).unwrap();
    let notes = text.lines().filter_map(|line| line.split_once(" # ")?.1.split_once(": "));
    let pinned = crate::hex_lines("messages-2.hex");
    assert_eq!(notes.clone().count(), pinned.len());
    for ((kind, expected), bytes) in notes.zip(&pinned) {
        let found = match kind {
            "monitor request" => meaning::<monitor::Request>(postcard::take_from_bytes(bytes)),
            "monitor notice" => meaning::<monitor::Notice>(postcard::take_from_bytes(bytes)),
            "filter request" => meaning::<filter::Request>(postcard::take_from_bytes(bytes)),
            "filter reply" => meaning::<filter::Reply>(postcard::take_from_bytes(bytes)),
            "job" => meaning::<sdecert_firmware::link::JobKind>(postcard::take_from_bytes(bytes)),
            _ => panic!("{kind}"),
        };
        assert_eq!(found, expected);
    }
}
