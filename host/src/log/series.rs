//! Notices several series in one table, which a column of labels tells apart.
//!
//! A column of notes or of modes changes too. What marks series is that their times overlap, or
//! that they take turns and each follows on from its own last row.

use std::collections::HashMap;

use super::column::Column;
use super::steps::is_near;
use super::{clock, form, number, zone};
use crate::text::utf_8_or_latin_1;

/// The most columns that are followed, and the most labels in one.
pub const MAX_COLUMNS: usize = 8;
const MAX_LABELS: usize = 256;

fn has_word(heading: &str, words: &[&str]) -> bool {
    let heading = heading.to_lowercase();
    let mut own = heading.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    own.next_back().is_some_and(|last| {
        words.contains(&last.strip_suffix("id").filter(|stem| !stem.is_empty()).unwrap_or(last))
    })
}

fn names_a_source(heading: &str) -> bool {
    const WORDS: [&str; 11] = [
        "id", "node", "sensor", "device", "channel", "station", "address", "addr", "mote",
        "entity", "topic",
    ];
    has_word(heading, &WORDS)
}

/// Judged by a column's heading and its first cell.
pub fn may_be_label(heading: &str, cell: &[u8]) -> bool {
    // The clock starts again with these, and the plant stays the same.
    let mut words = heading.split(|c: char| !c.is_alphabetic());
    let counts_runs = words.any(|word| has_word(word, &["run", "session", "boot", "trial"]));
    let is_text = !form::is_datum(cell) && zone::offset(cell).is_none();
    let is_count = cell.iter().all(u8::is_ascii_hexdigit) && names_a_source(heading);
    !counts_runs && !number::is_absent(cell) && (is_text || is_count)
}

/// A column of labels, with the first two.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mixed {
    pub column: Column,
    pub labels: [String; 2],
}

/// The latest time of a series, and its last value.
#[derive(Clone, Copy)]
struct Latest {
    time: i128,
    value: f64,
}

/// What one column of labels has shown in one file. It counts rows.
#[derive(Default)]
pub struct Series {
    /// The last row's label, with its series.
    current: Option<(Vec<u8>, Latest)>,
    others: HashMap<Vec<u8>, Latest>,
    first_labels: Vec<String>,
    /// The latest time of the others.
    horizon: Option<i128>,
    rows: u64,
    /// No later than a row of their own series; or else, than one of another.
    stalls: u64,
    overlaps: u64,
    /// With a new label, about a period after the row before.
    smooth_changes: u64,
    /// With an earlier label; and those of them that follow on from it, not from the row before.
    returns: u64,
    resumptions: u64,
}

impl Series {
    #[inline]
    pub fn add(&mut self, label: &[u8], time: i128, value: f64, period: i128) {
        if label.is_empty() || self.others.len() >= MAX_LABELS {
            return;
        }
        self.rows += 1;
        let now = Latest { time, value };
        let own = match &mut self.current {
            Some((current, own)) if current == label => {
                Some(std::mem::replace(own, Latest { time: time.max(own.time), value }))
            }
            _ => self.change(label, now, period),
        };
        if own.is_some_and(|own| time <= own.time) {
            self.stalls += 1;
        } else if self.horizon.is_some_and(|horizon| time <= horizon) {
            self.overlaps += 1;
        }
    }

    /// Makes `label` the current one, and returns where its series stood.
    fn change(&mut self, label: &[u8], now: Latest, period: i128) -> Option<Latest> {
        if self.first_labels.len() < 2 {
            self.first_labels.push(utf_8_or_latin_1(label).into_owned());
        }
        let own = self.others.remove(label);
        let time = own.map_or(now.time, |own| own.time.max(now.time));
        let (other, before) = self.current.replace((label.to_vec(), Latest { time, ..now }))?;
        self.others.insert(other, before);
        self.horizon = self.horizon.max(Some(before.time));
        let fits =
            |from: Latest| is_near(clock::seconds(now.time - from.time), clock::seconds(period));
        self.smooth_changes += u64::from(fits(before));
        if let Some(own) = own {
            let is_closer = 4.0 * (now.value - own.value).abs() < (now.value - before.value).abs();
            self.returns += 1;
            self.resumptions += u64::from(is_closer || fits(own) && !fits(before));
        }
        own
    }

    /// Series that follow one another are known only when the file `is_whole`.
    pub fn mixed(&self, column: &Column, is_whole: bool) -> Option<Mixed> {
        let overlap = self.overlaps >= 3
            && 50 * self.overlaps >= self.rows
            && 10 * self.stalls <= self.overlaps;
        let take_turns = self.returns >= 8 && 8 * self.returns >= self.rows;
        let resume =
            4 * self.resumptions >= 3 * self.returns || column.name().is_some_and(names_a_source);
        let follow =
            is_whole && self.smooth_changes == 0 && self.rows >= 2 * (1 + self.others.len() as u64);
        let is_mixed = if take_turns { overlap || resume } else { overlap && follow };
        let labels = self.first_labels.clone().try_into().ok().filter(|_| is_mixed)?;
        Some(Mixed { column: column.clone(), labels })
    }
}

impl std::fmt::Display for Mixed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [first, second] = self.labels.each_ref().map(|label| super::quoted(label));
        write!(f, "holds several series, such as {first} and {second} under {}", self.column)
    }
}

impl Mixed {
    /// The key that picks the first series.
    pub fn key(&self) -> String {
        let label = crate::text::toml_string(&self.labels[0]);
        format!("where = {{ {} = {label} }}", self.column.key())
    }
}
