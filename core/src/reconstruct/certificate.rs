//! What a window reports.

/// What is known of one window.
///
/// A path *hits* at an instant if what the sensor would have read there, noise included, is within
/// the tolerances. A hit rate is over **all** the window's instants, and says nothing of the next
/// window. The two rates hold together with probability at least `1 − δ` over the wakes.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Certificate {
    /// The hit rate of the mean path. It comes from the audit or, with none, from the fit's own
    /// readings; `None` if neither can give it.
    pub hit_rate_at_least: Option<f32>,
    /// The statement about a drawn path. `None` where the KL is not exact, or the plan rules it out.
    pub drawn: Option<Drawn>,
    /// The readings that the fit saw.
    pub wakes: u32,
    /// The readings that were held out.
    pub audit: u32,
    /// Those of them that the mean path missed, or that were dropped.
    pub audit_misses: u32,
    /// At least the divergence from the model of the law behind the mean path, in nats. `None`
    /// where it is not exact.
    pub kl: Option<f32>,
    /// That divergence, plus half the expected squared residuals in units of the sensor's noise:
    /// what the fit minimised.
    pub free_energy: f32,
    /// The backward sweeps of that fit. It stops at 50.
    pub sweeps: u32,
}

/// The PAC-Bayes statement about a path drawn from the best of the tempered laws.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Drawn {
    /// The hit rate, on average over the draw.
    pub hit_rate_at_least: f32,
    /// The weight that this law gave the readings.
    pub beta: f32,
    /// At least this law's divergence from the model, in nats.
    pub kl: f32,
    /// At least the share of the fit's readings that a draw misses.
    pub empirical_miss: f32,
}
