//! Models as data: the bytes that `sdecert export` writes, checked in full before they run.
//!
//! A blob has a [`Forecast`] part for certifying and watching, a [`Dynamics`] part for simulating
//! and reconstructing, or both. A model with hidden states has [`Equations`] in place of the first.
//! `docs/reference/blob.md` gives the format.

mod code;
mod cursor;
mod dynamics;
mod equations;
mod error;
mod forecast;
#[doc(hidden)]
pub mod format;
mod gradient;
mod machine;
mod shape;
mod terms;

use core::ops::Range;

use cursor::Cursor;
pub use dynamics::Dynamics;
#[doc(hidden)]
pub use dynamics::{StateDynamics, Windows};
pub use equations::Equations;
pub use error::BlobError;
pub use forecast::Forecast;

/// The most bytes that a blob may have.
pub const MAX_BYTES: usize = 1536;
/// The magic, the version, and the lengths of two parts.
const HEADER_BYTES: usize = 9;

/// A compiled model, none of which can run before it has been checked. `B` holds or borrows the bytes.
///
/// ```
/// use sdecert_core::blob::{Blob, BlobError};
/// use sdecert_core::model::Model;
///
/// fn states(exported: &[u8]) -> Result<usize, BlobError> {
///     let model = Blob::parse(exported)?.forecast()?;
///     Ok(model.layout().states().len())
/// }
/// assert_eq!(states(b"name = 'battery'"), Err(BlobError::NotABlob));
/// ```
#[derive(Debug, Clone)]
pub struct Blob<B> {
    bytes: B,
    parts: Parts,
}

impl<B: AsRef<[u8]>> Blob<B> {
    /// Checks the version, the checksum, every setting and every instruction. Those of a system
    /// are left to [`equations`](Self::equations), so that only its users pay for that in flash.
    ///
    /// # Errors
    /// The first fault found.
    pub fn parse(bytes: B) -> Result<Self, BlobError> {
        let parts = Parts::check(bytes.as_ref())?;
        Ok(Self { bytes, parts })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.bytes.as_ref()
    }

    /// The part that certifies and watches.
    ///
    /// # Errors
    /// [`BlobError::NoForecast`] if the blob was compiled without it.
    pub fn forecast(self) -> Result<Forecast<B>, BlobError> {
        let part = self.parts.forecast.ok_or(BlobError::NoForecast)?;
        Forecast::new(self.bytes, part)
    }

    /// The part that simulates and reconstructs.
    ///
    /// # Errors
    /// [`BlobError::NoDynamics`] if the blob was compiled without it.
    pub fn dynamics(self) -> Result<Dynamics<B>, BlobError> {
        let part = self.parts.dynamics.ok_or(BlobError::NoDynamics)?;
        Dynamics::new(self.bytes, part)
    }

    /// The part that filters, for a model of `N` states.
    ///
    /// # Errors
    /// [`BlobError::NoSystem`], [`BlobError::States`], or the first fault in that part.
    pub fn equations<const N: usize>(self) -> Result<Equations<B, N>, BlobError> {
        let part = self.parts.system(self.bytes.as_ref())?;
        Equations::new(self.bytes, part)
    }

    /// The `N` that [`equations`](Self::equations) needs.
    ///
    /// # Errors
    /// [`BlobError::NoSystem`] if the model has no `[filter]` table.
    pub fn filter_states(&self) -> Result<usize, BlobError> {
        let bytes = self.bytes.as_ref();
        Cursor::new(bytes, self.parts.system(bytes)?)?.u8().map(usize::from)
    }
}

/// Where the parts lie in the bytes.
#[derive(Debug, Clone)]
struct Parts {
    forecast: Option<Range<usize>>,
    dynamics: Option<Range<usize>>,
}

impl Parts {
    fn check(bytes: &[u8]) -> Result<Self, BlobError> {
        let mut header = Cursor::new(bytes, 0..bytes.len())?;
        if header.array() != Ok(format::MAGIC) {
            return Err(BlobError::NotABlob);
        }
        let has_system = match header.u8()? {
            1 => false,
            2 => true,
            found => return Err(BlobError::Version { found }),
        };
        if bytes.len() > MAX_BYTES {
            return Err(BlobError::TooLarge);
        }
        let lengths = [header.u16()?, header.u16()?];
        let [forecast, dynamics] = lengths.map(|length| header.skip(length.into()));
        let (forecast, dynamics) = (forecast?, dynamics?);
        // The system part is all that is left before the checksum.
        let system =
            header.skip(if has_system { header.rest().len().saturating_sub(4) } else { 0 })?;
        let stored = header.u32()?;
        header.finish()?;
        if bytes.get(..system.end).map(format::checksum) != Some(stored) {
            return Err(BlobError::Checksum);
        }

        let [forecast, dynamics] = [forecast, dynamics].map(|p| (!p.is_empty()).then_some(p));
        if forecast.is_none() && dynamics.is_none() && system.is_empty() {
            return Err(BlobError::Length);
        }
        if let Some(part) = forecast.clone() {
            Forecast::new(bytes, part)?;
        }
        if let Some(part) = dynamics.clone() {
            Dynamics::new(bytes, part)?;
        }
        Ok(Self { forecast, dynamics })
    }

    fn system(&self, bytes: &[u8]) -> Result<Range<usize>, BlobError> {
        let before = self.dynamics.as_ref().or(self.forecast.as_ref());
        let part = before.map_or(HEADER_BYTES, |part| part.end)..bytes.len().saturating_sub(4);
        if part.is_empty() { Err(BlobError::NoSystem) } else { Ok(part) }
    }
}
