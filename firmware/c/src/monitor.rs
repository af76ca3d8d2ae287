//! Making a monitor.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sdecert_core::blob;
use sdecert_core::forecast::Clock;
use sdecert_core::model::{Layout, Model};
use sdecert_core::monitor::slot_floats;

use crate::boundary::{answer, given, slice};
use crate::calls::{Monitor, OfRegression};
use crate::learners::{self, LearnerCode, Placed};
use crate::memory::{Memory, bytes_of_floats, size_for};
use crate::status::{Result, Status};
use crate::{SDECERT_MAX_STATES, float_mode};

pub type Blob = blob::Blob<&'static [u8]>;

#[repr(C)]
pub struct MonitorConfig {
    /// From `sdecert export`. It is not copied, so keep it unchanged while the monitor is in use.
    pub blob: *const u8,
    pub blob_size: usize,
    /// The learners that the model needs, and its filter if it has one, in any order; the rest are
    /// null. Only those named end up in flash. The exported header lists them as NAME_LEARNERS.
    pub learners: [Option<&'static LearnerCode>; SDECERT_MAX_STATES],
    /// The rate of the counter that stamps the readings.
    pub ticks_per_second: u32,
    /// From a real source of entropy: the certificates rest on it.
    pub seed: u64,
}

/// `own` are the pieces that only its kind has.
pub fn size_of_monitor(layout: &Layout, own: &[usize]) -> usize {
    let fixed = [size_of::<Monitor>(), bytes_of_floats(slot_floats(layout))];
    size_for(learners::sizes(layout).chain(fixed).chain(own.iter().copied()))
}

pub fn slots(layout: &Layout, memory: &mut Memory) -> Result<&'static mut [f32]> {
    memory.floats(slot_floats(layout))
}

/// How a regression is measured and opened, which needs no code to be named.
const REGRESSION: Recipe = Recipe {
    size: |blob| Ok(size_of_monitor(blob.forecast()?.layout(), &[size_of::<OfRegression>()])),
    open: |blob, config, memory| {
        let (room, model) = (memory.room()?, blob.forecast()?);
        let learners = Placed::new(model.layout(), &config.learners, memory)?;
        let slots = slots(model.layout(), memory)?;
        let monitor = room.write(OfRegression::idle(model, learners, slots));
        monitor.begin(Clock::hertz(config.ticks_per_second), config.seed)?;
        Ok(Monitor::of_regression(monitor))
    },
};

/// Gives the bytes of memory that a blob's monitor needs, and makes it there.
pub struct Recipe {
    pub size: fn(Blob) -> Result<usize>,
    pub open: fn(Blob, &MonitorConfig, &mut Memory) -> Result<Monitor>,
}

impl MonitorConfig {
    /// # Safety
    /// The blob has its stated size, and is kept for as long as the result.
    unsafe fn read(&self) -> Result<(Blob, &'static Recipe)> {
        // SAFETY: by the caller's word.
        let blob = Blob::parse(unsafe { slice(self.blob, self.blob_size) }?)?;
        let states = blob.filter_states();
        Ok((
            blob,
            states.map_or(Ok(&REGRESSION), |states| learners::filter(&self.learners, states))?,
        ))
    }
}

/// Checks a configuration's blob, and gives the bytes of memory that a monitor of it needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_size_for(
    config: Option<&MonitorConfig>,
    size: Option<&mut MaybeUninit<usize>>,
) -> Status {
    answer(size, || {
        // SAFETY: the caller gives the blob's true size.
        let (blob, recipe) = unsafe { given(config)?.read() }?;
        (recipe.size)(blob)
    })
}

/// The same from the blob alone, for a regression. A filter model gives SDECERT_STATUS_MODEL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_size(
    blob: *const u8,
    blob_size: usize,
    size: Option<&mut MaybeUninit<usize>>,
) -> Status {
    // SAFETY: the caller gives the buffer's true size.
    answer(size, || (REGRESSION.size)(Blob::parse(unsafe { slice(blob, blob_size) }?)?))
}

/// Checks the blob, and makes a monitor in `memory`, which may have any alignment and contents.
/// Neither move nor touch that memory while the monitor is in use. There is nothing to free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_init(
    config: Option<&MonitorConfig>,
    memory: *mut c_void,
    memory_size: usize,
    monitor: Option<&mut MaybeUninit<*mut Monitor>>,
) -> Status {
    answer(monitor, || {
        let config = given(config)?;
        float_mode::check()?;
        // SAFETY: the caller keeps the blob for as long as the monitor.
        let (blob, recipe) = unsafe { config.read() }?;
        let needed = (recipe.size)(blob.clone())?;
        // SAFETY: the caller leaves the memory to the monitor.
        let mut memory = unsafe { Memory::new(memory, memory_size, needed) }?;
        Ok(memory.room()?.write((recipe.open)(blob, config, &mut memory)?))
    })
}
