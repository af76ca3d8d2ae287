//! Learns a [`System`](crate::system::System)'s parameters on the device, in one pass.

mod adaptive;
mod posterior;
mod twins;

pub use adaptive::{AdaptiveFilter, Coordinate};
