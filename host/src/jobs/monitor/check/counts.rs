//! The host's replay and the figures of the watch. Their windows are not in the result, so they
//! are held to the sample, to the certificate and to their own guarantees.

use super::Case;
use super::certificate::{Proof, SLACK, at_most};
use super::stated::Rows;
use crate::jobs::failed;
use crate::jobs::monitor::SKILL;
use crate::jobs::monitor::result::{Counted, Live};
use crate::reference::forecast::CAP;

impl Case<'_> {
    /// What holds of any count of the certified windows, whoever made it.
    pub fn scores(&self) -> Vec<String> {
        let state = self.state;
        let cap = CAP * state.tolerance * (1.0 + SLACK);
        let most_hits = 1.0 - state.unforecast_windows as f64 / state.windows as f64;
        let objections = |(key, scores): (&str, Counted)| {
            let rates = [scores.hit_rate, scores.persistence_hit_rate];
            let errors @ [own, last] = [scores.mean_error, scores.persistence_mean_error];
            failed([
                (
                    rates.iter().all(|&share| is_count(share, state.windows)),
                    &format!("a rate of `{key}` is no count of the certified windows"),
                ),
                (
                    errors.iter().all(|error| (0.0..=cap).contains(error)),
                    &format!("a mean error of `{key}` is out of range"),
                ),
                // The full model runs in f64, and so may forecast where the device could not.
                (
                    scores.hit_rate <= most_hits + 1e-9 || key == "full_model",
                    &format!("`{key}` disagrees with `unforecast_windows`"),
                ),
                (
                    !scores.skill || own <= SKILL * last * (1.0 + SLACK),
                    &format!("`skill` does not follow from the errors of `{key}`"),
                ),
            ])
        };
        let all = [
            ("counted", state.counted),
            ("replay", state.replay),
            ("full_model", state.full_model),
        ];
        all.into_iter()
            .filter_map(|(key, scores)| Some((key, scores?)))
            .flat_map(objections)
            .collect()
    }

    pub fn replay(&self, Proof { posterior, .. }: &Proof) -> Vec<String> {
        let Self { state, sample, .. } = self;
        let Some(replay) = &state.replay else { return Vec::new() };
        let windows = state.windows as f64;
        // A sampled window is among the replayed ones, where only its rounding can change its fate.
        let margin = self.rounding() + f64::from(f32::EPSILON) * state.tolerance;
        let holds = |rows: &Rows| {
            let hits = self.within(posterior, rows, -margin) as f64 / windows;
            let misses = (rows.count() - self.within(posterior, rows, margin)) as f64 / windows;
            let doubt = self.coarse() + 1e-9;
            (hits - doubt..=1.0 - misses + doubt).contains(&replay.hit_rate)
        };
        // The first release printed a certificate even where its replay showed it to be false.
        let bounded = self.evidence.extent.is_none()
            || (self.subject.is_sensor() || state.hit_rate_at_least <= replay.hit_rate + 1e-9)
                && replay
                    .drawn_hit_rate
                    .is_some_and(|drawn| state.drawn_hit_rate_at_least <= drawn + 1e-9);
        failed([
            (holds(&sample.fit) && holds(&sample.audit), "`replay` disagrees with the sample"),
            (bounded, "a certified hit rate is above that of `replay`"),
        ])
    }

    pub fn watch(&self, proof: &Proof) -> Vec<String> {
        let alarms = || self.state.alarms.iter().flat_map(|alarms| alarms.iter());
        let mut objections = failed([
            (
                alarms().all(|alarm| !alarm.guarantee || alarm.kind == "degraded"),
                "an alarm other than `degraded` claims a `guarantee`",
            ),
            (
                alarms().all(|alarm| (1..=self.run.rows.read).contains(&alarm.row)),
                "an alarm's `row` is not in the log",
            ),
        ]);
        if let Some(live) = &self.state.live {
            objections.extend(self.shares(live));
            objections.extend(self.guarantees(live));
            objections.extend(self.transferred_error(live, proof));
        }
        objections
    }

    fn shares(&self, live: &Live) -> Vec<String> {
        let shares = [
            live.hit_rate,
            live.tracked_hit_rate,
            live.persistence_hit_rate,
            live.band_coverage,
            live.no_forecast,
            live.outside_envelope,
        ];
        let counted = |share: &Option<f64>| match *share {
            Some(share) => live.windows > 0 && is_count(share, live.windows),
            None => live.windows == 0,
        };
        failed([
            (shares.iter().all(counted), "a share of `live` is no count of the watched windows"),
            (
                live.no_forecast <= live.band_coverage,
                "`no_forecast` is more than `band_coverage`, which includes it",
            ),
        ])
    }

    /// The certified error, and K₁ for each unit from the certified to the tracked parameters.
    fn transferred_error(&self, live: &Live, proof: &Proof) -> Option<String> {
        let Self { subject, state, .. } = self;
        let printed = |name| state.parameters.get(name)?.as_f64();
        let certified = subject.parameters.iter().map(|p| (&p.name, printed(&p.name)));
        let trends = live.trends.iter().map(|trend| (&trend.name, Some(trend.certified)));
        if live.windows > 0 && !trends.eq(certified) {
            return Some("`trends` do not start from the certified parameters".into());
        }
        let stated = live.tracked_mean_error_at_most?;
        if subject.is_sensor() {
            return Some("a filter model has no `tracked_mean_error_at_most`".into());
        }
        let mut tracked: Vec<f64> = live.trends.iter().map(|trend| trend.tracked).collect();
        tracked.resize(subject.dimension(), 0.0);
        let error = proof.error + proof.growth * proof.posterior.distance_at_least(&tracked);
        at_most("tracked_mean_error_at_most", stated, error.min(CAP) * subject.tolerance)
    }
}

/// Whether `share` is some number of the `windows`, but for the rounding of a running mean.
pub fn is_count(share: f64, windows: u64) -> bool {
    let count = (share * windows as f64).round();
    (0.0..=windows as f64).contains(&count) && (share - count / windows as f64).abs() <= 1e-9
}
