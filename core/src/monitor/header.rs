//! The first words of saved state: whose it is, and so what of it still holds after an update.

use super::MonitorError;
use crate::model::{Layout, MAX_STATES};
use crate::stored::{BLOCK_WORDS, Block, Stored, VERSION, Walker, stored};

const MAGIC: u32 = u32::from_le_bytes(*b"SDCS");

/// What a restore could not keep. The count of certificates is always kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Discarded {
    /// The certificates and all else that was learned, because of this change.
    pub everything: Option<Change>,
    /// The sample, open or sealed, which the state was saved without or a watcher has no room for.
    pub sample: bool,
    /// The interval of the band and the promise: `coverage` is new, or the state is of version 1.
    pub live_interval: bool,
    /// The evidence that `degraded` had gathered: `block` or `run_length` is new.
    pub degraded_score: bool,
}

/// A change to a model after which its certificates no longer hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Change {
    /// The equations, the period, the horizon or the slots. Version 1 tells no change from another.
    Model,
    /// A tolerance.
    Tolerance,
    /// A higher confidence.
    Confidence,
}

/// The words that every version begins with.
#[derive(Debug, Clone, Copy)]
pub(super) struct Opening {
    magic: u32,
    pub version: u32,
    /// Of everything, in bytes.
    pub length: u32,
    fingerprint: u32,
    /// The layout's checksum. Version 1's covers the settings too.
    shape: u32,
    pub hertz: u32,
}
stored!(Opening { magic, version, length, fingerprint, shape, hertz });

impl Opening {
    pub fn parse(saved: &[u8]) -> Result<Self, MonitorError> {
        let words = saved.as_chunks().0.first_chunk().ok_or(MonitorError::Damaged)?;
        let [magic, version, length, fingerprint, shape, hertz] = words.map(u32::from_le_bytes);
        let plausible = length.is_multiple_of(4) && length as usize > size_of::<Block>();
        match (magic, version) {
            (MAGIC, 1..=VERSION) if plausible => {
                Ok(Self { magic, version, length, fingerprint, shape, hertz })
            }
            (MAGIC, version) if version > VERSION => Err(MonitorError::NewerFormat),
            _ => Err(MonitorError::Damaged),
        }
    }

    /// How many words come before the monitor's own.
    pub fn header_words(version: u32) -> usize {
        if version == 1 { Self::WORDS } else { Header::WORDS }.unwrap_or_default()
    }
}

/// Version 1 has only the opening, but its `spent` is in the same place.
#[derive(Debug, Clone, Copy)]
pub(super) struct Header {
    pub opening: Opening,
    /// The fingerprint, less any settings that it covers.
    equations: u32,
    /// The largest δ that was ever set.
    pub joint_delta: f32,
    pub spent: u32,
    /// What that count becomes if the sample is not taken over.
    pub spent_without_sample: u32,
    delta: f32,
    tolerances: [f32; MAX_STATES],
    band: [u32; 2],
    alarm: [u32; 2],
    pub omits_sample: bool,
}
stored!(Header {
    opening,
    equations,
    joint_delta,
    spent,
    spent_without_sample,
    delta,
    tolerances,
    band,
    alarm,
    omits_sample
});
const _: () = assert!(matches!(Header::WORDS, Some(..=BLOCK_WORDS)));

impl Header {
    /// The words that a model fixes.
    #[inline(never)]
    pub fn of(layout: &Layout, fingerprint: u32, version: u32) -> Self {
        let (shape, mut tolerances) = (layout.checksum(version), [0.0; MAX_STATES]);
        for (tolerance, state) in tolerances.iter_mut().zip(layout.states()) {
            *tolerance = state.tolerance().unwrap_or(0.0);
        }
        Self {
            opening: Opening { magic: MAGIC, version, fingerprint, shape, ..Opening::ZERO },
            equations: fingerprint ^ layout.settings_in_fingerprint.0,
            delta: layout.delta,
            tolerances,
            band: [layout.band_misses.0.into(), layout.band_misses.1.into()],
            alarm: [layout.block, layout.run_length],
            ..Self::ZERO
        }
    }

    pub fn read(block: Block) -> Self {
        let mut header = Self::ZERO;
        header.walk(&mut Walker { block, place: 0, restores: true, version: VERSION });
        if header.opening.version == 1 {
            (header.joint_delta, header.spent_without_sample) = (0.0, header.spent);
        }
        header
    }

    /// What the model of `own` cannot keep of this state.
    pub fn discarded_by(&self, own: &Self) -> Discarded {
        let all = |change| Discarded { everything: Some(change), ..Discarded::default() };
        let (theirs, ours) = (&self.opening, &own.opening);
        if theirs.version == 1 {
            return match (theirs.fingerprint, theirs.shape) == (ours.fingerprint, ours.shape) {
                true => Discarded { live_interval: true, ..Discarded::default() },
                false => all(Change::Model),
            };
        }
        // A hand-written model may give either number of the blob that it stands for. It also has
        // the nearest f32 of a setting, where the compiler has the one below.
        let known = |number| number == ours.fingerprint || number == own.equations;
        let excess = |a: f32, b: f32| a.to_bits().saturating_sub(b.to_bits()) > 1;
        let mut tolerances = self.tolerances.iter().zip(&own.tolerances);
        if theirs.shape != ours.shape {
            all(Change::Model)
        } else if tolerances.any(|(&a, &b)| excess(a, b) || excess(b, a)) {
            all(Change::Tolerance)
        } else if !known(theirs.fingerprint) && !known(self.equations) {
            all(Change::Model)
        } else if excess(self.delta, own.delta) {
            all(Change::Confidence)
        } else {
            Discarded {
                everything: None,
                sample: self.omits_sample,
                live_interval: self.band != own.band,
                degraded_score: self.alarm != own.alarm,
            }
        }
    }
}
