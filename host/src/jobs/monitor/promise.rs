//! The promises of a watch: their counts, their guarantee, and the words for both.

use serde::{Deserialize, Serialize};

use super::result::Live;
use super::words::Words;
use crate::output::quantity::{exactly, percent};

/// Over any interval, the band's and the promise's misses exceed their share by at most so many.
pub const EXCESS: u64 = 6;

/// The device's own counts, so a hit is one in f32.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Vouched {
    pub windows: u64,
    pub misses: u64,
    pub abstained_hits: u64,
}

impl Vouched {
    pub fn add(&mut self, vouched: bool, hit: bool) {
        self.windows += u64::from(vouched);
        self.misses += u64::from(vouched && !hit);
        self.abstained_hits += u64::from(!vouched && hit);
    }
}

impl Words<'_> {
    /// `1 − coverage`, divided by `parts`, with all its digits: rounding could promise more.
    pub fn allowance(&self, parts: f64) -> String {
        let trillionths = 1e12 - (1e12 * self.subject.model.monitor.coverage + 1e-3).floor();
        exactly(trillionths / (1e10 * parts), None) + "%"
    }

    /// What was promised and how that went, unless no window was watched.
    pub fn promise(&self, live: &Live) -> Option<String> {
        let vouched = live.vouched.filter(|_| live.windows > 0)?;
        let abstained = match live.windows - vouched.windows {
            0 => String::new(),
            count => format!(
                " It abstained on {count}, of which {} would have hit.",
                vouched.abstained_hits
            ),
        };
        Some(format!(
            "The device vouched beforehand for {} of {} watched windows ({}) that {} forecast of {} would be \
             within {}, and {} of those missed.{abstained}",
            vouched.windows,
            live.windows,
            percent(vouched.windows as f64 / live.windows as f64),
            if self.subject.is_sensor() { "its" } else { "the tracked" },
            self.state.name,
            self.tolerance(),
            vouched.misses,
        ))
    }

    pub fn dispute(&self, live: &Live) -> Option<String> {
        (live.disputed_windows > 0).then(|| {
            format!(
                "The promises are counted by the device, in f32; on the log's own numbers {} of the watched windows fall \
                 on the other side of the tolerance.",
                live.disputed_windows
            )
        })
    }

    pub fn guarantee(&self) -> String {
        format!(
            "Whatever the readings, in any stretch the promises that miss are at most {} of those made, plus {} of \
             the abstentions that would have hit, plus {EXCESS}. No single window is certain.",
            self.allowance(1.0),
            self.allowance(10.0),
        )
    }
}
