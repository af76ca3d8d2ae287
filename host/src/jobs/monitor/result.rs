//! What `--json` prints and `verify` reads. Keys are only ever added.
//!
//! The device's f32s are widened, not shortened to their own digits: that could round a claim in
//! the model's favour.

use nalgebra::DMatrix;
use sdecert_core::forecast;
use sdecert_core::system::MAX_PHYSICAL;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::drops::Drops;
use super::filtering::FilterFindings;
use super::limits::Limits;
use super::promise::Vouched;
use super::remote::Certified;
use super::replay::Count;
use super::subject::Subject;
use super::wild::Wild;
use crate::jobs::list::Few;
use crate::log;
use crate::output::Run;
use crate::output::quantity::{Span, shortest};
use crate::reference::forecast::{CAP, Posterior};

#[derive(Debug, Serialize)]
pub struct Findings {
    #[serde(flatten)]
    pub run: Run<log::Summary>,
    pub ticks_per_second: u32,
    pub windows: Drops,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub injected: Option<String>,
    pub confidence: f64,
    pub caveat: &'static str,
    pub states: Vec<StateFindings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<FilterFindings>,
    pub evidence: Evidence,
}

impl Findings {
    pub fn has_log(&self) -> bool {
        self.run.rows != log::Summary::default()
    }

    pub fn fault(&self) -> Option<String> {
        self.injected.as_ref().map(|fault| format!("The fault {fault} was injected."))
    }
}

/// `verify` keeps the alarms `A` as text.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StateFindings<A = Vec<Raised>> {
    pub name: String,
    pub unit: Option<String>,
    pub tolerance: f64,
    pub certificate: u32,
    pub first_window: u64,
    pub windows: u64,
    pub unforecast_windows: u64,
    pub exact: bool,
    /// Of each of the three statements.
    pub delta: f64,
    pub kl: f64,
    pub parameters: heapless::LinearMap<String, Number, 16>,
    #[serde(skip_deserializing)]
    pub unidentified: Vec<String>,
    pub hit_rate_at_least: f64,
    /// This, `counted` and `full_model` are a filter model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_hit_rate_at_least: Option<f64>,
    pub drawn_hit_rate_at_least: f64,
    pub mean_error_at_most: f64,
    /// For comparison, and outside the joint confidence.
    pub theorem_9_drawn_mean_error_at_most: Option<f64>,
    /// These three are as in [`Extent`].
    pub rounding: Option<f64>,
    #[serde(default)]
    pub coarse_windows: u64,
    pub span: Option<Span>,
    /// Null if the device is of the first release.
    #[serde(skip_deserializing)]
    pub alarm_limits: Option<Limits>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub wild: Option<Wild>,
    #[serde(skip)]
    pub count: Option<Count>,
    /// The device's count of the forecasts that it made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<Counted>,
    /// For a filter model, of the linearised forecaster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Counted>,
    /// The replay of the full model, in f64, with the certified parameters held fixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub full_model: Option<Counted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<Live>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alarms: Option<A>,
    /// Their kinds, at the end of the run.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub active_alarms: Option<Vec<&'static str>>,
}

/// How one forecaster did on the certified windows, beside repeating the last reading.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Counted {
    pub hit_rate: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawn_hit_rate: Option<f64>,
    /// Capped, as the certificate's is.
    pub mean_error: f64,
    /// Uncapped, and null if any forecast was undefined.
    pub rms_error: Option<f64>,
    pub persistence_hit_rate: f64,
    pub persistence_mean_error: f64,
    pub persistence_rms_error: Option<f64>,
    pub skill: bool,
}

/// Shares are null where no window was watched.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Live {
    /// The first release made no promise, and its band had another guarantee.
    pub vouched: Option<Vouched>,
    pub windows: u64,
    /// Those whose tracked forecast hit in f32 and missed on the log's numbers, or the reverse.
    #[serde(default)]
    pub disputed_windows: u64,
    pub hit_rate: Option<f64>,
    pub tracked_hit_rate: Option<f64>,
    pub persistence_hit_rate: Option<f64>,
    pub band_coverage: Option<f64>,
    pub no_forecast: Option<f64>,
    /// Null too where most bands were infinite.
    pub median_half_width: Option<f64>,
    pub outside_envelope: Option<f64>,
    /// Those whose error rounding moved by more than a quarter of the tolerance.
    #[serde(skip_deserializing)]
    pub coarse_windows: u64,
    /// These three are as of the last window.
    pub drift: Option<f64>,
    pub tracked_mean_error_at_most: Option<f64>,
    pub trends: Few<Trend>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trend {
    pub name: String,
    pub certified: f64,
    pub tracked: f64,
    #[serde(skip_deserializing)]
    pub identified: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Raised {
    pub row: u64,
    pub kind: String,
    #[serde(skip_deserializing)]
    pub time: String,
    /// Whether false alarms of this kind are bounded, under the condition that the docs give.
    pub guarantee: bool,
}

#[derive(Debug, Serialize)]
pub struct Evidence {
    /// The model file, which fixes the tolerances, the sample sizes and the confidence.
    pub model: String,
    /// How many the device had begun under other models, if this run commissioned it anew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_certificates: Option<u32>,
    /// A lower one that it once had, which is then the result's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_confidence: Option<f64>,
    pub states: Vec<StateEvidence>,
}

/// `verify` keeps the sample's rows `R` as text, and does without the extent `E`.
#[derive(Debug, Serialize, Deserialize)]
pub struct StateEvidence<R = Vec<Vec<f64>>, E = Extent> {
    /// For a filter model, the posterior's mean, in the terms of its rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coordinates: Option<Few<f64>>,
    pub centre: Few<f64>,
    pub basis: Few<Few<f64>>,
    pub factor: Few<Few<f64>>,
    pub gram: Few<Few<f64>>,
    pub peaks: Few<f64>,
    /// How many of the first fitted rows the prior depends on. The key selects `verify`'s rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pilot: Option<usize>,
    /// Absent for a certificate that came from saved state.
    pub sample: Option<Sample<R>>,
    pub extent: E,
}

/// What the horizon and the tolerance of a certificate come to on the log. The options are null
/// where saved state does not tell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// Whether the host measured this on every window. If not, it is the device's estimate.
    pub replayed: bool,
    /// By how much the tolerance and the mean error widen.
    pub rounding: Option<f64>,
    /// Those that `rounding` does not cover. The claims count them as misses.
    pub coarse_windows: u64,
    pub span: Option<Span>,
}

impl Extent {
    pub fn replayed(count: &Count, span: Option<Span>) -> Self {
        Self { replayed: true, rounding: Some(count.rounding), coarse_windows: count.coarse, span }
    }

    pub fn estimated((span, rounding): (forecast::Span, forecast::Rounding)) -> Self {
        Self {
            replayed: false,
            rounding: rounding.size.is_finite().then_some(rounding.size.into()),
            coarse_windows: rounding.coarse_windows,
            span: Some(Span { shortest: shortest(span.shortest), longest: shortest(span.longest) }),
        }
    }
}

/// Each row is the features, then the change.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sample<R = Vec<Vec<f64>>> {
    pub fit: R,
    pub audit: R,
}

impl StateFindings {
    pub fn new(
        subject: &Subject,
        Certified { claims, parameters, limits, .. }: &Certified,
    ) -> Self {
        let names = || subject.parameters.iter().map(|parameter| parameter.name.clone());
        Self {
            name: subject.state.name.clone(),
            unit: subject.state.unit.clone(),
            tolerance: subject.declared_tolerance(),
            certificate: claims.number,
            first_window: claims.first_window,
            windows: claims.windows,
            unforecast_windows: claims.unforecast_windows,
            exact: claims.exact,
            delta: claims.delta.into(),
            kl: claims.kl.into(),
            parameters: names()
                .zip(parameters)
                .filter_map(|(name, &(value, _))| Some((name, Number::from_f64(value.into())?)))
                .collect(),
            unidentified: names()
                .zip(parameters)
                .filter(|(_, (_, known))| !known)
                .map(|(name, _)| name)
                .collect(),
            hit_rate_at_least: claims.hit_rate_at_least.into(),
            drawn_hit_rate_at_least: claims.drawn_hit_rate_at_least.into(),
            mean_error_at_most: claims.mean_error_at_most.into(),
            theorem_9_drawn_mean_error_at_most: claims.theorem_9.map(f64::from),
            alarm_limits: limits.map(Limits::from),
            ..Self::default()
        }
    }

    /// Makes the device's claims about its f32 rows into claims about the log.
    pub fn allow_for(&mut self, extent: Extent, count: Option<Count>) {
        Extent {
            rounding: self.rounding,
            coarse_windows: self.coarse_windows,
            span: self.span,
            ..
        } = extent;
        let windows = self.windows as f64;
        if self.coarse_windows > 0 {
            let (share, cap) = (self.coarse_windows as f64 / windows, CAP * self.tolerance);
            self.hit_rate_at_least = (self.hit_rate_at_least - share).max(0.0);
            self.drawn_hit_rate_at_least = (self.drawn_hit_rate_at_least - share).max(0.0);
            self.mean_error_at_most = (self.mean_error_at_most + cap * share).min(cap);
            self.theorem_9_drawn_mean_error_at_most.iter_mut().for_each(|x| *x += cap * share);
        }
        let Some(count) = count else { return };
        // The device must take a tie for a miss. Where it counted the same, its bits are kept.
        if self.exact && (self.hit_rate_at_least * windows).round() != count.sure_hits as f64 {
            self.hit_rate_at_least = count.sure_hits as f64 / windows;
        }
        self.hit_rate_at_least = self.hit_rate_at_least.min(count.counted().hit_rate);
        self.count = Some(count);
        self.add_replay(count.counted());
    }

    /// A bound that the replay shows to be false is not passed on.
    pub fn add_replay(&mut self, replay: Counted) {
        let drawn = replay.drawn_hit_rate.unwrap_or(1.0);
        self.drawn_hit_rate_at_least = self.drawn_hit_rate_at_least.min(drawn);
        self.replay = Some(replay);
    }
}

impl<A> StateFindings<A> {
    /// The posterior about the printed parameters, if they and the evidence fit the subject.
    pub fn posterior<R, E>(
        &self,
        subject: &Subject,
        evidence: &StateEvidence<R, E>,
    ) -> Option<Posterior> {
        let values = subject.parameters.iter().map(|p| self.parameters.get(&p.name)?.as_f64());
        let mut parameters: Vec<f64> = values.collect::<Option<_>>()?;
        parameters.resize(subject.dimension(), 0.0);
        let StateEvidence { coordinates, centre, basis, factor, .. } = evidence;
        let mean = coordinates.as_deref().filter(|_| subject.is_sensor()).unwrap_or(&parameters);
        let posterior = Posterior::new(subject.tolerance, mean, centre, basis, factor);
        posterior.filter(|posterior| posterior.dimension() == subject.dimension())
    }

    /// Of the forecasts that the hit rate is about, unless those cannot be replayed.
    pub fn scores(&self) -> Option<Counted> {
        self.counted.or(self.replay)
    }
}

impl StateEvidence {
    pub fn new(
        subject: &Subject,
        Certified { evidence, pilot, .. }: &Certified,
        sample: Option<Sample>,
    ) -> Self {
        let vector = |values: &[f32; MAX_PHYSICAL]| {
            values.iter().take(evidence.dimension).map(|&x| f64::from(x)).collect()
        };
        let matrix = |rows: &[[f32; MAX_PHYSICAL]; MAX_PHYSICAL]| {
            rows.iter().take(evidence.dimension).map(vector).collect()
        };
        Self {
            coordinates: subject.is_sensor().then(|| vector(&evidence.parameters)),
            centre: vector(&evidence.centre),
            basis: matrix(&evidence.basis),
            factor: matrix(&evidence.factor),
            gram: matrix(&evidence.gram),
            peaks: vector(&evidence.peaks),
            pilot: pilot.map(|rows| rows as usize),
            sample,
            extent: Extent::default(),
        }
    }

    /// Whether the other terms explain this one so nearly that the ridge decides its parameter.
    pub fn is_redundant(&self, term: usize, windows: u64) -> bool {
        let reach: f64 = self.basis[term].iter().map(|x| x * x).sum();
        // Wild readings swell the sums, but not a pilot's basis. The inverse of that has the terms' sizes too.
        let d = self.basis.len();
        let inverse = DMatrix::from_fn(d, d, |i, j| self.basis[i][j])
            .solve_upper_triangular(&DMatrix::identity(d, d));
        let square = inverse.map_or(f64::INFINITY, |inverse| inverse.column(term).norm_squared());
        // The ridge caps the product at 1000².
        reach * square.min(self.gram[term][term] / windows as f64) > 500.0 * 500.0
    }
}
