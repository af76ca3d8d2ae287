//! Drifts that run from a blob.
#![no_std]
#![no_main]

use sdecert_chip::{Table, count, entry};
use sdecert_core::blob::Blob;
use sdecert_core::model::{Model, Point};

const BATTERY: &[u8] = include_bytes!("../../../fixtures/blob/battery.blob");
const LORENZ: &[u8] = include_bytes!("../../../fixtures/blob/lorenz.blob");

#[entry]
fn main() -> ! {
    Table::run(|table| {
        let at = Point::from_parts(&[1.0, 2.0, 3.0], &[-9.0], &[0.5], &[1.0, 4.0]);

        let battery = Blob::parse(BATTERY).and_then(Blob::forecast).unwrap();
        let (state, mut features) = (0, [0.0; 8]);
        let (_, instructions) = count(|| battery.drift(state, &at, &mut features));
        assert!(features[..4] == [0.5, -0.2, -0.08, -0.0025]);
        table.row("the battery's drift, from its blob", instructions, 150);

        let lorenz = Blob::parse(LORENZ).and_then(Blob::dynamics).unwrap();
        let (drift, instructions) = count(|| [0, 1, 2].map(|state| lorenz.drift(state, &at, 0.0)));
        assert!(drift == [10.0, 23.0, -6.0]);
        table.row("the three Lorenz drifts, from their blob", instructions, 600);
    })
}
