//! The job behind `reconstruct`.
//!
//! The log is `cut` into windows. For each, the `session` shows the `remote` device the readings
//! that it asks for, and `replay`s the path that comes back against every row.

mod check;
mod cut;
mod page;
mod remote;
mod replay;
mod result;
mod rounding;
mod session;
mod setup;
mod sparse;
mod stiffness;
mod table;
mod words;

pub use check::check;
pub use cut::Cutter;
pub use page::Pictures;
pub use result::{Family, Instants};
pub use session::Session;
pub use setup::Setup;
pub use table::Table;
pub use words::answer;
