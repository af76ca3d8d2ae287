//! Settings as the device holds them, each rounded so that it promises no less than the file.

/// Twelve decimals keep the products in [`delta`] exact.
const CONFIDENCE_UNITS: f64 = 1e12;
pub const MAX_CONFIDENCE: f64 = 0.999_999_999_999;
pub const MAX_COVERAGE: f64 = 0.9999;

/// The largest f32 that is at most `x`.
pub fn round_down(x: f64) -> f32 {
    let nearest = x as f32;
    if f64::from(nearest) > x { nearest.next_down() } else { nearest }
}

/// `1 − confidence`, rounded down. The difference is taken in decimal, as the user wrote it:
/// near 1, the error of an f64 confidence is larger than the last bit of an f32 δ.
pub fn delta(confidence: f64) -> f32 {
    let mut units = (confidence * CONFIDENCE_UNITS).round();
    if units / CONFIDENCE_UNITS < confidence {
        units += 1.0;
    }
    let rest = CONFIDENCE_UNITS - units;
    let nearest = (rest / CONFIDENCE_UNITS) as f32;
    if f64::from(nearest) * CONFIDENCE_UNITS > rest { nearest.next_down() } else { nearest }
}

/// `1 − coverage` as misses out of so many windows: in lowest terms where 16 bits can hold it,
/// as they can for four decimals, and otherwise rounded down.
pub fn band_misses(coverage: f64) -> (u16, u16) {
    let exact = (2..=u16::MAX).find_map(|windows| {
        let hits = (coverage * f64::from(windows)).round();
        (hits / f64::from(windows) == coverage).then_some((hits, windows))
    });
    let (hits, windows) = exact.unwrap_or(((coverage * f64::from(u16::MAX)).ceil(), u16::MAX));
    (windows.saturating_sub(hits as u16), windows)
}
