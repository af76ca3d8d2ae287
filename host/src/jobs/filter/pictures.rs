//! The charts of a filter's run: readings against the model, states with their bands, innovations.

use super::{Estimate, SensorFindings};
use crate::model::Equations;
use crate::output::report::{Axis, Chart, Page, Series, Tone};

/// A log of more than twice so many rows has its last ones drawn alone too.
const DETAIL: usize = 300;

/// One log, in bounded memory.
pub struct Pictures {
    name: String,
    calendar: bool,
    rows: usize,
    /// Each state's mean and band.
    states: Vec<[Series; 2]>,
    sensors: Vec<Traces>,
}

#[derive(Default)]
struct Traces {
    readings: Series,
    expected: Series,
    innovations: Series,
    /// Of a free run.
    errors: Series,
    /// The time, the reading and what was expected, in the last rows.
    latest: std::collections::VecDeque<[f64; 3]>,
}

impl Pictures {
    pub fn new(name: &str, calendar: bool, equations: &Equations) -> Self {
        let states = equations.states.iter().map(|_| Default::default()).collect();
        let sensors = equations.sensors.iter().map(|_| Traces::default()).collect();
        Self { name: name.to_owned(), calendar, rows: 0, states, sensors }
    }

    pub fn add(
        &mut self,
        time: f64,
        estimate: &Estimate,
        Equations { model, system, .. }: &Equations,
    ) {
        self.rows += 1;
        for (([line, band], &[mean, deviation]), state) in
            self.states.iter_mut().zip(&estimate.states).zip(&model.states)
        {
            let mean = mean + state.origin;
            line.push(time, mean);
            band.push_range(time, mean - 2.0 * deviation, mean + 2.0 * deviation);
        }
        for ((traces, sensed), sensor) in
            self.sensors.iter_mut().zip(&estimate.sensors).zip(&system.sensors)
        {
            let Some(reading) = sensed.reading else { continue };
            let before = sensed.innovation.map(|[error, _]| reading - error).or(sensed.expected);
            let [reading, expected] =
                [reading, before.unwrap_or(f64::NAN)].map(|x| x + sensor.origin);
            traces.readings.push(time, reading);
            traces.expected.push(time, expected);
            match sensed.innovation {
                Some([error, deviation]) => traces.innovations.push(time, error / deviation),
                None => traces.errors.push(time, reading - expected),
            }
            if traces.latest.len() == DETAIL {
                traces.latest.pop_front();
            }
            traces.latest.push_back([time, reading, expected]);
        }
    }

    pub fn draw(
        &self,
        page: &mut Page,
        Equations { model, .. }: &Equations,
        sensors: &[SensorFindings],
        named: bool,
    ) {
        let heading = |title: &str| {
            if named { format!("{title} in {}", self.name) } else { title.to_owned() }
        };
        let chart = |title: &str, y: Axis| Chart::new(title, Axis::time(self.calendar), y);
        page.heading(&heading("Readings"));
        for (traces, SensorFindings { name, unit, free_run, .. }) in
            self.sensors.iter().zip(sensors)
        {
            let label = if free_run.is_some() {
                "warm-up, then free run"
            } else {
                "expected, one step ahead"
            };
            let against = |title: &str, readings, expected| {
                chart(title, Axis::new(name, unit.as_deref()))
                    .readings("readings", readings)
                    .line(label, expected)
            };
            page.chart(against(name, &traces.readings, &traces.expected));
            let [mut readings, mut expected] = [(); 2].map(|()| Series::default());
            for &[time, reading, model] in &traces.latest {
                readings.push(time, reading);
                expected.push(time, model);
            }
            if self.rows > 2 * DETAIL {
                page.chart(against(
                    &format!("{name}: the last {} readings", traces.latest.len()),
                    &readings,
                    &expected,
                ));
            }
            let errors =
                chart(&format!("{name} less the free run"), Axis::new("error", unit.as_deref()));
            let when = if free_run.is_some() { " in the warm-up" } else { "" };
            let innovations =
                chart(&format!("Innovations of {name}{when}"), Axis::new("deviations", None));
            if free_run.is_some() {
                page.chart(errors.low().line("error", &traces.errors));
            }
            page.chart(
                innovations
                    .low()
                    .points("innovation", &traces.innovations)
                    .level("± 2", 2.0)
                    .level("± 2", -2.0),
            );
        }
        page.heading(&heading("States"));
        page.paragraph("A band is the model's opinion of its own error, if its equations and parameters are right. It is not certified.");
        for ([line, band], state) in self.states.iter().zip(&model.states) {
            let title = if state.measured {
                state.name.clone()
            } else {
                format!("{} (hidden)", state.name)
            };
            let chart = chart(&title, Axis::new(&state.name, state.unit.as_deref()));
            page.chart(chart.band("± 2 standard deviations", band).line("estimate", line));
        }
    }
}

pub fn draw_autocorrelations(page: &mut Page, sensors: &[SensorFindings]) {
    page.heading("Are the innovations white?");
    page.paragraph("If the model is right, about 19 of the 20 correlations lie between the lines.");
    for SensorFindings { name, innovations, .. } in
        sensors.iter().filter(|sensor| sensor.innovations.readings > 0)
    {
        let mut correlations = Series::default();
        (1..)
            .zip(&innovations.autocorrelation)
            .for_each(|(lag, &r)| correlations.push(f64::from(lag), r));
        let (title, chance) = (
            format!("Autocorrelation of the innovations of {name}"),
            1.96 / (innovations.readings as f64).sqrt(),
        );
        let chart =
            Chart::new(&title, Axis::new("lag", Some("readings")), Axis::new("correlation", None));
        page.chart(
            chart
                .low()
                .points("correlation", &correlations)
                .level("chance", chance)
                .level("chance", -chance),
        );
    }
}

/// A verdict on each sensor's innovations.
pub fn judge(page: &mut Page, sensors: &[SensorFindings]) {
    for SensorFindings { name, innovations, .. } in sensors {
        let tone = if innovations.look_right() { Tone::Good } else { Tone::Caution };
        page.verdict(tone, &innovations.in_words(name));
    }
}
