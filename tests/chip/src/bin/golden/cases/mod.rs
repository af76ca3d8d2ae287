//! Cases and their answers as 32-bit words. The host's tests compile this same source.

pub mod bounds;
mod geometry;

use sdecert_core::{math, random::Generator};

/// The first word of a case. What follows it is in the function that answers it.
pub mod kind {
    pub const SCALARS: u32 = 0;
    pub const DRAWS: u32 = 1;
    pub const BOUND: u32 = 2;
    pub const PAIR: u32 = 3;
    pub const STEP: u32 = 4;
}

/// Stands for an error, or for a NaN, whose bits differ between targets.
pub const NO_NUMBER: u32 = u32::MAX;

pub fn answer_all(words: &mut dyn Iterator<Item = u32>, emit: &mut dyn FnMut(u32)) {
    let wire = &mut Wire { words, emit };
    while let Some(kind) = wire.words.next() {
        match kind {
            kind::SCALARS => scalars(wire),
            kind::DRAWS => draws(wire),
            kind::BOUND => bounds::answer(wire),
            kind::PAIR | kind::STEP => geometry::answer(kind, wire),
            _ => panic!("no case is of kind {kind}"),
        }
    }
}

struct Wire<'a> {
    words: &'a mut dyn Iterator<Item = u32>,
    emit: &'a mut dyn FnMut(u32),
}

impl Wire<'_> {
    fn word(&mut self) -> u32 {
        self.words.next().expect("the rest of the case")
    }

    fn long(&mut self) -> u64 {
        u64::from(self.word()) | u64::from(self.word()) << 32
    }

    fn real(&mut self) -> f32 {
        f32::from_bits(self.word())
    }

    fn say(&mut self, reals: &[f32]) {
        for real in reals {
            (self.emit)(if real.is_nan() { NO_NUMBER } else { real.to_bits() });
        }
    }

    fn say_result<E>(&mut self, result: Result<f32, E>) {
        self.say(&[result.unwrap_or(f32::NAN)]);
    }
}

fn scalars(wire: &mut Wire) {
    let (x, y) = (wire.real(), wire.real());
    wire.say(&[math::sqrt(x), math::exp(x), math::exp_m1(x), math::ln(x), math::ln_1p(x)]);
    wire.say(&[math::sin(x), math::cos(x), math::tanh(x), math::pow(x, y), math::erfc(x)]);
}

fn draws(wire: &mut Wire) {
    let mut generator = Generator::new(wire.long());
    for _ in 0..wire.word() {
        wire.say(&[generator.normal()]);
    }
    wire.say(&[generator.uniform(), generator.below(1 << 40) as f32]);
}
