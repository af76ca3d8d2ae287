//! Dates and times of day as they are written.

use jiff::fmt::strtime::BrokenDownTime;
use jiff::{Timestamp, civil};

pub const SECOND: i128 = 1_000_000_000;
pub const HOUR: i128 = 3600 * SECOND;
pub const DAY: i128 = 24 * HOUR;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

/// A date whose `fields` are the day and the month in some order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Date {
    year: i16,
    fields: [i8; 2],
    /// Where the spelling or the numbers show it.
    pub order: Option<Order>,
    /// As in `01/02/2024`, where the order is a matter of custom.
    pub is_customary: bool,
}

impl Date {
    /// Whether the order makes a difference.
    pub fn is_ambiguous(self) -> bool {
        self.order.is_none() && self.fields[0] != self.fields[1]
    }

    fn midnight(self, custom: Order) -> Option<i128> {
        let order = self.order.filter(|_| !self.is_customary).unwrap_or(custom);
        let [month, day] = match (order, self.fields) {
            (Order::DayFirst, [day, month]) | (Order::MonthFirst, [month, day]) => [month, day],
        };
        civil::Date::new(self.year, month, day).ok().map(midnight)
    }
}

/// A date, a time of day, or both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Written {
    pub date: Option<Date>,
    /// Nanoseconds since midnight, less the offset from UTC.
    time: Option<i128>,
}

impl Written {
    pub fn parse(cell: &[u8]) -> Option<Self> {
        let mut text = Scanner(cell);
        let date = text.attempt(Scanner::date);
        if date.is_some() {
            text.skip(b"T_, ");
        }
        let time = text.attempt(|text| text.time(date.is_some()));
        (text.0.is_empty() && !cell.is_empty()).then_some(Self { date, time })
    }

    /// Joins a date to a time of day, in either order.
    pub fn join(self, other: Self) -> Option<Self> {
        let (date, time) = (self.date.xor(other.date)?, self.time.xor(other.time)?);
        Some(Self { date: Some(date), time: Some(time) })
    }

    /// Since 1970, or since midnight if there is no date.
    pub fn nanoseconds(self, custom: Order) -> Option<i128> {
        Some(self.date.map_or(Some(0), |date| date.midnight(custom))? + self.time.unwrap_or(0))
    }
}

/// Reads `cell` by a `strptime` pattern. Also says whether it held a date.
pub fn by_pattern(pattern: &str, cell: &[u8]) -> Option<(i128, bool)> {
    let fields = BrokenDownTime::parse(pattern, cell).ok()?;
    if let Ok(instant) = fields.to_timestamp() {
        return Some((instant.as_nanosecond(), true));
    }
    let time = fields.to_time().ok()?.duration_since(civil::Time::midnight()).as_nanos();
    match fields.to_date() {
        Ok(date) => Some((midnight(date) + time, true)),
        Err(_) if fields.year().is_none() && fields.day().is_none() => Some((time, false)),
        Err(_) => None,
    }
}

/// The date and time so many nanoseconds after 1970 began.
pub fn civil_time(nanoseconds: i128) -> Option<civil::DateTime> {
    let range = Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond();
    let instant = range.contains(&nanoseconds).then(|| Timestamp::from_nanosecond(nanoseconds))?;
    Some(jiff::tz::Offset::UTC.to_datetime(instant.ok()?))
}

fn midnight(date: civil::Date) -> i128 {
    date.duration_since(civil::date(1970, 1, 1)).as_nanos()
}

/// The text still to be read.
#[derive(Clone, Copy)]
struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    /// Moves on only if `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        taken
    }

    #[inline]
    fn skip(&mut self, bytes: &[u8]) {
        self.take_while(|byte| is_among(*byte, bytes));
    }

    #[inline]
    fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (&first, rest) = self.0.split_first().filter(|(first, _)| is_among(**first, bytes))?;
        self.0 = rest;
        Some(first)
    }

    /// Up to nine digits, and how many they are.
    #[inline]
    fn number(&mut self) -> Option<(i32, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        (1..=9).contains(&digits.len()).then(|| (value_of(digits), digits.len()))
    }

    #[inline]
    fn below(&mut self, limit: i32) -> Option<i32> {
        self.number().filter(|&(value, width)| width <= 2 && value < limit).map(|(value, _)| value)
    }

    fn month_name(&mut self) -> Option<i32> {
        let word = self.take_while(u8::is_ascii_alphabetic);
        let starts = |name: &&str| {
            name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let index = MONTHS.iter().position(starts).filter(|_| word.len() >= 3)?;
        self.skip(b"-/. ");
        Some(index as i32 + 1)
    }

    fn year(&mut self) -> Option<i32> {
        match self.number()? {
            (year, 4) => Some(year),
            (year, 2) => Some(year + if year < 69 { 2000 } else { 1900 }),
            _ => None,
        }
    }

    fn date(&mut self) -> Option<Date> {
        let date = |year: i32, fields: [i32; 2], order, is_customary| {
            let fields = [fields[0].try_into().ok()?, fields[1].try_into().ok()?];
            Some(Date { year: year.try_into().ok()?, fields, order, is_customary })
        };
        let known = |year, month, day| date(year, [month, day], Some(Order::MonthFirst), false);
        let Some((first, width)) = self.attempt(Self::number) else {
            let (month, day) = (self.month_name()?, self.below(32)?);
            self.skip(b"-/, ");
            return known(self.year()?, month, day);
        };
        if width == 8 && matches!(self.0, [b'T' | b' ' | b'_', ..]) {
            return known(first / 10_000, first / 100 % 100, first % 100);
        }
        let mark = self.one_of(b"-/. ")?;
        self.skip(b" ");
        let Some(second) = self.attempt(|text| text.below(32)) else {
            let month = self.month_name()?;
            return match width {
                4 => known(first, month, self.below(32)?),
                _ => known(self.year()?, month, first),
            };
        };
        self.one_of(&[mark]).filter(|_| mark != b' ')?;
        if width == 4 {
            return known(first, second, self.below(32)?);
        }
        // In `24-01-31` even the place of the year is open.
        let has_full_year = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count() == 4;
        let year = self.year().filter(|_| has_full_year || mark != b'-')?;
        let order = match (first, second) {
            (_, 13..) => Some(Order::MonthFirst),
            (13.., _) => Some(Order::DayFirst),
            // No country writes the month first with points.
            _ => (mark == b'.').then_some(Order::DayFirst),
        };
        date(year, [first, second], order, true)
    }

    /// Without a date, hours may pass 24 and `12:34.5` is minutes and seconds.
    fn time(&mut self, dated: bool) -> Option<i128> {
        let (first, width) = self.number()?;
        let [mut hour, minute, second] = if dated && width == 6 {
            [first / 10_000, first / 100 % 100, first % 100]
        } else {
            self.one_of(b":")?;
            let middle = self.below(60)?;
            match self.one_of(b":") {
                Some(_) => [first, middle, self.below(61)?],
                None if matches!(self.0, [b'.' | b',', ..]) && !dated => [0, first, middle],
                None if matches!(self.0, [b'.' | b',', ..]) => return None,
                None => [first, middle, 0],
            }
        };
        let fraction = if self.one_of(b".,").is_some() { self.fraction()? } else { 0 };
        if let Some(afternoon) = self.attempt(Self::meridiem) {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * i32::from(afternoon))?;
        }
        if dated && (hour > 24 || minute > 59 || second > 60) {
            return None;
        }
        let minutes = 60 * i128::from(hour) + i128::from(minute - self.offset()?);
        Some((60 * minutes + i128::from(second)) * SECOND + i128::from(fraction))
    }

    /// In nanoseconds.
    fn fraction(&mut self) -> Option<i32> {
        let digits = self.take_while(u8::is_ascii_digit);
        let kept = digits.len().min(9);
        (kept > 0).then(|| value_of(&digits[..kept]) * 10i32.pow(9 - kept as u32))
    }

    fn meridiem(&mut self) -> Option<bool> {
        // Newer systems put a narrow no-break space here.
        self.skip(" \u{202f}".as_bytes());
        let half = self.one_of(b"aApP")?;
        self.one_of(b"mM").map(|_| half.eq_ignore_ascii_case(&b'p'))
    }

    /// Minutes east of UTC.
    fn offset(&mut self) -> Option<i32> {
        self.skip(b" ");
        let zone = self.take_while(u8::is_ascii_alphabetic);
        if !matches!(zone, b"" | b"Z" | b"z" | b"UTC" | b"GMT") {
            return None;
        }
        let Some(sign) = self.one_of(b"+-") else { return Some(0) };
        let (hours, minutes) = match self.number()? {
            (both, 4) => (both / 100, both % 100),
            (hours, _) if self.one_of(b":").is_some() => (hours, self.below(60)?),
            (hours, _) => (hours, 0),
        };
        // The name of a zone adds nothing to its offset.
        if matches!(self.0, [b'[', .., b']']) {
            self.0 = &[];
        }
        (hours < 24 && minutes < 60)
            .then(|| (60 * hours + minutes) * if sign == b'-' { -1 } else { 1 })
    }
}

fn value_of(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |value, digit| 10 * value + i32::from(digit - b'0'))
}

#[inline]
#[expect(clippy::manual_contains, reason = "`contains` calls a search made for long slices")]
fn is_among(byte: u8, bytes: &[u8]) -> bool {
    bytes.iter().any(|&other| other == byte)
}
