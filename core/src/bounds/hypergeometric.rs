//! The exact bound on a count, from a sample drawn without replacement.

use core::ops::Range;

use super::Sample;
use super::binary_kl::term;
use super::error::{Result, require};
use crate::math::Interval;

/// A population has at most 2 to this power items.
pub(crate) const POPULATION_BITS: u32 = 40;
/// So many terms of the tail are summed, and a geometric series covers the rest.
const TERMS: u8 = 64;
/// Covers the ten roundings that take one term to the next.
const UP: f32 = 1.0 + 8.0 * f32::EPSILON;

/// An upper limit on how many of `population` items are misses, when a sample drawn from them
/// without replacement holds `seen`: the greatest M with
///
/// `P(Hypergeometric(population, M, m) ≤ seen) > δ`.
///
/// What counts as a miss is fixed before the sample is drawn. The chance is rounded up: by less
/// than 2% of itself for m ≤ 1024 and δ ≤ 0.4.
///
/// ```
/// use sdecert_core::bounds::{Sample, hypergeometric};
///
/// assert_eq!(hypergeometric(Sample::new(500, 0.05)?, 1000, 10)?, 29);
/// # Ok::<(), sdecert_core::bounds::BoundError>(())
/// ```
///
/// # Errors
/// Unless `seen` ≤ m ≤ `population` ≤ 2⁴⁰ and m < 2²⁴.
pub fn hypergeometric(sample: Sample, population: u64, seen: u64) -> Result<u64> {
    let draw = Draw::new(sample, population, seen)?;
    Ok(draw.narrow(population, 0..POPULATION_BITS))
}

/// The search of [`hypergeometric`], which can be done a few halvings at a time.
pub(crate) struct Draw {
    sample: Sample,
    population: u64,
    seen: u64,
}

impl Draw {
    pub fn new(sample: Sample, population: u64, seen: u64) -> Result<Self> {
        require(sample.size() < 1 << 24, "the sample", "smaller than 2^24")?;
        require(seen <= sample.size(), "seen", "at most the sample's size")?;
        let sizes = sample.size()..=1 << POPULATION_BITS;
        require(sizes.contains(&population), "population", "from the sample's size to 2^40")?;
        Ok(Self { sample, population, seen })
    }

    /// Lowers a limit by 2 to the power of each of `bits`, the highest first, where that is proved.
    /// The true tail falls as the misses grow, so one count that is too unlikely rules out all above.
    pub fn narrow(&self, limit: u64, bits: Range<u32>) -> u64 {
        let limit = limit.min(self.population - self.sample.size() + self.seen);
        bits.rev().fold(limit, |limit, bit| match limit.checked_sub(1 << bit) {
            Some(lower) if self.tail(lower + 1).is_some_and(|p| p <= self.sample.delta()) => lower,
            _ => limit,
        })
    }

    /// At least the chance of seeing so few, if the population holds so many `misses`. It is
    /// `None` where nothing less than 1 is proved.
    fn tail(&self, misses: u64) -> Option<f32> {
        // The misses and the hits inside the sample, and then those outside it.
        let (a, b) = (self.seen, self.sample.size() - self.seen);
        let c = misses.checked_sub(a).filter(|&c| c > 0)?;
        let d = (self.population - self.sample.size()).checked_sub(c)?;

        // One miss fewer in the sample multiplies the chance by this, which falls at each step.
        let [af, bf, cf, df] = [a, b + 1, c + 1, d].map(|count| count as f32);
        let ratio = |step: u8| {
            let i = f32::from(step);
            if i < af && i < df { (af - i) * (df - i) / ((bf + i) * (cf + i)) * UP } else { 0.0 }
        };
        let rest = Some(ratio(TERMS)).filter(|&ratio| ratio < 1.0)?;
        let (mut sum, mut last) = (0.0, 1.0);
        for step in 0..TERMS {
            sum += last;
            last *= ratio(step);
        }
        let sum = Interval::exact(sum) * (1.0 + f32::from(TERMS) * f32::EPSILON)
            + Interval::exact(last) / (Interval::ONE - rest);
        (ln_chance([a, b, c, d]).exp() * sum).upper()
    }
}

/// The log of a table's chance given its margins, `Π margin! / (N! Π cell!)`. In Stirling's form
/// the large parts cancel exactly, and leave `−Σ cell · ln(cell / expected)`.
fn ln_chance(cells @ [a, b, c, d]: [u64; 4]) -> Interval {
    let (margins, all) = ([a + b, c + d, a + c, b + d], a + b + c + d);
    // Each cell is this far from what its margins lead one to expect.
    let excess = Interval::count((a * d).abs_diff(b * c)) / Interval::count(all);
    let mut sum = -stirling(all);
    for (index, cell) in cells.into_iter().enumerate() {
        sum += stirling(margins[index]) - stirling(cell);
        if cell > 0 {
            let [row, column] = [margins[index / 2], margins[2 + index % 2]].map(Interval::count);
            let above = matches!(index, 0 | 3) == (a * d > b * c);
            let rise = if above { -excess } else { excess };
            sum += -term(Interval::count(cell), row * column / Interval::count(all), rise);
        }
    }
    sum
}

/// `ln n! − n ln n + n`, which is `½ ln 2πn + 1/(12n + t)` for a t from 0 to 1 (Robbins 1955).
#[inline(never)]
fn stirling(n: u64) -> Interval {
    if n == 0 {
        return Interval::ZERO;
    }
    let n = Interval::count(n);
    (n * Interval::PI * 2.0).ln() * 0.5 + Interval::ONE / (n * 12.0 + Interval::around(0.5, 0.5))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// The tail by its definition, one draw after another: the chance of each count so far.
    fn urn(population: u64, misses: u64, drawn: u64, seen: u64) -> f64 {
        let mut chances = vec![0.0; seen as usize + 2];
        chances[0] = 1.0;
        for taken in 0..drawn {
            let left = (population - taken) as f64;
            for count in (0..=seen.min(taken)).rev() {
                let (chance, bad) = (chances[count as usize], misses.saturating_sub(count));
                chances[count as usize + 1] += chance * bad as f64 / left;
                chances[count as usize] =
                    chance * (population - taken).saturating_sub(bad) as f64 / left;
            }
        }
        chances[..=seen as usize].iter().sum()
    }

    /// Within 2% where it matters, and never below.
    fn assert_covers(population: u64, misses: u64, drawn: u64, seen: u64) {
        let draw = Draw::new(Sample::new(drawn, 0.5).unwrap(), population, seen).unwrap();
        let exact = urn(population, misses, drawn, seen).min(1.0);
        let tail = draw.tail(misses).map_or(1.0, f64::from);
        let tight = !(1e-30..0.4).contains(&exact) || tail < 1.02 * exact;
        assert!(tail >= exact && tight, "{population} {misses} {drawn} {seen}: {tail} {exact}");
    }

    #[test]
    fn the_tail_covers_every_small_urn() {
        for population in 1..=24 {
            for (misses, drawn) in
                (0..=population).flat_map(|m| (1..=population).map(move |n| (m, n)))
            {
                (0..=drawn).for_each(|seen| assert_covers(population, misses, drawn, seen));
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(1500))]

        #[test]
        fn the_tail_is_never_below_the_exact_one_up_to_the_largest_population(
            (bits, shift) in (1u64 << 39..=1 << 40, prop_oneof![Just(0), 0u32..36]),
            (drawn, share, deviations) in (1u64..=1024, 0f64..1.0, prop_oneof![3 => -7f64..1.0, 1 => -40f64..40.0]),
        ) {
            let population = (bits >> shift).max(drawn + 1);
            let (share, n) = (share * share, drawn as f64);
            let spread = (n * share * (1.0 - share) * (1.0 - n / population as f64)).sqrt();
            let seen = (n * share + deviations * spread).clamp(0.0, n) as u64;
            assert_covers(population, (share * population as f64) as u64, drawn, seen);
        }
    }

    #[test]
    fn a_search_in_parts_ends_where_a_whole_one_does() {
        let sample = Sample::new(512, 0.01).unwrap();
        let draw = Draw::new(sample, 1 << 40, 30).unwrap();
        let limit =
            [32, 24, 16, 8, 0].iter().fold(u64::MAX, |most, &bit| draw.narrow(most, bit..bit + 8));
        assert_eq!(Ok(limit), hypergeometric(sample, 1 << 40, 30));
    }
}
