//! A regression's windows, cut twice: as the device cuts them in f32, and on the log's own numbers.

use sdecert_core::blob::{Blob, Forecast};
use sdecert_core::forecast::{Cut, Windows};
use sdecert_core::model::{Model as _, Reading};

use super::Encoder;
use crate::failure::{Failure, Result};
use crate::log::Row;
use crate::model::{ForecastModel, Model};
use crate::reference;

pub struct Mirror<'m> {
    /// The model as the device has it.
    pub model: Forecast<Vec<u8>>,
    pub rounded: Windows,
    pub logged: reference::windows::Windows<'m>,
    holds_inputs: bool,
}

impl<'m> Mirror<'m> {
    pub fn new(model: &'m Model, compiled: ForecastModel, encoder: &Encoder) -> Result<Self> {
        let blob = Blob::parse(compiled.blob.clone());
        let logged = reference::windows::Windows::new(model, compiled, encoder.longest_step());
        let holds_inputs = logged.holds_inputs();
        let model = blob.and_then(Blob::forecast).map_err(Failure::input)?;
        let rounded = Windows::new(model.layout(), encoder.clock()).map_err(Failure::input)?;
        Ok(Self { model, rounded, logged, holds_inputs })
    }

    /// Takes a row, with the `reading` that the encoder made of it.
    #[inline]
    pub fn cut(&mut self, row: &Row, reading: &Reading, interrupted: bool) -> Cut {
        if interrupted {
            self.rounded.interrupt();
        }
        if self.holds_inputs {
            self.rounded.hold_inputs();
        }
        let cut = self.rounded.push(&self.model, reading);
        self.logged.push(row.nanoseconds, |index| row.value(index), cut);
        cut
    }
}
