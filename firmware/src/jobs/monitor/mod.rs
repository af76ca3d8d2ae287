//! The job behind `certify` and `monitor`: a [`Monitor`](sdecert_core::monitor::Monitor) driven
//! over the link.

mod job;
mod loaded;
mod messages;
pub mod readings;

pub use job::MonitorJob;
pub use messages::{Claims, Live, Notice, Request, Status};
