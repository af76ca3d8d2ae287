//! Learns a filter model from the log as a device would, and keeps its forecasts at one horizon.

use sdecert_core::blob::Blob;
use sdecert_core::model::Reading;
use sdecert_core::monitor::{AnyWindows, HoldsWindows};

use super::trial::{Cases, Trial, compile};
use crate::failure::{Failure, Result};
use crate::jobs::Encoder;
use crate::log::Row;
use crate::model::Model;
use crate::output::quantity::{Span, shortest};
use crate::reference::windows::Window;

pub struct FilterTrial {
    windows: AnyWindows<Vec<u8>>,
    origins: Vec<f64>,
}

impl FilterTrial {
    pub fn new(model: &Model, horizon: u32, encoder: &Encoder) -> Result<Self> {
        let (blob, mut windows) = (compile(model, horizon)?.blob, AnyWindows::empty(Vec::new()));
        Blob::parse(blob).and_then(|blob| windows.load(blob)).map_err(Failure::input)?;
        windows.get_mut().begin(encoder.clock()).map_err(Failure::input)?;
        Ok(Self { windows, origins: model.origins() })
    }
}

impl Trial for FilterTrial {
    fn push(&mut self, _: &Row, reading: &Reading, interrupted: bool, all: &mut [Cases]) {
        let windows = self.windows.get_mut();
        if interrupted {
            windows.interrupt();
        }
        if windows.push(reading).is_waiting() {
            return;
        }
        for cases in all {
            let value = reading.sensor(cases.state).filter(|_| windows.is_due(cases.state));
            let Some(closed) = value.and_then(|value| windows.reopen(cases.state, value)) else {
                continue;
            };
            let [start, end] =
                [closed.start, closed.end].map(|y| self.origins[cases.state] + shortest(y));
            // The forecast is made already, so nothing is left to fit.
            let known = end - start - f64::from(closed.error);
            cases.add(Window { start, end, known, ..Window::default() });
            if let Some(seconds) = closed.seconds.map(shortest) {
                let span = cases.span.get_or_insert(Span { shortest: seconds, longest: seconds });
                (span.shortest, span.longest) =
                    (span.shortest.min(seconds), span.longest.max(seconds));
            }
        }
    }
}
