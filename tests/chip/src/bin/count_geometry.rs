//! W2 and Algorithm 1's step, by their short cuts and by their fallbacks.
#![no_std]
#![no_main]

#[path = "../geometry.rs"]
mod geometry;

use core::array::from_fn;

use geometry::{CLIP_ACTIVE, CLIP_IDLE, close_pairs, count_step, count_w2, pairs, steps};
use sdecert_chip::{Table, entry};
use sdecert_core::gaussian::Gaussian;

/// The limit lies above every eigenvalue, but mostly below the trace.
const CLIP_NEAR: f32 = 1.1;

const WORKS: [&str; 7] = [
    "W2",
    "W2 of a close pair",
    "W2 of a pair ten times as far apart",
    "W2 of a close pair that falls back",
    "Algorithm 1's step",
    "Algorithm 1's step, clip nearly active",
    "Algorithm 1's step, clip active",
];

#[entry]
fn main() -> ! {
    Table::run(|table| {
        let sizes = [
            (2, counts::<2>(), [75, 75, 75, 75, 90, 100, 200]),
            (3, counts::<3>(), [300, 380, 420, 2700, 180, 200, 650]),
            (4, counts::<4>(), [550, 820, 1050, 5600, 360, 400, 2200]),
            (6, counts::<6>(), [2300, 2900, 4200, 22_000, 1050, 1150, 7000]),
            (8, counts::<8>(), [5100, 7000, 14_000, 51_000, 2200, 2400, 16_500]),
        ];
        for (row, work) in WORKS.iter().enumerate() {
            for (d, counts, budgets) in sizes {
                table.row(format_args!("{work}, d = {d}"), counts[row], budgets[row]);
            }
        }
    })
}

fn counts<const D: usize>() -> [u32; 7] {
    // With two columns gone, the best rotation is not unique.
    let flatten = |gaussian: Gaussian<D>| {
        let factor =
            gaussian.factor().map(|row| from_fn(|j| if j + 2 < D.max(3) { row[j] } else { 0.0 }));
        Gaussian::<D>::from_factor(*gaussian.mean(), factor).unwrap()
    };
    [
        count_w2(pairs::<D>()),
        count_w2(close_pairs::<D>(0.01)),
        count_w2(close_pairs::<D>(0.1)),
        count_w2(close_pairs::<D>(0.01).map(|(p, q)| (flatten(p), flatten(q)))),
        count_step(steps::<D>(CLIP_IDLE)),
        count_step(steps::<D>(CLIP_NEAR)),
        count_step(steps::<D>(CLIP_ACTIVE)),
    ]
}
