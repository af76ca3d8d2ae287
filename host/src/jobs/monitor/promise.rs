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

    /// `αV + αH/10 + 6`, rounded down, where α is `misses / out_of`.
    pub fn most_misses(&self, (misses, out_of): (u16, u16)) -> u128 {
        let tenths = 10 * u128::from(self.windows) + u128::from(self.abstained_hits);
        u128::from(misses) * tenths / (10 * u128::from(out_of)) + u128::from(EXCESS)
    }
}

impl Words<'_> {
    /// `1 − coverage`, divided by `parts`, with all its digits: rounding could promise more.
    pub fn allowance(&self, parts: f64) -> String {
        let trillionths = 1e12 - (1e12 * self.subject.model.monitor.coverage).floor();
        exactly(trillionths / (1e10 * parts), None) + "%"
    }

    /// What was promised and how that went, unless no window was watched.
    pub fn promise(&self, live: &Live) -> Option<String> {
        let vouched = live.vouched.filter(|_| live.windows > 0)?;
        let disputed = match live.disputed_windows {
            0 => String::new(),
            count => format!(
                " That is the device's count, in f32; on the log's own numbers {count} of the watched windows fall on \
                 the other side of the tolerance."
            ),
        };
        Some(format!(
            "The device vouched beforehand for {} of {} watched windows ({}) that the tracked forecast of {} would be \
             within {}, and {} of those missed. It abstained on the rest, of which {} would have hit.{disputed}",
            vouched.windows,
            live.windows,
            percent(vouched.windows as f64 / live.windows as f64),
            self.state.name,
            self.tolerance(),
            vouched.misses,
            vouched.abstained_hits,
        ))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_misses_are_exact_at_any_count() {
        let most = |windows, abstained_hits| {
            Vouched { windows, misses: 0, abstained_hits }.most_misses((1, 10))
        };
        assert_eq!([most(0, 0), most(99, 9), most(99, 10)], [6, 15, 16]);
        assert_eq!(most(u64::MAX, 0), u128::from(u64::MAX / 10 + 6));
    }
}
