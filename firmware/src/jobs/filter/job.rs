//! Carries out the job's requests.

use heapless::Vec;
use sdecert_core::blob::{Blob, BlobError, Equations, MAX_BYTES};
use sdecert_core::filter::Filter;
use sdecert_core::forecast::Clock;
use sdecert_core::system::System;

use super::{Estimate, Estimates, Reply, Request};
use crate::jobs::monitor::readings;
use crate::jobs::{Reason, reason};

type Bytes = Vec<u8, MAX_BYTES>;
type Loaded<const N: usize> = Filter<Equations<Bytes, N>, N>;

macro_rules! sizes {
    ($($name:ident = $states:literal),*) => {
        /// Runs one model's filter. It needs none of the arena.
        #[allow(missing_docs, reason = "each is named by its number of states")]
        pub enum FilterJob {
            Empty,
            $($name(Loaded<$states>)),*
        }

        impl FilterJob {
            fn start(&mut self, blob: &[u8], clock: Clock, parameters: &[f32]) -> Result<(), Reason> {
                *self = Self::Empty;
                match Blob::parse(blob).and_then(|blob| blob.filter_states()).map_err(reason)? {
                    $($states => load(blob, clock, parameters, |filter| *self = Self::$name(filter)),)*
                    _ => Err(reason("the model has too many states")),
                }
            }

            fn push(&mut self, readings: &[u8]) -> Result<Reply, Reason> {
                match self {
                    Self::Empty => Err(reason("no model is loaded")),
                    $(Self::$name(filter) => push(filter, readings)),*
                }
            }
        }
    };
}
sizes!(One = 1, Two = 2, Three = 3, Four = 4, Five = 5, Six = 6);

impl FilterJob {
    /// Answers one request in a bounded time, and returns the length of the reply.
    #[inline(never)]
    pub fn handle(&mut self, request: &[u8], reply: &mut [u8]) -> postcard::Result<usize> {
        let answer = match postcard::from_bytes(request)? {
            Request::Start { blob, hertz, parameters } => {
                self.start(blob, Clock::hertz(hertz), &parameters).map(|()| Reply::Started)
            }
            Request::Readings(readings) => self.push(readings),
        };
        Ok(postcard::to_slice(&answer.unwrap_or_else(Reply::Refused), reply)?.len())
    }
}

/// Out of line and in two parts, since each move leaves a copy of the model on the stack.
#[inline(never)]
fn load<const N: usize>(
    blob: &[u8],
    clock: Clock,
    parameters: &[f32],
    keep: impl FnOnce(Loaded<N>),
) -> Result<(), Reason> {
    let equations = match equations(blob) {
        Ok(equations) => equations,
        Err(error) => return Err(reason(error)),
    };
    match Filter::new(equations, clock) {
        Ok(mut filter) => filter.set_parameters(parameters).map(|()| keep(filter)).map_err(reason),
        Err(error) => Err(reason(error)),
    }
}

#[inline(never)]
fn equations<const N: usize>(blob: &[u8]) -> Result<Equations<Bytes, N>, BlobError> {
    Blob::parse(Bytes::from_slice(blob).unwrap_or_default())?.equations()
}

#[inline(never)]
fn push<const N: usize>(filter: &mut Loaded<N>, bytes: &[u8]) -> Result<Reply, Reason> {
    let (sensors, mut estimates) = (filter.system().sensors(), Estimates::new());
    let length = readings::length(sensors + filter.system().inputs().len());
    if !bytes.len().is_multiple_of(length) || bytes.len() > length * estimates.capacity() {
        return Err(reason("send up to 16 whole readings"));
    }
    let decoded = bytes.chunks(length).filter_map(|bytes| readings::decode(bytes, sensors));
    estimates.extend(decoded.map(|(reading, interrupted)| {
        if interrupted {
            filter.interrupt();
        }
        let update = filter.push(&reading);
        let states = filter.mean().into_iter().zip(filter.deviations()).map(<[f32; 2]>::from);
        Estimate {
            states: states.filter(|_| !update.is_waiting()).collect(),
            sensors: (0..sensors).map(|j| (filter.expected(j), update.innovation(j))).collect(),
            restart: update.restart(),
        }
    }));
    Ok(Reply::Estimates(estimates))
}
