//! A parameter θ as a function of a coordinate `w` whose prior is N(0, 1).

use crate::math;

/// The logit of a bounded parameter's place in its range moves by this for each unit of `w`.
const LOGIT_STEP: f32 = 1.5;

/// A guess at a parameter, and how far off it may be. Learning stays within four such steps.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Parameter {
    guess: f32,
    range: Range,
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum Range {
    Positive { factor: f32 },
    Signed { deviation: f32 },
    Bounded { min: f32, max: f32 },
    NoiseLevel { factor: f32 },
}

impl Parameter {
    /// Above 0, and perhaps `factor` times off: `θ = guess · factorʷ`.
    pub const fn positive(guess: f32, factor: f32) -> Self {
        Self { guess, range: Range::Positive { factor } }
    }

    /// Of either sign: `θ = guess + deviation · w`.
    pub const fn signed(guess: f32, deviation: f32) -> Self {
        Self { guess, range: Range::Signed { deviation } }
    }

    /// Strictly between `min` and `max`: the logit of its place there is the guess's plus `1.5 w`.
    pub const fn bounded(guess: f32, min: f32, max: f32) -> Self {
        Self { guess, range: Range::Bounded { min, max } }
    }

    /// As [`positive`](Self::positive), for a parameter that only a diffusion or a noise reads.
    /// It is learned from the size of the innovations.
    pub const fn noise_level(guess: f32, factor: f32) -> Self {
        Self { guess, range: Range::NoiseLevel { factor } }
    }

    /// The value before anything is learned.
    pub const fn guess(&self) -> f32 {
        self.guess
    }

    /// The value at the coordinate `w`; at 0, the guess to the bit.
    pub fn at(&self, w: f32) -> f32 {
        self.at_both([w; 2])[0]
    }

    /// The values at two coordinates, for one logarithm.
    #[inline(never)]
    pub(crate) fn at_both(&self, [first, second]: [f32; 2]) -> [f32; 2] {
        let guess = self.guess;
        let step = match self.range {
            Range::Positive { factor } | Range::NoiseLevel { factor } => math::ln(factor),
            Range::Signed { deviation } => deviation,
            Range::Bounded { .. } => LOGIT_STEP,
        };
        let at = |w: f32| match self.range {
            Range::Positive { .. } | Range::NoiseLevel { .. } => guess * math::exp(step * w),
            Range::Signed { .. } => guess + step * w,
            Range::Bounded { min, max } => {
                // The odds (θ − min) : (max − θ) are the guess's times 1 + growth.
                let (below, above, growth) = (guess - min, max - guess, math::exp_m1(step * w));
                guess + above * (below * growth / (below * (1.0 + growth) + above))
            }
        };
        [at(first), at(second)]
    }

    pub(crate) fn is_noise_level(&self) -> bool {
        matches!(self.range, Range::NoiseLevel { .. })
    }

    pub(crate) fn is_valid(&self) -> bool {
        let (guess, finite) = (self.guess, |x: f32| x.is_finite());
        match self.range {
            Range::Positive { factor } | Range::NoiseLevel { factor } => {
                guess > 0.0 && factor > 1.0 && finite(guess) && finite(factor)
            }
            Range::Signed { deviation } => deviation > 0.0 && finite(guess) && finite(deviation),
            Range::Bounded { min, max } => min < guess && guess < max && finite(max - min),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Parameter;

    #[test]
    fn each_kind_follows_its_formula_and_starts_at_its_guess() {
        let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
        for w in [-4.0f32, -1.0, 0.0, 0.25, 4.0] {
            let wide = f64::from(w);
            for (parameter, expected) in [
                (Parameter::positive(0.2, 3.0), 0.2 * 3f64.powf(wide)),
                (Parameter::noise_level(0.2, 10.0), 0.2 * 10f64.powf(wide)),
                (Parameter::signed(-1.0, 0.5), -1.0 + 0.5 * wide),
                (Parameter::bounded(1.5, 1.0, 3.0), 1.0 + 2.0 * logistic(1.5 * wide - 3f64.ln())),
            ] {
                assert!(
                    (f64::from(parameter.at(w)) / expected - 1.0).abs() < 2e-6,
                    "{parameter:?}"
                );
                assert_eq!(parameter.at(0.0), parameter.guess());
            }
        }
    }
}
