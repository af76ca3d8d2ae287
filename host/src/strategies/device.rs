//! The device's monitor for a model of either kind, run from its blob.

use sdecert_core::blob::{self, Blob};
use sdecert_core::forecast::{Certificate, Clock, Evidence};
use sdecert_core::model::{MAX_PARAMETERS, MAX_STATES, Model as _, Reading};
use sdecert_core::monitor::{
    AnyFilterMonitor, AnyLearner, AnyWindows, Events, HoldsWindows, Learner, Learners, Linearised,
    Monitor, MonitorError, WithEvidence, slot_floats,
};
use sdecert_core::system::{MAX_PHYSICAL, MAX_SENSORS};

use crate::failure::{Failure, Result};
use crate::model::Model;

/// The link firmware's own type, so that a build with both compiles the filters once.
pub type Bytes = heapless::Vec<u8, { blob::MAX_BYTES }>;

pub struct Device {
    monitor: Kind,
    holds_inputs: bool,
}

type AnyRegressionMonitor = Monitor<blob::Forecast<Vec<u8>>, [AnyLearner; MAX_STATES], Vec<f32>>;

enum Kind {
    Regression(Box<AnyRegressionMonitor>),
    Filter(Box<AnyFilterMonitor<Bytes, [SensorLearner; MAX_SENSORS], Vec<f32>>>),
}

/// Evaluates `$work` on whichever monitor it is.
macro_rules! either {
    ($kind:expr, $monitor:ident => $work:expr) => {
        match $kind {
            Kind::Regression($monitor) => $work,
            Kind::Filter($monitor) => $work,
        }
    };
}

impl Device {
    pub fn new(model: &Model, clock: Clock, seed: u64) -> Result<Self> {
        let blob = Blob::parse(model.compile_forecast()?.blob).map_err(Failure::input)?;
        let monitor = if model.system.is_none() {
            let forecast = blob.forecast().map_err(Failure::input)?;
            let slots = vec![0.0; slot_floats(forecast.layout())];
            let monitor = Monitor::new(forecast, Default::default(), slots, clock, seed);
            Kind::Regression(Box::new(monitor.map_err(Failure::input)?))
        } else {
            let mut windows = AnyWindows::empty(Bytes::new());
            windows.load(blob).map_err(Failure::input)?;
            let slots = vec![0.0; slot_floats(windows.get().layout())];
            let learners = std::array::from_fn(|_| SensorLearner::Narrow(Box::default()));
            let mut monitor = Box::new(Monitor::idle_filtering(windows, learners, slots));
            monitor.begin(clock, seed).map_err(Failure::input)?;
            Kind::Filter(monitor)
        };
        Ok(Self { monitor, holds_inputs: model.holds_lagged_inputs() })
    }

    pub fn push(&mut self, reading: &Reading) -> Events {
        either!(&mut self.monitor, monitor => {
            if self.holds_inputs {
                monitor.hold_inputs();
            }
            monitor.push(reading)
        })
    }

    /// The window that a filter model's sensor has closed since this was last asked.
    pub fn closed(&mut self, sensor: usize) -> Option<Linearised> {
        let Kind::Filter(monitor) = &mut self.monitor else { return None };
        monitor.windows_mut().take(sensor)
    }

    pub fn sampled_windows(&self) -> u64 {
        either!(&self.monitor, monitor => monitor.sampled_windows())
    }

    pub fn seal(&mut self) -> std::result::Result<(), MonitorError> {
        either!(&mut self.monitor, monitor => monitor.seal())
    }

    pub fn finish(&mut self) {
        either!(&mut self.monitor, monitor => _ = monitor.finish())
    }

    pub fn certificate(&self, state: usize) -> Option<(Certificate, Evidence<MAX_PHYSICAL>)> {
        either!(&self.monitor, monitor => monitor.certificate(state).zip(monitor.evidence(state)))
    }

    /// What it tells of a state while it watches. Equal floats print alike, and so do NaNs.
    pub fn answers(&self, state: usize) -> String {
        either!(&self.monitor, it => {
            format!("{:?}", (it.certificate(state), it.forecast(state), it.half_width(state), it.drift(state)))
        })
    }

    pub fn save(&mut self) -> Vec<u8> {
        either!(&mut self.monitor, monitor => {
            let mut saved = vec![0; monitor.saved_len()];
            monitor.save_part(0, &mut saved);
            saved
        })
    }

    pub fn restore(&mut self, saved: &[u8]) -> std::result::Result<(), MonitorError> {
        either!(&mut self.monitor, monitor => monitor.restore(saved))
    }
}

/// A filter model may have more parameters than an [`AnyLearner`] takes.
enum SensorLearner {
    Narrow(Box<AnyLearner>),
    Wide(Box<Learner<MAX_PHYSICAL>>),
}

impl Learners for SensorLearner {
    type Learner = dyn WithEvidence;

    fn reset(&mut self, index: usize, dimension: usize) {
        match self {
            Self::Narrow(learner) if dimension <= MAX_PARAMETERS => learner.reset(index, dimension),
            _ => *self = Self::Wide(Box::default()),
        }
    }

    fn learner(&self, index: usize) -> Option<&Self::Learner> {
        match self {
            Self::Narrow(learner) => learner.learner(index),
            Self::Wide(learner) => Some(&**learner),
        }
    }

    fn learner_mut(&mut self, index: usize) -> Option<&mut Self::Learner> {
        match self {
            Self::Narrow(learner) => learner.learner_mut(index),
            Self::Wide(learner) => Some(&mut **learner),
        }
    }
}
