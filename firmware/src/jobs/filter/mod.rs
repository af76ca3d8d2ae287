//! The job that estimates a system's states, reading by reading.

mod job;
mod messages;

pub use job::FilterJob;
pub use messages::{Estimate, Estimates, Parameters, Reply, Request};
