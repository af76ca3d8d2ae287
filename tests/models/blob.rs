//! The blob's format, and its checker.

use proptest::prelude::*;
use sdecert::internals::model::{self, fuzz};
use sdecert_core::blob::{Blob, BlobError};
use sdecert_core::model::{Layout, Model as _, Point, Signal, State};
use sdecert_tests::{root, seeded};

const PINNED: &[u8] = include_bytes!("../fixtures/blob/v1.blob");

/// CRC-32 by its definition.
fn crc(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}

/// The pinned blob with other bytes from `offset` on, and a checksum to match.
fn altered(offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut body = PINNED[..PINNED.len() - 4].to_vec();
    body[offset..][..bytes.len()].copy_from_slice(bytes);
    [&body[..], &crc(&body).to_le_bytes()].concat()
}

#[test]
fn the_compiler_writes_the_pinned_bytes() {
    let folder = root().join("tests/fixtures/blob");
    // The last two are what the emulated chip counts instructions on.
    let examples = ["battery", "lorenz"].map(|name| (sdecert_tests::model(name), name));
    for (source, name) in [(folder.join("v1.toml"), "v1")].into_iter().chain(examples) {
        let pinned = std::fs::read(folder.join(name).with_extension("blob")).unwrap();
        assert_eq!(model::load(&source).unwrap().compile_all().unwrap(), pinned, "{name}");
    }
}

#[test]
fn the_pinned_blob_keeps_its_meaning() {
    let at = Point::from_parts(&[3.0, 5.0], &[7.0], &[11.0], &[2.0]);
    let forecast = Blob::parse(PINNED).unwrap().forecast().unwrap();
    let layout = Layout::new(0.5, 5)
        .with_state(State::new(2).within(0.25))
        .with_state(State::new(0))
        .with_inputs(1)
        .with_lag(Signal::Input(0), 4.0)
        .with_slots(256, 128)
        .with_delta(0.125)
        .with_band(1, 20)
        .with_alarm(8, 5000);
    assert_eq!(*forecast.layout(), layout);
    let mut features = [0.0; 8];
    assert_eq!(forecast.drift(0, &at, &mut features), 5.0);
    assert_eq!(features[..2], [-0.5, 11.0]);

    let dynamics = Blob::parse(PINNED).unwrap().dynamics().unwrap();
    assert_eq!([0, 1].map(|state| dynamics.drift(state, &at, 0.0)), [9.5, -15.0]);
    assert_eq!((dynamics.period(), dynamics.inputs(), dynamics.lags().len()), (0.5, 1, 1));
    let windows = dynamics.windows().unwrap();
    assert_eq!((windows.steps, windows.wakes, windows.audit), (100, 10, 20));
    assert_eq!((windows.delta, windows.radius), (0.25, Some(1.5)));
    let [x, y] = dynamics.states() else { panic!("two states") };
    assert_eq!([x.diffusion, x.noise, x.initial_mean, x.initial_sd], [2.0, 0.5, -1.0, 3.0]);
    assert_eq!((x.tolerance, x.measured, x.degree), (Some(0.25), true, Some(1)));
    assert_eq!((y.tolerance, y.degree), (None, Some(2)));
}

#[test]
fn every_flipped_bit_and_every_wrong_length_is_refused() {
    for bit in 0..8 * PINNED.len() {
        let mut bytes = PINNED.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(Blob::parse(bytes).is_err(), "bit {bit}");
    }
    for length in 0..PINNED.len() {
        assert!(Blob::parse(&PINNED[..length]).is_err(), "{length} bytes");
    }
    assert_eq!(Blob::parse([PINNED, &[0]].concat()).err(), Some(BlobError::Length));
    assert_eq!(Blob::parse([PINNED, &[0; 1536]].concat()).err(), Some(BlobError::TooLarge));
}

#[test]
fn a_good_checksum_does_not_excuse_bad_contents() {
    let setting = |name| BlobError::Setting { name };
    let instruction = BlobError::Instruction { offset: 55 };
    let [nan, one] = [f32::NAN, 1.0].map(f32::to_le_bytes);
    let cases: [(usize, &[u8], BlobError); 30] = [
        (0, b"X", BlobError::NotABlob),
        (4, &[3], BlobError::Version { found: 3 }),
        (9, &nan, setting("period")),
        (13, &[5], setting("states")),
        (14, &[9], setting("inputs")),
        (15, &[9], setting("lags")),
        (16, &[25], setting("lags")),
        (21, &[0], setting("horizon")),
        (25, &[7, 0], setting("reservoir")),
        (33, &one, setting("confidence")),
        (37, &[20], setting("coverage")),
        (49, &[9], setting("parameters")),
        (50, &(-1f32).to_le_bytes(), setting("tolerance")),
        (55, &[15], instruction),  // no such operation
        (56, &[2], instruction),   // a third feature
        (56, &[16], instruction),  // no such register
        (57, &[18], instruction),  // a third state
        (57, &[25], instruction),  // a second input
        (57, &[33], instruction),  // its rate
        (57, &[41], instruction),  // a second lag
        (57, &[49], instruction),  // the time, in a forecast
        (57, &[255], instruction), // no such source
        (58, &nan, instruction),
        (103, &[16], setting("lags")),
        (108, &[1], setting("steps")),
        (112, &[0], setting("wakes")),
        (120, &one, setting("confidence")),
        (128, &[0], setting("tolerance")),
        (137, &[0; 4], setting("noise")),
        (141, &nan, setting("initial")),
    ];
    assert!(Blob::parse(altered(0, &[])).is_ok());
    for (offset, bytes, error) in cases {
        assert_eq!(Blob::parse(altered(offset, bytes)).err(), Some(error), "at {offset}");
    }
}

#[test]
fn a_blob_says_which_part_it_lacks() {
    let model = crate::model_with("a*x");
    let forecast = Blob::parse(model.compile_forecast().unwrap().blob).unwrap();
    assert_eq!(forecast.dynamics().err(), Some(BlobError::NoDynamics));
    let dynamics = Blob::parse(model.compile_simulation().unwrap()).unwrap();
    assert_eq!(dynamics.clone().forecast().err(), Some(BlobError::NoForecast));
    assert_eq!(dynamics.dynamics().unwrap().windows(), None);
}

#[test]
fn the_fingerprint_follows_the_forecast_and_nothing_else() {
    let fingerprint = |blob| Blob::parse(blob).unwrap().forecast().unwrap().fingerprint();
    let plain = fingerprint(crate::model_with("a*x").compile_forecast().unwrap().blob);
    assert_eq!(fingerprint(crate::model_with("b * x").compile_all().unwrap()), plain);
    assert_ne!(fingerprint(crate::model_with("a*y").compile_all().unwrap()), plain);
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn whatever_passes_the_checker_runs_without_a_panic(
        edits in prop::collection::vec((0..PINNED.len(), prop_oneof![0u8..50, any::<u8>()]), 1..4),
    ) {
        let mut bytes = PINNED.to_vec();
        edits.into_iter().for_each(|(offset, byte)| bytes[offset] = byte);
        fuzz::blob(&bytes);
    }
}
