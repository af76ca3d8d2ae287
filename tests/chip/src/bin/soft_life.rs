//! A push from an interrupt, on a core without an FPU.
#![no_std]
#![no_main]

use sdecert_chip::life::{Slots, filter, regression, worst_push};
use sdecert_chip::{Table, entry};

#[entry]
fn main() -> ! {
    Table::run(|table| {
        let slots: &mut Slots = &mut [0.0; _];
        let worst = [worst_push(&mut regression(slots)), worst_push(&mut filter(slots))];
        table.row("`push_without_fitting`, regression, worst", worst[0], 300_000);
        table.row("`push_without_fitting`, filter model, worst", worst[1], 300_000);
    })
}
