//! The one random generator, whose stream is the same on every target and in every release.

mod normal;
#[cfg(test)]
mod tests;

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

/// xoshiro128++ (Blackman and Vigna), seeded through SplitMix64. Not for cryptography.
///
/// ```
/// use sdecert_core::random::Generator;
///
/// let (mut here, mut there) = (Generator::new(7), Generator::new(7));
/// assert_eq!(here.normal(), there.normal());
/// assert!(here.below(6) < 6);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Generator(Xoshiro128PlusPlus);

impl Generator {
    /// Names the algorithm and its version in results.
    pub const NAME: &str = "xoshiro128++/1";

    /// On a board, take `seed` from a real source of entropy.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro128PlusPlus::seed_from_u64(seed))
    }

    /// 32 uniform bits.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// 64 uniform bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform on the multiples of 2⁻²⁴ in `[0, 1)`.
    #[inline]
    pub fn uniform(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / 16_777_216.0
    }

    /// Uniform on `0..bound` by Lemire's method; 0 if `bound` is 0.
    ///
    /// Rejection stops after four tries. Up to 2⁴⁰ that leaves a bias below 2⁻⁹⁶ a draw.
    pub fn below(&mut self, bound: u64) -> u64 {
        let mut product = 0;
        for _ in 0..4 {
            product = u128::from(self.next_u64()) * u128::from(bound);
            let fraction = product as u64;
            if fraction >= bound || fraction >= surplus(bound) {
                break;
            }
        }
        (product >> 64) as u64
    }

    pub(crate) fn state(&self) -> [u8; 16] {
        self.0.state()
    }

    pub(crate) fn from_state(state: [u8; 16]) -> Self {
        Self(Xoshiro128PlusPlus::from_seed(state))
    }
}

/// 2⁶⁴ mod `bound`, by doubling. A draw needs it with a chance of only `bound` / 2⁶⁴, and a 64-bit
/// division would cost a 32-bit firmware 900 bytes.
#[inline(never)]
fn surplus(bound: u64) -> u64 {
    let double = |rest: u64| if rest >= bound - rest { rest - (bound - rest) } else { 2 * rest };
    (0..u64::BITS).fold(u64::from(bound > 1), |rest, _| double(rest))
}

/// Lets the generator drive the distributions of the `rand` family.
#[cfg(feature = "rand_core-0_10")]
impl rand_core::TryRng for Generator {
    type Error = core::convert::Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        self.0.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.0.try_fill_bytes(bytes)
    }
}

#[cfg(feature = "rand_core-0_10")]
impl Generator {
    /// Seeds all 128 bits of the state from another generator, such as a chip's hardware one.
    ///
    /// # Errors
    /// Whatever `source` reports.
    pub fn from_rand_core_0_10<R: rand_core::TryRng>(source: &mut R) -> Result<Self, R::Error> {
        Xoshiro128PlusPlus::try_from_rng(source).map(Self)
    }
}
