//! What `math::Rough` saves on a core without an FPU.
#![no_std]
#![no_main]

use sdecert_chip::{Table, Tally, entry};
use sdecert_core::math::{self, Rough};
use sdecert_core::random::Generator;

type Function = fn(f32) -> f32;

/// The name, the accurate and the rough function, and a budget for each.
const FUNCTIONS: [(&str, Function, Function, [u32; 2]); 5] = [
    ("sin", math::sin, |x| Rough(x).sin().0, [1600, 550]),
    ("cos", math::cos, |x| Rough(x).cos().0, [1600, 550]),
    ("sqrt", math::sqrt, |x| Rough(x).sqrt().0, [470, 60]),
    ("recip", f32::recip, |x| Rough(x).recip().0, [210, 30]),
    ("ln", math::ln, |x| Rough(x).ln().0, [2900, 1900]),
];

fn mean_instructions(function: Function) -> u32 {
    let mut calls = Tally::default();
    for step in 1..=1000 {
        let x = step as f32 / 100.0;
        calls.count(|| function(x));
    }
    calls.mean()
}

#[entry]
fn main() -> ! {
    Table::run(|table| {
        for (name, accurate, rough, budgets) in FUNCTIONS {
            table.row(name, mean_instructions(accurate), budgets[0]);
            table.row(format_args!("{name}, `Rough`"), mean_instructions(rough), budgets[1]);
        }
        let (mut generator, mut draws) = (Generator::new(1), Tally::default());
        for _ in 0..10_000 {
            draws.count(|| generator.normal());
        }
        table.row("normal draw", draws.mean(), 600);
    })
}
