//! One slot: a mark, a header and the state, each padded with 0xFF to a multiple of 32 bytes.
//!
//! They are written in the opposite order, and the mark only once the rest has been read back.

use embedded_storage::nor_flash::NorFlash;

use super::{Result, StoreError};
use crate::checksum::CRC;

const VERSION: u32 = 1;
const MARK: &[u8] = b"SDCF";

/// The widest word of common microcontrollers' flash.
const BLOCK: usize = 32;
const HEADER_AT: u32 = BLOCK as u32;
const STATE_AT: u32 = 2 * BLOCK as u32;

/// How much of the state is on the stack at a time.
const PART: usize = 8 * BLOCK;
const ERASED: u8 = 0xFF;

/// A driver that moves whole words, by DMA or by a cast, needs its buffer aligned as they are.
#[repr(align(8))]
struct Aligned<const N: usize>([u8; N]);

/// Every version keeps these four words, so that a later format is never taken for damage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Header {
    version: u32,
    pub(super) length: u32,
    /// The count of certificates, which outlives a change of model.
    pub(super) spent: u32,
    /// Of the state, then the words above.
    checksum: u32,
}

impl Header {
    fn parse(block: [u8; BLOCK]) -> Self {
        let [version, length, spent, checksum] =
            core::array::from_fn(|word| u32::from_le_bytes(block.as_chunks().0[word]));
        Self { version, length, spent, checksum }
    }

    fn words(self) -> [[u8; 4]; 4] {
        [self.version, self.length, self.spent, self.checksum].map(u32::to_le_bytes)
    }
}

/// Whether a write to a slot was once completed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    Absent,
    /// It has decayed, or power failed while it was erased or written.
    Unreadable,
    Set,
}

/// What a slot was found to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Survey {
    /// Its header, if the checksum agrees.
    pub(super) intact: Option<Header>,
    pub(super) mark: Mark,
}

impl Survey {
    pub(super) fn rank(self) -> (bool, Mark) {
        (self.intact.is_some(), self.mark)
    }

    pub(super) fn is_newer_format(self) -> bool {
        self.intact.is_some_and(|header| header.version != VERSION)
    }
}

/// Where the state to write comes from.
pub(super) enum Source<'a> {
    Memory(&'a mut dyn FnMut(usize, &mut [u8])),
    /// Another slot, and its checksum.
    Flash(Slot, u32),
}

type Reader<'a, F> = dyn FnMut(usize, &[u8]) -> Result<(), F> + 'a;

#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    start: u32,
    size: u32,
}

impl Slot {
    pub(super) fn new<F: NorFlash>(flash: &F, start: u32, size: u32) -> Option<Self> {
        const { assert!(BLOCK.is_multiple_of(F::READ_SIZE) && BLOCK.is_multiple_of(F::WRITE_SIZE)) };
        let aligned =
            |at: u32| [F::ERASE_SIZE, BLOCK].iter().all(|&n| (at as usize).is_multiple_of(n));
        let inside = start.checked_add(size)? as usize <= flash.capacity();
        (aligned(start) && aligned(size) && inside && size > STATE_AT)
            .then_some(Self { start, size })
    }

    pub(super) fn room_for<E>(self, length: usize) -> core::result::Result<u32, StoreError<E>> {
        let fitting = u32::try_from(length).ok().filter(|&length| length <= self.size - STATE_AT);
        fitting.ok_or(StoreError::TooLarge { needed: length.saturating_add(STATE_AT as usize) })
    }

    /// A flash with error correction fails to read a torn word, so that counts as damage.
    pub(super) fn survey<F: NorFlash>(self, flash: &mut F) -> Survey {
        let mark = match self.block(flash, 0) {
            Ok(block) if block.starts_with(MARK) => Mark::Set,
            Ok(_) => Mark::Absent,
            Err(_) => Mark::Unreadable,
        };
        Survey { intact: self.check(flash), mark }
    }

    /// Passes the first `length` bytes of the state to `take`, a part at a time.
    pub(super) fn read<F: NorFlash>(
        self,
        flash: &mut F,
        length: u32,
        take: &mut Reader<F>,
    ) -> Result<(), F> {
        let buffer = &mut Aligned([0; PART]).0;
        for (offset, used, padded) in parts(length) {
            flash.read(self.state_at(offset), &mut buffer[..padded]).map_err(StoreError::Flash)?;
            take(offset, &buffer[..used])?;
        }
        Ok(())
    }

    /// Makes this slot hold what `original` does.
    pub(super) fn copy<F: NorFlash>(
        self,
        flash: &mut F,
        original: Self,
        header: Header,
    ) -> Result<(), F> {
        self.write(flash, header.length, header.spent, Source::Flash(original, header.checksum))
            .map(drop)
    }

    pub(super) fn write<F: NorFlash>(
        self,
        flash: &mut F,
        length: u32,
        spent: u32,
        mut source: Source,
    ) -> Result<Header, F> {
        let in_use = (STATE_AT + length).next_multiple_of(BLOCK as u32);
        let end = self.start + in_use.next_multiple_of(F::ERASE_SIZE as u32);
        flash.erase(self.start, end).map_err(StoreError::Flash)?;
        let mut digest = CRC.digest();
        for (offset, used, padded) in parts(length) {
            let buffer = &mut Aligned([ERASED; PART]).0;
            match &mut source {
                Source::Memory(fill) => fill(offset, &mut buffer[..used]),
                Source::Flash(original, _) => flash
                    .read(original.state_at(offset), &mut buffer[..padded])
                    .map_err(StoreError::Flash)?,
            }
            digest.update(&buffer[..used]);
            flash.write(self.state_at(offset), &buffer[..padded]).map_err(StoreError::Flash)?;
        }

        let mut header = Header { version: VERSION, length, spent, checksum: 0 };
        digest.update(header.words()[..3].as_flattened());
        header.checksum = match source {
            Source::Memory(_) => digest.finalize(),
            // A bit that was misread on the way must not get a checksum of its own.
            Source::Flash(_, checksum) => checksum,
        };
        self.write_block(flash, HEADER_AT, header.words().as_flattened())?;
        if self.check(flash) != Some(header) {
            return Err(StoreError::NotWritten);
        }
        self.write_block(flash, 0, MARK)?;
        Ok(header)
    }

    fn check<F: NorFlash>(self, flash: &mut F) -> Option<Header> {
        let header = Header::parse(self.block(flash, HEADER_AT).ok()?);
        let length = self.room_for::<F::Error>(header.length as usize).ok()?;
        let mut digest = CRC.digest();
        let add = &mut |_, part: &[u8]| {
            digest.update(part);
            Ok(())
        };
        self.read(flash, length, add).ok()?;
        digest.update(header.words()[..3].as_flattened());
        (digest.finalize() == header.checksum).then_some(header)
    }

    fn state_at(self, offset: usize) -> u32 {
        self.start + STATE_AT + offset as u32
    }

    fn block<F: NorFlash>(self, flash: &mut F, at: u32) -> Result<[u8; BLOCK], F> {
        let block = &mut Aligned([0; BLOCK]).0;
        flash.read(self.start + at, block).map_err(StoreError::Flash)?;
        Ok(*block)
    }

    fn write_block<F: NorFlash>(self, flash: &mut F, at: u32, bytes: &[u8]) -> Result<(), F> {
        let block = &mut Aligned([ERASED; BLOCK]).0;
        block[..bytes.len()].copy_from_slice(bytes);
        flash.write(self.start + at, block).map_err(StoreError::Flash)?;
        if self.block(flash, at)? == *block { Ok(()) } else { Err(StoreError::NotWritten) }
    }
}

/// The offset of each part of a state, its length, and its length in whole blocks.
fn parts(length: u32) -> impl Iterator<Item = (usize, usize, usize)> {
    let length = length as usize;
    (0..length).step_by(PART).map(move |offset| {
        let used = PART.min(length - offset);
        (offset, used, used.next_multiple_of(BLOCK))
    })
}
