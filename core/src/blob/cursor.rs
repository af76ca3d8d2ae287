//! Reads little-endian fields from a stretch of a blob.

use core::ops::Range;

use super::BlobError;
use super::error::require;

pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    /// Where `rest` starts in the blob.
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(blob: &'a [u8], stretch: Range<usize>) -> Result<Self, BlobError> {
        Ok(Self { position: stretch.start, rest: blob.get(stretch).ok_or(BlobError::Length)? })
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Passes over `count` bytes, and says where they lie in the blob.
    pub fn skip(&mut self, count: usize) -> Result<Range<usize>, BlobError> {
        self.rest = self.rest.get(count..).ok_or(BlobError::Length)?;
        self.position += count;
        Ok(self.position - count..self.position)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], BlobError> {
        let bytes = *self.rest.first_chunk().ok_or(BlobError::Length)?;
        self.skip(N).map(|_| bytes)
    }

    pub fn u8(&mut self) -> Result<u8, BlobError> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, BlobError> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline(never)] // Smaller.
    pub fn u32(&mut self) -> Result<u32, BlobError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn finite(&mut self, name: &'static str) -> Result<f32, BlobError> {
        let value = f32::from_bits(self.u32()?);
        require(value.is_finite(), name).map(|()| value)
    }

    /// A positive, normal number, or four zero bytes for none.
    #[inline(never)] // Smaller.
    pub fn optional(&mut self, name: &'static str) -> Result<Option<f32>, BlobError> {
        match f32::from_bits(self.u32()?) {
            value if value.to_bits() == 0 => Ok(None),
            value => require(value.is_normal() && value > 0.0, name).map(|()| Some(value)),
        }
    }

    pub fn positive(&mut self, name: &'static str) -> Result<f32, BlobError> {
        self.optional(name)?.ok_or(BlobError::Setting { name })
    }

    /// Refuses bytes that are left over.
    pub fn finish(self) -> Result<(), BlobError> {
        if self.rest.is_empty() { Ok(()) } else { Err(BlobError::Length) }
    }
}
