//! State as a sequence of 32-bit words. One walk serves saving, restoring and the checksum, so
//! the three cannot disagree.
//!
//! A walk reads or writes one block of words. It steps over whatever lies outside that block and
//! has a fixed size, so a whole state takes linear time.

use crate::bounds::MeanLoss;
use crate::bures::Derivatives;
use crate::gaussian::Gaussian;
use crate::math::TwoFloat;
use crate::random::Generator;

/// CRC-32 without a table, which would cost a small firmware 1 KiB.
pub const CHECKSUM: crc::Crc<u32, crc::NoTable> =
    crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);

/// From the [`CHECKSUM`] of some bytes, that of them and `more`. A table of 64 bytes makes it four
/// times as fast, which keeps a save within 100 instructions a byte.
#[inline(never)]
pub fn extend_checksum(checksum: u32, more: &[u8]) -> u32 {
    const NIBBLES: [u32; 16] = {
        let (mut table, mut step) = ([0; 16], 0);
        while step < 4 * 16 {
            let register = if step % 4 == 0 { step as u32 / 4 } else { table[step / 4] };
            table[step / 4] =
                register >> 1 ^ ((register & 1) * CHECKSUM.algorithm.poly.reverse_bits());
            step += 1;
        }
        table
    };
    let shift = |register: u32| register >> 4 ^ NIBBLES[register as usize % 16];
    !more.iter().fold(!checksum, |register, &byte| shift(shift(register ^ u32::from(byte))))
}

/// The latest version of the format.
pub const VERSION: u32 = 2;
pub const BLOCK_WORDS: usize = 24;

/// Consecutive words, each little-endian.
pub type Block = [[u8; 4]; BLOCK_WORDS];

/// Is shown the words in turn, and exchanges those of one block.
pub struct Walker {
    pub block: Block,
    /// Of the next word, counted from the block's first.
    pub place: isize,
    /// Whether words go from the block to the state.
    pub restores: bool,
    pub version: u32,
}

pub type Visitor<'a> = &'a mut Walker;

impl Walker {
    /// Collects the block that starts at the `first` word, in the latest version.
    pub fn saving(first: usize) -> Self {
        Self { block: [[0; 4]; _], place: -first.cast_signed(), restores: false, version: VERSION }
    }

    /// That of the state being read or written.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Steps over so many words.
    #[inline]
    pub fn pass(&mut self, words: usize) {
        self.place = self.place.wrapping_add_unsigned(words);
    }

    /// Saves so many zeros, or ignores so many words of a restore.
    pub fn blank(&mut self, words: usize) {
        if !self.skips(Some(words)) {
            (0..words).for_each(|_| 0u32.walk(self));
        }
    }

    /// Once it has left the block behind, a walk no longer counts its words.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.place >= BLOCK_WORDS as isize
    }

    /// Steps over a value of so many words, if it is plain that none of them is in the block.
    #[inline(always)]
    pub fn skips(&mut self, words: Option<usize>) -> bool {
        match words.map(|words| self.place.wrapping_add_unsigned(words)) {
            Some(end @ ..=0) => {
                self.place = end;
                true
            }
            _ => self.is_done(),
        }
    }
}

/// Plain data that is part of saved state. The order of its words is a stored format.
pub trait Stored: Sized {
    const ZERO: Self;
    /// How many words it has, unless that depends on its value or on the version.
    const WORDS: Option<usize> = None;

    /// [`ZERO`](Self::ZERO), made field by field. Unless all its bytes are zeros, the constant
    /// itself would stand in flash to be copied.
    #[inline(always)]
    fn zero() -> Self {
        Self::ZERO
    }

    /// A word that the type cannot hold is replaced by one that it can.
    fn walk(&mut self, visit: Visitor);
}

impl Stored for u32 {
    const ZERO: Self = 0;
    const WORDS: Option<usize> = Some(1);

    fn walk(&mut self, visit: Visitor) {
        match visit.block.get_mut(visit.place.cast_unsigned()) {
            Some(bytes) if visit.restores => *self = u32::from_le_bytes(*bytes),
            Some(bytes) => *bytes = self.to_le_bytes(),
            None => {}
        }
        visit.pass(1);
    }
}

impl Stored for u64 {
    const ZERO: Self = 0;
    const WORDS: Option<usize> = Some(2);

    fn walk(&mut self, visit: Visitor) {
        let mut halves = [*self as u32, (*self >> 32) as u32];
        halves.walk(visit);
        *self = u64::from(halves[0]) | u64::from(halves[1]) << 32;
    }
}

impl Stored for i32 {
    const ZERO: Self = 0;
    const WORDS: Option<usize> = Some(1);

    fn walk(&mut self, visit: Visitor) {
        let mut word = self.cast_unsigned();
        word.walk(visit);
        *self = word.cast_signed();
    }
}

impl Stored for bool {
    const ZERO: Self = false;
    const WORDS: Option<usize> = Some(1);

    fn walk(&mut self, visit: Visitor) {
        let mut word = u32::from(*self);
        word.walk(visit);
        *self = word != 0;
    }
}

impl Stored for f32 {
    const ZERO: Self = 0.0;
    const WORDS: Option<usize> = Some(1);

    fn walk(&mut self, visit: Visitor) {
        // The bits of a NaN differ between targets. Infinity is as plainly not a result.
        let portable = |x: f32| if x.is_nan() { f32::INFINITY } else { x };
        let mut word = portable(*self).to_bits();
        word.walk(visit);
        *self = portable(f32::from_bits(word));
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    const ZERO: Self = [T::ZERO; N];
    const WORDS: Option<usize> = match T::WORDS {
        Some(words) => Some(N * words),
        None => None,
    };

    fn walk(&mut self, visit: Visitor) {
        if !visit.skips(Self::WORDS) {
            walk_all(self, visit);
        }
    }
}

impl<T: Stored> Stored for Option<T> {
    const ZERO: Self = None;

    fn walk(&mut self, visit: Visitor) {
        let mut present = self.is_some();
        present.walk(visit);
        if present {
            self.get_or_insert_with(T::zero).walk(visit);
        } else {
            *self = None;
        }
    }
}

#[inline(never)] // One loop for every length keeps the firmware small.
pub fn walk_all<T: Stored>(items: &mut [T], visit: Visitor) {
    let size = T::WORDS.unwrap_or(0);
    let before = visit.place.min(0).unsigned_abs().checked_div(size).unwrap_or(0).min(items.len());
    visit.pass(size * before);
    for item in &mut items[before..] {
        if visit.is_done() {
            break;
        }
        item.walk(visit);
    }
}

/// The `words` so far, and those of a struct's field.
pub const fn with_field<S, T: Stored>(words: Option<usize>, _: fn(&S) -> &T) -> Option<usize> {
    match (words, T::WORDS) {
        (Some(words), Some(more)) => Some(words + more),
        _ => None,
    }
}

/// Stores a struct as the listed fields in order. Leaving one out does not compile.
macro_rules! stored {
    ($name:ident $(<$size:ident>)? { $($field:ident),* $(,)? }) => {
        impl$(<const $size: usize>)? $crate::stored::Stored for $name$(<$size>)? {
            const ZERO: Self = Self { $($field: $crate::stored::Stored::ZERO),* };
            const WORDS: Option<usize> = {
                let words = Some(0);
                $(let words = $crate::stored::with_field::<Self, _>(words, |all| &all.$field);)*
                words
            };

            #[inline(always)]
            fn zero() -> Self {
                Self { $($field: $crate::stored::Stored::zero()),* }
            }

            fn walk(&mut self, visit: $crate::stored::Visitor) {
                if !visit.skips(Self::WORDS) {
                    $($crate::stored::Stored::walk(&mut self.$field, visit);)*
                }
            }
        }
    };
}
pub(crate) use stored;

stored!(TwoFloat { high, low });
stored!(MeanLoss { units, count });
stored!(Derivatives<D> { gradient, hessian });

impl<const D: usize> Stored for Gaussian<D> {
    const ZERO: Self = Self::from_valid([0.0; D], [[0.0; D]; D]);
    const WORDS: Option<usize> = Some(D + D * D);

    fn walk(&mut self, visit: Visitor) {
        if visit.skips(Self::WORDS) {
            return;
        }
        let (mut mean, mut factor) = (*self.mean(), *self.factor());
        mean.walk(visit);
        factor.walk(visit);
        *self = Self::from_factor(mean, factor).unwrap_or(Self::standard());
    }
}

pub fn walk_generator(generator: &mut Generator, visit: Visitor) {
    if visit.skips(Some(4)) {
        return;
    }
    let mut state = generator.state();
    for bytes in state.as_chunks_mut().0 {
        let mut word = u32::from_le_bytes(*bytes);
        word.walk(visit);
        *bytes = word.to_le_bytes();
    }
    *generator = Generator::from_state(state);
}

/// All the words of a value.
#[cfg(test)]
pub fn words(value: &mut impl Stored) -> Vec<u32> {
    let mut words = Vec::new();
    loop {
        let mut walker = Walker::saving(words.len());
        value.walk(&mut walker);
        let left = walker.place.cast_unsigned();
        words.extend(walker.block.iter().take(left).map(|bytes| u32::from_le_bytes(*bytes)));
        if left < BLOCK_WORDS {
            return words;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Mixed {
        rows: [[u32; 7]; 9],
        absent: Option<u64>,
        present: Option<[u64; 20]>,
    }
    stored!(Mixed { rows, absent, present });

    #[test]
    fn an_extended_checksum_is_that_of_the_whole() {
        let bytes: Vec<u8> = (0..=255).collect();
        let (first, rest) = bytes.split_at(77);
        assert_eq!(extend_checksum(extend_checksum(0, first), rest), CHECKSUM.checksum(&bytes));
    }

    #[test]
    fn stepping_over_words_loses_none_at_the_edge_of_a_block() {
        let mut mixed = Mixed {
            rows: core::array::from_fn(|i| core::array::from_fn(|j| (7 * i + j) as u32)),
            absent: None,
            present: Some(core::array::from_fn(|i| (2 * i as u64 + 1) << 32 | (2 * i as u64))),
        };
        let expected: Vec<u32> = (0..63).chain([0, 1]).chain(0..40).collect();
        assert_eq!(words(&mut mixed), expected);
    }
}
