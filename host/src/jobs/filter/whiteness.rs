//! Whether a sensor's innovations look like the white noise of size 1 that a right model gives.

use serde::Serialize;

use crate::output::quantity::{about, percent};

pub const LAGS: usize = 20;
/// Innovations are clipped to this many deviations, so that a few wild ones decide nothing.
const CLIP: f64 = 4.0;
/// χ² with 20 degrees of freedom exceeds this once in a thousand times.
const LJUNG_BOX_LIMIT: f64 = 45.3;
const FEWEST: u64 = 2 * LAGS as u64;

/// Running sums over innovations, each in units of its deviation.
#[derive(Debug, Clone, Default)]
pub struct Whiteness {
    count: u64,
    outliers: u64,
    /// The latest first.
    recent: [f64; LAGS + 1],
    /// `Σ zₜ zₜ₋ₖ` for each lag `k` from 0.
    products: [f64; LAGS + 1],
}

/// A diagnostic, not a certificate.
#[derive(Debug, Clone, Serialize)]
pub struct Innovations {
    pub readings: u64,
    /// Those beyond 4 deviations.
    pub outliers: u64,
    /// Their RMS in deviations, each counted as 4 at most.
    pub size: f64,
    /// At lags 1 to 20, about 0 and not about their mean: a bias counts too.
    pub autocorrelation: Vec<f64>,
    /// Both are null where there are too few readings to judge.
    pub white: Option<bool>,
    pub right_size: Option<bool>,
}

impl Whiteness {
    pub fn add(&mut self, z: f64) {
        self.count += 1;
        self.outliers += u64::from(z.abs() > CLIP);
        self.recent.rotate_right(1);
        self.recent[0] = if z.is_nan() { 0.0 } else { z.clamp(-CLIP, CLIP) };
        for (product, earlier) in self.products.iter_mut().zip(self.recent) {
            *product += self.recent[0] * earlier;
        }
    }

    /// The next innovation does not follow the last.
    pub fn interrupt(&mut self) {
        self.recent = Default::default();
    }

    pub fn summary(&self) -> Innovations {
        let (n, [square, lagged @ ..]) = (self.count as f64, self.products);
        let autocorrelation = lagged.map(|product| product / square.max(f64::MIN_POSITIVE));
        let terms = (1..).zip(autocorrelation).map(|(lag, r)| r * r / (n - f64::from(lag)));
        let size = (square / n.max(1.0)).sqrt();
        let judged = |holds: bool| (self.count >= FEWEST).then_some(holds);
        Innovations {
            readings: self.count,
            outliers: self.outliers,
            size,
            white: judged(n * (n + 2.0) * terms.sum::<f64>() <= LJUNG_BOX_LIMIT),
            // The RMS of n normal numbers has a deviation of 1/√(2n).
            right_size: judged((size - 1.0).abs() <= f64::max(0.1, 3.3 / (2.0 * n).sqrt())),
            autocorrelation: autocorrelation.into(),
        }
    }
}

impl Innovations {
    pub fn look_right(&self) -> bool {
        self.white == Some(true) && self.right_size == Some(true)
    }

    pub fn in_words(&self, sensor: &str) -> String {
        let Self { readings, outliers, .. } = self;
        let (Some(white), Some(right_size)) = (self.white, self.right_size) else {
            return format!(
                "The {readings} readings of {sensor} are too few to judge its innovations."
            );
        };
        let strongest =
            (1..).zip(&self.autocorrelation).max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        let colour = match strongest {
            Some((lag, r)) if !white => {
                format!("are not white (a correlation of {r:.2} at lag {lag})")
            }
            _ => "look white".to_owned(),
        };
        let size = match self.size {
            _ if right_size => "are of the right size",
            ..1.0 => "are smaller than the model expects",
            _ => "are larger than the model expects",
        };
        let wild = match *outliers as f64 / *readings as f64 {
            share @ 0.001.. => {
                format!(" {} of them are beyond {CLIP}, and count as {CLIP}.", percent(share))
            }
            _ => String::new(),
        };
        format!(
            "The innovations of {sensor} {colour}, and {size} ({} deviations RMS).{wild}",
            about(self.size, None)
        )
    }
}

#[cfg(test)]
mod tests {
    use sdecert_core::random::Generator;

    use super::*;

    /// Of 4000 steps of `z ← memory · z + noise`, scaled to an RMS of `size`.
    fn judged(seed: u64, memory: f64, size: f64) -> Innovations {
        let (mut generator, mut whiteness, mut z) =
            (Generator::new(seed), Whiteness::default(), 0.0);
        for _ in 0..4000 {
            z = memory * z + (1.0 - memory * memory).sqrt() * f64::from(generator.normal());
            whiteness.add(size * z);
        }
        whiteness.summary()
    }

    #[test]
    fn white_noise_passes_and_a_memory_or_a_wrong_size_does_not() {
        assert!((0..100).filter(|&seed| judged(seed, 0.0, 1.0).look_right()).count() >= 99);
        let coloured = judged(1, 0.3, 1.0);
        assert_eq!((coloured.white, coloured.right_size), (Some(false), Some(true)));
        assert!((coloured.autocorrelation[0] - 0.3).abs() < 0.05);
        assert!(judged(1, 0.0, 1.3).in_words("y").contains("look white, and are larger"));
        assert_eq!(Whiteness::default().summary().white, None);
    }
}
