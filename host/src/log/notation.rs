//! Reads the cells of a row, learning from the log how it writes numbers and dates.

use super::cells::Separator;
use super::clock::{self, Kind, Stamp};
use super::layout::{PARTNER, TIME, VALUES};
use super::number::{self, Decimal, Marks};
use super::stamp::{self, CivilStamp, Date, Order, SECOND};
use super::table::Record;
use super::{DecimalMark, MAX_WANTED, Spec, TimeUnit, quoted_cell};

/// A cell with two meanings, between which the rows so far do not decide.
#[derive(Debug, Clone, Copy)]
pub enum Ambiguity {
    Mark(usize),
    Order,
}

impl Ambiguity {
    /// The two meanings, and the key that settles it.
    pub fn explain(self, record: &Record) -> String {
        match self {
            Self::Mark(index) => format!(
                "the mark in {} may be decimal or stand between thousands; set `decimal = \",\"` \
                 or `decimal = \".\"` under [log] in the model file",
                quoted_cell(record.cell(index))
            ),
            Self::Order => format!(
                "{} may have the day or the month first; set `format = \"day-first\"` or \
                 `format = \"month-first\"` under [time] in the model file",
                quoted_cell(&whole_stamp(record))
            ),
        }
    }
}

pub struct Notation {
    period: i128,
    declared_unit: Option<TimeUnit>,
    declared_mark: Option<DecimalMark>,
    pattern: Option<String>,
    order: Option<Order>,
    /// The last date whose order was open.
    undecided: Option<CivilStamp>,
    /// The last row's date and its start, since a date is slow to read and seldom changes.
    day: (Option<Date>, Order),
    midnight: Option<i128>,
    /// For numeric stamps of which neither the model nor the header says anything.
    guessed_unit: Option<TimeUnit>,
    /// The decimal mark that each column of `file` has shown.
    marks: [Option<DecimalMark>; VALUES + MAX_WANTED],
    file: usize,
    /// Whether any cell has shown a decimal point, and a decimal comma.
    shown: [bool; 2],
    normalised: Vec<u8>,
}

impl Notation {
    pub fn new(spec: &Spec, period: i128) -> Self {
        let (order, pattern) = match spec.format.as_deref() {
            Some("day-first") => (Some(Order::DayFirst), None),
            Some("month-first") => (Some(Order::MonthFirst), None),
            pattern => (None, pattern.map(str::to_owned)),
        };
        Self {
            period,
            declared_unit: spec.unit,
            declared_mark: spec.decimal,
            pattern,
            order,
            undecided: None,
            day: (None, Order::DayFirst),
            midnight: Some(0),
            guessed_unit: None,
            marks: [spec.decimal; _],
            file: 0,
            shown: [false; 2],
            normalised: Vec::new(),
        }
    }

    /// Fills in `values`, with NaN where there is no number, and returns the stamp if it is one.
    #[inline(always)]
    pub fn read(
        &mut self,
        record: &Record,
        values: &mut [f64],
    ) -> Result<Option<Stamp>, Ambiguity> {
        if record.context.position.file != self.file {
            (self.file, self.marks) = (record.context.position.file, [self.declared_mark; _]);
        }
        for (index, value) in (VALUES..record.picked.len()).zip(values) {
            let number = self.number(record, index, |cell| fast_float2::parse(cell).ok())?;
            *value = number.unwrap_or(f64::NAN);
        }
        self.stamp(record)
    }

    /// Learns what a row shows, without reading it.
    pub fn learn(&mut self, record: &Record) {
        for index in 0..record.picked.len() {
            let cell = record.cell(index);
            if let Marks::Show(mark) = Marks::of(cell) {
                number::normalise(cell, mark, &mut self.normalised);
                if Decimal::parse(&self.normalised).is_some() {
                    self.shown[mark as usize] = true;
                    if record.context.position.file == self.file {
                        self.marks[index].get_or_insert(mark);
                    }
                }
            }
        }
        if let Some(written) = written(record) {
            self.learn_order(written);
        }
    }

    #[inline(always)]
    fn number<T>(
        &mut self,
        record: &Record,
        index: usize,
        parse: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<Option<T>, Ambiguity> {
        let cell = record.cell(index);
        let is_plain = self.marks[index] == Some(DecimalMark::Point) || !cell.contains(&b'.');
        if is_plain && let Some(number) = parse(cell) {
            return Ok(Some(number));
        }
        if cell.contains(&b':') {
            return Ok(None);
        }
        let mark = self.mark(record, index)?;
        number::normalise(cell, mark, &mut self.normalised);
        let number = parse(&self.normalised);
        if number.is_some() && self.marks[index] != Some(mark) && Marks::of(cell) != Marks::None {
            (self.marks[index], self.shown[mark as usize]) = (Some(mark), true);
        }
        Ok(number)
    }

    /// The decimal mark by which to read a cell.
    fn mark(&mut self, record: &Record, index: usize) -> Result<DecimalMark, Ambiguity> {
        match (self.declared_mark, Marks::of(record.cell(index)), self.marks[index]) {
            (Some(mark), ..) | (_, Marks::Show(mark), _) | (.., Some(mark)) => Ok(mark),
            (_, Marks::None, None) => Ok(DecimalMark::Point),
            (_, Marks::Either(mark), None) => {
                self.learn(record);
                // Semicolons are the separator of the countries that write 1.234 for 1234.
                let is_usual =
                    mark == DecimalMark::Point && record.context.separator != Separator::SEMICOLON;
                let is_decimal =
                    (is_usual || self.shown[mark as usize]) && !self.shown[mark.other() as usize];
                is_decimal.then_some(mark).ok_or(Ambiguity::Mark(index))
            }
        }
    }

    #[inline]
    fn count(&mut self, number: Decimal, record: &Record) -> Option<Stamp> {
        let unit = (self.declared_unit.or(record.context.unit))
            .unwrap_or_else(|| *self.guessed_unit.get_or_insert_with(|| unix_unit(number)));
        Some(Stamp { nanoseconds: number.nanoseconds(unit)?, kind: Kind::Count(unit) })
    }

    #[inline(always)]
    fn stamp(&mut self, record: &Record) -> Result<Option<Stamp>, Ambiguity> {
        let civil = |nanoseconds, dated| Stamp {
            nanoseconds,
            kind: if dated { Kind::Date } else { Kind::TimeOfDay },
        };
        if let Some(pattern) = &self.pattern {
            let by_pattern = |text: &[u8]| stamp::by_pattern(pattern, text);
            let found = by_pattern(&whole_stamp(record)).or_else(|| by_pattern(record.cell(TIME)));
            return Ok(found.map(|(nanoseconds, dated)| civil(nanoseconds, dated)));
        }
        if let Some(number) = self.number(record, TIME, Decimal::parse)? {
            return Ok(self.count(number, record));
        }
        let Some(written) = written(record) else { return Ok(None) };
        self.learn_order(written);
        if self.order.is_none() && written.date.is_some_and(Date::is_ambiguous) {
            return Err(Ambiguity::Order);
        }
        let day = (written.date, self.order.unwrap_or(Order::DayFirst));
        if day != self.day {
            (self.day, self.midnight) = (day, written.midnight(day.1));
        }
        let nanoseconds = self.midnight.map(|midnight| midnight + written.since_midnight());
        Ok(nanoseconds.map(|nanoseconds| civil(nanoseconds, written.date.is_some())))
    }

    /// A field above 12 settles the order. So does a midnight that is one period long in only one.
    fn learn_order(&mut self, written: CivilStamp) {
        let Some(date) = written.date.filter(|date| date.is_customary() && self.order.is_none())
        else {
            return;
        };
        let before = self.undecided.replace(written);
        let is_regular = |order| {
            let stamps =
                before.and_then(|before| before.nanoseconds(order)).zip(written.nanoseconds(order));
            stamps.is_some_and(|(before, now)| clock::is_one_period(now - before, self.period))
        };
        self.order =
            date.order().or(match (is_regular(Order::DayFirst), is_regular(Order::MonthFirst)) {
                (true, false) => Some(Order::DayFirst),
                (false, true) => Some(Order::MonthFirst),
                _ => None,
            });
    }
}

/// The unit in which `number` is a Unix stamp of our time. As seconds, the others are absurd.
fn unix_unit(number: Decimal) -> TimeUnit {
    [TimeUnit::Milliseconds, TimeUnit::Microseconds, TimeUnit::Nanoseconds]
        .into_iter()
        .find(|&unit| {
            number
                .nanoseconds(unit)
                .is_some_and(|stamp| (500_000_000..5_000_000_000).contains(&(stamp / SECOND)))
        })
        .unwrap_or(TimeUnit::Seconds)
}

fn written(record: &Record) -> Option<CivilStamp> {
    let written = CivilStamp::parse(record.cell(TIME))?;
    if !record.context.has_partner {
        return Some(written);
    }
    written.join(CivilStamp::parse(record.cell(PARTNER))?)
}

/// The stamp's text, with the date first where it takes two columns.
pub fn whole_stamp(record: &Record) -> Vec<u8> {
    let mut halves = [record.cell(TIME), record.cell(PARTNER)];
    halves.sort_by_key(|half| half.contains(&b':'));
    halves.join(&b' ').trim_ascii().to_vec()
}
