//! Whether a model's samples fit the device, and what would.

use super::subject::Subject;
use crate::failure::{Failure, Result};
use crate::model::ForecastSettings;

/// `room` is the device's, in floats.
pub fn check_room(subjects: &[Subject], settings: &ForecastSettings, room: usize) -> Result<()> {
    let Some(first @ Subject { model, .. }) = subjects.first() else { return Ok(()) };
    let width: usize = subjects.iter().map(|subject| subject.dimension() + 1).sum();
    let audit = if first.is_sensor() { 0 } else { settings.audit as usize };
    let (needed, slots) = (width * (settings.reservoir as usize + audit), room / width);
    if needed <= room {
        return Ok(());
    }
    let help = if slots >= 2 * audit {
        format!("`reservoir = {}`", slots - audit)
    } else {
        format!("`reservoir = {}` and `audit = {}`", slots - slots / 3, slots / 3)
    };
    Err(Failure::input(format!(
        "{}: the samples need {needed} floats and the device has {room}; {help} under [forecast] would fit",
        model.file
    )))
}
