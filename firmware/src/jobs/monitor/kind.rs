//! Where the job differs between a regression and a filter model.

use sdecert_core::blob::{self, Blob};
use sdecert_core::forecast::Clock;
use sdecert_core::model::{MAX_PARAMETERS, MAX_STATES};
use sdecert_core::monitor::{
    AnyLearner, AnyWindows, DynLearner, Filtering, Forecaster, HoldsWindows, Learner, Learners,
    Monitor, MonitorError, Regression, WithEvidence,
};
use sdecert_core::system::{self, MAX_PHYSICAL, MAX_SENSORS};

use super::loaded::Loaded;
use super::{Learned, Notice};
use crate::jobs::{Lease, Reason, reason};

/// How many sensors there is room to certify, with up to 8 parameters and with more. A chip keeps
/// their learners on its stack.
const ROOM: [usize; 2] = if cfg!(target_os = "none") { [2, 1] } else { [MAX_SENSORS; 2] };

pub type Of<K, L> = Monitor<<K as Kind>::Model, <K as Kind>::Learners, L, K>;

pub trait Kind: Forecaster {
    type Model;
    type Learners: Learners<Learner = dyn WithEvidence>;
    /// Whether its notices have room for 12 parameters.
    const WIDE: bool;

    fn idle<L: Lease>(memory: L) -> Of<Self, L>;

    fn load<L: Lease>(
        monitor: &mut Of<Self, L>,
        blob: &[u8],
        clock: Clock,
        seed: u64,
    ) -> Result<Result<(), MonitorError>, Reason>;

    /// The next window that the `reading` just pushed has closed, if the host cannot cut it itself.
    fn closed<L: Lease>(_: &mut Of<Self, L>, _reading: u16) -> Option<Notice<'static>> {
        None
    }

    /// What that reading cost, in steps of one copy of a filter.
    fn work<L: Lease>(_: &Of<Self, L>) -> usize {
        0
    }

    fn learned<L: Lease>(_: &Of<Self, L>) -> Option<Learned> {
        None
    }
}

pub type ForRegression = Regression<Loaded>;

impl Kind for ForRegression {
    type Model = Loaded;
    type Learners = [AnyLearner; MAX_STATES];
    const WIDE: bool = false;

    #[inline(always)] // Builds the learners where they will stay.
    fn idle<L: Lease>(memory: L) -> Of<Self, L> {
        Monitor::idle(Loaded::default(), const { [const { AnyLearner::new() }; _] }, memory)
    }

    fn load<L: Lease>(
        monitor: &mut Of<Self, L>,
        blob: &[u8],
        clock: Clock,
        seed: u64,
    ) -> Result<Result<(), MonitorError>, Reason> {
        Loaded::parse(blob).map(|model| monitor.load(model, clock, seed)).map_err(reason)
    }
}

type Bytes = heapless::Vec<u8, { blob::MAX_BYTES }>;
pub type ForFilter = Filtering<AnyWindows<Bytes>>;

impl Kind for ForFilter {
    type Model = ();
    type Learners = SensorLearners;
    const WIDE: bool = true;

    #[inline(always)]
    fn idle<L: Lease>(memory: L) -> Of<Self, L> {
        Monitor::idle_filtering(AnyWindows::empty(Bytes::new()), SensorLearners::None, memory)
    }

    fn load<L: Lease>(
        monitor: &mut Of<Self, L>,
        blob: &[u8],
        clock: Clock,
        seed: u64,
    ) -> Result<Result<(), MonitorError>, Reason> {
        Blob::parse(blob).and_then(|blob| monitor.windows_mut().load(blob)).map_err(reason)?;
        match monitor.begin(clock, seed) {
            Err(MonitorError::Learner { dimension, .. }) => Err(reason(format_args!(
                "this device has room to certify {} of this model's sensors; remove a `tolerance`",
                ROOM[usize::from(dimension > MAX_PARAMETERS)]
            ))),
            begun => Ok(begun),
        }
    }

    fn closed<L: Lease>(monitor: &mut Of<Self, L>, reading: u16) -> Option<Notice<'static>> {
        (0..MAX_SENSORS as u8).find_map(|sensor| {
            let window = monitor.windows_mut().take(sensor.into())?;
            Some(Notice::Window { reading, sensor, window })
        })
    }

    fn work<L: Lease>(monitor: &Of<Self, L>) -> usize {
        // Each open window has its own centre and twins.
        let windows = monitor.layout().states().iter().filter(|it| it.tolerance().is_some());
        let copies: usize = windows.map(|sensor| 1 + sensor.parameters()).sum();
        (1 + usize::from(monitor.update().substeps())) * (copies + system::MAX_PARAMETERS)
    }

    fn learned<L: Lease>(monitor: &Of<Self, L>) -> Option<Learned> {
        let windows = monitor.windows().get();
        Some(Learned {
            states: (0..system::MAX_STATES).map_while(|index| windows.state(index)).collect(),
            coordinates: (0..system::MAX_PARAMETERS).map_while(|i| monitor.coordinate(i)).collect(),
            restarts: windows.restarts(),
            counted: core::array::from_fn(|sensor| monitor.counted(sensor)),
        })
    }
}

/// The sensors of a filter model all have one number of parameters.
#[allow(clippy::large_enum_variant, reason = "there is no heap, and they are about as large")]
pub enum SensorLearners {
    None,
    Narrow([AnyLearner; ROOM[0]]),
    Wide([Learner<MAX_PHYSICAL>; ROOM[1]]),
}

impl SensorLearners {
    const NARROW: Self = Self::Narrow([const { AnyLearner::new() }; _]);
    const WIDE: Self = Self::Wide([const { Learner::new() }; _]);
}

impl Learners for SensorLearners {
    type Learner = dyn WithEvidence;

    fn reset(&mut self, index: usize, dimension: usize) {
        match (&*self, dimension > MAX_PARAMETERS) {
            (Self::None | Self::Narrow(_), true) => *self = Self::WIDE,
            (Self::None | Self::Wide(_), false) => *self = Self::NARROW,
            _ => {}
        }
        match self {
            Self::None => {}
            Self::Narrow(learners) => learners.reset(index, dimension),
            Self::Wide(learners) => learners.get_mut(index).into_iter().for_each(DynLearner::clear),
        }
    }

    fn learner(&self, index: usize) -> Option<&Self::Learner> {
        match self {
            Self::None => None,
            Self::Narrow(learners) => learners.learner(index),
            Self::Wide(learners) => Some(learners.get(index)?),
        }
    }

    fn learner_mut(&mut self, index: usize) -> Option<&mut Self::Learner> {
        match self {
            Self::None => None,
            Self::Narrow(learners) => learners.learner_mut(index),
            Self::Wide(learners) => Some(learners.get_mut(index)?),
        }
    }
}
