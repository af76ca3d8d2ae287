//! Short cuts for features that are one scaled input, rate or gap, as most are. They give the bits
//! that the instructions would.

use super::code;
use super::format::{INSTRUCTION_BYTES, RESULT, operation, source};
use crate::linalg::unrolled;
use crate::model::{Bank, MAX_PARAMETERS, Point};

/// The feature that an instruction sets, the [place](Point::at_place) of its value, and its scale.
#[inline(always)]
fn term(instruction: &[u8; INSTRUCTION_BYTES]) -> Option<(usize, u8, f32)> {
    let [operation::SET, target @ 0..RESULT, from, scale @ ..] = *instruction else { return None };
    let bank = match from & !7 {
        source::INPUT => Bank::Inputs,
        source::RATE => Bank::Rates,
        source::LAG_GAP => Bank::LagGaps,
        _ => return None,
    };
    Some((target.into(), bank.place(from % 8), f32::from_le_bytes(scale)))
}

/// A drift's offset and features, by [`code::run`] from the first instruction that is no term.
#[inline(never)]
pub(super) fn interpret(mut code: &[u8], at: &Point) -> (f32, [f32; MAX_PARAMETERS]) {
    let mut features = [0.0; MAX_PARAMETERS];
    while let Some((first, rest)) = code.split_first_chunk() {
        let Some((feature, place, scale)) = term(first) else {
            return (code::run(code, at, 0.0, &mut features), features);
        };
        (features[feature], code) = (scale * at.at_place(place), rest);
    }
    (0.0, features)
}

/// A drift that has only such terms, decoded once.
#[derive(Debug, Clone, Copy)]
pub(super) struct Terms {
    scales: [f32; MAX_PARAMETERS],
    places: [u8; MAX_PARAMETERS],
}

impl Terms {
    pub fn of(code: &[u8]) -> Option<Self> {
        let mut terms = Self { scales: [0.0; _], places: [0; _] };
        for instruction in code.as_chunks().0 {
            let (feature, place, scale) = term(instruction)?;
            (terms.places[feature], terms.scales[feature]) = (place, scale);
        }
        Some(terms)
    }

    /// The features. Where only the first few are used, the compiler leaves out the others.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn at(&self, point: &Point) -> [f32; MAX_PARAMETERS] {
        let mut features = [0.0; MAX_PARAMETERS];
        unrolled!(for j in 0..MAX_PARAMETERS {
            features[j] = self.scales[j] * point.at_place(self.places[j]);
        });
        features
    }
}
