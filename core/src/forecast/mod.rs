//! Forecast windows, and the certificate of a model's forecasts over all windows so far.
//!
//! [`Monitor`](crate::monitor::Monitor) drives everything here. Use [`Windows`] directly only to
//! cut a stream into the same windows yourself.

mod assessment;
mod certificate;
mod claims;
mod clock;
mod descent;
mod evidence;
mod extent;
mod factor;
mod fit;
mod frame;
mod lag_state;
mod pilot;
mod posterior;
mod recovery;
mod reservoir;
mod row;
mod schedule;
mod summary;
#[cfg(test)]
mod tests;
mod window;
mod windows;

pub use certificate::Certificate;
pub use clock::Clock;
pub use descent::Optimiser;
#[doc(hidden)]
pub use evidence::Evidence;
pub use extent::{Rounding, Span};
pub use window::{Cut, DropCause, Window};
pub use windows::{SetupError, Windows};

pub(crate) use certificate::Scope;
pub(crate) use claims::{CAP, in_units};
pub(crate) use extent::Extent;
pub(crate) use factor::Factor;
pub(crate) use fit::{Fitted, Sealed, Stage};
pub(crate) use frame::limit_leverage;
pub(crate) use pilot::WILD;
pub(crate) use posterior::{KNEE, Posterior};
pub(crate) use reservoir::{Reservoir, Rows};
pub(crate) use row::Row;
pub(crate) use schedule::{Schedule, Task};
pub(crate) use window::{Made, Outcome, Step};
