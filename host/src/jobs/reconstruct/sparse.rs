//! Whether a sparse log's instants can have been drawn at random. Nothing can show that they were.

/// A gap is held against the user's word when random instants leave one so long less often.
const UNLIKELY: f64 = 1e-4;
/// Fewer instants may be evenly spaced by chance.
const FEWEST_PERIODIC: usize = 8;

/// Why `instants`, in order, are plainly not uniform draws from a window of `steps`.
pub fn objection(instants: &[u32], steps: u32) -> Option<String> {
    let gaps = || instants.windows(2).map(|pair| pair[1] - pair[0]);
    if let (Some(least @ 1..), Some(most)) = (gaps().min(), gaps().max())
        && most - least <= 1
        && instants.len() >= FEWEST_PERIODIC
    {
        return Some("its rows are evenly spaced".to_owned());
    }
    let ends = [*instants.first()?, steps - 1 - instants.last()?];
    let empty = gaps().map(|gap| gap.saturating_sub(1)).chain(ends).max()?;
    let count = instants.len() as f64;
    let chance = (count + 1.0) * (1.0 - f64::from(empty) / f64::from(steps)).powf(count);
    (chance < UNLIKELY).then(|| format!("{empty} instants on end have none of its {count} rows"))
}
