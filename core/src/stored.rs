//! State as a sequence of 32-bit words. One walk serves saving, restoring and the checksum, so
//! the three cannot disagree.

use crate::bounds::MeanLoss;
use crate::bures::Derivatives;
use crate::gaussian::Gaussian;
use crate::math::TwoFloat;
use crate::random::Generator;

/// CRC-32 without a table, which would cost a small firmware 1 KiB.
pub const CHECKSUM: crc::Crc<u32, crc::NoTable> =
    crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);

/// Is shown each word in turn, and may replace it.
pub type Visitor<'a> = &'a mut dyn FnMut(&mut u32);

/// Plain data that is part of saved state. The order of its words is a stored format.
pub trait Stored {
    const ZERO: Self;

    /// A word that the type cannot hold is replaced by one that it can.
    fn walk(&mut self, visit: Visitor);
}

impl Stored for u32 {
    const ZERO: Self = 0;

    fn walk(&mut self, visit: Visitor) {
        visit(self);
    }
}

impl Stored for u64 {
    const ZERO: Self = 0;

    fn walk(&mut self, visit: Visitor) {
        let mut halves = [*self as u32, (*self >> 32) as u32];
        halves.walk(visit);
        *self = u64::from(halves[0]) | u64::from(halves[1]) << 32;
    }
}

impl Stored for i32 {
    const ZERO: Self = 0;

    fn walk(&mut self, visit: Visitor) {
        let mut word = self.cast_unsigned();
        visit(&mut word);
        *self = word.cast_signed();
    }
}

impl Stored for bool {
    const ZERO: Self = false;

    fn walk(&mut self, visit: Visitor) {
        let mut word = u32::from(*self);
        visit(&mut word);
        *self = word != 0;
    }
}

impl Stored for f32 {
    const ZERO: Self = 0.0;

    fn walk(&mut self, visit: Visitor) {
        // The bits of a NaN differ between targets. Infinity is as plainly not a result.
        let portable = |x: f32| if x.is_nan() { f32::INFINITY } else { x };
        let mut word = portable(*self).to_bits();
        visit(&mut word);
        *self = portable(f32::from_bits(word));
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    const ZERO: Self = [T::ZERO; N];

    fn walk(&mut self, visit: Visitor) {
        walk_all(self, visit);
    }
}

impl<T: Stored> Stored for Option<T> {
    const ZERO: Self = None;

    fn walk(&mut self, visit: Visitor) {
        let mut present = self.is_some();
        present.walk(visit);
        if present {
            self.get_or_insert(T::ZERO).walk(visit);
        } else {
            *self = None;
        }
    }
}

#[inline(never)] // One loop for every length keeps the firmware small.
pub fn walk_all<T: Stored>(items: &mut [T], visit: Visitor) {
    for item in items {
        item.walk(visit);
    }
}

/// Stores a struct as the listed fields in order. Leaving one out does not compile.
macro_rules! stored {
    ($name:ident $(<$size:ident>)? { $($field:ident),* $(,)? }) => {
        impl$(<const $size: usize>)? $crate::stored::Stored for $name$(<$size>)? {
            const ZERO: Self = Self { $($field: $crate::stored::Stored::ZERO),* };

            fn walk(&mut self, visit: $crate::stored::Visitor) {
                $($crate::stored::Stored::walk(&mut self.$field, visit);)*
            }
        }
    };
}
pub(crate) use stored;

stored!(TwoFloat { high, low });
stored!(MeanLoss { units, count });
stored!(Derivatives<D> { gradient, hessian });

impl<const D: usize> Stored for Gaussian<D> {
    const ZERO: Self = Self::standard();

    fn walk(&mut self, visit: Visitor) {
        let (mut mean, mut factor) = (*self.mean(), *self.factor());
        mean.walk(visit);
        factor.walk(visit);
        *self = Self::from_factor(mean, factor).unwrap_or(Self::ZERO);
    }
}

pub fn walk_generator(generator: &mut Generator, visit: Visitor) {
    let mut state = generator.state();
    for bytes in state.as_chunks_mut().0 {
        let mut word = u32::from_le_bytes(*bytes);
        visit(&mut word);
        *bytes = word.to_le_bytes();
    }
    *generator = Generator::from_state(state);
}
