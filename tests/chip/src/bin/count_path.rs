//! Euler-Maruyama steps, and whole Lorenz windows.
#![no_std]
#![no_main]

use sdecert_chip::{Table, Tally, entry};
use sdecert_core::random::Generator;
use sdecert_core::reconstruct::{Channel, Plan, Window};
use sdecert_core::sde::{Lorenz, Simulator};

/// The setting of `models/lorenz.toml`.
const MODEL: Lorenz = Lorenz::chaotic(3.162_277_7);
const NOISE: f32 = 0.774_596_7;
const PERIOD: f32 = 0.005;
const START: [f32; 3] = [-6.0, -6.0, 24.0];
const PLAN: Plan = Plan::new(PERIOD, 1000, 49)
    .with_state(START[0], 2.0)
    .with_state(START[1], 2.0)
    .with_state(START[2], 2.0)
    .with_channel(Channel::state(0, NOISE).within(4.0))
    .with_channel(Channel::state(1, NOISE).within(4.0))
    .with_channel(Channel::state(2, NOISE).within(4.0));

#[entry]
fn main() -> ! {
    Table::run(|table| {
        steps(table);
        let mut memory = [0.0; PLAN.floats()];
        let one_fit = windows(PLAN.with_tempering(&[]), 10, &mut memory);
        table.row("Lorenz window, one fit, mean of 10", one_fit.mean(), 12_000_000);
        table.row("Lorenz window, one fit, worst of 10", one_fit.worst(), 12_000_000);
        let tempered = windows(PLAN, 1, &mut memory);
        table.row("Lorenz window, all six fits", tempered.mean(), 60_000_000);
    })
}

fn steps(table: &mut Table) {
    let (mut path, mut generator) = (Simulator::new(MODEL, START).unwrap(), Generator::new(1));
    let (mut steps, dt) = (Tally::default(), PERIOD);
    for _ in 0..10_000 {
        steps.count(|| path.step(dt, &mut generator)).unwrap();
    }
    table.row("Euler-Maruyama step of Lorenz, mean", steps.mean(), 200);
}

/// Counts the fits and certificates of consecutive windows of one simulated path.
fn windows(plan: Plan, windows: u32, memory: &mut [f32]) -> Tally {
    let (mut path, mut generator) = (Simulator::new(MODEL, START).unwrap(), Generator::new(2));
    let mut window = Window::new(MODEL, plan, memory, 3).unwrap();
    let mut fits = Tally::default();
    for _ in 0..windows {
        for step in 0..plan.steps() {
            if window.next_wake() == Some(step) {
                window.record(&path.state().map(|x| Some(x + NOISE * generator.normal()))).unwrap();
            }
            path.step(PERIOD, &mut generator).unwrap();
        }
        let certificate = fits.count(|| {
            let certificate = window.fit();
            window.next_window();
            certificate
        });
        let certificate = certificate.unwrap();
        assert!(certificate.hit_rate_at_least > Some(0.7) && certificate.drawn.is_some());
    }
    fits
}
