//! Scalar functions, normal draws and bounds.
#![no_std]
#![no_main]

use sdecert_chip::{Table, Tally, count, entry};
use sdecert_core::bounds::{self, Sample};
use sdecert_core::{math, random::Generator};

#[entry]
fn main() -> ! {
    Table::run(|table| {
        counter_is_exact();
        normal_draws(table);
        sine_and_cosine(table);
        certificates(table);
    })
}

#[allow(unsafe_code, reason = "a known number of instructions")]
fn counter_is_exact() {
    // SAFETY: these do nothing.
    let ((), nops) = count(|| unsafe { core::arch::asm!(".rept 1000", "nop", ".endr") });
    assert!(nops.abs_diff(1000) <= 2, "1000 instructions were counted as {nops}");
}

fn normal_draws(table: &mut Table) {
    let (mut generator, mut draws) = (Generator::new(1), Tally::default());
    for _ in 0..10_000 {
        draws.count(|| generator.normal());
    }
    table.row("normal draw, mean", draws.mean(), 50);
}

fn sine_and_cosine(table: &mut Table) {
    for (work, function) in [("sin, worst", math::sin as fn(_) -> _), ("cos, worst", math::cos)] {
        let mut calls = Tally::default();
        for step in -2000..2000 {
            let x = step as f32 / 2.0;
            calls.count(|| function(x));
        }
        table.row(work, calls.worst(), 80);
    }
}

fn certificates(table: &mut Table) {
    let sample = Sample::new(1024, 0.05).unwrap();
    let (empirical, kl, k, range, w2) = (0.1, 5.0, 1.0, 2.0, 0.5);
    let (limit, instructions) = count(|| bounds::pac_bayes_kl(sample, empirical, kl));
    table.row("`pac_bayes_kl`", instructions, 16_000);
    let (anytime, instructions) = count(|| bounds::catoni_anytime(sample, empirical, kl));
    table.row("`catoni_anytime`", instructions, 4000);
    let (gap, instructions) = count(|| bounds::linear_w2(sample, k, range, w2));
    table.row("`linear_w2`", instructions, 4000);
    assert!(limit.is_ok() && anytime.is_ok() && gap.is_ok());
}
