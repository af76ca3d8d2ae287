//! The job behind `reconstruct`: a [`Window`](sdecert_core::reconstruct::Window) driven over the
//! link.

mod job;
mod messages;

pub use job::ReconstructJob;
pub use messages::{
    Claims, DrawnClaim, Floats, Instants, Readings, Refusal, Reply, Request, Settings, Supplied,
    Wake,
};
