//! Dates and times of day as they are written.

use jiff::fmt::strtime::BrokenDownTime;
use jiff::{Timestamp, civil};

pub const SECOND: i128 = 1_000_000_000;
pub const HOUR: i128 = 3600 * SECOND;
pub const DAY: i128 = 24 * HOUR;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

/// A date as written, of which the day and the month may be in either order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Date {
    /// Its fields, each padded with spaces.
    fields: [[u8; 9]; 3],
    /// The `strptime` pattern for each [`Order`].
    patterns: [&'static str; 2],
    has_points: bool,
}

impl Date {
    /// The date that starts `text`, and what follows it.
    fn parse(mut text: &[u8]) -> Option<(Self, &[u8])> {
        let mut fields = [[b' '; 9]; 3];
        if let Some((digits, rest @ [b'T' | b' ' | b'_', ..])) = text.split_at_checked(8)
            && digits.iter().all(u8::is_ascii_digit)
        {
            fields[0][..8].copy_from_slice(digits);
            return Some((Self { fields, patterns: ["%Y%m%d "; 2], has_points: false }, rest));
        }
        let (mut shape, mut marks) = ([0; 3], [&[][..]; 3]);
        for index in 0..3 {
            let mut field = take(&mut text, u8::is_ascii_digit);
            shape[index] = field.len();
            if field.is_empty() {
                field = month(take(&mut text, u8::is_ascii_alphabetic))?;
            }
            fields[index].get_mut(..field.len())?.copy_from_slice(field);
            marks[index] = take(&mut text, |byte| index < 2 && b"-/., ".contains(byte));
        }
        let mark = match (marks[0].trim_ascii_end(), marks[1]) {
            (&[first @ (b'-' | b'/' | b'.')], &[second]) if first == second => Some(first),
            _ => None,
        };
        // `%Y` would take a year of any length, so the digits in each field choose the pattern.
        let patterns = match (shape, mark) {
            ([4, 1 | 2, 1 | 2], Some(_)) => ["%Y %m %d "; 2],
            ([1 | 2, 1 | 2, 4], Some(_)) => ["%d %m %Y ", "%m %d %Y "],
            // In `24-01-31` even the place of the year is open.
            ([1 | 2, 1 | 2, 2], Some(b'/' | b'.')) => ["%d %m %y ", "%m %d %y "],
            ([4, 0, 1 | 2], _) => ["%Y %b %d "; 2],
            ([1 | 2, 0, 4], _) => ["%d %b %Y "; 2],
            ([1 | 2, 0, 2], _) => ["%d %b %y "; 2],
            ([0, 1 | 2, 4], _) => ["%b %d %Y "; 2],
            ([0, 1 | 2, 2], _) => ["%b %d %y "; 2],
            _ => return None,
        };
        Some((Self { fields, patterns, has_points: mark == Some(b'.') }, text))
    }

    fn read(self, order: Order) -> Option<civil::Date> {
        civil::Date::strptime(self.patterns[order as usize], self.fields.as_flattened()).ok()
    }

    /// As in `01/02/2024`, where the order is a matter of custom.
    pub fn is_customary(self) -> bool {
        self.patterns[0] != self.patterns[1]
    }

    /// The order, where the numbers or the marks show it.
    pub fn order(self) -> Option<Order> {
        match (self.read(Order::DayFirst), self.read(Order::MonthFirst)) {
            (None, Some(_)) => Some(Order::MonthFirst),
            (Some(_), None) => Some(Order::DayFirst),
            // No country writes the month first with points.
            (Some(_), Some(_)) if self.has_points => Some(Order::DayFirst),
            _ => None,
        }
    }

    /// Whether the order is open, and makes a difference.
    pub fn is_ambiguous(self) -> bool {
        self.is_customary()
            && self.order().is_none()
            && self.read(Order::DayFirst) != self.read(Order::MonthFirst)
    }
}

/// A date, a time of day, or both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CivilStamp {
    pub date: Option<Date>,
    /// Nanoseconds since midnight, less the offset from UTC.
    time: Option<i128>,
}

impl CivilStamp {
    pub fn parse(cell: &[u8]) -> Option<Self> {
        let (date, mut rest) =
            Date::parse(cell).map_or((None, cell), |(date, rest)| (Some(date), rest));
        take(&mut rest, |byte| date.is_some() && b"T_, ".contains(byte));
        let time = match (date, rest) {
            (Some(_), []) => None,
            _ => Some(time_of_day(rest, date.is_some())?),
        };
        Some(Self { date, time })
    }

    /// Joins a date to a time of day, in either order.
    pub fn join(self, other: Self) -> Option<Self> {
        let (date, time) = (self.date.xor(other.date)?, self.time.xor(other.time)?);
        Some(Self { date: Some(date), time: Some(time) })
    }

    /// Since 1970, or since midnight if there is no date.
    pub fn nanoseconds(self, custom: Order) -> Option<i128> {
        Some(self.midnight(custom)? + self.since_midnight())
    }

    pub fn midnight(self, custom: Order) -> Option<i128> {
        self.date.map_or(Some(0), |date| date.read(custom).map(midnight))
    }

    pub fn since_midnight(self) -> i128 {
        self.time.unwrap_or(0)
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

/// The first three letters of `word`, if it is all or the start of a month's name.
fn month(word: &[u8]) -> Option<&[u8]> {
    let short = word.get(..3)?;
    let month = BrokenDownTime::parse("%b", short).ok()?;
    let starts =
        |name: String| name.to_lowercase().as_bytes().starts_with(&word.to_ascii_lowercase());
    (word == short || month.to_string("%B").is_ok_and(starts)).then_some(short)
}

/// Nanoseconds since midnight, less the offset from UTC. Without a date, hours may pass 24 and
/// `12:34.5` is minutes and seconds.
///
/// `jiff` cannot serve here: it refuses `24:00`, `125:00:00` and `+1`, and reads `:60` as `:59`.
fn time_of_day(mut text: &[u8], dated: bool) -> Option<i128> {
    let clock = take(&mut text, |byte| matches!(byte, b'0'..=b':'));
    let fraction = take(&mut text, |byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
    let mut fields = clock.split(|&byte| byte == b':');
    let (mut hour, minutes, second) = match [(); 4].map(|()| fields.next()) {
        [Some(all), None, ..] if dated && all.len() == 6 => {
            (value(&all[..2])?, below(60, &all[2..4])?, below(61, &all[4..])?)
        }
        [Some(h), Some(m), Some(s), None] => (value(h)?, below(60, m)?, below(61, s)?),
        [Some(h), Some(m), None, _] if fraction.is_empty() => (value(h)?, below(60, m)?, 0),
        [Some(m), Some(s), None, _] if !dated => (0, value(m)?, below(60, s)?),
        _ => return None,
    };
    let nanoseconds = match fraction {
        [] => 0,
        [_, digits @ ..] if digits.iter().all(u8::is_ascii_digit) => {
            let kept = digits.len().min(9);
            value(&digits[..kept])? * 10i64.pow(9 - kept as u32)
        }
        _ => return None,
    };
    // Newer systems put a narrow no-break space before AM and PM.
    let spaced = text.trim_ascii_start();
    if let [half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M', rest @ ..] =
        spaced.strip_prefix("\u{202f}".as_bytes()).unwrap_or(spaced)
    {
        let afternoon = i64::from(half.eq_ignore_ascii_case(&b'p'));
        (hour, text) = ((1..=12).contains(&hour).then_some(hour % 12 + 12 * afternoon)?, rest);
    }
    let seconds = 60 * (60 * hour + minutes - offset(text.trim_ascii_start())?) + second;
    (!dated || hour <= 24).then(|| i128::from(seconds) * SECOND + i128::from(nanoseconds))
}

/// Minutes east of UTC.
fn offset(mut text: &[u8]) -> Option<i64> {
    if !matches!(take(&mut text, u8::is_ascii_alphabetic), b"" | b"Z" | b"z" | b"UTC" | b"GMT") {
        return None;
    }
    let sign = match text.split_off_first() {
        None => return Some(0),
        Some(b'+') => 1,
        Some(b'-') => -1,
        _ => return None,
    };
    let (hours, minutes) = match take(&mut text, |byte| matches!(byte, b'0'..=b':')) {
        [hours @ .., b':', m] => (hours, value(&[*m])?),
        [hours @ .., b':', m, n] => (hours, below(60, &[*m, *n])?),
        both @ [_, _, _, _] => (&both[..2], below(60, &both[2..])?),
        hours => (hours, 0),
    };
    // The name of a zone adds nothing to its offset.
    matches!(text, [] | [b'[', .., b']']).then_some(sign * (60 * below(24, hours)? + minutes))
}

/// Takes the bytes that are `wanted` from the start of `text`.
fn take<'a>(text: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| wanted(byte)).count());
    taken
}

fn value(digits: &[u8]) -> Option<i64> {
    let append = |value, digit: &u8| 10 * value + i64::from(digit - b'0');
    (1..=9).contains(&digits.len()).then(|| digits.iter().fold(0, append))
}

/// A field of one or two digits.
fn below(limit: i64, digits: &[u8]) -> Option<i64> {
    value(digits).filter(|&value| digits.len() <= 2 && value < limit)
}
