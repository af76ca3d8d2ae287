//! Learns a [`System`](crate::system::System)'s parameters on the device, in one pass.

mod adaptive;
mod carlson;
mod frozen;
mod posterior;
mod twins;
mod windows;

pub use adaptive::{AdaptiveFilter, Coordinate};
pub(crate) use posterior::RANGE;
pub(crate) use windows::{Closed, Physical};
#[doc(hidden)]
pub use windows::{DynWindows, FilterWindows};
