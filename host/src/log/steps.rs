//! Compares the steps between a log's stamps with the period.

use super::TimeUnit;

/// Steps fall into bins by their f32's exponent and six more bits, which is to 1.6%.
const SHIFT: u32 = 17;
const FIRST_BIN: usize = (1f32.to_bits() >> SHIFT) as usize;
const BINS: usize = 64 << 6;

/// How many forward steps there were of each length, and how many of none.
pub struct Steps {
    /// The count and the sum in nanoseconds.
    bins: Box<[[u64; 2]; BINS]>,
    pub repeats: u64,
}

/// The same, as each length in seconds with its count, rising.
struct Lengths(Vec<(f64, u64)>);

impl Steps {
    pub fn new() -> Self {
        Self { bins: Box::new([[0; 2]; BINS]), repeats: 0 }
    }

    #[inline]
    pub fn add(&mut self, nanoseconds: i128) {
        let step = i64::try_from(nanoseconds).unwrap_or(i64::MAX);
        let bin = ((step as f32).to_bits() >> SHIFT) as usize - FIRST_BIN;
        let [count, sum] = &mut self.bins[bin % BINS];
        (*count, *sum) = (*count + 1, sum.saturating_add(step.cast_unsigned()));
    }

    /// What is wrong with `period`, and the cure. A period that it advises draws no further advice
    /// on the same steps. `sparse` rows may come at any times, and numeric stamps have a `unit`.
    pub fn advice(&self, period: f64, unit: Option<TimeUnit>, sparse: bool) -> Option<String> {
        let filled = self.bins.iter().filter(|[count, _]| *count > 0);
        let lengths =
            Lengths(filled.map(|&[count, sum]| (sum as f64 / count as f64 / 1e9, count)).collect());
        let (forward, usual) = (lengths.count(), lengths.quantile(0.5));
        let fits = lengths.fit(period);
        if self.repeats > 0 && 4 * self.repeats >= forward {
            let mean = short(usual * (forward + 1) as f64 / (forward + 1 + self.repeats) as f64);
            let cure = match is_near(mean, period) || forward == 0 {
                true => String::new(),
                false => format!(" and give their spacing, about {mean} s, as `period`"),
            };
            return (!sparse || !fits && is_near(mean, period)).then(|| {
                format!(
                    "many rows share a stamp. If they are of several series, pick one with `where` \
                     under [log]. If they are evenly spaced and the stamps only too coarse, \
                     remove `column` from [time] in the model file{cure}"
                )
            });
        }
        if fits || sparse {
            return None;
        }
        if !lengths.fit(usual) {
            let (low, high) = (lengths.quantile(0.1), lengths.quantile(0.9));
            return Some(format!(
                "the steps between the log's rows are uneven, mostly from {low} to {high} s, so no \
                 `period` fits; a model with a [filter] table takes such rows"
            ));
        }
        let fitting_unit = unit.and_then(|read_as| {
            let ratio = |unit: TimeUnit| unit.nanoseconds() as f64 / read_as.nanoseconds() as f64;
            TimeUnit::all().find(|&unit| {
                (usual * ratio(unit) / period - 1.0).abs() < 0.1
                    && lengths.fit(period / ratio(unit))
            })
        });
        let unit_key =
            fitting_unit.map_or(String::new(), |unit| format!("`unit = \"{unit}\"` or else "));
        Some(format!(
            "`period` is {period} s, but the log's rows are about {usual} s apart; set \
             {unit_key}`period = {usual:?}` under [time] in the model file"
        ))
    }
}

impl Lengths {
    fn count(&self) -> u64 {
        self.0.iter().map(|(_, count)| count).sum()
    }

    fn quantile(&self, share: f64) -> f64 {
        let mut left = share * self.count() as f64;
        let found = self.0.iter().find(|&&(_, count)| {
            left -= count as f64;
            left < 0.0
        });
        found.map_or(0.0, |&(length, _)| short(length))
    }

    fn fit(&self, period: f64) -> bool {
        let near = self.0.iter().filter(|&&(length, _)| is_near(length, period));
        2 * near.map(|(_, count)| count).sum::<u64>() >= self.count()
    }
}

pub fn is_near(step: f64, period: f64) -> bool {
    (0.8 * period..=1.25 * period).contains(&step)
}

fn short(seconds: f64) -> f64 {
    format!("{seconds:.3e}").parse().unwrap_or(seconds)
}
