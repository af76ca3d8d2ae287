//! What is true of a log, by the manual alone. Its decimals are read into integers, so no
//! difference is rounded, and nothing here comes from the crates under test.

use super::plant::Plant;

/// A number as written, in units of 10⁻¹².
pub fn exact(text: &str) -> i128 {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    format!("{whole}{fraction:0<12.12}").parse().unwrap()
}

pub fn real(exact: i128) -> f64 {
    exact as f64 / 1e12
}

/// The time, the reading and the input of each row.
pub fn rows(log: &str) -> Vec<[i128; 3]> {
    let row = |line: &str| line.split(',').map(exact).collect::<Vec<_>>().try_into().unwrap();
    log.lines().skip(1).map(row).collect()
}

pub struct Window {
    pub seconds: f64,
    pub movement: f64,
    /// The terms of `gain` and `loss`, summed over its steps.
    pub features: [f64; 2],
}

pub fn windows(plant: &Plant, log: &str) -> Vec<Window> {
    let (rows, period) = (rows(log), exact(&plant.period.to_string()));
    let [x0, u0] = [plant.state, plant.input].map(|signal| exact(&plant.level(signal)));
    let (mut windows, mut start, mut driven) = (Vec::new(), rows[0], 0.0);
    for pair in rows.windows(2) {
        let ([before, _, u], end) = (pair[0], pair[1]);
        let (step, span) = (end[0] - before, end[0] - start[0]);
        driven += real(u - u0) * real(step);
        if 2 * step < 3 * period {
            if 2 * span < (2 * i128::from(plant.horizon) - 1) * period {
                continue;
            }
            let (seconds, movement) = (real(span), real(end[1] - start[1]));
            let features = [driven, real(x0 - start[1]) * seconds];
            windows.push(Window { seconds, movement, features });
        }
        (start, driven) = (end, 0.0);
    }
    windows
}

/// The sizes of one forecaster's errors.
pub struct Errors(pub Vec<f64>);

impl Errors {
    pub fn of(windows: &[Window], [gain, loss]: [f64; 2]) -> Self {
        let error = |w: &Window| (w.movement - gain * w.features[0] - loss * w.features[1]).abs();
        Self(windows.iter().map(error).collect())
    }

    pub fn hit_rate(&self, tolerance: f64) -> f64 {
        self.mean(|error| f64::from(error <= tolerance))
    }

    pub fn capped(&self, tolerance: f64) -> f64 {
        self.mean(|error| error.min(2.0 * tolerance))
    }

    pub fn rms(&self) -> f64 {
        self.mean(|error| error * error).sqrt()
    }

    /// Of a forecast that is normal about this one, with a deviation for each window.
    pub fn drawn_hit_rate(&self, deviations: impl Iterator<Item = f64>, tolerance: f64) -> f64 {
        let below = |z: f64| libm::erfc(-z / 2f64.sqrt()) / 2.0;
        let chance = |(e, s): (&f64, f64)| match s > 0.0 {
            true => below((tolerance - e) / s) - below((-tolerance - e) / s),
            false => f64::from(*e <= tolerance),
        };
        self.0.iter().zip(deviations).map(chance).sum::<f64>() / self.0.len() as f64
    }

    fn mean(&self, of: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().map(|&error| of(error)).sum::<f64>() / self.0.len() as f64
    }
}
