//! What messages call a row, for use while the reader reads on.

use super::summary::{Place, Tallies};
use super::{Row, clock, stamp};

pub struct Labels {
    files: Tallies,
    /// Whether the stamps count from 1970. Known after the first row.
    pub calendar: bool,
}

impl Labels {
    pub(super) fn new(files: &[String], calendar: bool) -> Self {
        Self { files: Tallies::new(files.to_vec()), calendar }
    }

    pub fn place(&self, row: &Row) -> Place {
        self.place_at(row.position)
    }

    pub fn place_at(&self, position: super::Position) -> Place {
        self.files.place(position)
    }

    pub fn stamp(&self, row: &Row) -> String {
        in_words(row.nanoseconds, self.calendar)
    }
}

pub(super) fn in_words(nanoseconds: i128, calendar: bool) -> String {
    match stamp::civil_time(nanoseconds).filter(|_| calendar) {
        Some(time) => format!("{} {}", time.date(), time.time()),
        None => format!("{} s", clock::seconds(nanoseconds)),
    }
}
