//! Error codes.

use core::ffi::{CStr, c_char};

use sdecert_core::blob::BlobError;
use sdecert_core::forecast::SetupError;
use sdecert_core::monitor::MonitorError;
use sdecert_core::reconstruct::PathError;
use sdecert_firmware::storage::StoreError;

pub type Result<T> = core::result::Result<T, Status>;

/// How a call ended. Later releases may add codes.
#[repr(i32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    /// There is no such result: not yet, or not for that index.
    NoResult = 1,
    /// A pointer is null, or a count is wrong.
    Argument = 2,
    /// The memory is smaller than the size query said.
    Memory = 3,
    /// The bytes are not a blob or a saved state, or were cut short or changed.
    Damaged = 4,
    /// The bytes are of a format that this release does not read.
    Version = 5,
    /// The model has no table for this job, or a setting that the job cannot use.
    Model = 6,
    /// The configuration does not name the learner, the filter or the smoother of the model's size.
    SizeNotLinked = 7,
    /// The model's period must be 1 to 2^30 ticks of the clock.
    Clock = 8,
    /// Too few windows have been sampled to seal. Nothing was spent.
    TooFewWindows = 9,
    /// The call does not suit the present stage of the work. Nothing was changed.
    Order = 10,
    /// No share of the confidence is left for another certificate.
    ConfidenceSpent = 11,
    /// The state was saved by a model with other equations or settings: see
    /// sdecert_monitor_discarded.
    OtherModel = 12,
    /// The fit left the range of a float, or met an undefined drift.
    Diverged = 13,
    /// A defect in the library. Do not use the monitor or the window again.
    Internal = 14,
    /// The flash reported a failure, or does not hold what was written.
    Flash = 15,
    /// A slot is not a whole number of erase blocks, or is too small. Nothing was erased.
    Slot = 16,
    /// The processor does not round floats to nearest, or flushes tiny ones to zero.
    FloatMode = 17,
}

const MESSAGES: [(Status, &CStr); 18] = [
    (Status::Ok, c"done"),
    (Status::NoResult, c"there is no such result: not yet, or not for that index"),
    (Status::Argument, c"a pointer is null, or a count is wrong"),
    (Status::Memory, c"the memory is too small; ask the size query"),
    (Status::Damaged, c"the bytes are not a blob or a saved state, or are damaged"),
    (Status::Version, c"the bytes are of another release's format"),
    (Status::Model, c"the model does not suit this job; the sdecert command says why"),
    (Status::SizeNotLinked, c"name the learner, filter or smoother of the model's size"),
    (Status::Clock, c"choose a clock on which a period is 1 to 2^30 ticks"),
    (Status::TooFewWindows, c"too few windows to seal; push more readings"),
    (Status::Order, c"the call does not suit the present stage of the work"),
    (Status::ConfidenceSpent, c"no share of the confidence is left"),
    (Status::OtherModel, c"the state was saved by another model"),
    (Status::Diverged, c"the fit diverged"),
    (Status::Internal, c"a defect in sdecert; please report it"),
    (Status::Flash, c"the flash failed"),
    (Status::Slot, c"make each slot whole erase blocks, 64 bytes larger than the state"),
    (Status::FloatMode, c"round floats to nearest, and link without -ffast-math"),
];

/// A short sentence about a status, for any number. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_status_message(status: i32) -> *const c_char {
    let known = MESSAGES.iter().find(|&&(code, _)| code as i32 == status);
    known.map_or(c"unknown status", |&(_, message)| message).as_ptr()
}

impl From<BlobError> for Status {
    fn from(error: BlobError) -> Self {
        match error {
            BlobError::Version { .. } => Self::Version,
            BlobError::NoForecast | BlobError::NoDynamics => Self::Model,
            _ => Self::Damaged,
        }
    }
}

impl From<MonitorError> for Status {
    fn from(error: MonitorError) -> Self {
        match error {
            MonitorError::Setup(SetupError::Clock) => Self::Clock,
            MonitorError::Setup(_) | MonitorError::NothingToCertify => Self::Model,
            MonitorError::TooFewWindows { .. } => Self::TooFewWindows,
            MonitorError::Busy | MonitorError::Parts => Self::Order,
            MonitorError::DeltaSpent => Self::ConfidenceSpent,
            MonitorError::Damaged => Self::Damaged,
            MonitorError::NewerFormat => Self::Version,
            MonitorError::OtherModel => Self::OtherModel,
            // This library places the learners and the slots itself.
            _ => Self::Internal,
        }
    }
}

impl<E> From<StoreError<E>> for Status {
    fn from(error: StoreError<E>) -> Self {
        match error {
            StoreError::Flash(_) | StoreError::NotWritten => Self::Flash,
            StoreError::Region | StoreError::TooLarge { .. } => Self::Slot,
            StoreError::Damaged => Self::Damaged,
            StoreError::NewerFormat => Self::Version,
            StoreError::Behind => Self::Order,
            StoreError::Monitor(error) => error.into(),
            _ => Self::Internal,
        }
    }
}

impl From<PathError> for Status {
    fn from(error: PathError) -> Self {
        match error {
            PathError::Setting { .. } | PathError::NoiselessNonlinear { .. } => Self::Model,
            PathError::Length { .. } => Self::Argument,
            PathError::Order { .. } => Self::Order,
            PathError::Diverged { .. } | PathError::Bound(_) => Self::Diverged,
            _ => Self::Internal,
        }
    }
}
