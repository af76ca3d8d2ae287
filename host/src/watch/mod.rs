//! `certify` and `monitor`: streams a log to a device, and reports what the device found.
//!
//! A `session` drives the `remote` monitor with what the `encoder` makes of the rows. The host
//! adds the `replay`, keeps the `journal` of the watch, and gives the `result` as JSON, in
//! `words`, or as a `page`.

pub mod certify;
mod doubts;
mod drops;
mod encoder;
mod fault;
mod journal;
pub mod monitor;
mod options;
mod page;
mod remote;
mod replay;
mod result;
mod session;
mod state;
mod subject;
mod table;
mod verify;
mod words;

pub use encoder::Encoder;
pub use fault::Injector;
pub use options::{Output, Pending};
pub(crate) use replay::{COARSE, SKILL};
pub use session::Session;
pub use verify::verify;
