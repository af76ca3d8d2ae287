//! Saved state: a header, the words of the monitor, and a CRC-32 of both, all little-endian.
//!
//! It is read and written in parts, so that no device needs a second copy in RAM.
//!
//! Each version only adds words, which `walk` skips for an older one. So what an older state lacks
//! stays as `start_afresh` left it, and `Forecaster::migrate` fills in whatever needs more than that.

use core::ops::DerefMut;

use super::{Counters, DynLearner, Forecaster, Learners, Monitor, MonitorError};
use crate::stored::{CHECKSUM, Stored, Visitor, walk_all, walk_generator};

const MAGIC: u32 = u32::from_le_bytes(*b"SDCS");
const VERSION: u32 = 2;
const WORD: usize = 4;

/// Whether more of a saved state is expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use = "a monitor that is partly restored ignores readings"]
pub enum Restored {
    /// Pass the next part.
    Partly,
    /// The state is whole and checked.
    Wholly,
}

#[derive(Debug, Clone, Copy)]
struct Header {
    version: u32,
    /// Of everything, in bytes.
    length: u32,
    hertz: u32,
}

/// A restore under way.
#[derive(Debug, Clone, Copy)]
pub(super) struct Progress {
    header: Header,
    offset: usize,
    /// What to go back to if it fails.
    seed: u64,
    spent: u32,
}

impl<M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster> Monitor<M, L, S, F> {
    /// The length of the saved state in bytes, a multiple of 4. It grows as the sample fills.
    pub fn saved_len(&mut self) -> usize {
        let mut words = 1;
        self.walk(Header { version: VERSION, length: 0, hertz: 0 }, &mut |_| words += 1);
        words * WORD
    }

    /// Fills `part` with the saved state from byte `offset` on, and returns how many bytes there
    /// were: 0 at the end. Push no reading between the parts of one save; a restore would refuse
    /// the mixture. The monitor is left as it was.
    pub fn save_part(&mut self, offset: usize, part: &mut [u8]) -> usize {
        if self.restoring.is_some() {
            return 0;
        }
        let (length, hertz) = (self.saved_len() as u32, self.forecaster.clock().hertz);
        let header = Header { version: VERSION, length, hertz };
        let (mut position, mut written) = (0, 0);
        let mut emit = |word: u32| {
            for byte in word.to_le_bytes() {
                if let Some(slot) = part.get_mut(written).filter(|_| position >= offset) {
                    *slot = byte;
                    written += 1;
                }
                position += 1;
            }
        };
        let checksum = self.checksum(header, &mut emit);
        emit(checksum);
        written
    }

    /// Replaces everything that the monitor has learned by a saved state, which may be followed by
    /// padding. If the bytes are damaged or of another model, the monitor is left as it was.
    ///
    /// The run goes on as if unbroken, to the bit; see [`interrupt`](Self::interrupt) for when it
    /// was not. The count of spent certificates never goes down.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), MonitorError> {
        let length = self.read_header(saved)?.length as usize;
        let whole = saved.get(..length).and_then(<[u8]>::split_last_chunk);
        match whole {
            Some((body, checksum)) if CHECKSUM.checksum(body) == u32::from_le_bytes(*checksum) => {
                self.restore_part(0, &saved[..length]).map(drop)
            }
            _ => Err(MonitorError::Damaged),
        }
    }

    /// As [`restore`](Self::restore), a part at a time from `offset` 0 on. Damage may show only
    /// with the last part, and then the monitor starts commissioning afresh.
    pub fn restore_part(&mut self, offset: usize, part: &[u8]) -> Result<Restored, MonitorError> {
        let (words, []) = part.as_chunks::<WORD>() else { return Err(MonitorError::Parts) };
        if offset == 0 {
            let header = self.read_header(part)?;
            let (seed, spent) = self
                .restoring
                .map_or((self.counters.seed, self.counters.spent), |p| (p.seed, p.spent));
            self.start_afresh(seed, spent);
            self.restoring = Some(Progress { header, offset, seed, spent });
        }
        let progress = self.restoring.filter(|p| p.offset == offset).ok_or(MonitorError::Parts)?;
        let Progress { header, seed, spent, .. } = progress;

        let word_at = |position: usize| {
            Some(u32::from_le_bytes(*words.get(position.checked_sub(offset / WORD)?)?))
        };
        let mut position = 0;
        self.walk(header, &mut |word| {
            *word = word_at(position).unwrap_or(*word);
            position += 1;
        });
        // A word that its field cannot hold does not read back.
        let (mut position, mut intact) = (0, true);
        self.walk(header, &mut |word| {
            intact &= word_at(position).is_none_or(|given| given == *word);
            position += 1;
        });
        let end = offset.saturating_add(part.len());
        if intact && end < header.length as usize {
            self.restoring = Some(Progress { offset: end, ..progress });
            return Ok(Restored::Partly);
        }

        let whole = intact && (position + 1) * WORD == header.length as usize;
        if !whole || word_at(position) != Some(self.checksum(header, &mut |_| {})) {
            self.start_afresh(seed, spent);
            return Err(MonitorError::Damaged);
        }
        self.restoring = None;
        if header.version < 2 {
            self.forecaster.migrate();
        }
        self.spend_certificates(spent);
        if header.hertz != self.forecaster.clock().hertz {
            self.interrupt();
        }
        Ok(Restored::Wholly)
    }

    fn read_header(&self, saved: &[u8]) -> Result<Header, MonitorError> {
        let words = saved.as_chunks::<WORD>().0.first_chunk().ok_or(MonitorError::Damaged)?;
        let [magic, version, length, fingerprint, layout, hertz] = words.map(u32::from_le_bytes);
        match (magic, version) {
            (MAGIC, 1..=VERSION) if [fingerprint, layout] != self.identity() => {
                Err(MonitorError::OtherModel)
            }
            (MAGIC, 1..=VERSION) if (length as usize).is_multiple_of(WORD) => {
                Ok(Header { version, length, hertz })
            }
            (MAGIC, version) if version > VERSION => Err(MonitorError::NewerFormat),
            _ => Err(MonitorError::Damaged),
        }
    }

    fn identity(&self) -> [u32; 2] {
        [self.forecaster.fingerprint(), self.forecaster.layout().checksum()]
    }

    fn checksum(&mut self, header: Header, each: &mut dyn FnMut(u32)) -> u32 {
        let mut digest = CHECKSUM.digest();
        self.walk(header, &mut |word| {
            digest.update(&word.to_le_bytes());
            each(*word);
        });
        digest.finalize()
    }

    fn walk(&mut self, header: Header, visit: Visitor) {
        let [fingerprint, layout] = self.identity();
        [MAGIC, header.version, header.length, fingerprint, layout, header.hertz].walk(visit);
        let Counters { seed, spent, fitting, certified, paused } = &mut self.counters;
        seed.walk(visit);
        spent.walk(visit);
        walk_all(self.forecaster.stretches_mut(), visit);
        fitting.walk(visit);
        certified.walk(visit);
        walk_generator(&mut self.generator, visit);
        self.forecaster.walk(header.version, visit);
        for index in 0..self.channels.len() {
            if let Some(learner) = self.learners.learner_mut(index) {
                DynLearner::walk(learner, visit);
                if header.version >= 2 {
                    learner.outlook_mut().walk(visit);
                }
            }
        }
        if header.version >= 2 {
            paused.walk(visit);
        }
        let longest = self.forecaster.stretches().iter().map(|stretch| stretch.sampled).max();
        for filled in self.reservoirs.filled(longest.unwrap_or(0)) {
            walk_all(self.slots.get_mut(filled).unwrap_or_default(), visit);
        }
    }
}
