//! The blob's vocabulary, shared with the host's compiler. Not part of the API.
//!
//! An instruction is an operation, a target register, a source and an f32 scale. It computes
//! `target ← operation(target, scale × source)`. Every register starts at zero, though
//! a system may rely on that only of [`RESULT`].

pub const MAGIC: [u8; 4] = *b"SDEB";
/// The latest. A blob with no system part and no wrap is written as version 1.
pub const VERSION: u8 = 2;
pub const INSTRUCTION_BYTES: usize = 7;

/// The registers below this one are the features; those above it are scratch.
pub const RESULT: u8 = 8;
pub const REGISTERS: u8 = 16;
pub const MAX_TABLES: usize = 8;
/// In one table.
pub const MAX_POINTS: usize = 32;

/// The first source of each bank of eight. Sources below [`REGISTERS`] are registers.
pub mod source {
    pub const STATE: u8 = 16;
    pub const INPUT: u8 = 24;
    pub const RATE: u8 = 32;
    pub const LAG_GAP: u8 = 40;
    pub const ONE: u8 = 48;
    pub const TIME: u8 = 49;
    /// Two banks.
    pub const PARAMETER: u8 = 64;
}

/// From [`SIN`](operation::SIN) on, an operation ignores the target's old value.
pub mod operation {
    pub const SET: u8 = 0;
    pub const ADD: u8 = 1;
    pub const MULTIPLY: u8 = 2;
    pub const DIVIDE: u8 = 3;
    pub const POWER: u8 = 4;
    pub const MIN: u8 = 5;
    pub const MAX: u8 = 6;
    pub const SIN: u8 = 7;
    pub const COS: u8 = 8;
    pub const TANH: u8 = 9;
    pub const EXP: u8 = 10;
    pub const LN: u8 = 11;
    pub const SQRT: u8 = 12;
    pub const ABS: u8 = 13;
    pub const SIGN: u8 = 14;
    /// Plus the index of a table.
    pub const LOOKUP: u8 = 16;
}

/// The kinds of a system's parameters.
pub mod prior {
    pub const POSITIVE: u8 = 0;
    pub const SIGNED: u8 = 1;
    pub const BOUNDED: u8 = 2;
    pub const NOISE_LEVEL: u8 = 3;
}

pub fn checksum(bytes: &[u8]) -> u32 {
    crate::stored::CHECKSUM.checksum(bytes)
}
