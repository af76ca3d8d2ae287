//! The bound on a count, from a sample drawn without replacement.

/// The chance that `m` items of a `population` with so many `misses` hold at most `seen` of them.
fn tail(population: u64, misses: u64, m: u64, seen: u64) -> f64 {
    let hits = population - misses;
    let (fewest, most) = (m.saturating_sub(hits), seen.min(misses));
    // The fewest are met when the sample is all hits, or else holds all the hits.
    let (kind, all) = if fewest == 0 { (hits, m) } else { (m, hits) };
    let mut log: f64 = (0..all).map(|i| ((kind - i) as f64 / (population - i) as f64).ln()).sum();
    let mut sum = 0.0;
    for j in fewest..=most {
        sum += log.exp();
        let rise = (misses - j) as f64 * (m - j) as f64;
        log += (rise / ((j + 1) as f64 * (hits + j + 1 - m) as f64)).ln();
    }
    sum
}

/// The most misses in a `population` at which so few are `seen` with a chance above `delta`.
///
/// # Panics
/// Unless `seen` ≤ `m` ≤ `population`.
pub fn hypergeometric(m: u64, delta: f64, population: u64, seen: u64) -> u64 {
    assert!(seen <= m && m <= population, "the sample is no part of the population");
    let (mut likely, mut unlikely) = (seen, population - m + seen + 1);
    while unlikely - likely > 1 {
        let middle = likely.midpoint(unlikely);
        if tail(population, middle, m, seen) > delta { likely = middle } else { unlikely = middle }
    }
    likely
}
