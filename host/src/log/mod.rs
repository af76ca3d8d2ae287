//! Reads sensor logs as people save them, as a stream.
//!
//! Bytes become `lines`, lines become `cells`, and the `table` sorts data rows from the rest under
//! the `header` that it finds. The `notation` reads each `number` and `stamp`, the `clock` judges
//! the steps between stamps, and the `summary` counts whatever was not a clean row.

mod cells;
mod clock;
mod endings;
mod feed;
mod header;
mod labels;
mod layout;
mod lines;
mod live;
mod notation;
mod number;
mod outline;
mod reader;
mod rows;
mod spec;
mod stamp;
mod summary;
mod table;

pub use clock::Step;
pub use labels::Labels;
pub use live::Stop;
pub use outline::Outline;
pub use reader::Reader;
pub use rows::Row;
pub use spec::{DecimalMark, Spec, TimeUnit, check_format};
#[cfg(feature = "internals")]
pub use summary::Cause;
pub use summary::{Place, Summary, Tally};

/// The most columns that one [`Spec`] can ask for, besides the time.
pub const MAX_WANTED: usize = 12;
/// The most bytes in one line.
const MAX_LINE_BYTES: usize = 1 << 20;
/// The most columns in a log.
const MAX_COLUMNS: usize = 4096;
/// The most lines above a header.
const MAX_TITLE_LINES: u64 = 1000;

/// Text from a log, shortened and made safe for a terminal.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let more = if text.chars().nth(SHOWN).is_some() { "…" } else { "" };
    format!("{:?}{more}", text.chars().take(SHOWN).collect::<String>())
}

/// A cell as [`quoted`] text.
fn quoted_cell(cell: &[u8]) -> String {
    quoted(&crate::text::utf_8_or_latin_1(cell))
}
