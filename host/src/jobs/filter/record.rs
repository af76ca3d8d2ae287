//! A run of a filter, summed up in bounded memory.

use sdecert_core::filter::Restart;
use serde::Serialize;

use super::pictures::{self, Pictures};
use super::whiteness::{Innovations, Whiteness};
use super::{Estimate, Sensed};
use crate::failure::{Failure, Result};
use crate::log::Place;
use crate::model::{Equations, Sensor};
use crate::output::report::Page;

/// The page draws no more logs than this.
const MOST_DRAWN: usize = 4;

pub struct Record<'m> {
    equations: &'m Equations<'m>,
    draws: bool,
    rows: u64,
    /// Rows that came before every input had had a value.
    waiting: u64,
    /// For each cause, how many there were, and the first.
    restarts: Vec<(Restart, u64, Place)>,
    sensors: Vec<Sums>,
    logs: Vec<Pictures>,
}

#[derive(Default, Clone)]
struct Sums {
    whiteness: Whiteness,
    /// Innovations whose reading f32 may have rounded by over a quarter of their deviation.
    coarse: u64,
    /// Of the readings that the filter was not shown: their count, mean, sum of squares about that
    /// mean, and sum of squared errors.
    unseen: u64,
    mean: f64,
    squares: f64,
    squared_errors: f64,
}

#[derive(Debug, Serialize)]
pub struct SensorFindings {
    pub name: String,
    pub unit: Option<String>,
    pub innovations: Innovations,
    #[serde(flatten)]
    pub free_run: Option<FreeRun>,
}

/// Over the readings that the filter was not shown.
#[derive(Debug, Serialize)]
pub struct FreeRun {
    pub scored: u64,
    /// Null if the sensor's equation was undefined at any of them.
    pub rms_error: Option<f64>,
    /// Their standard deviation: the error of the best constant.
    pub deviation: f64,
}

impl<'m> Record<'m> {
    /// It keeps pictures only if it `draws`.
    pub fn new(equations: &'m Equations, draws: bool) -> Self {
        let sensors = vec![Sums::default(); equations.sensors.len()];
        Self {
            equations,
            draws,
            rows: 0,
            waiting: 0,
            restarts: Vec::new(),
            sensors,
            logs: Vec::new(),
        }
    }

    /// The rows from here on are of another experiment.
    pub fn begin(&mut self, name: &str, calendar: bool) {
        self.sensors.iter_mut().for_each(|sums| sums.whiteness.interrupt());
        self.draws &= self.logs.len() < MOST_DRAWN;
        self.logs.extend(self.draws.then(|| Pictures::new(name, calendar, self.equations)));
    }

    pub fn add(&mut self, seconds: f64, estimate: &Estimate, place: impl FnOnce() -> Place) {
        self.rows += 1;
        if estimate.states.is_empty() {
            self.waiting += 1;
            return;
        }
        if let Some(cause) = estimate.restart {
            match self.restarts.iter_mut().find(|(known, ..)| *known == cause) {
                Some((_, count, _)) => *count += 1,
                None => self.restarts.push((cause, 1, place())),
            }
        }
        self.sensors.iter_mut().zip(&estimate.sensors).for_each(|(sums, sensed)| sums.add(sensed));
        if let Some(pictures) = self.logs.last_mut().filter(|_| self.draws) {
            pictures.add(seconds, estimate, self.equations);
        }
    }

    pub fn restarts(&self) -> u64 {
        self.restarts.iter().map(|(_, count, _)| count).sum()
    }

    /// Refuses a run that was mostly restarts: its estimates are little more than the readings.
    pub fn check_restarts(&self) -> Result<()> {
        match self.restarts.iter().max_by_key(|(_, count, _)| *count) {
            Some(most) if 2 * self.restarts() >= self.rows.max(8) => Err(Failure::input(format!(
                "{}: {}",
                self.equations.model.file,
                restarts_in_words(most)
            ))),
            _ => Ok(()),
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self.restarts.iter().map(restarts_in_words).collect();
        if self.waiting > 0 {
            warnings.push(format!(
                "the first {} rows are passed over, since an input had no value yet",
                self.waiting
            ));
        }
        for (sums, Sensor { name, .. }) in self.sensors.iter().zip(&self.equations.system.sensors) {
            if sums.coarse > 0 {
                warnings.push(format!(
                    "{} readings of {name} are too large for a device's f32 to hold their noise; give it and the \
                     states that it reads an `origin` near their values",
                    sums.coarse
                ));
            }
        }
        warnings
    }

    pub fn sensors(&self) -> Vec<SensorFindings> {
        let findings = |(sums, sensor): (&Sums, &Sensor)| {
            let root_mean = |sum: f64| (sum / sums.unseen as f64).sqrt();
            let rms_error = Some(root_mean(sums.squared_errors)).filter(|error| error.is_finite());
            let free_run =
                FreeRun { scored: sums.unseen, rms_error, deviation: root_mean(sums.squares) };
            SensorFindings {
                name: sensor.name.clone(),
                unit: sensor.unit.clone(),
                innovations: sums.whiteness.summary(),
                free_run: (sums.unseen > 0).then_some(free_run),
            }
        };
        self.sensors.iter().zip(&self.equations.system.sensors).map(findings).collect()
    }

    pub fn draw(&self, page: &mut Page) {
        let sensors = self.sensors();
        for log in &self.logs {
            log.draw(page, self.equations, &sensors, self.logs.len() > 1);
        }
        if !self.draws {
            page.paragraph(&format!("Only the first {MOST_DRAWN} logs are drawn."));
        }
        pictures::draw_autocorrelations(page, &sensors);
    }
}

impl Sums {
    fn add(&mut self, &Sensed { reading, expected, innovation }: &Sensed) {
        let Some(reading) = reading else { return };
        if let Some([error, deviation]) = innovation {
            self.whiteness.add(error / deviation);
            let rounding =
                f64::from(f32::EPSILON) / 2.0 * reading.abs().min((reading - error).abs());
            self.coarse += u64::from(4.0 * rounding > deviation);
        } else {
            // Welford's update.
            self.unseen += 1;
            let before = reading - self.mean;
            self.mean += before / self.unseen as f64;
            self.squares += before * (reading - self.mean);
            self.squared_errors += (reading - expected.unwrap_or(f64::NAN)).powi(2);
        }
    }
}

fn restarts_in_words((cause, count, first): &(Restart, u64, Place)) -> String {
    let times = if *count == 1 { "once,".to_owned() } else { format!("{count} times, first") };
    format!("the states were restarted {times} at {first}, because {}", why(*cause))
}

/// A restart's cause, with its cure.
pub fn why(restart: Restart) -> &'static str {
    match restart {
        Restart::ClockReset => "the clock stepped back",
        Restart::Gap => {
            "a step was too long to integrate; if it is no gap, check `period` and the time constants"
        }
        Restart::Stiff => {
            "the model is too stiff: a time constant is under 1/128 of a step; mend its parameter, or replace that \
             state by the value at which it settles"
        }
        _ => {
            "the filter diverged: an equation is unstable or undefined; check its signs, the parameters and `initial`"
        }
    }
}
