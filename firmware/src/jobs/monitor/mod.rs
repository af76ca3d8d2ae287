//! The job behind `certify` and `monitor`: a [`Monitor`](sdecert_core::monitor::Monitor) driven
//! over the link.

mod job;
mod kind;
mod loaded;
mod messages;
pub mod readings;

pub use job::MonitorJob;
pub(crate) use kind::ForFilter;
pub use messages::{Claims, Learned, Life, Live, Notice, Request, Status, WITH_FIT};
