//! The jobs, what the device's loop asks of one, and the memory that it lends.

pub(crate) mod echo;
pub mod filter;
pub mod monitor;
pub mod reconstruct;

use core::fmt::{Display, Write};
use core::ops::DerefMut;

/// The floats that a job may use for as long as it lives.
pub trait Lease: DerefMut<Target = [f32]> {}

impl<T: DerefMut<Target = [f32]>> Lease for T {}

/// One kind of work, with messages of its own.
pub trait Job<L: Lease> {
    /// A job that has had no request yet.
    fn new(memory: L) -> Self;

    /// Answers one request in a bounded time, and returns the length of the reply.
    fn handle(&mut self, request: &[u8], reply: &mut [u8]) -> postcard::Result<usize>;
}

/// Why a job did not carry out a request, in words.
pub type Reason = heapless::String<96>;

fn reason(why: impl Display) -> Reason {
    let mut words = Reason::new();
    // A reason that is cut short is still worth sending.
    let _ = write!(words, "{why}");
    words
}
