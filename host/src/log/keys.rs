//! What the keys of a model file say of a log. The compiler needs these without the reader.

use std::{fmt, str::FromStr};

/// The most columns in a log.
pub const MAX_COLUMNS: usize = 4096;

/// How a model file names a column.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Column {
    Named(String),
    /// Counted from 1.
    Place(usize),
}

impl Column {
    /// For where only text can stand, as in a TOML key or a flag: digits are a place.
    pub fn from_key(key: &str) -> Self {
        match key.parse() {
            Ok(place @ 1..=MAX_COLUMNS) => Self::Place(place),
            _ => key.into(),
        }
    }

    /// As a TOML key.
    #[cfg(feature = "cli")]
    pub fn key(&self) -> String {
        match self {
            Self::Named(name) => crate::text::toml_key(name),
            Self::Place(place) => place.to_string(),
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            Self::Place(_) => None,
        }
    }
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::Named(name.trim().to_owned())
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(&quoted(name)),
            Self::Place(place) => write!(f, "column {place}"),
        }
    }
}

/// The unit of a numeric time column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
pub enum TimeUnit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
    Minutes,
    Hours,
    Days,
}

/// Each unit with its spellings; the first is the model file's.
const SPELLINGS: [(TimeUnit, &[&str]); 7] = [
    (TimeUnit::Nanoseconds, &["ns", "nsec", "nanos", "nanoseconds"]),
    (TimeUnit::Microseconds, &["us", "µs", "μs", "usec", "micros", "microseconds"]),
    (TimeUnit::Milliseconds, &["ms", "msec", "millis", "milliseconds"]),
    (TimeUnit::Seconds, &["s", "sec", "secs", "seconds"]),
    (TimeUnit::Minutes, &["min", "mins", "minutes"]),
    (TimeUnit::Hours, &["h", "hr", "hours"]),
    (TimeUnit::Days, &["d", "days"]),
];

impl TimeUnit {
    pub fn all() -> impl Iterator<Item = Self> {
        SPELLINGS.into_iter().map(|(unit, _)| unit)
    }

    #[inline]
    pub fn nanoseconds(self) -> i128 {
        const SECOND: u64 = 1_000_000_000;
        [1, 1000, 1_000_000, SECOND, 60 * SECOND, 3600 * SECOND, 86_400 * SECOND][self as usize]
            .into()
    }

    /// The nanoseconds in one unit, as a factor and a power of ten.
    pub(super) fn scientific(self) -> (u32, u32) {
        match self {
            Self::Nanoseconds => (1, 0),
            Self::Microseconds => (1, 3),
            Self::Milliseconds => (1, 6),
            Self::Seconds => (1, 9),
            Self::Minutes => (6, 10),
            Self::Hours => (36, 11),
            Self::Days => (864, 11),
        }
    }

    /// The unit that ends a heading such as `Time [ms]`, `t_us` or `millis`.
    pub fn in_heading(heading: &str) -> Option<Self> {
        // `h:mm` and `y-m-d` describe a format, and `1/100 s` a multiple.
        if heading.contains(|c: char| c == ':' || c.is_ascii_digit()) {
            return None;
        }
        let word = heading.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty())?;
        word.to_lowercase().parse().ok()
    }
}

impl FromStr for TimeUnit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = SPELLINGS.into_iter().find(|(_, names)| names.contains(&text));
        found.map(|(unit, _)| unit).ok_or_else(|| {
            format!("{text:?} is not a unit of time; use ns, us, ms, s, min, h or d")
        })
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(SPELLINGS[*self as usize].1[0])
    }
}

/// What stands between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }
}

impl FromStr for DecimalMark {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "." => Ok(Self::Point),
            "," => Ok(Self::Comma),
            _ => Err(format!("{text:?} is not a decimal mark; use \".\" or \",\"")),
        }
    }
}

impl fmt::Display for DecimalMark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", char::from(self.byte()))
    }
}

/// Text from a log, shortened and made safe for a terminal.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let more = if text.chars().nth(SHOWN).is_some() { "…" } else { "" };
    format!("{:?}{more}", text.chars().take(SHOWN).collect::<String>())
}
