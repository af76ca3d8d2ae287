//! The job's model, which arrives after the job has been given its memory.

use sdecert_core::blob::{self, Blob, BlobError};
use sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point};

static NO_LAYOUT: Layout = Layout::new(1.0, 1);

#[derive(Default)]
pub struct Loaded(Option<blob::Forecast<heapless::Vec<u8, { blob::MAX_BYTES }>>>);

impl Loaded {
    /// Checks a blob and keeps a copy.
    pub fn parse(bytes: &[u8]) -> Result<Self, BlobError> {
        // One that is too long to copy is refused as a blob first.
        Blob::parse(bytes)?;
        let copy = heapless::Vec::from_slice(bytes).unwrap_or_default();
        Ok(Self(Some(Blob::parse(copy)?.forecast()?)))
    }
}

impl Model for Loaded {
    #[inline]
    fn layout(&self) -> &Layout {
        self.0.as_ref().map_or(&NO_LAYOUT, Model::layout)
    }

    #[inline]
    fn drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        self.0.as_ref().map_or(0.0, |model| model.drift(state, at, features))
    }

    fn fingerprint(&self) -> u32 {
        self.0.as_ref().map_or(0, Model::fingerprint)
    }
}
