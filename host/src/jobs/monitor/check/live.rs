//! The two live guarantees, which hold for any readings and so for any honest result.

use super::Case;
use crate::jobs::failed;
use crate::jobs::monitor::promise::{EXCESS, Vouched};
use crate::jobs::monitor::result::Live;

/// The first release's band had this excess, (ln 1000 + 0.3) / 0.3, counted from its first window.
/// A result with a sample is of the run that issued the certificate, so its band was new.
const FIRST_EXCESS: f64 = 24.03;

impl Case<'_> {
    pub fn guarantees(&self, live: &Live) -> Vec<String> {
        let (coverage, windows) = (self.subject.model.monitor.coverage, live.windows as f64);
        let excess = if live.vouched.is_some() { EXCESS as f64 } else { FIRST_EXCESS };
        let mut objections = failed([
            (
                live.band_coverage.is_none_or(|held| held >= coverage - excess / windows - 1e-12),
                "`band_coverage` is less than a band of the model's `coverage` always holds",
            ),
            (
                live.vouched.is_some() || self.evidence.extent.is_none(),
                "`live` lacks `vouched`, though the result is not of the first release",
            ),
        ]);
        objections
            .extend(live.vouched.iter().flat_map(|vouched| promises(vouched, live, coverage)));
        objections
    }
}

fn promises(vouched: &Vouched, live: &Live, coverage: f64) -> Vec<String> {
    let [made, missed, spared] =
        [vouched.windows, vouched.misses, vouched.abstained_hits].map(i128::from);
    let allowed = (1.0 - coverage + 1e-12) * (made as f64 + spared as f64 / 10.0);
    let tracked_hits = (live.tracked_hit_rate.unwrap_or(0.0) * live.windows as f64).round() as i128;
    failed([
        (
            missed <= made
                && made + spared <= live.windows.into()
                && live.disputed_windows <= live.windows,
            "`vouched` is no count of the watched windows",
        ),
        (
            vouched.misses as f64 <= allowed + EXCESS as f64,
            "`vouched` has more misses than a promise of the model's `coverage` ever makes",
        ),
        (
            (made - missed + spared).abs_diff(tracked_hits) <= live.disputed_windows.into(),
            "the hits of `vouched` are not those of `tracked_hit_rate`",
        ),
    ])
}
