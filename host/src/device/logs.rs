//! Showing the firmware's defmt log.

use std::path::Path;

use defmt_decoder::Table;

use crate::failure::{Failure, Result};
use crate::output::console;

/// The format strings of one firmware image.
pub struct Logs(Table);

impl Logs {
    pub fn of(image: &Path) -> Result<Self> {
        let elf = std::fs::read(image).map_err(|error| Failure::unreadable(image, &error))?;
        let unusable = |why: &dyn std::fmt::Display| {
            Failure::input(format!("cannot show the log of {}: {why}", image.display()))
        };
        let table = Table::parse(&elf).map_err(|error| unusable(&error))?;
        table.map(Self).ok_or_else(|| unusable(&"it has no defmt section"))
    }

    pub fn show(&self, frame: &[u8]) {
        let mut decoder = self.0.new_stream_decoder();
        decoder.received(frame);
        let line = match decoder.decode() {
            Ok(frame) => frame.display(false).to_string().replace(char::is_control, " "),
            Err(_) => "(unreadable: is --firmware the image that it runs?)".to_owned(),
        };
        console::remark(format_args!("device: {line}"));
    }
}
