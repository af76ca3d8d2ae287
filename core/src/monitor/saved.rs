//! Saved state: a header, the words of the monitor, and a CRC-32 of both, all little-endian.
//!
//! It passes through one small block, so that no device needs a second copy in RAM, and so that
//! parts of any size take linear time. `walk` lists the words. What an older version lacks stays as
//! `start_afresh` left it, and `Forecaster::migrate` fills in whatever needs more than that.

use core::ops::DerefMut;

use super::header::{Header, Opening};
use super::{Counters, DynLearner, Forecaster, Learners, Monitor, Steady};
use crate::forecast::Reservoir;
use crate::stored::{
    Block, Stored, VERSION, Visitor, Walker, extend_checksum, walk_all, walk_generator,
};

/// In bytes.
pub(super) const WORD: usize = 4;
pub(super) const BLOCK: usize = size_of::<Block>();

/// Where a save or a restore stands.
#[derive(Debug, Clone)]
pub(super) struct Cursor {
    pub block: Block,
    /// Of that block, and of the whole state, in bytes.
    pub start: usize,
    pub length: usize,
    pub version: u32,
    /// Of the blocks so far.
    checksum: u32,
    /// The word at which the sample begins, once a walk has come so far.
    sample: usize,
    /// Whether a save is under way. Whatever changes a saved word must clear this, so that the
    /// checksum of a mixture of two states never agrees.
    pub saving: bool,
}

impl Cursor {
    pub const IDLE: Self = Self {
        block: [[0; WORD]; _],
        start: 0,
        length: 0,
        version: 0,
        checksum: 0,
        sample: 0,
        saving: false,
    };

    pub fn begin(&mut self, version: u32, length: usize) {
        *self = Self { version, length, sample: usize::MAX, ..Self::IDLE };
    }

    pub fn is_last(&self) -> bool {
        self.length - self.start <= BLOCK
    }

    /// Takes the block in, and ends the last block with the checksum. False if that changed it.
    pub fn add_to_checksum(&mut self) -> bool {
        let words = ((self.length - self.start) / WORD - 1).min(self.block.len());
        let (body, rest) = self.block.split_at_mut(words);
        self.checksum = extend_checksum(self.checksum, body.as_flattened());
        let checksum = self.checksum.to_le_bytes();
        rest.first_mut().is_none_or(|word| core::mem::replace(word, checksum) == checksum)
    }
}

impl<M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster> Monitor<M, L, S, F> {
    /// Whether later saves leave the sample out, and so take a few kB whatever the slots.
    ///
    /// Restoring such a state keeps the certificates and the watch. It starts an empty sample, and
    /// gives up a fit that was under way. A filter model's open stretch is lost too, which spends a
    /// certificate's number: save again after the restore.
    pub fn omit_sample(&mut self, omit: bool) {
        (self.omits_sample, self.cursor.saving) = (omit, false);
    }

    /// The length of the saved state in bytes, a multiple of 4. It grows as the sample fills.
    pub fn saved_len(&mut self) -> usize {
        // Every word comes before this block, and so is only counted.
        const FAR: usize = isize::MAX as usize;
        let mut walker = Walker::saving(FAR);
        self.walk(&mut walker);
        if self.saves_sample() {
            self.walk_sample(&mut walker);
        }
        (FAR.wrapping_add_signed(walker.place) + 1) * WORD
    }

    /// Fills `part` with the saved state from byte `offset` on, and returns how many bytes there
    /// were: 0 at the end. Parts that follow each other take linear time, whatever their size.
    ///
    /// Push no reading between the parts of one save; a restore would refuse the mixture. The
    /// monitor is left as it was.
    pub fn save_part(&mut self, offset: usize, part: &mut [u8]) -> usize {
        if !self.cursor.saving || offset < self.cursor.start.max(1) {
            if self.restoring.is_some() {
                return 0;
            }
            self.begin_save();
        }
        let count = self.cursor.length.saturating_sub(offset).min(part.len());
        let mut place = offset - self.cursor.start;
        for byte in &mut part[..count] {
            while place >= BLOCK {
                (self.cursor.start, place) = (self.cursor.start + BLOCK, place - BLOCK);
                self.save_block();
            }
            *byte = self.cursor.block.as_flattened()[place];
            place += 1;
        }
        count
    }

    #[inline(always)]
    fn saves_sample(&self) -> bool {
        L::CERTIFY && !self.omits_sample
    }

    #[inline(never)]
    fn begin_save(&mut self) {
        let length = self.saved_len();
        let mut header = self.header(VERSION);
        header.opening.length = length as u32;
        let mut walker = Walker::saving(0);
        header.walk(&mut walker);
        self.cursor.begin(VERSION, length);
        (self.cursor.block, self.cursor.saving) = (walker.block, true);
        // So that the next reading ends this save.
        self.steady = Steady::NONE;
        self.save_block();
    }

    #[inline(never)]
    fn save_block(&mut self) {
        self.exchange(false, !self.saves_sample());
        self.cursor.add_to_checksum();
    }

    pub(super) fn header(&self, version: u32) -> Header {
        let mut header = Header::of(self.layout(), self.forecaster.fingerprint(), version);
        header.opening.hertz = self.forecaster.clock().hertz;
        (header.joint_delta, header.omits_sample) = (self.joint_delta, !self.saves_sample());
        (header.spent, header.spent_without_sample) =
            (self.counters.spent, self.spent_if_abandoned());
        header
    }

    /// Moves the cursor's block to or from the monitor. If that is the last, returns the length of
    /// the whole state.
    #[inline(never)]
    pub(super) fn exchange(&mut self, restores: bool, omits_sample: bool) -> usize {
        let Cursor { block, start, version, sample, .. } = self.cursor;
        let first = start / WORD;
        let mut walker = Walker { block, place: -first.cast_signed(), restores, version };
        let words = |walker: &Walker| first.wrapping_add_signed(walker.place);
        if sample <= first {
            walker.pass(sample);
        } else {
            self.walk(&mut walker);
            if !walker.is_done() {
                self.cursor.sample = words(&walker);
            }
        }
        if !omits_sample {
            self.walk_sample(&mut walker);
        }
        self.cursor.block = walker.block;
        (words(&walker) + 1) * WORD
    }

    /// All the words before the sample.
    fn walk(&mut self, visit: Visitor) {
        let version = visit.version();
        visit.pass(Opening::header_words(version));
        let Counters { seed, spent, fitting, certified, paused, keeps_sample } = &mut self.counters;
        seed.walk(visit);
        spent.walk(visit);
        walk_all(self.forecaster.stretches_mut(), visit);
        fitting.walk(visit);
        certified.walk(visit);
        walk_generator(&mut self.generator, visit);
        self.forecaster.walk(visit);
        for index in 0..self.channels.len() {
            if let Some(learner) = self.learners.learner_mut(index) {
                DynLearner::walk(learner, visit);
                if version >= 2 {
                    learner.outlook_mut().walk(visit);
                }
            }
        }
        if version >= 2 {
            paused.walk(visit);
            keeps_sample.walk(visit);
            self.reservoir.short.walk(visit);
        }
    }

    fn walk_sample(&mut self, visit: Visitor) {
        let longest = (0..self.channels.len()).map(|index| self.windows_in_slots(index)).max();
        let ranges = if visit.version() >= 2 { Reservoir::filled } else { Reservoir::filled_apart };
        for filled in ranges(&self.reservoir, longest.unwrap_or(0)) {
            match L::CERTIFY {
                true => walk_all(self.slots.get_mut(filled).unwrap_or_default(), visit),
                false => visit.pass(filled.len()),
            }
        }
    }
}
