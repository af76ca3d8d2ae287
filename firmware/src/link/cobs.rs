//! Consistent Overhead Byte Stuffing (Cheshire and Baker 1999).
//!
//! Each zero becomes the distance to the next. Whole logs pass through here on the host, so neither
//! direction branches on the data as a byte-by-byte state machine would.

/// The distance that stands for 254 bytes with no zero after them.
const FULL_BLOCK: u8 = 0xFF;

/// The most that `length` bytes grow to.
pub(super) const fn max_encoded(length: usize) -> usize {
    length + length / (FULL_BLOCK as usize - 1) + 1
}

/// Encodes `parts` as one message and returns its length. `output` must hold [`max_encoded`].
pub(super) fn encode(parts: &[&[u8]], output: &mut [u8]) -> usize {
    let (mut block, mut end) = (0, 1);
    for part in parts {
        for &byte in *part {
            output[block] = (end - block) as u8;
            output[end] = byte;
            block = core::hint::select_unpredictable(byte == 0, end, block);
            end += 1;
            if end - block == usize::from(FULL_BLOCK) {
                core::hint::cold_path();
                output[block] = FULL_BLOCK;
                (block, end) = (end, end + 1);
            }
        }
    }
    output[block] = (end - block) as u8;
    end
}

/// Decodes a message that has no zero, in place. `None` if its last block is cut short.
pub(super) fn decode(message: &mut [u8]) -> Option<&[u8]> {
    // Bytes move only where a full block has put a distance between them.
    let (mut length, mut unmoved) = (0, 1);
    let mut distance = *message.first()?;
    let mut at = usize::from(distance);
    while at < message.len() {
        let next = core::mem::take(&mut message[at]);
        if distance == FULL_BLOCK {
            message.copy_within(unmoved..at, length);
            (length, unmoved) = (length + at - unmoved, at + 1);
        }
        distance = next;
        at += usize::from(distance);
    }
    if at > message.len() {
        return None;
    }
    message.copy_within(unmoved.., length);
    Some(&message[..length + at - unmoved])
}
