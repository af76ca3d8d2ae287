//! Which cells of a row stand under each name of its header, where it has more cells than names.

use std::ops::RangeInclusive;

use super::cells::Span;
use super::spelling::{self, Spelt};
use super::stamp::{self, CivilStamp};

/// The first and the last cell of a column.
pub type Group = RangeInclusive<usize>;

/// Whether a row starts with its number in quotes, for which R writes no heading.
pub fn has_row_name(line: &[u8], cells: &[Span], width: usize) -> bool {
    let is_quoted = |cell: &Span| line[..cell.start].ends_with(b"\"");
    let is_number =
        |cell: &Span| !cell.is_empty() && line[cell.clone()].iter().all(u8::is_ascii_digit);
    cells.len() == width + 1
        && is_quoted(&cells[0])
        && is_number(&cells[0])
        && !cells[width].is_empty()
        && !cells.iter().all(is_quoted)
}

/// Spaces part columns, but also a date from its time of day and a number from its unit. `time` is
/// the column that is known to hold the stamp.
pub fn between_spaces(
    line: &[u8],
    cells: &[Span],
    width: usize,
    time: Option<usize>,
) -> Option<Vec<Group>> {
    let surplus = cells.len().checked_sub(width)?;
    let text = |first: usize, last: usize| &line[cells[first].start..cells[last].end];
    let around = |time: usize| {
        let group = |column: usize| match column.cmp(&time) {
            std::cmp::Ordering::Less => column..=column,
            std::cmp::Ordering::Equal => column..=column + surplus,
            std::cmp::Ordering::Greater => column + surplus..=column + surplus,
        };
        (0..width).map(group).collect()
    };
    if surplus == 0 {
        return Some(around(0));
    }
    let time = time.filter(|&time| time < width && text(time, time + surplus).contains(&b':'));
    if let Some(time) = time.filter(|&time| CivilStamp::parse(text(time, time + surplus)).is_some())
    {
        return Some(around(time));
    }
    let join = |units: bool| {
        let (mut groups, mut first) = (Vec::new(), 0);
        while first < cells.len() {
            let belongs = |&last: &usize| {
                let text = text(first, last);
                text.contains(&b':') && stamp::is_stamp(text)
                    || units
                        && last == first + 1
                        && matches!(spelling::of(text), Some(Spelt::WithUnit(..)))
            };
            let last = (first + 1..cells.len().min(first + 6)).rev().find(belongs).unwrap_or(first);
            groups.push(first..=last);
            first = last + 1;
        }
        (groups.len() == width).then_some(groups)
    };
    // Only a `format` can read the last.
    join(false).or_else(|| join(true)).or(time.map(around))
}
