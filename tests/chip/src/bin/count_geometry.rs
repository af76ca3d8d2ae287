//! W2 and Algorithm 1's step, by their short cuts and by their fallbacks.
#![no_std]
#![no_main]

#[path = "../geometry.rs"]
mod geometry;

use geometry::{CLIP_ACTIVE, CLIP_IDLE, count_step, count_w2, pairs, steps};
use sdecert_chip::{Table, entry};

/// The limit lies above every eigenvalue, but mostly below the trace.
const CLIP_NEAR: f32 = 1.1;

const WORKS: [&str; 5] = [
    "W2",
    "W2 of a close pair",
    "Algorithm 1's step",
    "Algorithm 1's step, clip nearly active",
    "Algorithm 1's step, clip active",
];

#[entry]
fn main() -> ! {
    Table::run(|table| {
        let sizes = [
            (2, counts::<2>(), [75, 75, 90, 100, 200]),
            (3, counts::<3>(), [300, 4500, 180, 200, 650]),
            (4, counts::<4>(), [550, 8500, 360, 400, 2200]),
            (6, counts::<6>(), [2300, 30_000, 1050, 1150, 7000]),
            (8, counts::<8>(), [5100, 63_000, 2200, 2400, 16_500]),
        ];
        for (row, work) in WORKS.iter().enumerate() {
            for (d, counts, budgets) in sizes {
                table.row(format_args!("{work}, d = {d}"), counts[row], budgets[row]);
            }
        }
    })
}

fn counts<const D: usize>() -> [u32; 5] {
    let close = pairs::<D>().map(|(p, q)| (p, p.geodesic_to(&q).unwrap().at(0.01).unwrap()));
    [
        count_w2(pairs::<D>()),
        count_w2(close),
        count_step(steps::<D>(CLIP_IDLE)),
        count_step(steps::<D>(CLIP_NEAR)),
        count_step(steps::<D>(CLIP_ACTIVE)),
    ]
}
