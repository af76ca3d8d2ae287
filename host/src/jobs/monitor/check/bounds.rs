//! The three bounds of a certificate, by the rule that its evidence selects.
//!
//! With the key `pilot` it is that of `docs/reference/certify.md`: one sample, and two priors. Without it
//! there is one prior, and any audit was drawn apart from the fit. That is the rule of a filter
//! model and of the first release.

use super::Case;
use crate::reference::bounds;
use crate::reference::forecast::{CAP, Losses, MAX_LEVERAGE, Posterior};

/// The most rows of a pilot.
const PILOT: usize = 128;

/// Over all the windows. Errors are in tolerances.
pub struct Bounds {
    pub miss: f64,
    pub drawn_miss: f64,
    pub error: f64,
    /// Of that bound, for each unit that `w` moves.
    pub growth: f64,
}

impl Case<'_> {
    /// How many fitted rows the prior depends on, if the rule has two priors.
    pub fn pilot(&self) -> Option<usize> {
        self.evidence.pilot.filter(|_| !self.subject.is_sensor())
    }

    /// Whether so many rows are fitted and audited as the model and the windows fix.
    pub fn has_sample_sizes(&self) -> bool {
        let (windows, sizes) = (self.state.windows, [&self.sample.fit, &self.sample.audit]);
        let (sizes, [fit, audit]) = (
            sizes.map(|rows| rows.count() as u64),
            [self.settings.reservoir, self.settings.audit].map(u64::from),
        );
        if self.pilot().is_none() {
            return sizes == [windows.min(fit), windows.min(audit)];
        }
        // A sample that began in saved state of version 1 has only the fit's slots.
        let short = audit.min(fit / 3);
        sizes == if windows <= fit + audit { [windows, 0] } else { [fit, audit] }
            || windows > fit && sizes == [fit - short, short]
    }

    pub fn has_pilot_size(&self) -> bool {
        let size = if self.state.exact { 0 } else { PILOT.min(self.sample.fit.count() / 2) };
        self.pilot().is_none_or(|pilot| pilot == 0 || pilot == size)
    }

    /// `fit` is the losses of all the fitted rows.
    pub fn bounds(&self, posterior: &Posterior, fit: &Losses) -> Option<Bounds> {
        let Self { state, sample, evidence, .. } = self;
        let spread = posterior.lipschitz(&evidence.gram, state.windows)?;
        let mut growth = spread.directional;
        if state.exact {
            return Some(Bounds {
                miss: fit.miss,
                drawn_miss: fit.drawn_miss,
                error: fit.error,
                growth,
            });
        }
        let (pilot, priors) = self.pilot().map_or((0, 1.0), |pilot| (pilot, 2.0));
        let (all, delta) = (state.windows as f64, state.delta / priors);
        let others = all - pilot as f64;

        let (mut lipschitz, most) =
            (spread.total * (all / others).sqrt(), MAX_LEVERAGE * posterior.dimension() as f64);
        let caps = self.pilot().is_some() && lipschitz * lipschitz > most;
        if self.pilot().is_some() {
            lipschitz = lipschitz.min(most.sqrt());
            growth = growth.min(lipschitz);
        }
        let mut losses = sample.fit.iter().map(|row| match posterior.losses(&row) {
            losses if caps && posterior.leverage(&row) > most => Losses { error: CAP, ..losses },
            losses => losses,
        });
        let (own, scored): (Losses, Losses) =
            (losses.by_ref().take(pilot).collect(), losses.collect());
        let with_pilot = |bound: f64, own: f64| (others * bound + pilot as f64 * own) / all;

        let drawn = bounds::pac_bayes_kl(scored.windows, delta, scored.drawn_miss, posterior.kl());
        let drawn_miss = with_pilot(drawn, own.drawn_miss);
        let error = with_pilot(posterior.error_bound(&scored, lipschitz, delta), own.error);
        let audit: Losses = sample.audit.iter().map(|row| posterior.losses(&row)).collect();
        let miss = match (audit.windows, self.pilot()) {
            (0, _) => 2.0 * drawn_miss,
            (audited, None) => bounds::hold_out(audited, state.delta, audit.miss),
            (audited, Some(_)) => {
                let unfitted = state.windows - fit.windows;
                let most = bounds::hypergeometric(audited, state.delta, unfitted, audit.misses());
                (fit.misses() + most) as f64 / all
            }
        };
        Some(Bounds { miss, drawn_miss, error, growth })
    }
}
