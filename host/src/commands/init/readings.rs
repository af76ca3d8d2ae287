//! What the readings of one column look like.

use crate::log::{Column, DecimalMark, Mixed};

/// A column with fewer values than this is a switch or a setting.
const LEVELS_OF_A_SENSOR: usize = 16;
/// With fewer steps of f32 in a tolerance or a typical change, a column gets an origin.
const F32_STEPS_IN_A_DETAIL: f64 = 100.0;

#[derive(Debug, Clone)]
pub struct Readings {
    pub column: Column,
    /// One for each row.
    pub values: Vec<Option<f64>>,
    /// What the cells themselves show.
    pub unit: Option<String>,
    pub decimal: Option<DecimalMark>,
    pub mixed: Option<Mixed>,
    /// Whether empty cells have been filled with the last value.
    pub holds: bool,
}

impl Readings {
    fn readings(&self) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().flatten().copied()
    }

    /// For each row, the change over the next `steps` rows.
    fn changes(&self, steps: usize) -> impl Iterator<Item = Option<f64>> + Clone {
        self.values.windows(steps + 1).map(move |rows| Some(rows[steps]? - rows[0]?))
    }

    pub fn mean(&self) -> f64 {
        mean(self.readings())
    }

    pub fn spread(&self) -> f64 {
        let centre = self.mean();
        mean(self.readings().map(|value| (value - centre).powi(2))).sqrt()
    }

    /// A column with many holes would cost most of the windows.
    pub fn is_nearly_whole(&self) -> bool {
        10 * self.readings().count() >= 9 * self.values.len()
    }

    /// Counters never fall, and constants neither.
    pub fn ever_falls(&self) -> bool {
        self.changes(1).flatten().any(|change| change < 0.0)
    }

    /// Higher for a column that looks more like the state of a physical system.
    pub fn rank_as_state(&self) -> ([bool; 3], f64) {
        let mut levels: Vec<f64> = self.readings().collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let roughness = mean(self.changes(1).flatten().map(|change| change * change)).sqrt();
        let smoothness = if roughness > 0.0 { self.spread() / roughness } else { 0.0 };
        (
            [self.is_nearly_whole(), self.ever_falls(), levels.len() >= LEVELS_OF_A_SENSOR],
            smoothness,
        )
    }

    /// How closely the changes of `state` follow this column's level or its changes, from 0 to 1.
    pub fn correlation_with(&self, state: &Self) -> f64 {
        let by_level = correlation(self.values.iter().copied(), state.changes(1));
        by_level.max(correlation(self.changes(1), state.changes(1)))
    }

    /// The median of the changes over `steps` rows, leaving out those of zero.
    pub fn typical_change(&self, steps: usize) -> Option<f64> {
        median(self.changes(steps).flatten().map(f64::abs).filter(|&size| size > 0.0))
    }

    /// The roundest number among the readings, if they are too coarse in f32 for their own changes
    /// or for the `tolerance`, and subtracting it helps. Medians keep stray values out of it.
    pub fn origin(&self, tolerance: Option<f64>) -> Option<f64> {
        let centre = median(self.readings())?;
        let deviation = median(self.readings().map(|value| (value - centre).abs()))?;
        let detail = self.typical_change(1).into_iter().chain(tolerance).reduce(f64::min)?;
        let reach = deviation.max(detail);
        let is_coarse = centre.abs() * f64::from(f32::EPSILON) > detail / F32_STEPS_IN_A_DETAIL;
        (1..=17)
            .map(|digits| rounded(centre, digits))
            .find(|origin| (origin - centre).abs() <= reach)
            .filter(|_| is_coarse && centre.abs() > 4.0 * reach)
    }
}

/// To so many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    if count > 0.0 { sum / count } else { 0.0 }
}

/// Its size, over the rows that have both values.
fn correlation(
    xs: impl Iterator<Item = Option<f64>>,
    ys: impl Iterator<Item = Option<f64>>,
) -> f64 {
    let pairs: Vec<[f64; 2]> = xs.zip(ys).filter_map(|(x, y)| Some([x?, y?])).collect();
    let centre = [0, 1].map(|i| mean(pairs.iter().map(|pair| pair[i])));
    let moment = |i: usize, j: usize| {
        mean(pairs.iter().map(|pair| (pair[i] - centre[i]) * (pair[j] - centre[j])))
    };
    let scale = moment(0, 0).sqrt() * moment(1, 1).sqrt();
    if scale > 0.0 { moment(0, 1).abs() / scale } else { 0.0 }
}
