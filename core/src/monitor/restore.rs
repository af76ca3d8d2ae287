//! Restoring saved state, a block at a time.

use core::ops::DerefMut;

use super::header::{Discarded, Header, Opening};
use super::saved::{BLOCK, WORD};
use super::{DynLearner, Forecaster, Learners, Monitor, MonitorError, Steady};
use crate::random::Generator;
use crate::stored::extend_checksum;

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

/// A restore under way.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Progress {
    /// Of the next part.
    offset: usize,
    /// The seed and the count to start afresh with, once anything has been overwritten.
    fallback: Option<(u64, u32)>,
    /// These are taken over only if the checksum agrees.
    spent: u32,
    joint_delta: f32,
    other_clock: bool,
    discarded: Discarded,
}

impl<M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster> Monitor<M, L, S, F> {
    /// Replaces everything that the monitor has learned by a saved state, which may be followed by
    /// padding. The count of spent certificates never goes down.
    ///
    /// The run goes on as if unbroken, to the bit; see [`interrupt`](Self::interrupt) for when it
    /// was not. The model may have another band or alarm than the one that saved, or a larger δ;
    /// [`discarded`](Self::discarded) tells what that cost.
    ///
    /// # Errors
    /// The monitor is left as it was, except that after [`MonitorError::OtherModel`] it has taken
    /// over the count of certificates and the [`joint_delta`](Self::joint_delta). After
    /// [`MonitorError::NoCertificate`] a monitor of watchers watches nothing.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), MonitorError> {
        let length = Opening::parse(saved)?.length as usize;
        let whole = saved.get(..length).ok_or(MonitorError::Damaged)?;
        match whole.split_last_chunk() {
            Some((body, checksum)) if extend_checksum(0, body) == u32::from_le_bytes(*checksum) => {
                self.restore_part(0, whole).map(drop)
            }
            _ => Err(MonitorError::Damaged),
        }
    }

    /// As [`restore`](Self::restore), a part at a time from `offset` 0 on. Another model shows only
    /// with the last part. So may damage, and then the monitor starts commissioning afresh.
    pub fn restore_part(&mut self, offset: usize, part: &[u8]) -> Result<Restored, MonitorError> {
        if !part.len().is_multiple_of(WORD) {
            return Err(MonitorError::Parts);
        }
        if offset == 0 {
            self.begin_restore(part)?;
        }
        self.take_part(offset, part)
    }

    /// Makes a restored state this device's own, as when a fleet is shipped with one desk's state.
    ///
    /// The certificates and the watch stay. The open sample is abandoned, as by
    /// [`pause_sampling`](Self::pause_sampling), and the readings are [interrupted](Self::interrupt).
    ///
    /// # Errors
    /// [`MonitorError::Busy`] while a fit or a restore is under way.
    pub fn reseed(&mut self, seed: u64) -> Result<(), MonitorError> {
        if self.counters.fitting.is_some() || !self.may_change() {
            return Err(MonitorError::Busy);
        }
        self.abandon_sample();
        self.interrupt();
        (self.counters.seed, self.generator) = (seed, Generator::new(seed));
        Ok(())
    }

    /// What the last restore could not keep.
    pub fn discarded(&self) -> Discarded {
        self.discarded
    }

    /// The chance that any statement of any of the device's certificates is false: the largest δ
    /// that was ever set. Another model's state of version 1 does not tell its δ.
    pub fn joint_delta(&self) -> f32 {
        self.joint_delta
    }

    #[inline(never)]
    fn begin_restore(&mut self, start: &[u8]) -> Result<(), MonitorError> {
        let Opening { version, length, .. } = Opening::parse(start)?;
        self.give_up_restore();
        self.cursor.begin(version, length as usize);
        (self.restoring, self.steady) = (Some(Progress::default()), Steady::NONE);
        Ok(())
    }

    fn take_part(&mut self, offset: usize, part: &[u8]) -> Result<Restored, MonitorError> {
        let progress = self.restoring.as_mut().filter(|progress| progress.offset == offset);
        progress.ok_or(MonitorError::Parts)?.offset = offset.saturating_add(part.len());
        for (index, word) in part.as_chunks().0.iter().enumerate() {
            let (at, cursor) = (offset + index * WORD, &mut self.cursor);
            let place = at.wrapping_sub(cursor.start);
            if let Some(slot) = cursor.block.get_mut(place / WORD) {
                *slot = *word;
            }
            let last = at + WORD == cursor.length;
            if last || place + WORD == BLOCK {
                if self.take_block().is_none() {
                    self.give_up_restore();
                    return Err(MonitorError::Damaged);
                }
                if last {
                    return self.end_restore();
                }
            }
        }
        Ok(Restored::Partly)
    }

    /// `None` if the block shows damage.
    #[inline(never)]
    fn take_block(&mut self) -> Option<()> {
        if self.cursor.start == 0 {
            self.take_header();
        }
        let discarded = self.restoring.as_ref()?.discarded;
        let length = discarded.everything.is_none().then(|| self.exchange(true, discarded.sample));
        let agrees = self.cursor.add_to_checksum();
        let fits = !self.cursor.is_last() || length.is_none_or(|it| it == self.cursor.length);
        self.cursor.start += BLOCK;
        (agrees && fits).then_some(())
    }

    #[inline(never)]
    fn take_header(&mut self) {
        let header = Header::read(self.cursor.block);
        let discarded = header.discarded_by(&self.header(header.opening.version));
        let mut fallback = None;
        if discarded.everything.is_none() {
            let (seed, spent) = *fallback.insert((self.counters.seed, self.counters.spent));
            self.start_afresh(seed, spent);
        }
        let keeps_sample = L::CERTIFY && discarded.everything.is_none() && !discarded.sample;
        if let Some(progress) = &mut self.restoring {
            *progress = Progress {
                fallback,
                spent: if keeps_sample { header.spent } else { header.spent_without_sample },
                joint_delta: header.joint_delta,
                other_clock: header.opening.hertz != self.forecaster.clock().hertz,
                discarded,
                ..*progress
            };
        }
    }

    #[inline(never)]
    fn end_restore(&mut self) -> Result<Restored, MonitorError> {
        let Progress { fallback, spent, joint_delta, other_clock, mut discarded, .. } =
            self.restoring.take().ok_or(MonitorError::Parts)?;
        discarded.sample |= !L::CERTIFY && discarded.everything.is_none();
        if discarded.sample {
            (self.counters.fitting, self.counters.keeps_sample) = (None, false);
            self.end_stretch(false);
        }
        self.spend_certificates(spent.max(fallback.map_or(0, |(_, own)| own)));
        self.joint_delta = self.joint_delta.max(joint_delta.min(1.0));
        self.discarded = discarded;
        if discarded.everything.is_some() {
            return Err(MonitorError::OtherModel);
        }
        if !L::CERTIFY && self.counters.certified.is_none() {
            return Err(MonitorError::NoCertificate);
        }
        if F::IS_REGRESSION && self.cursor.version == 1 {
            self.forecaster.migrate();
            if L::CERTIFY {
                self.migrate_sample();
            }
        }
        for index in 0..self.channels.len() {
            let Some(learner) = self.learners.learner_mut(index) else { continue };
            if discarded.live_interval {
                learner.outlook_mut().start_interval();
            }
            if discarded.degraded_score {
                learner.restart_score(self.forecaster.layout());
            }
        }
        if other_clock {
            self.interrupt();
        }
        Ok(Restored::Wholly)
    }

    fn give_up_restore(&mut self) {
        if let Some((seed, spent)) = self.restoring.take().and_then(|progress| progress.fallback) {
            self.start_afresh(seed, spent);
        }
    }
}
