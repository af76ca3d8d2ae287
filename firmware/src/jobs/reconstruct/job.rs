//! Carries out the job's requests.

use core::fmt::Display;

use heapless::Vec;
use sdecert_core::blob::{Blob, Dynamics, MAX_BYTES};
use sdecert_core::reconstruct::{PathError, Purpose, Window};

use super::{Floats, Instants, Refusal, Reply, Request, Settings};
use crate::jobs::{Job, Lease};

/// The most instants that one request works through, whatever it asks for.
const MOST_WORK: u32 = 1 << 16;

type Model = Dynamics<Vec<u8, MAX_BYTES>>;

/// Reconstructs and certifies one model's path, window after window.
pub struct ReconstructJob<L> {
    /// Until the window takes it.
    memory: Option<L>,
    window: Option<Window<Model, L>>,
}

impl<L: Lease> Job<L> for ReconstructJob<L> {
    fn new(memory: L) -> Self {
        Self { memory: Some(memory), window: None }
    }

    fn handle(&mut self, request: &[u8], reply: &mut [u8]) -> postcard::Result<usize> {
        let answer = match (&postcard::from_bytes(request)?, &mut self.window) {
            (&Request::Start { blob, seed, settings }, None) => self.start(blob, seed, settings),
            (request, Some(window)) => serve(window, request),
            (_, None) => Err(refusal("no model is loaded")),
        };
        Ok(postcard::to_slice(&answer, reply)?.len())
    }
}

impl<L: Lease> ReconstructJob<L> {
    #[inline(never)] // Its copies of the model would otherwise stay on the stack during a fit.
    fn start(&mut self, blob: &[u8], seed: u64, settings: Settings) -> Result<Reply, Refusal> {
        let bytes = Vec::from_slice(blob).map_err(|_| refusal("the model is too long"))?;
        let model = Blob::parse(bytes).and_then(Blob::dynamics).map_err(refusal)?;
        let plan = settings.plan(&model)?;
        let memory = self.memory.take().ok_or_else(|| refusal("open the job again"))?;
        self.window = Some(Window::from_blob(model, plan, memory, seed)?);
        Ok(Reply::Done)
    }
}

fn serve(window: &mut Window<Model, impl Lease>, request: &Request<'_>) -> Result<Reply, Refusal> {
    let purpose = |audit: bool| if audit { Purpose::Audit } else { Purpose::Fit };
    let channels = window.plan().channel_count();
    match request {
        Request::Start { .. } => return Err(refusal("a model is loaded already")),
        Request::Instants { audit, first } => {
            let mut part = Instants::new();
            let rest = window.instants(purpose(*audit)).skip(*first as usize);
            part.extend(rest.take(part.capacity()));
            return Ok(Reply::Instants(part));
        }
        Request::Record(readings) => {
            for wake in readings {
                if window.next_wake() != Some(wake.step) {
                    return Err(refusal("that is not the instant of the next wake"));
                }
                window.record(&wake.values[..channels])?;
            }
        }
        Request::Supply { audit, readings } => {
            for wake in readings {
                window.supply(purpose(*audit), wake.step, &wake.values[..channels])?;
            }
        }
        Request::Inputs(values) => {
            for row in values.chunks(window.plan().input_count().max(1)) {
                window.push_inputs(row)?;
            }
        }
        Request::Work(steps) => {
            let done = window.work((*steps).min(MOST_WORK))?;
            let certificate = window.certificate().filter(|_| done);
            #[cfg(feature = "defmt")]
            if let Some(certificate) = &certificate {
                defmt::info!("fitted a window: {}", certificate);
            }
            return Ok(certificate.map_or(Reply::Working, |done| Reply::Fitted(done.into())));
        }
        Request::Moments(first) => return moments(window, *first).map(Reply::Moments),
        Request::RefitDrawn => window.refit_drawn()?,
        Request::Next(idle) => window.next_window_after(*idle),
    }
    Ok(Reply::Done)
}

fn moments(window: &Window<Model, impl Lease>, first: u32) -> Result<Floats, Refusal> {
    let path = window.path().or_else(|| window.drawn_path());
    let path = path.ok_or_else(|| refusal("no path has been fitted"))?;
    let (states, mut part) = (window.plan().state_count(), Floats::new());
    let room = part.capacity() / (states * (states + 3) / 2);
    for step in (first..window.plan().steps()).take(room) {
        part.extend((0..states).filter_map(|i| path.mean(step, i)));
        for i in 0..states {
            part.extend((0..=i).filter_map(|j| path.covariance(step, i, j)));
        }
    }
    Ok(part)
}

fn refusal(reason: impl Display) -> Refusal {
    Refusal::Other(crate::jobs::reason(reason))
}

impl From<PathError> for Refusal {
    fn from(error: PathError) -> Self {
        match error {
            PathError::Diverged { step, .. } => Self::Diverged(step),
            other => refusal(other),
        }
    }
}
