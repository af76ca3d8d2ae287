//! What the host and the job say to each other. Variants are only ever appended.

use heapless::{String, Vec};
use sdecert_core::blob::Dynamics;
use sdecert_core::reconstruct::{Certificate, MAX_CHANNELS, Method, PathError, Plan, Schedule};
use serde::{Deserialize, Serialize};

/// Readings for one request.
pub type Readings = Vec<Wake, 48>;
/// Floats for one message.
pub type Floats = Vec<f32, 448>;
/// Instants for one reply.
pub type Instants = Vec<u32, 448>;

/// Each is answered by a `Result<Reply, Refusal>`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Request<'a> {
    /// Opens the first window. It comes first, and once.
    Start {
        /// The model, compiled for reconstructing.
        blob: &'a [u8],
        /// Of the schedules.
        seed: u64,
        /// What the command line adds to the model.
        settings: Settings,
    },
    /// Asks for a schedule. [`Reply::Instants`] is empty past its end.
    Instants {
        /// The audit's, or the fit's.
        audit: bool,
        /// The instants to skip.
        first: u32,
    },
    /// The readings that the window asked for, in order: one for each distinct instant.
    Record(Readings),
    /// Readings at instants of the host's, in order.
    Supply {
        /// For the audit, or for the fit.
        audit: bool,
        /// The readings.
        readings: Readings,
    },
    /// The inputs of the next instants, row after row.
    Inputs(Floats),
    /// Works for about this many instants of a pass. The reply is [`Reply::Working`] or
    /// [`Reply::Fitted`].
    Work(u32),
    /// Asks for the law in memory from this instant on. [`Reply::Moments`] is empty past its end.
    Moments(u32),
    /// Turns to the law of the certified drawn path. [`Work`](Self::Work) follows.
    RefitDrawn,
    /// Opens the next window, after this many idle instants.
    Next(u32),
}

/// A request that was carried out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// There is nothing to tell.
    Done,
    /// Part of a schedule.
    Instants(Instants),
    /// There is more work.
    Working,
    /// The work is done.
    Fitted(Claims),
    /// For each instant, the mean and then the covariance's lower triangle by rows.
    Moments(Floats),
}

/// A request that was not.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// The fit diverged at this instant.
    Diverged(u32),
    /// Anything else, in words.
    Other(String<96>),
}

/// One reading.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Wake {
    /// Its instant in the window.
    pub step: u32,
    /// One for each measured state; the rest are `None`.
    pub values: [Option<f32>; MAX_CHANNELS],
}

/// The part of a [`Plan`] that a blob does not hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// [`Method::Vgpa`], in place of [`Method::Riccati`].
    pub vgpa: bool,
    /// See [`Plan::hold_out_only`].
    pub hold_out_only: bool,
    /// Set if the host names the instants.
    pub supplied: Option<Supplied>,
}

/// A schedule of the host's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Supplied {
    /// See [`Schedule::SuppliedAtRandom`].
    pub at_random: bool,
    /// The most readings for the fit.
    pub wakes: u32,
    /// The most readings for the audit.
    pub audit: u32,
}

impl Settings {
    /// The whole plan.
    ///
    /// # Errors
    /// As [`Plan::of_blob`].
    pub fn plan(self, model: &Dynamics<impl AsRef<[u8]>>) -> Result<Plan, PathError> {
        let method = if self.vgpa { Method::Vgpa } else { Method::Riccati };
        let mut plan = Plan::of_blob(model)?.with_method(method);
        if let Some(Supplied { at_random, wakes, audit }) = self.supplied {
            let schedule = if at_random { Schedule::SuppliedAtRandom } else { Schedule::Supplied };
            plan = plan.with_schedule(schedule).with_wakes(wakes, audit);
        }
        Ok(if self.hold_out_only { plan.hold_out_only() } else { plan })
    }
}

/// A [`Certificate`], in a form that stays as it is when that grows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are the certificate's")]
pub struct Claims {
    pub hit_rate_at_least: Option<f32>,
    pub drawn: Option<DrawnClaim>,
    pub audit_misses: u32,
    pub kl: Option<f32>,
    pub free_energy: f32,
    pub sweeps: u32,
}

/// The like of [`Drawn`](sdecert_core::reconstruct::Drawn).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are the certificate's")]
pub struct DrawnClaim {
    pub hit_rate_at_least: f32,
    pub beta: f32,
    pub kl: f32,
    pub empirical_miss: f32,
}

impl From<Certificate> for Claims {
    fn from(certificate: Certificate) -> Self {
        let Certificate { hit_rate_at_least, audit_misses, kl, free_energy, sweeps, .. } =
            certificate;
        let drawn = certificate.drawn.map(|drawn| DrawnClaim {
            hit_rate_at_least: drawn.hit_rate_at_least,
            beta: drawn.beta,
            kl: drawn.kl,
            empirical_miss: drawn.empirical_miss,
        });
        Self { hit_rate_at_least, drawn, audit_misses, kl, free_energy, sweeps }
    }
}
