//! What becomes of the typed trees.

pub mod blob;
mod code;
pub mod constants;
pub mod rust;
