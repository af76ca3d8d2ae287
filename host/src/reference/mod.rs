//! Plain f64 formulas that share no maths with the device's code: the oracle of `verify` and of
//! the tests, yours included.

pub mod bounds;
pub mod bures;
pub(crate) mod forecast;
pub mod gaussian;
pub mod path;
