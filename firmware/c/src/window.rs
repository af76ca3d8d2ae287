//! Reconstructing a path from a few readings.
#![allow(non_upper_case_globals, reason = "these are C's names")]

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sdecert_core::blob::{Blob, Dynamics};
use sdecert_core::model::MAX_STATES;
use sdecert_core::reconstruct::{self, PathError, Plan};

use crate::boundary::{Optional, answer, given, guard, slice};
use crate::float_mode;
use crate::memory::{Memory, bytes_of_floats, size_for};
use crate::status::Status;

type Model = Dynamics<&'static [u8]>;
type Inner = reconstruct::Window<Model, &'static mut [f32]>;

/// Reconstructs and certifies consecutive windows of a signal, from readings at random instants.
pub struct Window(Inner);

/// The code that fits the path of a model with a given number of states.
pub struct SmootherCode {
    states: usize,
    open: fn(Model, Plan, &'static mut [f32], u64) -> Result<Inner, PathError>,
}

impl SmootherCode {
    const fn of<const D: usize>() -> Self {
        Self { states: D, open: Inner::new::<D> }
    }
}

/// `sdecert_smoother_N` serves a model with N states, measured or not.
#[unsafe(no_mangle)]
pub static sdecert_smoother_1: SmootherCode = SmootherCode::of::<1>();
#[unsafe(no_mangle)]
pub static sdecert_smoother_2: SmootherCode = SmootherCode::of::<2>();
#[unsafe(no_mangle)]
pub static sdecert_smoother_3: SmootherCode = SmootherCode::of::<3>();
#[unsafe(no_mangle)]
pub static sdecert_smoother_4: SmootherCode = SmootherCode::of::<4>();

#[repr(C)]
pub struct WindowConfig {
    /// From `sdecert export`. It is not copied, so keep it unchanged while the window is in use.
    pub blob: *const u8,
    pub blob_size: usize,
    /// Only the one named ends up in flash. The exported header has it as NAME_SMOOTHER.
    pub smoother: Option<&'static SmootherCode>,
    /// Certifies the mean path alone, from a single fit. Set it if the inputs or the signal depend
    /// on when the fit's readings are taken.
    pub hold_out_only: bool,
    /// From a real source of entropy: the certificates rest on it.
    pub seed: u64,
}

/// A path hits at an instant if what the sensor would have read there is within the tolerances.
/// The rates are over all of one window's instants, and hold together with the model's confidence.
#[repr(C)]
pub struct PathCertificate {
    /// Of the mean path.
    pub hit_rate_at_least: Optional,
    /// Of a path drawn from the posterior. Absent unless the drifts are polynomials.
    pub drawn_hit_rate_at_least: Optional,
    /// At least the divergence of the mean path's law from the model, in nats, where it is exact.
    pub kl: Optional,
    /// The readings that the fit saw, those held out, and those of the latter that were missed.
    pub wakes: u32,
    pub audit: u32,
    pub audit_misses: u32,
}

/// A Gaussian belief about one number, such as a state at one instant.
#[repr(C)]
pub struct Estimate {
    /// Of a window, this is the certified path.
    pub mean: f32,
    /// The posterior's standard deviation. No guarantee goes with it.
    pub deviation: f32,
}

fn size_of_window(plan: &Plan) -> usize {
    size_for([size_of::<Window>(), bytes_of_floats(plan.floats())])
}

/// Checks a blob, and gives the bytes of memory that a window of it needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_window_size(
    blob: *const u8,
    blob_size: usize,
    size: Option<&mut MaybeUninit<usize>>,
) -> Status {
    answer(size, || {
        // SAFETY: the caller gives the buffer's true size.
        let model = Blob::parse(unsafe { slice(blob, blob_size) }?)?.dynamics()?;
        Ok(size_of_window(&Plan::of_blob(&model)?))
    })
}

/// Checks the blob, and opens the first window in `memory`, as sdecert_monitor_init does a monitor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_window_init(
    config: Option<&WindowConfig>,
    memory: *mut c_void,
    memory_size: usize,
    window: Option<&mut MaybeUninit<*mut Window>>,
) -> Status {
    answer(window, || {
        let config = given(config)?;
        float_mode::check()?;
        // SAFETY: the caller keeps the blob for as long as the window.
        let model = Blob::parse(unsafe { slice(config.blob, config.blob_size) }?)?.dynamics()?;
        let plan = Plan::of_blob(&model)?;
        let fits = |code: &&SmootherCode| code.states == model.states().len();
        let smoother = config.smoother.filter(fits).ok_or(Status::SizeNotLinked)?;
        // SAFETY: the caller leaves the memory to the window.
        let mut memory = unsafe { Memory::new(memory, memory_size, size_of_window(&plan)) }?;
        let (room, floats) = (memory.room()?, memory.floats(plan.floats())?);
        let plan = if config.hold_out_only { plan.hold_out_only() } else { plan };
        Ok(room.write(Window((smoother.open)(model, plan, floats, config.seed)?)))
    })
}

/// The next instant to read, counted from the window's first. One may come more than once. When
/// all are read, it gives SDECERT_STATUS_NO_RESULT.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_window_next_wake(
    window: Option<&Window>,
    step: Option<&mut MaybeUninit<u32>>,
) -> Status {
    answer(step, || given(window)?.0.next_wake().ok_or(Status::NoResult))
}

/// Gives the reading for that instant: one value for each measured state, in order. Mark a missing
/// value by NAN; it counts as a miss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_window_record(
    window: Option<&mut Window>,
    values: *const f32,
    count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives the buffer's true size.
        let values = unsafe { slice(values, count) }?;
        let reading: [_; MAX_STATES] = core::array::from_fn(|index| values.get(index).copied());
        Ok(given(window)?.0.record(reading.get(..count).ok_or(Status::Argument)?)?)
    })
}

/// Gives the inputs of the next instant. A model with inputs needs them, finite, at every instant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_window_push_inputs(
    window: Option<&mut Window>,
    inputs: *const f32,
    count: usize,
) -> Status {
    // SAFETY: the caller gives the buffer's true size.
    guard(|| Ok(given(window)?.0.push_inputs(unsafe { slice(inputs, count) }?)?))
}

/// Closes the window, and works for about as long as a pass over `steps` instants takes. Call it
/// until `done`. The result does not depend on how the work is sliced.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_window_work(
    window: Option<&mut Window>,
    steps: u32,
    done: Option<&mut MaybeUninit<bool>>,
) -> Status {
    answer(done, || Ok(given(window)?.0.work(steps)?))
}

/// The window's certificate, once the work is done.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_window_certificate(
    window: Option<&Window>,
    certificate: Option<&mut MaybeUninit<PathCertificate>>,
) -> Status {
    answer(certificate, || {
        let certificate = given(window)?.0.certificate().ok_or(Status::NoResult)?;
        Ok(PathCertificate {
            hit_rate_at_least: certificate.hit_rate_at_least.into(),
            drawn_hit_rate_at_least: certificate.drawn.map(|d| d.hit_rate_at_least).into(),
            kl: certificate.kl.into(),
            wakes: certificate.wakes,
            audit: certificate.audit,
            audit_misses: certificate.audit_misses,
        })
    })
}

/// The path of a state at an instant, once the work is done.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_window_estimate(
    window: Option<&Window>,
    step: u32,
    state: usize,
    estimate: Option<&mut MaybeUninit<Estimate>>,
) -> Status {
    answer(estimate, || {
        let path = given(window)?.0.path().ok_or(Status::NoResult)?;
        let moments = path.mean(step, state).zip(path.deviation(step, state));
        moments.map(|(mean, deviation)| Estimate { mean, deviation }).ok_or(Status::NoResult)
    })
}

/// Opens the next window, with fresh wakes, after `idle` instants that belong to neither.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_window_next(window: Option<&mut Window>, idle: u32) -> Status {
    guard(|| given(window).map(|window| window.0.next_window_after(idle)))
}
