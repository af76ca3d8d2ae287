//! Saving and restoring in parts, and a push from an interrupt.
#![no_std]
#![no_main]

use sdecert_chip::life::{Slots, filter, readings, regression, worst_push};
use sdecert_chip::{Table, count, entry};
use sdecert_core::monitor::{Forecaster, Learners, Monitor, Restored};

/// Instructions a byte, however the state is cut.
const BUDGET: u32 = 100;

fn saves<M, F: Forecaster>(
    table: &mut Table,
    kind: &str,
    monitor: &mut Monitor<M, impl Learners, &mut [f32], F>,
) {
    for reading in readings().take(9000) {
        monitor.push(&reading);
        if reading.ticks() == 500 {
            monitor.seal().unwrap();
        }
    }
    let bytes = &mut [0; 34 * 1024];
    for (state, omit) in [("whole", false), ("small", true)] {
        monitor.omit_sample(omit);
        let bytes = &mut bytes[..monitor.saved_len()];
        let length = bytes.len();
        let mut row = |work: &str, size: usize, ((), instructions): ((), u32)| {
            let work =
                format_args!("{kind}, {state} state of {length} B: {work} by {size}, a byte");
            table.row(work, instructions.div_ceil(length as u32), BUDGET);
        };
        for size in [1, 4, 256, length] {
            let parts = bytes.chunks_mut(size).enumerate();
            let save =
                |(index, part): (usize, &mut [u8])| _ = monitor.save_part(index * size, part);
            row("saved", size, count(|| parts.for_each(save)));
        }
        for size in [4, 256] {
            let restore = || {
                let (first, rest) = bytes.split_at(size.max(24));
                let mut restored = monitor.restore_part(0, first);
                for (index, part) in rest.chunks(size).enumerate() {
                    restored = monitor.restore_part(first.len() + index * size, part);
                }
                assert!(restored == Ok(Restored::Wholly));
            };
            row("restored", size, count(restore));
        }
        row("restored", length, count(|| monitor.restore(bytes).unwrap()));
    }
}

#[entry]
fn main() -> ! {
    Table::run(|table| {
        let slots: &mut Slots = &mut [0.0; _];
        saves(table, "regression", &mut regression(slots));
        saves(table, "filter model", &mut filter(slots));
        let worst = [worst_push(&mut regression(slots)), worst_push(&mut filter(slots))];
        table.row("`push_without_fitting`, regression, worst", worst[0], 10_000);
        table.row("`push_without_fitting`, filter model, worst", worst[1], 12_000);
    })
}
