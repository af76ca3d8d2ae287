//! One state's certificate, recomputed from its sample.

use super::Case;
use super::bounds::Bounds;
use super::stated::Rows;
use crate::jobs::failed;
use crate::model;
use crate::reference::bounds;
use crate::reference::forecast::{CAP, Losses, Posterior};

/// The reference's own rounding, relatively.
pub const SLACK: f64 = 1e-12;
/// The change of a window on which the model gave no number. Its features are 0.
const UNFORECAST: f64 = f32::MAX as f64;

/// What the evidence gives.
pub struct Proof {
    pub posterior: Posterior,
    fit: Losses,
    miss: f64,
    drawn_miss: f64,
    /// In tolerances, with each coarse window at the cap.
    pub error: f64,
    /// Of that bound, for each unit that `w` moves.
    pub growth: f64,
}

impl Case<'_> {
    /// The bounds, or the first thing that they take for granted and that is not so.
    pub fn prove(&self) -> Result<Proof, String> {
        let Self { subject, state, evidence, sample, .. } = self;
        let first = |broken: Vec<String>| broken.into_iter().next().map_or(Ok(()), Err);
        first(self.scope())?;
        first(self.extent())?;
        let posterior = state.posterior(subject, evidence).ok_or("the posterior is malformed")?;
        let fit: Losses = sample.fit.iter().map(|row| posterior.losses(&row)).collect();
        let (kl, d) = (posterior.kl(), subject.dimension());
        if ![kl, fit.drawn_miss, fit.error].iter().all(|x| x.is_finite()) {
            return Err("the posterior is singular or out of range".into());
        }
        let square = evidence.gram.len() == d && evidence.gram.iter().all(|row| row.len() == d);
        if !square || evidence.peaks.len() != d {
            return Err("the sums over all windows are malformed".into());
        }
        first(self.stream(&posterior))?;

        let Bounds { miss, drawn_miss, error, growth } =
            self.bounds(&posterior, &fit).ok_or("the sums over all windows are malformed")?;
        let error = (error + CAP * self.coarse()).min(CAP);
        Ok(Proof { posterior, fit, miss, drawn_miss, error, growth })
    }

    /// The stated bounds that are stronger than the proved ones.
    pub fn claims(&self, proof: &Proof) -> Vec<String> {
        let Self { subject, state, evidence, .. } = self;
        let Proof { posterior, fit, .. } = proof;
        let hits = |miss: f64| (1.0 - miss - self.coarse()).max(0.0);
        // The host's count on the log's own numbers can gain the windows that only f32 missed.
        let hit_rate = if let Some(counted) = state.counted.filter(|_| subject.is_sensor()) {
            counted.hit_rate
        } else if state.exact && evidence.extent.as_ref().is_some_and(|e| e.replayed) {
            let within = self.within(posterior, &self.sample.fit, self.rounding());
            (within as f64 / state.windows as f64).min(1.0 - self.coarse())
        } else {
            hits(proof.miss)
        };
        let theorem_9 = state.theorem_9_drawn_mean_error_at_most.and_then(|stated| {
            let bound = posterior.theorem_9(fit, &evidence.peaks, state.delta);
            let bound = bound.filter(|_| self.pilot().is_none_or(|pilot| pilot == 0));
            let bound = bound.unwrap_or(f64::INFINITY) + CAP * self.coarse();
            at_most("theorem_9_drawn_mean_error_at_most", stated, bound * subject.tolerance)
        });
        let drawn = state.drawn_hit_rate_at_least;
        let objections = [
            at_least("hit_rate_at_least", state.hit_rate_at_least, hit_rate),
            at_least("drawn_hit_rate_at_least", drawn, hits(proof.drawn_miss)),
            at_most("kl", state.kl, posterior.kl()),
            at_most(
                "mean_error_at_most",
                state.mean_error_at_most,
                proof.error * subject.tolerance,
            ),
            theorem_9,
        ];
        objections.into_iter().flatten().collect()
    }

    /// How many of the rows are forecast to within the tolerance and a `margin`.
    pub fn within(&self, posterior: &Posterior, rows: &Rows, margin: f64) -> usize {
        let limit = self.state.tolerance + margin;
        let limit = limit + SLACK * limit.copysign(margin);
        rows.iter().filter(|row| posterior.error(row).abs() <= limit).count()
    }

    fn scope(&self) -> Vec<String> {
        let Self { subject, state, sample, settings, .. } = self;
        let (d, declared) = (subject.dimension(), &subject.state);
        let delta = model::delta(settings.confidence).into();
        let statements = 3 * self.run.states.len();
        let share = bounds::delta_schedule(delta, state.certificate.into()) / statements as f64;
        let is_whole = |rows: &Rows| rows.iter().all(|row| row.len() == d + 1);
        let holds_unforecast = |rows: &Rows| {
            let found = rows.iter().filter(|row| row.last() == Some(&UNFORECAST)).count() as u64;
            let unsampled = state.windows.saturating_sub(rows.count() as u64);
            (found..=found.saturating_add(unsampled)).contains(&state.unforecast_windows)
        };
        failed([
            (
                (&state.name, &state.unit, Some(state.tolerance))
                    == (&declared.name, &declared.unit, declared.tolerance),
                "the name, unit or tolerance is not the model's",
            ),
            (
                state.parameters.len() == subject.parameters.len(),
                "the parameters are not the model's",
            ),
            (
                state.certificate > 0 && state.delta > 0.0 && state.delta <= share * (1.0 + SLACK),
                "`delta` is more than this certificate's share of the confidence",
            ),
            ((1..=1 << 40).contains(&state.windows), "`windows` is out of range"),
            (
                self.has_sample_sizes() && is_whole(&sample.fit) && is_whole(&sample.audit),
                "a sample is not of the size that the model and `windows` fix",
            ),
            (
                state.exact == (sample.fit.count() as u64 == state.windows),
                "`exact` disagrees with the sample's size",
            ),
            (self.has_pilot_size(), "`pilot` is not of the size that the sample fixes"),
            (
                holds_unforecast(&sample.fit) && holds_unforecast(&sample.audit),
                "`unforecast_windows` disagrees with the sample",
            ),
        ])
    }

    /// The rounding and the spans. They were measured on windows that the result does not hold.
    fn extent(&self) -> Vec<String> {
        let Self { subject, state, settings, .. } = self;
        let stated = (state.rounding, state.coarse_windows, state.span);
        let Some(extent) = &self.evidence.extent else {
            return failed([(stated == (None, 0, None), "the evidence has no `extent`")]);
        };
        let (horizon, period) = (f64::from(settings.horizon), subject.model.time.period);
        // The device's clock and its period are rounded.
        let slack = 1e-5 * period + 1e-6 * (horizon + 1.0) * period;
        // Its own f32 spans may round up to a limit that no window reaches.
        let beyond = if extent.replayed { 0.0 } else { slack };
        // A sensor's window lasts until its next reading, however late that comes.
        let longest = if subject.is_sensor() { f64::INFINITY } else { horizon + 1.0 };
        let allowed = (horizon - 0.5) * period - slack..longest * period + beyond;
        let (rounding, coarse) = if extent.replayed {
            (state.tolerance / 4.0 * (1.0 + 1e-6), 0.5)
        } else {
            (f64::INFINITY, 1.0)
        };
        failed([
            (
                stated == (extent.rounding, extent.coarse_windows, extent.span),
                "`rounding`, `coarse_windows` or `span` is not that of the evidence",
            ),
            (
                !extent.replayed || state.rounding.is_some() && state.span.is_some(),
                "`rounding` or `span` is unknown, though the log was replayed",
            ),
            ((0.0..=rounding).contains(&self.rounding()), "`rounding` is out of range"),
            (self.coarse() <= coarse, "`coarse_windows` are too many for a certificate"),
            (
                state.span.is_none_or(|span| {
                    span.shortest <= span.longest
                        && [span.shortest, span.longest].iter().all(|s| allowed.contains(s))
                }),
                "`span` is not that of the model's `horizon` and `period`",
            ),
        ])
    }

    /// The sample is part of the stream, so it holds no more than the stream's sums and peaks, and
    /// no less if it is the whole.
    fn stream(&self, posterior: &Posterior) -> Vec<String> {
        let Self { state, evidence, sample, .. } = self;
        let mut columns = (0..evidence.peaks.len()).map(|j| (j, evidence.gram[j][j]));
        let squares = |rows: &Rows, j| rows.iter().map(|row| row[j] * row[j]).sum::<f64>();
        let is_below = |a: f64, b: f64| a <= (1.0 + 1e-4) * b + 1e-30;
        let spread = posterior.lipschitz(&evidence.gram, state.windows);
        let within = |rows: &Rows| {
            let whitened: f64 = rows.iter().map(|row| posterior.leverage(&row)).sum();
            spread.is_some_and(|k| is_below(whitened, k.total.powi(2) * state.windows as f64))
                && columns.clone().all(|(j, sum)| {
                    rows.iter().all(|row| row[j].abs() <= evidence.peaks[j])
                        && is_below(squares(rows, j), sum)
                })
        };
        failed([
            (
                within(&sample.fit) && within(&sample.audit),
                "the sample holds more than the sums over all windows",
            ),
            (
                !state.exact || columns.all(|(j, sum)| is_below(sum, squares(&sample.fit, j))),
                "`exact` is stated, but the sums hold more windows than the sample",
            ),
        ])
    }
}

/// The objection to a `stated` lower bound, if it is above the `proved` one or that is no number.
pub fn at_least(key: &str, stated: f64, proved: f64) -> Option<String> {
    objection(stated <= proved + SLACK, key, stated, proved)
}

/// The same for an upper bound.
pub fn at_most(key: &str, stated: f64, proved: f64) -> Option<String> {
    objection(stated >= proved * (1.0 - SLACK), key, stated, proved)
}

fn objection(follows: bool, key: &str, stated: f64, proved: f64) -> Option<String> {
    (!follows).then(|| format!("`{key}` is {stated}, and the evidence gives {proved}"))
}
