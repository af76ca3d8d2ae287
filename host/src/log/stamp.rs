//! Dates and times of day as they are written.

use jiff::fmt::strtime::BrokenDownTime;
use jiff::{Span, SpanRelativeTo, Timestamp, civil};

use super::number::Decimal;
use super::order::Order;
use super::{TimeUnit, spelling, zone};

pub const SECOND: i128 = 1_000_000_000;
pub const HOUR: i128 = 3600 * SECOND;
pub const DAY: i128 = 24 * HOUR;

/// A date as written, whose fields may be in several orders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Date {
    /// Its fields, each padded with spaces.
    fields: [[u8; 9]; 3],
    /// The `strptime` pattern for each [`Order`].
    patterns: &'static [&'static str; 3],
    /// What stands between the fields, if they are all numbers.
    mark: Option<u8>,
}

impl Date {
    /// The date that starts `text`, and what follows it.
    fn parse(mut text: &[u8]) -> Option<(Self, &[u8])> {
        let mut fields = [[b' '; 9]; 3];
        if let Some((digits, rest @ [b'T' | b' ' | b'_', ..])) = text.split_at_checked(8)
            && digits.iter().all(u8::is_ascii_digit)
        {
            fields[0][..8].copy_from_slice(digits);
            return Some((Self { fields, patterns: &["%Y%m%d "; 3], mark: None }, rest));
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
            ([4, 1 | 2, 1 | 2], Some(_)) => &["%Y %m %d "; 3],
            ([1 | 2, 1 | 2, 4], Some(_)) => &["%d %m %Y ", "%m %d %Y ", ""],
            ([2, 1 | 2, 2], Some(_)) => &["%d %m %y ", "%m %d %y ", "%y %m %d "],
            ([1, 1 | 2, 2], Some(_)) => &["%d %m %y ", "%m %d %y ", ""],
            ([2, 1 | 2, 1], Some(_)) => &["", "", "%y %m %d "],
            ([4, 0, 1 | 2], _) => &["%Y %b %d "; 3],
            ([1 | 2, 0, 4], _) => &["%d %b %Y "; 3],
            ([2, 0, 2], _) => &["%d %b %y ", "%d %b %y ", "%y %b %d "],
            ([1, 0, 2], _) => &["%d %b %y "; 3],
            ([0, 1 | 2, 4], _) => &["%b %d %Y "; 3],
            ([0, 1 | 2, 2], _) => &["%b %d %y "; 3],
            _ => return None,
        };
        Some((Self { fields, patterns, mark: mark.filter(|_| !shape.contains(&0)) }, text))
    }

    pub fn read(self, order: Order) -> Option<civil::Date> {
        civil::Date::strptime(self.patterns[order as usize], self.fields.as_flattened()).ok()
    }

    /// As in `01/02/2024`, where the order is a matter of custom.
    #[inline]
    pub fn is_customary(self) -> bool {
        self.patterns[0] != self.patterns[2]
    }

    pub fn has_points(self) -> bool {
        self.mark == Some(b'.')
    }

    /// `24-01-31` is as often an ISO date that lacks its century.
    pub fn has_year_last_by_custom(self) -> bool {
        self.mark != Some(b'-')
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
        let cell = match cell {
            [b'[', inner @ .., b']'] => inner.trim_ascii(),
            _ => spelling::unguarded(cell),
        };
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
    pub fn nanoseconds(self, order: Order) -> Option<i128> {
        Some(
            self.date.map_or(Some(0), |date| date.read(order).map(midnight))?
                + self.since_midnight(),
        )
    }

    pub fn since_midnight(self) -> i128 {
        self.time.unwrap_or(0)
    }
}

/// Whether a cell is a date, a time of day or an elapsed time with its clock.
pub fn is_stamp(cell: &[u8]) -> bool {
    CivilStamp::parse(cell).is_some() || cell.contains(&b':') && elapsed(cell).is_some()
}

/// The nanoseconds in `1 day, 2:03:04`, `1d 2h 3m 4s`, `P1DT2H3M4S` or `1.02:03:04`.
pub fn elapsed(cell: &[u8]) -> Option<i128> {
    let mut clock = cell;
    if let (Some(days), Some(b'.')) =
        (value(take(&mut clock, u8::is_ascii_digit)), clock.split_off_first())
        && clock.iter().filter(|&&byte| byte == b':').count() == 2
    {
        let time =
            time_of_day(clock, true).filter(|_| days < 100_000 && clock.get(2) == Some(&b':'));
        return Some(i128::from(days) * DAY + time?);
    }
    let span: Span = str::from_utf8(cell).ok()?.parse().ok()?;
    Some(span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.as_nanos())
}

/// Reads the year, month, day, hour, minute and second, as far as given.
pub fn by_fields<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<i128> {
    let mut fields = [0, SECOND, SECOND, 0, 0, 0];
    for (field, cell) in fields.iter_mut().zip(cells) {
        let plain: Vec<u8> =
            cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
        *field = Decimal::parse(&plain)?.nanoseconds(TimeUnit::Seconds)?;
    }
    let [year, month, day, hour, minute, second] = fields;
    let whole = |field: i128, most: i16| {
        i16::try_from(field / SECOND)
            .ok()
            .filter(|whole| field % SECOND == 0 && (0..=most).contains(whole))
    };
    let year = whole(year, 9999).map(|year| if year < 100 { 2000 + year } else { year })?;
    let date = civil::Date::new(year, whole(month, 12)? as i8, whole(day, 31)? as i8).ok()?;
    let minutes = 60 * whole(hour, 24)? + whole(minute, 59)?;
    (0..61 * SECOND)
        .contains(&second)
        .then(|| midnight(date) + i128::from(minutes) * 60 * SECOND + second)
}

/// The letters after a stamp, if only they keep it from being read.
pub fn unknown_zone(cell: &[u8]) -> Option<&[u8]> {
    let (stamp, letters) =
        cell.split_at(cell.iter().rposition(|byte| !byte.is_ascii_uppercase())? + 1);
    let is_zone = (3..=5).contains(&letters.len()) && zone::offset(letters).is_none();
    (is_zone && CivilStamp::parse(stamp.trim_ascii_end()).is_some()).then_some(letters)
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

pub fn midnight(date: civil::Date) -> i128 {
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
    match take(&mut text, u8::is_ascii_alphabetic) {
        b"" | b"Z" | b"z" | b"UTC" | b"GMT" => {}
        letters => return zone::offset(letters).filter(|_| text.is_empty()),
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
    matches!(text, [] | [b'[', .., b']'] | [b' ', b'A'..=b'Z', .., b'A'..=b'Z'])
        .then_some(sign * (60 * below(24, hours)? + minutes))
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
