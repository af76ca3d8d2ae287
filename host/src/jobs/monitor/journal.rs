//! What the device reports while it watches, summed up in bounded memory and passed on as it comes.

use std::collections::BTreeMap;

use sdecert_core::monitor::Alarm;

use super::remote::Report;
use super::replay::COARSE;
use super::result::{Live, Raised, StateFindings, Trend};
use super::subject::Subject;
use super::table::Table;
use super::words;
use crate::failure::Result;
use crate::log::{Labels, Row, Stop};
use crate::output::report::Series;
use crate::reference::forecast::CAP;
use crate::reference::windows::Window;

/// The watched stretch of one state, for the page.
#[derive(Default)]
pub struct Pictures {
    pub readings: Series,
    pub tracked: Series,
    pub band: Series,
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
    /// Windows by the bits of their half-width, of which the band has finitely many.
    half_widths: BTreeMap<u32, u64>,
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
        mut report: Report,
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
        entry.tracked_hits += hit(wide(forecast.tracked_error) + rounding);
        entry.persistence_hits += hit(window.movement());
        entry.coarse += u64::from(rounding.abs() > COARSE * tolerance);
        entry.covered += u64::from(forecast.covered);
        entry.outside_envelope += u64::from(forecast.outside_envelope);
        *entry
            .half_widths
            .entry(forecast.half_width.unwrap_or(f32::INFINITY).to_bits())
            .or_default() += 1;
        if let Some(table) = &mut self.table {
            table.window(index, &report, row, labels)?;
        }
        if let Some(pictures) = self.pictures.get_mut(index) {
            pictures.add(row.seconds(), self.subjects[index].state.origin, &report);
        }
        entry.last = Some(report);
        Ok(())
    }

    pub fn alarm(&mut self, index: usize, alarm: Alarm, row: &Row, labels: &Labels) -> Result<()> {
        let (kind, meaning) = words::alarm(alarm);
        let raised = Raised {
            row: row.number,
            kind: kind.into(),
            time: labels.stamp(row),
            guarantee: alarm.has_guarantee(),
        };
        (self.announce)(&format!(
            "alarm at row {} ({}): {kind}: {} {meaning}",
            row.number, raised.time, self.subjects[index].state.name
        ))?;
        if let Some(table) = &mut self.table {
            table.alarm(index, kind, row, labels)?;
        }
        if let Some(pictures) = self.pictures.get_mut(index) {
            pictures.alarms.entry(kind).or_default().mark(row.seconds());
        }
        self.entries[index].alarms.push(raised);
        Ok(())
    }

    /// Adds what was watched to each state's findings.
    pub fn conclude(&self, states: &mut [StateFindings]) {
        for ((state, entry), subject) in states.iter_mut().zip(&self.entries).zip(&self.subjects) {
            (state.live, state.alarms) = (Some(entry.summary(subject)), Some(entry.alarms.clone()));
        }
    }
}

impl Entry {
    fn summary(&self, subject: &Subject) -> Live {
        let share = |count: u64| (self.windows > 0).then(|| count as f64 / self.windows as f64);
        let mut below = 0;
        let median = self.half_widths.iter().find(|&(_, count)| {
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
            windows: self.windows,
            hit_rate: share(self.hits),
            tracked_hit_rate: share(self.tracked_hits),
            persistence_hit_rate: share(self.persistence_hits),
            band_coverage: share(self.covered),
            no_forecast: share(
                self.half_widths.get(&f32::INFINITY.to_bits()).copied().unwrap_or(0),
            ),
            median_half_width: median
                .map(|(&bits, _)| f64::from(f32::from_bits(bits)))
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
