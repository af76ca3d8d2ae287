//! What the oven does each second.

use defmt::info;
use sdecert_core::model::Reading;
use sdecert_core::monitor::{Learners, Regression};
use sdecert_minimal::{Board, Keeper, Second};

use crate::model::{INPUT_HEATER, Oven, STATE_TEMPERATURE};

/// The heater goes on below the first and off above the second, in °C.
const THERMOSTAT: (f32, f32) = (55.0, 65.0);

pub fn run_for_a_second(
    keeper: &mut Keeper<Oven, impl Learners, &mut [f32], Regression<Oven>>,
    board: &mut Board,
) {
    let Second { number, celsius, on } = board.next_second();
    let reading = Reading::at(number)
        .with_state(STATE_TEMPERATURE, celsius)
        .with_input(INPUT_HEATER, on.into());
    let events = keeper.monitor.push(&reading);
    // A missing reading is below nothing, so the heater goes off.
    let is_cold = celsius < if on { THERMOSTAT.1 } else { THERMOSTAT.0 };
    board.switch(is_cold && !keeper.is_tripped());
    keeper.record(events, number, board);

    if number.is_multiple_of(60) {
        let vouched = keeper.monitor.vouches(STATE_TEMPERATURE);
        info!("second {=u32}: {=f32} °C; forecast vouched for: {=bool}", number, celsius, vouched);
    }
}
