//! Readings on the wire: little-endian, and all of one length so that both ends are quick.
//!
//! Each is 32 bits of ticks, 16 bits of flags, then an f32 for every state and input in that order.
//! Flag `i` marks the `i`-th value as missing; the top flag marks an interruption before the reading,
//! and the next one that the inputs held their values until it.

use sdecert_core::model::Reading;

const HEAD: usize = 6;
const INTERRUPTED: u16 = 1 << 15;
const INPUTS_HELD: u16 = 1 << 14;

/// The bytes of a reading with so many values.
pub const fn length(values: usize) -> usize {
    HEAD + 4 * values
}

/// Fills `bytes`, which has the [`length`] for `values`.
#[inline]
pub fn encode(
    bytes: &mut [u8],
    ticks: u32,
    interrupted: bool,
    values: impl Iterator<Item = Option<f32>>,
) {
    let Some(([t0, t1, t2, t3, f0, f1], rest)) = bytes.split_first_chunk_mut() else { return };
    let mut flags = if interrupted { INTERRUPTED } else { 0 };
    for ((slot, value), index) in rest.as_chunks_mut().0.iter_mut().zip(values).zip(0..15) {
        flags |= u16::from(value.is_none()) << index;
        *slot = value.unwrap_or(0.0).to_le_bytes();
    }
    [*t0, *t1, *t2, *t3] = ticks.to_le_bytes();
    [*f0, *f1] = flags.to_le_bytes();
}

/// The reading of a model with so many states, and whether an interruption came before it.
#[inline]
pub fn decode(bytes: &[u8], states: usize) -> Option<(Reading, bool)> {
    let (&[t0, t1, t2, t3, f0, f1], rest) = bytes.split_first_chunk()?;
    let flags = u16::from_le_bytes([f0, f1]);
    let mut reading = Reading::at(u32::from_le_bytes([t0, t1, t2, t3]));
    for (&value, index) in rest.as_chunks().0.iter().zip(0..15usize) {
        if flags >> index & 1 == 0 {
            let value = f32::from_le_bytes(value);
            reading = match index.checked_sub(states) {
                None => reading.with_state(index, value),
                Some(input) => reading.with_input(input, value),
            };
        }
    }
    Some((reading, flags & INTERRUPTED != 0))
}

/// Marks an encoded reading as one until which the inputs held their values.
#[inline]
pub fn hold_inputs(bytes: &mut [u8]) {
    if let Some([.., f0, f1]) = bytes.first_chunk_mut::<HEAD>() {
        [*f0, *f1] = (u16::from_le_bytes([*f0, *f1]) | INPUTS_HELD).to_le_bytes();
    }
}

/// Whether it has that mark.
#[inline]
pub fn inputs_held(bytes: &[u8]) -> bool {
    let held = |&[.., f0, f1]: &[u8; HEAD]| u16::from_le_bytes([f0, f1]) & INPUTS_HELD != 0;
    bytes.first_chunk().is_some_and(held)
}
