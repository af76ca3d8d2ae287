//! Learns from a log's dates in which order they have the day, the month and the year.

use super::clock::is_one_period;
use super::stamp::{CivilStamp, DAY, Date};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Day,
    Month,
    Year,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::Day, Self::Month, Self::Year];

    /// Its value of `[time] format`.
    pub fn format(self) -> &'static str {
        ["day-first", "month-first", "year-first"][self as usize]
    }

    pub fn of_format(format: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|order| order.format() == format)
    }
}

/// Why a date cannot be read yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Open,
    /// Only the place of the year is open, and custom has it last.
    Year,
    /// Earlier dates were read by that custom, and wrongly.
    Misread,
}

/// The orders that the dates so far allow.
pub struct Orders {
    possible: Vec<Order>,
    pub assumes_year_last: bool,
    /// The last stamp whose order was open.
    before: Option<CivilStamp>,
    period: i128,
}

impl Orders {
    pub fn new(declared: Option<Order>, period: i128) -> Self {
        let possible = declared.map_or(Order::ALL.into(), |order| vec![order]);
        Self { possible, assumes_year_last: false, before: None, period }
    }

    pub fn settled(&self) -> Option<Order> {
        self.possible.first().copied().filter(|_| self.possible.len() == 1)
    }

    /// Takes in each stamp once, in the order of the rows.
    #[inline]
    pub fn learn(&mut self, now: CivilStamp) {
        if self.possible.len() > 1 && now.date.is_some_and(Date::is_customary) {
            let before = self.before.replace(now);
            if before.is_none_or(|before| before.date != now.date) {
                self.learn_from_new_date(before, now);
            }
        }
    }

    #[cold]
    fn learn_from_new_date(&mut self, before: Option<CivilStamp>, now: CivilStamp) -> Option<()> {
        let date = now.date?;
        let is_valid = |order| date.read(order).is_some();
        // A damaged day passes for a year.
        if before.is_some() && !is_valid(Order::Day) && !is_valid(Order::Month) {
            return None;
        }
        self.keep(is_valid);
        // No country writes the month first with points.
        if date.has_points() && is_valid(Order::Day) {
            self.keep(|order| order != Order::Month);
        }
        let (before, period) = (before?, self.period);
        let step = |order| Some(now.nanoseconds(order)? - before.nanoseconds(order)?);
        self.keep(|order| step(order).is_some_and(|step| is_one_period(step, period)));

        // Of the first and the last field, the one that stays is the year, unless the time of day
        // runs on as if a digit of the date were damaged.
        let keeps_year = |order| Some(date.read(order)?.year() == before.date?.read(order)?.year());
        let (first, last) =
            (keeps_year(Order::Year)?, keeps_year(Order::Day).or(keeps_year(Order::Month))?);
        let runs_on =
            period < DAY && is_one_period(now.since_midnight() - before.since_midnight(), period);
        if first != last && !runs_on {
            self.keep(|order| (order == Order::Year) == first);
        }
        Some(())
    }

    /// What no order passes says nothing.
    fn keep(&mut self, passes: impl Fn(Order) -> bool) {
        if self.possible.iter().any(|&order| passes(order)) {
            self.possible.retain(|&order| passes(order));
        }
    }

    /// Each way to read a date that is still possible.
    pub fn readings(&self, date: Date) -> impl Iterator<Item = (Order, jiff::civil::Date)> {
        self.possible.iter().filter_map(move |&order| Some((order, date.read(order)?)))
    }

    /// None for a date that is none.
    pub fn read(&self, date: Date) -> Result<Option<jiff::civil::Date>, Doubt> {
        if self.assumes_year_last && self.settled() == Some(Order::Year) {
            return Err(Doubt::Misread);
        }
        let mut readings = self
            .readings(date)
            .filter(|&(order, _)| order != Order::Year || !self.assumes_year_last);
        let Some((order, first)) = readings.next() else { return Ok(None) };
        match readings.find(|&(_, other)| other != first) {
            None if order == Order::Year && self.possible.len() > 1 && date.is_customary() => {
                Ok(None)
            }
            None => Ok(Some(first)),
            Some((Order::Year, _)) if date.has_year_last_by_custom() => Err(Doubt::Year),
            Some(_) => Err(Doubt::Open),
        }
    }
}
