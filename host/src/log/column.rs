//! The columns that are asked of a log.

use super::Spec;
pub use super::keys::Column;

/// The column of the stamps that a serial monitor puts before each line.
pub const RECEIVED: &str = "received";

/// The slots of a row's picked cells: the stamp, its other half, and then the values. After those
/// come the further fields of a date, the cells that `where` tests, and the labels.
pub const TIME: usize = 0;
pub const PARTNER: usize = 1;
pub const VALUES: usize = 2;

/// The columns of a [`Spec`], in the order of their slots.
pub struct Wanted {
    /// In a log with no time, the first value also stands in the time's place.
    pub columns: Vec<Column>,
    pub values: usize,
    /// How many columns the time takes.
    pub fields: usize,
    /// What `where` asks of the last columns.
    pub texts: Vec<String>,
    /// The further columns that have turned up, and may tell one series from another.
    pub labels: Vec<Column>,
    pub has_decimal_commas: bool,
}

impl Wanted {
    pub fn new(spec: &Spec) -> Self {
        let first = spec.time.first().or(spec.columns.first());
        let columns = (first.into_iter().chain(&spec.columns))
            .chain(spec.time.iter().skip(1))
            .chain(spec.only.iter().map(|(column, _)| column));
        Self {
            columns: columns.cloned().collect(),
            values: spec.columns.len(),
            fields: spec.time.len(),
            texts: spec.only.iter().map(|(_, text)| text.trim().to_owned()).collect(),
            labels: Vec::new(),
            has_decimal_commas: spec.decimal == Some(super::DecimalMark::Comma),
        }
    }

    pub fn is_timed(&self) -> bool {
        self.fields > 0
    }

    pub fn is_time(&self, index: usize) -> bool {
        self.is_timed()
            && (index == 0 || (1..self.fields).contains(&index.wrapping_sub(self.values)))
    }

    /// The slots before the labels.
    #[inline]
    pub fn slots(&self) -> usize {
        self.columns.len() + 1
    }

    pub fn needs_header(&self) -> bool {
        let mut names = self.columns.iter().map(Column::name);
        names.clone().all(|name| name.is_some())
            || names.any(|name| name.is_some_and(|name| name != RECEIVED))
    }
}
