//! Reads the cells of a row, learning from the log how it writes numbers and dates.

use super::backlog::Backlog;
use super::clock::{Kind, Stamp};
use super::column::{PARTNER, TIME, VALUES};
use super::number::Decimal;
use super::numerals::Numerals;
use super::order::{Doubt, Order, Orders};
use super::spelling::{self, Spelt};
use super::stamp::{self, CivilStamp, Date, SECOND};
use super::table::Record;
use super::{Spec, TimeUnit, quoted_cell};

/// A cell with two meanings, between which the rows so far do not decide.
#[derive(Debug, Clone, Copy)]
pub enum Ambiguity {
    Mark(usize),
    /// A unit or a switch's word, in a column that has had no value yet.
    Spelling(usize),
    Order(Doubt),
}

impl Ambiguity {
    /// How many rows may wait for the answer, in a file or in a `live` stream.
    pub fn patience(self, live: bool) -> usize {
        match (self, live) {
            (Self::Spelling(_), true) => 10,
            (Self::Spelling(_), false) => 1000,
            (Self::Order(Doubt::Year), true) | (Self::Order(Doubt::Misread), _) => 0,
            _ => Backlog::MAX_ROWS,
        }
    }
}

/// Where a row's time comes from.
enum Source {
    /// A number or a date, in a usual spelling.
    Cell,
    Pattern(String),
    /// The year, and the slots of the month, the day and so on.
    Fields(std::ops::Range<usize>),
    /// The rows are a period apart. It holds the last one's time, and the breaks before it.
    Count(Option<(i128, u64)>),
}

/// What numeric stamps are, where neither the model nor the header says.
#[derive(Clone, Copy)]
enum Guess {
    Unit(TimeUnit),
    /// The digits of a date and its time of day, in this pattern.
    Packed(&'static str),
}

pub struct Notation {
    pub numerals: Numerals,
    pub orders: Orders,
    /// Whether the rows that are read have been through [`Self::learn`] already.
    pub is_behind: bool,
    period: i128,
    source: Source,
    declared_unit: Option<TimeUnit>,
    guess: Option<Guess>,
    /// The last row's date and its start, since a date is slow to read and seldom changes.
    day: (Option<Date>, Option<i128>),
}

impl Notation {
    pub fn new(spec: &Spec) -> Self {
        let order = spec.format.as_deref().and_then(Order::of_format);
        let further = VALUES + spec.columns.len();
        let source = match (spec.time.len(), &spec.format) {
            (0, _) => Source::Count(None),
            (1, Some(pattern)) if order.is_none() => Source::Pattern(pattern.clone()),
            (1, _) => Source::Cell,
            (fields, _) => Source::Fields(further..further + fields - 1),
        };
        Self {
            numerals: Numerals::new(spec),
            orders: Orders::new(order, spec.nanoseconds()),
            is_behind: false,
            period: spec.nanoseconds(),
            source,
            declared_unit: spec.unit,
            guess: None,
            day: (None, Some(0)),
        }
    }

    /// One that takes the likelier of two meanings, which is enough to see whether stamps rise.
    pub fn guessing(spec: &Spec) -> Self {
        let mut notation = Self::new(spec);
        notation.numerals.guesses = true;
        notation
    }

    pub fn assumes_seconds(&self) -> bool {
        matches!(self.guess, Some(Guess::Unit(TimeUnit::Seconds)))
    }

    /// Fills in `values`, with NaN where there is no number, and returns the stamp if it is one.
    #[inline(always)]
    pub fn read(
        &mut self,
        record: &Record,
        values: &mut [f64],
    ) -> Result<Option<Stamp>, Ambiguity> {
        self.numerals.read(record, values)?;
        self.stamp(record)
    }

    /// Learns what a row shows, without reading it.
    pub fn learn(&mut self, record: &Record) {
        self.numerals.learn(record);
        if let Some(written) = self.written(record) {
            self.orders.learn(written);
        }
    }

    /// Settles by custom or by majority what the `waiting` rows left open, if that can be done.
    pub fn assume(&mut self, ambiguity: Ambiguity, waiting: &Backlog) -> bool {
        match ambiguity {
            Ambiguity::Spelling(slot) => self.numerals.elect(slot, waiting),
            Ambiguity::Order(Doubt::Year) => self.orders.assumes_year_last = true,
            _ => return false,
        }
        true
    }

    /// The meanings, and the key that settles it.
    pub fn explain(&self, ambiguity: Ambiguity, record: &Record) -> String {
        let stamp = quoted_cell(&self.whole_stamp(record));
        match ambiguity {
            Ambiguity::Mark(slot) => format!(
                "the mark in {} may be decimal or stand between thousands; set `decimal = \",\"` \
                 or `decimal = \".\"` under [log] in the model file",
                quoted_cell(record.cell(slot))
            ),
            Ambiguity::Spelling(slot) => {
                format!(
                    "{} is a value only if its column keeps to that spelling",
                    quoted_cell(record.cell(slot))
                )
            }
            Ambiguity::Order(Doubt::Misread) => format!(
                "{stamp} shows that the year comes first, after rows were read with it last; set \
                 `format = \"year-first\"` under [time] in the model file"
            ),
            Ambiguity::Order(_) => {
                let date = self.written(record).and_then(|written| written.date);
                let orders = date.into_iter().flat_map(|date| self.orders.readings(date));
                let (fields, keys): (Vec<_>, Vec<_>) = orders
                    .map(|(order, _)| order.format())
                    .map(|format| {
                        (format.trim_end_matches("-first"), format!("`format = \"{format}\"`"))
                    })
                    .unzip();
                let (fields, keys) = (fields.join(" or the "), keys.join(" or "));
                format!(
                    "{stamp} may have the {fields} first; set {keys} under [time] in the model file"
                )
            }
        }
    }

    #[inline(always)]
    pub fn stamp(&mut self, record: &Record) -> Result<Option<Stamp>, Ambiguity> {
        if !matches!(self.source, Source::Cell) {
            return self.declared_stamp(record);
        }
        let number = match self.numerals.short(record, TIME) {
            None => self.numerals.number(record, TIME, record.cell(TIME), Decimal::parse)?,
            short => short,
        };
        match number {
            Some(number) => Ok(self.count(number, record)),
            None => self.worded_stamp(record),
        }
    }

    #[inline(always)]
    fn count(&mut self, number: Decimal, record: &Record) -> Option<Stamp> {
        let unit = match self.declared_unit.or(record.context.unit) {
            Some(unit) => unit,
            None => match *self.guess.get_or_insert_with(|| guess(number, record.cell(TIME))) {
                Guess::Unit(unit) => unit,
                Guess::Packed(pattern) => {
                    return stamp::by_pattern(pattern, record.cell(TIME)).map(civil);
                }
            },
        };
        Some(Stamp { nanoseconds: number.nanoseconds(unit)?, kind: Kind::Count(unit) })
    }

    #[inline]
    fn worded_stamp(&mut self, record: &Record) -> Result<Option<Stamp>, Ambiguity> {
        let Some(written) = self.written(record) else { return self.elapsed(record) };
        if !self.is_behind {
            self.orders.learn(written);
        }
        if written.date != self.day.0 {
            let read = |date| match self.orders.read(date) {
                Err(_) if self.numerals.guesses => {
                    Ok(self.orders.readings(date).next().map(|(_, date)| date))
                }
                read => read.map_err(Ambiguity::Order),
            };
            let midnight =
                written.date.map_or(Ok(Some(0)), |date| Ok(read(date)?.map(stamp::midnight)))?;
            self.day = (written.date, midnight);
        }
        let nanoseconds = self.day.1.map(|midnight| midnight + written.since_midnight());
        Ok(nanoseconds.map(|nanoseconds| civil((nanoseconds, written.date.is_some()))))
    }

    /// `'12`, `1 200`, `12 ms` or `1 day, 0:00:12`.
    fn elapsed(&mut self, record: &Record) -> Result<Option<Stamp>, Ambiguity> {
        let cell = record.cell(TIME);
        let (digits, unit) = match spelling::of(cell) {
            Some(Spelt::Bare(digits)) => (digits, None),
            Some(Spelt::WithUnit(digits, unit))
                if let Ok(unit) = crate::text::utf_8_or_latin_1(unit).parse() =>
            {
                (digits, Some(unit))
            }
            _ => return Ok(stamp::elapsed(cell).map(|nanoseconds| civil((nanoseconds, false)))),
        };
        let number = self.numerals.number(record, TIME, &digits, Decimal::parse)?;
        Ok(number.and_then(|number| match unit {
            Some(unit) => {
                Some(Stamp { nanoseconds: number.nanoseconds(unit)?, kind: Kind::Count(unit) })
            }
            None => self.count(number, record),
        }))
    }

    fn declared_stamp(&mut self, record: &Record) -> Result<Option<Stamp>, Ambiguity> {
        match &self.source {
            Source::Pattern(pattern) => {
                let by_pattern = |text: &[u8]| stamp::by_pattern(pattern, text);
                Ok(by_pattern(&self.whole_stamp(record))
                    .or_else(|| by_pattern(record.cell(TIME)))
                    .map(civil))
            }
            Source::Fields(_) if self.written(record).is_some() => self.worded_stamp(record),
            Source::Fields(slots) => {
                let fields = [TIME].into_iter().chain(slots.clone()).map(|slot| record.cell(slot));
                Ok(stamp::by_fields(fields).map(|nanoseconds| civil((nanoseconds, true))))
            }
            // A line that was lost may have been a row, so it leaves a gap.
            &Source::Count(last) => {
                let breaks = record.context.breaks;
                let nanoseconds = last.map_or(0, |(time, before)| {
                    time + self.period * i128::from(1 + breaks - before)
                });
                self.source = Source::Count(Some((nanoseconds, breaks)));
                Ok(Some(Stamp { nanoseconds, kind: Kind::Row }))
            }
            Source::Cell => Ok(None),
        }
    }

    /// The date or the time of day, joined to its other half.
    #[inline]
    fn written(&self, record: &Record) -> Option<CivilStamp> {
        let written = CivilStamp::parse(record.cell(TIME))?;
        let partner = match &self.source {
            Source::Fields(slots) if slots.len() == 1 => slots.start,
            Source::Fields(_) | Source::Count(_) => return None,
            _ if record.context.has_partner => PARTNER,
            _ => return Some(written),
        };
        written.join(CivilStamp::parse(record.cell(partner))?)
    }

    /// The stamp's text, with the date first where it takes two columns.
    pub fn whole_stamp(&self, record: &Record) -> Vec<u8> {
        let further =
            if let Source::Fields(slots) = &self.source { slots.clone() } else { PARTNER..VALUES };
        let mut parts: Vec<&[u8]> =
            [TIME].into_iter().chain(further).map(|slot| record.cell(slot)).collect();
        parts.sort_by_key(|part| part.contains(&b':'));
        parts.join(&b' ').trim_ascii().to_vec()
    }
}

fn civil((nanoseconds, dated): (i128, bool)) -> Stamp {
    Stamp { nanoseconds, kind: if dated { Kind::Date } else { Kind::TimeOfDay } }
}

/// The way in which the first stamp is a date of our time. As seconds, those are absurd.
fn guess(number: Decimal, cell: &[u8]) -> Guess {
    let is_recent = |stamp: i128| (500_000_000..5_000_000_000).contains(&(stamp / SECOND));
    let pattern = match cell.iter().take_while(|byte| byte.is_ascii_digit()).count() {
        12 => Some("%Y%m%d%H%M"),
        14 => Some("%Y%m%d%H%M%S%.f"),
        _ => None,
    };
    let reads = |pattern: &&str| {
        stamp::by_pattern(pattern, cell).is_some_and(|(stamp, _)| is_recent(stamp))
    };
    let mut units =
        [TimeUnit::Milliseconds, TimeUnit::Microseconds, TimeUnit::Nanoseconds].into_iter();
    let unit = units.find(|&unit| number.nanoseconds(unit).is_some_and(is_recent));
    pattern.filter(reads).map_or(Guess::Unit(unit.unwrap_or(TimeUnit::Seconds)), Guess::Packed)
}
