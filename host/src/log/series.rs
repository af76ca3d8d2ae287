//! Notices several series in one table, which a column of labels tells apart.
//!
//! A column of notes or of modes changes too. What marks series is that their times overlap, or
//! that they take turns and each follows on from its own last row.

use std::collections::HashMap;

use super::column::Column;
use super::steps::is_near;
use super::table::Record;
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
    const WORDS: [&str; 12] = [
        "id", "node", "sensor", "device", "channel", "station", "address", "addr", "mote",
        "entity", "topic", "probe",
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

/// Follows the columns of labels through each file.
pub struct Census {
    /// The slot of the first label.
    first: usize,
    period: i128,
    file: usize,
    columns: Vec<Series>,
    /// By all the labels of a row at once, as a room and a quantity name one series together.
    joint: Series,
    joint_label: Vec<u8>,
    /// The first earlier file with several series.
    found: Option<(usize, Mixed)>,
}

impl Census {
    pub fn new(first: usize, period: i128) -> Self {
        let (file, columns, joint, joint_label, found) = Default::default();
        Self { first, period, file, columns, joint, joint_label, found }
    }

    /// `names` are those of the labels. Rows that fill different columns are one series, so only
    /// those with a first `value` count.
    #[inline]
    pub fn add(&mut self, record: &Record, names: &[Column], time: i128, value: f64) {
        if record.picked.len() <= self.first || value.is_nan() {
            return;
        }
        let labels = (self.first..record.picked.len()).map(|slot| record.cell(slot));
        if record.context.position.file != self.file {
            let (found, file) = (self.mixed(names, true), record.context.position.file);
            *self = Self { found, file, ..Self::new(self.first, self.period) };
        }
        if self.columns.len() < labels.len() {
            self.columns.resize_with(labels.len(), Series::default);
        }
        for (series, label) in self.columns.iter_mut().zip(labels.clone()) {
            series.add(label, time, value, self.period);
        }
        if labels.len() > 1 {
            self.joint_label.clear();
            labels.for_each(|label| self.joint_label.extend(label.iter().chain(b"\n")));
            self.joint.add(&self.joint_label, time, value, self.period);
        }
    }

    /// The first file with several series, and a column that tells them apart.
    pub fn mixed(&self, names: &[Column], is_whole: bool) -> Option<(usize, Mixed)> {
        let columns = || self.columns.iter().zip(names);
        let is_source = |column: &Column| column.name().is_some_and(names_a_source);
        let alone =
            columns().find(|(series, column)| series.are_several(is_source(column), is_whole));
        let together = columns().max_by_key(|(series, _)| series.ties + series.resumptions);
        let latest = alone.or(together.filter(|_| self.joint.are_several(false, is_whole)));
        let latest = latest.and_then(|(series, column)| {
            let labels = series.first_labels.clone().try_into().ok()?;
            Some((self.file, Mixed { column: column.clone(), labels }))
        });
        self.found.clone().or(latest)
    }
}

/// The latest time of a series, and its last value.
#[derive(Clone, Copy)]
struct Latest {
    time: i128,
    value: f64,
}

/// What one column of labels has shown in one file. It counts rows.
#[derive(Default)]
struct Series {
    /// The last row's label, with its series.
    current: Option<(Vec<u8>, Latest)>,
    others: HashMap<Vec<u8>, Latest>,
    first_labels: Vec<String>,
    /// The latest time of the others.
    horizon: Option<i128>,
    /// That of the last row, which after a reboot is not the latest.
    last_time: i128,
    rows: u64,
    /// No later than a row of their own series; or else, than one of another.
    stalls: u64,
    overlaps: u64,
    /// With a new label: about a period after the row before; not after it; and before it.
    smooth_changes: u64,
    ties: u64,
    rewinds: u64,
    /// With an earlier label; and those of them that follow on from it, not from the row before.
    returns: u64,
    resumptions: u64,
}

impl Series {
    #[inline]
    fn add(&mut self, label: &[u8], time: i128, value: f64, period: i128) {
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
        self.last_time = time;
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
        let before = Latest { time: self.last_time, ..before };
        let fits =
            |from: Latest| is_near(clock::seconds(now.time - from.time), clock::seconds(period));
        self.smooth_changes += u64::from(fits(before));
        self.ties += u64::from(now.time <= before.time);
        self.rewinds += u64::from(now.time < before.time);
        if let Some(own) = own {
            let is_closer = 4.0 * (now.value - own.value).abs() < (now.value - before.value).abs();
            self.returns += 1;
            self.resumptions += u64::from(is_closer || fits(own) && !fits(before));
        }
        own
    }

    /// `is_source` says that the heading is one such as `node`. Series that follow one another are
    /// known only when the file `is_whole`.
    fn are_several(&self, is_source: bool, is_whole: bool) -> bool {
        // Numbers under `sensor` may be its readings.
        let is_text = |label: &String| !form::is_datum(label.as_bytes());
        let name_sources = is_source && self.first_labels.iter().all(is_text);
        let overlap = self.overlaps >= 3 && 50 * self.overlaps >= self.rows;
        if self.returns >= 8 && 8 * self.returns >= self.rows {
            let share_times =
                overlap && 10 * self.stalls <= self.overlaps && 4 * self.ties >= self.returns;
            return share_times || 4 * self.resumptions >= 3 * self.returns || name_sources;
        }
        let are_blocks =
            self.smooth_changes == 0 && (1..self.rows / 2).contains(&(self.others.len() as u64));
        is_whole && are_blocks && (overlap && self.rewinds > 0 || name_sources)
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
