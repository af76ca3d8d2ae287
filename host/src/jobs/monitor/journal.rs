//! What the device reports while it watches, summed up in bounded memory and passed on as it comes.

use std::collections::BTreeMap;
use std::time::Duration;

use sdecert_core::monitor::{Alarm, Alarms};

use super::alarms;
use super::promise::Vouched;
use super::remote::Report;
use super::replay::COARSE;
use super::result::{Live, Raised, StateFindings, Trend};
use super::subject::Subject;
use super::table::Table;
use crate::failure::Result;
use crate::log::{Labels, Row, Stop};
use crate::output::report::Series;
use crate::reference::forecast::CAP;
use crate::reference::windows::Window;

/// Half-widths that differ only in so many last bits, or by a thousandth, are counted as one.
const BLURRED_BITS: u32 = 13;

/// The watched stretch of one state, for the page.
#[derive(Default)]
pub struct Pictures {
    pub readings: Series,
    pub tracked: Series,
    pub band: Series,
    /// The tracked errors that were vouched for and missed, and those that were not vouched for.
    pub broken: Series,
    pub abstained: Series,
    pub errors: Series,
    pub tracked_errors: Series,
    pub error_band: Series,
    pub drift: Series,
    pub trends: Vec<Series>,
    pub alarms: BTreeMap<&'static str, Series>,
}

/// How much of a watched window the host knows in the log's own numbers.
pub enum Seen<'a> {
    /// It began before this run.
    Nothing,
    /// Its lags did.
    Readings(&'a Window),
    Everything(&'a Window),
}

#[derive(Clone, Default)]
struct Entry {
    /// What the certified windows that are coarse add to a mean capped error.
    penalty: f64,
    coarse: u64,
    windows: u64,
    hits: u64,
    tracked_hits: u64,
    persistence_hits: u64,
    covered: u64,
    outside_envelope: u64,
    vouched: Vouched,
    disputed: u64,
    /// Windows by the leading bits of their half-width, with the widest of them.
    half_widths: BTreeMap<u32, (u64, f32)>,
    no_forecast: u64,
    last: Option<Report>,
    alarms: Vec<Raised>,
}

/// Indices are among the subjects.
pub struct Journal<'m> {
    subjects: Vec<Subject<'m>>,
    entries: Vec<Entry>,
    /// Empty unless there is to be a page.
    pub pictures: Vec<Pictures>,
    pub table: Option<Table<'m>>,
    /// Whether the log may never end, so that it is left once nobody hears the alarms.
    pub endless: bool,
    pub stop: Stop,
    /// How long a live stream may give no row.
    pub patience: Duration,
    /// Is told of each alarm at once.
    pub announce: fn(&str) -> Result<()>,
}

impl<'m> Journal<'m> {
    pub fn new(subjects: &[Subject<'m>], table: Option<Table<'m>>) -> Self {
        Self {
            subjects: subjects.into(),
            entries: vec![Entry::default(); subjects.len()],
            pictures: Vec::new(),
            table,
            endless: false,
            stop: Stop::default(),
            patience: Duration::MAX,
            announce: |_| Ok(()),
        }
    }

    /// Has the transferred errors count coarse windows as the certificates do.
    pub fn allow_for(&mut self, states: &[StateFindings]) {
        for (entry, state) in self.entries.iter_mut().zip(states) {
            entry.penalty =
                CAP * state.tolerance * state.coarse_windows as f64 / state.windows as f64;
        }
    }

    pub fn window(
        &mut self,
        index: usize,
        (mut report, vouched): (Report, bool),
        seen: Seen,
        row: &Row,
        labels: &Labels,
    ) -> Result<()> {
        let (entry, forecast) = (&mut self.entries[index], report.forecast);
        let tolerance = self.subjects[index].declared_tolerance();
        if let Some(drift) = report.drift.as_mut().filter(|_| entry.penalty > 0.0) {
            let bound = f64::from(drift.mean_error_at_most) + entry.penalty;
            drift.mean_error_at_most = (bound.min(CAP * tolerance) as f32).next_up();
        }
        let (error, movement) = (wide(forecast.error), wide(forecast.persistence_error));
        let certified = report.trends.iter().map(|trend| Some(trend.as_ref()?.certified.into()));
        // By how much the log's error exceeds the device's.
        let (window, rounding) = match (seen, certified.collect::<Option<Vec<f64>>>()) {
            (Seen::Nothing, _) => (Window { end: movement, ..Window::default() }, 0.0),
            (Seen::Everything(window), Some(deployed)) => {
                (*window, window.error(&deployed) - error)
            }
            (Seen::Everything(window) | Seen::Readings(window), _) => {
                (*window, window.movement() - movement)
            }
        };
        let hit = |error: f64| u64::from(window.is_hit(error, tolerance));
        entry.windows += 1;
        entry.hits += hit(error + rounding);
        let tracked_hit = hit(wide(forecast.tracked_error) + rounding);
        let kept = wide(forecast.tracked_error).abs() <= self.subjects[index].tolerance;
        entry.tracked_hits += tracked_hit;
        entry.vouched.add(vouched, kept);
        entry.disputed += tracked_hit ^ u64::from(kept);
        entry.persistence_hits += hit(window.movement());
        entry.coarse += u64::from(rounding.abs() > COARSE * tolerance);
        entry.covered += u64::from(forecast.covered);
        entry.outside_envelope += u64::from(forecast.outside_envelope);
        entry.no_forecast += u64::from(forecast.half_width.is_none());
        let half_width = forecast.half_width.unwrap_or(f32::INFINITY);
        let alike = entry.half_widths.entry(half_width.to_bits() >> BLURRED_BITS).or_default();
        *alike = (alike.0 + 1, alike.1.max(half_width));
        if let Some(table) = &mut self.table {
            table.window(index, &report, vouched, row, labels)?;
        }
        if let Some(pictures) = self.pictures.get_mut(index) {
            pictures.add(row.seconds(), self.subjects[index].state.origin, &report);
            match (vouched, kept) {
                (true, true) => {}
                (true, false) => pictures.broken.push(row.seconds(), wide(forecast.tracked_error)),
                (false, _) => pictures.abstained.push(row.seconds(), wide(forecast.tracked_error)),
            }
        }
        entry.last = Some(report);
        Ok(())
    }

    /// `row` is the last one read: a stream can fall silent before its first.
    pub fn alarm(
        &mut self,
        index: usize,
        alarm: Alarm,
        row: Option<&Row>,
        labels: &Labels,
    ) -> Result<()> {
        let (kind, meaning) = alarms::describe(alarm);
        let raised = Raised {
            row: row.map_or(0, |row| row.number),
            kind: kind.into(),
            time: row.map_or("the start".to_owned(), |row| labels.stamp(row)),
            guarantee: alarm.has_guarantee(),
        };
        (self.announce)(&format!(
            "alarm at row {} ({}): {kind}: {} {meaning}",
            raised.row, raised.time, self.subjects[index].state.name
        ))?;
        if let Some(table) = &mut self.table {
            table.alarm(index, kind, row, labels)?;
        }
        if let Some((pictures, row)) = self.pictures.get_mut(index).zip(row) {
            pictures.alarms.entry(kind).or_default().mark(row.seconds());
        }
        self.entries[index].alarms.push(raised);
        Ok(())
    }

    /// Tells of the alarms that are `active` as the watch begins.
    pub fn recall(&self, active: &[Alarms]) -> Result<()> {
        for (subject, active) in self.subjects.iter().zip(active) {
            for (kind, meaning) in active.iter().map(alarms::describe) {
                (self.announce)(&format!(
                    "alarm still active: {kind}: {} {meaning}",
                    subject.state.name
                ))?;
            }
        }
        Ok(())
    }

    /// Adds what was watched to each state's findings, and the alarms that are `active` at the end.
    pub fn conclude(&self, states: &mut [StateFindings], active: &[Alarms]) {
        for (index, (state, entry)) in states.iter_mut().zip(&self.entries).enumerate() {
            state.live = Some(entry.summary(&self.subjects[index]));
            state.alarms = Some(entry.alarms.clone());
            state.active_alarms =
                Some(active[index].iter().map(|alarm| alarms::describe(alarm).0).collect());
        }
    }
}

impl Entry {
    fn summary(&self, subject: &Subject) -> Live {
        let share = |count: u64| (self.windows > 0).then(|| count as f64 / self.windows as f64);
        let mut below = 0;
        let median = self.half_widths.values().find(|(count, _)| {
            below += count;
            2 * below > self.windows
        });
        let drift = self.last.as_ref().and_then(|last| last.drift);
        let trends = self.last.iter().flat_map(|last| last.trends.iter().zip(&subject.parameters));
        let trends = trends.filter_map(|(trend, parameter)| {
            trend.map(|trend| Trend {
                name: parameter.name.clone(),
                certified: trend.certified.into(),
                tracked: trend.tracked.into(),
                identified: trend.tracked_is_identified,
            })
        });
        Live {
            vouched: Some(self.vouched),
            windows: self.windows,
            disputed_windows: self.disputed,
            hit_rate: share(self.hits),
            tracked_hit_rate: share(self.tracked_hits),
            persistence_hit_rate: share(self.persistence_hits),
            band_coverage: share(self.covered),
            no_forecast: share(self.no_forecast),
            median_half_width: median
                .map(|&(_, widest)| f64::from(widest))
                .filter(|x| x.is_finite()),
            outside_envelope: share(self.outside_envelope),
            coarse_windows: self.coarse,
            drift: drift.map(|drift| drift.distance.into()),
            // For a sensor it would be of a linearised forecaster that nobody uses.
            tracked_mean_error_at_most: drift
                .filter(|_| !subject.is_sensor())
                .map(|drift| drift.mean_error_at_most.into()),
            trends: trends.collect(),
        }
    }
}

impl Pictures {
    fn add(&mut self, time: f64, origin: f64, report: &Report) {
        let forecast = &report.forecast;
        let (reading, half_width) =
            (origin + f64::from(forecast.reading), wide(forecast.half_width));
        let tracked = reading - wide(forecast.tracked_error);

        self.tracked.push(time, tracked);
        self.band.push_range(time, tracked - half_width, tracked + half_width);
        self.errors.push(time, wide(forecast.error));
        self.tracked_errors.push(time, wide(forecast.tracked_error));
        self.error_band.push_range(time, -half_width, half_width);
        self.drift.push(time, wide(report.drift.map(|drift| drift.distance)));
        self.trends.resize_with(report.trends.len(), Series::default);
        for (series, trend) in self.trends.iter_mut().zip(&report.trends) {
            series.push(time, wide(trend.map(|trend| trend.tracked)));
        }
    }
}

/// NaN is no hit, and leaves a gap in a series.
fn wide(value: Option<f32>) -> f64 {
    value.map_or(f64::NAN, f64::from)
}
