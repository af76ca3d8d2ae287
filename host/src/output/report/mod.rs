//! Reports: one HTML page that needs no script, no font and no network.

mod axis;
mod chart;
mod page;
mod series;

pub use axis::Axis;
pub use chart::Chart;
pub use page::{Page, Share, Tone};
pub use series::Series;

/// Shows a text as itself, in an element or in a quoted attribute.
struct Escaped<'a>(&'a str);

impl std::fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            _ if c.is_control() && !c.is_whitespace() => f.write_str("\u{fffd}"),
            _ => write!(f, "{c}"),
        })
    }
}
