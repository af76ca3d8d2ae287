//! Version 2 of the blob, which carries a system.

use proptest::prelude::*;
use sdecert::internals::model::{self, fuzz};
use sdecert_core::blob::{Blob, BlobError, format};
use sdecert_tests::seeded;

use crate::{blob, example};

const SMALL: &str = r#"
time = { column = "t", period = 0.5 }
filter = {}
inputs.u.between = "linear"
tables.f = { x = [0, 2], y = [1, 4] }
parameters.k = { guess = 2, sd = 0.5 }
states.x = { drift = "k*u", measured = false, initial = { mean = 1, sd = 2 } }
sensors.y = { reads = "f(x)", wrap = 360, noise = { guess = 0.25, factor = 4 } }
"#;

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(format::checksum(&bytes).to_le_bytes());
    bytes
}

/// Written out from the manual's table.
fn by_hand() -> Vec<u8> {
    let floats = |values: &[f32]| values.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>();
    let instruction = |operation, source| [vec![operation, 8, source], floats(&[1.0])].concat();
    let parts = [
        [&b"SDEB"[..], &[2, 0, 0, 0, 0]].concat(),
        [vec![1, 1, 1, 2, 1, 1], floats(&[0.5]), vec![1]].concat(),
        [vec![1], floats(&[2.0, 0.5]), vec![3], floats(&[0.25, 4.0])].concat(),
        [vec![2], floats(&[0.0, 1.0, 2.0, 4.0])].concat(),
        [floats(&[1.0, 2.0, 0.0]), vec![2], instruction(0, 64), instruction(2, 24), vec![0]]
            .concat(),
        [floats(&[360.0]), vec![1], instruction(16, 16), vec![1], instruction(0, 65)].concat(),
        [1, 1024, 0, 0.05f32.next_down().to_bits(), 10 << 16 | 1, 4, 10_000, 0]
            .map(u32::to_le_bytes)
            .concat(),
    ];
    parts.concat()
}

#[test]
fn its_bytes_are_those_that_the_manual_gives() {
    assert_eq!(blob(SMALL), sealed(by_hand()));
}

#[test]
fn each_part_is_had_only_from_a_blob_that_has_it() {
    let system = Blob::parse(blob(SMALL)).unwrap();
    assert_eq!(system.filter_states(), Ok(1));
    assert!(matches!(system.clone().equations::<2>(), Err(BlobError::States { found: 1, .. })));
    assert_eq!(system.forecast().err(), Some(BlobError::NoForecast));

    let both = example("motor") + "[reconstruct]\nsteps = 100\nwakes = 10";
    let both = Blob::parse(model::parse("m.toml", &both).unwrap().compile_all().unwrap()).unwrap();
    assert!(both.clone().dynamics().is_ok() && both.equations::<2>().is_ok());
    let first = std::fs::read(sdecert_tests::root().join("tests/fixtures/blob/v1.blob")).unwrap();
    assert_eq!(Blob::parse(first).unwrap().filter_states(), Err(BlobError::NoSystem));
}

#[test]
fn a_system_that_names_what_it_lacks_is_refused() {
    let (setting, last) = (|name| BlobError::Setting { name }, by_hand().len() - 32 - 7);
    let product = by_hand().windows(3).position(|bytes| bytes == [2, 8, 24]).unwrap();
    for (at, byte, error) in [
        (19, 2, setting("inputs")),
        (20, 4, setting("parameters")),
        (28, 0xbf, setting("parameters")),
        (50, 0xc0, setting("tables")),
        (last + 2, 66, BlobError::Instruction { offset: last }),
        (last + 2, 17, BlobError::Instruction { offset: last }),
        (last + 1, 7, BlobError::Instruction { offset: last }),
        (last + 2, 9, BlobError::Instruction { offset: last }),
        (product + 1, 9, BlobError::Instruction { offset: product }),
        (last, 17, BlobError::Instruction { offset: last }),
    ] {
        let mut bytes = by_hand();
        bytes[at] = byte;
        assert_eq!(Blob::parse(sealed(bytes)).unwrap().equations::<1>().err(), Some(error), "{at}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn whatever_passes_the_checks_keeps_its_estimates_finite(changes: [(prop::sample::Index, u8); 2]) {
        let mut bytes = sealed(by_hand());
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        fuzz::blob(&bytes);
    }
}
