//! The job behind `certify`, `monitor` and `inspect`.
//!
//! A `session` drives the `remote` monitor with what the encoder makes of the rows. The host adds
//! the `replay`, and keeps the `journal` of the `watch`. A filter model adds `filtering`.
//! The `result` goes out as JSON, as an `answer` or as a `page`, and those two share their `words`.

mod alarms;
mod answer;
mod check;
mod doubts;
mod drops;
mod fault;
mod filtering;
mod inspect;
mod journal;
mod limits;
mod page;
mod promise;
mod remote;
mod replay;
mod result;
mod resume;
mod room;
mod session;
mod state;
mod subject;
mod table;
mod watch;
mod wild;
mod words;

pub use alarms::alarm_named;
pub use answer::Parts;
pub use check::check;
pub use fault::{Fault, Injector};
pub use replay::{COARSE, SKILL};
pub use resume::Resumed;
pub use session::Session;
pub use state::{Saved, StateFiles};
pub use watch::{Endless, Watch};
