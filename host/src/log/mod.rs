//! Reads sensor logs as people save them, as a stream.
//!
//! Bytes become `lines`, and each line's `form` gives its `cells`: plain, after a `prefix`, or
//! `named`. The `table` sorts data rows from the rest, under the `header` or the `opening` that it
//! finds, and the `feed` hands them on in the right `direction`. The `notation` reads `numerals` and
//! each `stamp`, the `clock` judges the `steps` between stamps, and the `summary` counts whatever
//! was not a clean row. An `outline` finds the columns of a log that has no model yet.

mod backlog;
mod cells;
mod clock;
mod column;
mod direction;
mod endings;
mod feed;
mod form;
mod grouping;
mod header;
mod hold;
mod keys;
mod labels;
mod layout;
mod lines;
mod live;
mod named;
mod notation;
mod number;
mod numerals;
mod opening;
mod order;
mod outline;
mod prefix;
mod reader;
mod rows;
mod series;
mod spec;
mod spelling;
mod stamp;
mod steps;
mod summary;
mod table;
mod zone;

pub use clock::Step;
pub use keys::{Column, DecimalMark, MAX_COLUMNS, TimeUnit, quoted};
pub use labels::Labels;
pub use live::Stop;
pub use outline::{Heading, Outline};
pub use reader::{Learned, Reader};
pub use rows::Row;
pub use series::Mixed;
pub use spec::{Hold, Spec, check_format};
pub use steps::is_near;
#[cfg(feature = "internals")]
pub use summary::Cause;
pub use summary::{Place, Position, Summary, Tally};

/// The most columns that one [`Spec`] can ask for, besides the time.
pub const MAX_WANTED: usize = 12;
/// The most bytes in one line.
const MAX_LINE_BYTES: usize = 1 << 20;
/// The most lines above a header.
const MAX_TITLE_LINES: u64 = 1000;

/// A cell as [`quoted`] text.
fn quoted_cell(cell: &[u8]) -> String {
    quoted(&crate::text::utf_8_or_latin_1(cell))
}
