//! When the sensor wakes.

use crate::random::Generator;

/// Where the instants of a window's readings come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Schedule {
    /// The window draws one instant from each of as many equal slices as there are wakes.
    #[default]
    Stratified,
    /// The window draws each instant uniformly from all of them. This leaves longer gaps.
    Independent,
    /// The caller [supplies](super::Window::supply) them. The path is fitted, and nothing is
    /// certified. The plan's wakes are the most that may come.
    Supplied,
    /// As [`Supplied`](Self::Supplied), and certified on the caller's word that each instant was
    /// drawn independently and uniformly from the whole window, and that none was left out.
    SuppliedAtRandom,
}

/// What a reading is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Purpose {
    /// The path is fitted to it.
    Fit,
    /// It is kept from the fit, and tests the mean path.
    Audit,
}

impl Schedule {
    pub(super) fn is_supplied(self) -> bool {
        matches!(self, Self::Supplied | Self::SuppliedAtRandom)
    }

    /// Fills `instants` in rising order. They are below 2²⁰, so a float holds each exactly.
    pub(super) fn draw(self, instants: &mut [f32], steps: u32, generator: &mut Generator) {
        let (steps, wakes) = (u64::from(steps), instants.len() as u64);
        for (slice, instant) in (0u64..).zip(instants.iter_mut()) {
            let drawn = generator.below(steps);
            // Slices overlap at their ends, so that every instant is equally likely on average.
            let step =
                if self == Self::Stratified { (slice * steps + drawn) / wakes } else { drawn };
            *instant = step as u32 as f32;
        }
        if self != Self::Stratified {
            instants.sort_unstable_by_key(|instant| instant.to_bits());
        }
    }
}
