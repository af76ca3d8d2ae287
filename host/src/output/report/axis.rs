//! Axes: their titles, their ticks and the labels of those.

use std::ops::Range;

use jiff::Timestamp;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;

/// What an axis measures.
#[derive(Debug, Clone)]
pub enum Axis {
    Titled(String),
    Seconds,
    Calendar,
}

impl Axis {
    pub fn new(name: &str, unit: Option<&str>) -> Self {
        Self::Titled(unit.map_or(name.to_owned(), |unit| format!("{name} ({unit})")))
    }

    /// Seconds; on a `calendar` they count from 1970 and are shown as dates.
    pub fn time(calendar: bool) -> Self {
        if calendar { Self::Calendar } else { Self::Seconds }
    }

    /// Lays at most about `ticks` round values over `range`.
    pub(super) fn scale(&self, range: Range<f64>, ticks: u32) -> Scale {
        let least_step = (range.end - range.start) / f64::from(ticks);
        let in_units = |title: &str, unit: f64| {
            let step = round_step(least_step / unit);
            let size = range.start.abs().max(range.end.abs()) / unit;
            Scale::new(title, &range, step * unit, |value| label(value / unit, step, size))
        };
        match self {
            Self::Titled(title) => in_units(title, 1.0),
            Self::Calendar if let Some(scale) = calendar(&range, least_step) => scale,
            _ if least_step > DAY => in_units("time (days)", DAY),
            _ if least_step > HOUR => in_units("time (h)", HOUR),
            _ => in_units("time (s)", 1.0),
        }
    }
}

/// An axis laid over a range.
#[derive(Debug, Clone)]
pub(super) struct Scale {
    pub title: String,
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    fn new(title: &str, range: &Range<f64>, step: f64, label: impl Fn(f64) -> String) -> Self {
        let first = (range.start / step).ceil();
        // Adding zero turns a negative zero into a plain one.
        let values = (0..32).map(|count| (first + f64::from(count)) * step + 0.0);
        let ticks =
            values.take_while(|&value| value <= range.end).map(|value| (value, label(value)));
        Self { title: title.to_owned(), range: range.clone(), ticks: ticks.collect() }
    }

    pub fn label(&self, value: f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.0 == value)
            .map(|tick| tick.1.clone())
            .unwrap_or_default()
    }
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let share = (value - self.range.start) / (self.range.end - self.range.start);
        from + (share.clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_main_grid = !hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| is_main_grid).map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

/// The first of 1, 2, 5, 10, 20, … that is at least `least`.
fn round_step(least: f64) -> f64 {
    let decade = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|lead| lead * decade)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * decade)
}

/// With just the digits that tell ticks `step` apart, on an axis that reaches `size`.
fn label(value: f64, step: f64, size: f64) -> String {
    let decade = |value: f64| (value.abs().log10() + 1e-9).floor();
    let text = if value == 0.0 {
        "0".to_owned()
    } else if (1e-4..1e9).contains(&size) {
        format!("{value:.*}", (-decade(step)).max(0.0) as usize)
    } else {
        format!("{value:.*e}", (decade(value) - decade(step)).max(0.0) as usize)
    };
    text.replace('-', "−")
}

/// None beyond the years that have a calendar.
fn calendar(range: &Range<f64>, least_step: f64) -> Option<Scale> {
    let show = |seconds: f64, pattern: &str| {
        let instant = Timestamp::from_millisecond((seconds * 1e3).round() as i64).ok()?;
        Some(instant.strftime(pattern).to_string())
    };
    let sixtieths = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0];
    let mut steps = (sixtieths.into_iter().chain(sixtieths.map(|count| count * MINUTE))).chain(
        [1.0, 2.0, 3.0, 6.0, 12.0, 24.0, 48.0, 72.0, 168.0, 336.0].map(|count| count * HOUR),
    );
    let step = match least_step {
        ..0.5 => round_step(least_step.max(1e-3)),
        _ => steps
            .find(|&step| step >= least_step)
            .unwrap_or_else(|| round_step(least_step / DAY) * DAY),
    };
    let days = [show(range.start, "%Y-%m-%d")?, show(range.end, "%Y-%m-%d")?];
    let pattern = match step {
        ..1.0 => "%H:%M:%S%.3f",
        ..MINUTE => "%H:%M:%S",
        ..DAY if days[0] == days[1] => "%H:%M",
        ..DAY => "%-d %b %H:%M",
        _ if step < 30.0 * DAY => "%-d %b",
        _ => "%Y-%m-%d",
    };
    let title = if days[0] == days[1] {
        format!("time on {}", days[0])
    } else {
        format!("time, {}", days.join(" to "))
    };
    Some(Scale::new(&title, range, step, |seconds| show(seconds, pattern).unwrap_or_default()))
}
