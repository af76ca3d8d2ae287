//! How a window lays out the caller's floats.

use super::channel::MAX_CHANNELS;
use super::schedule::Purpose;
use crate::linalg::Matrix;
use crate::model::MAX_STATES;

/// The floats of a vector and of a symmetric matrix's lower triangle, for the most states.
pub(super) const MAX_SLOT: usize = slot_floats(MAX_STATES);

pub(super) const fn slot_floats(states: usize) -> usize {
    states.saturating_mul(states.saturating_add(3)) / 2
}

/// Where an entry of the symmetric matrix stands in a slot.
pub(super) const fn entry(states: usize, i: usize, j: usize) -> usize {
    let (row, column) = if i < j { (j, i) } else { (i, j) };
    states + row * (row + 1) / 2 + column
}

#[inline(always)]
pub(super) fn unpack<const D: usize>(slot: &[f32]) -> ([f32; D], Matrix<D>) {
    let slot = &slot[..slot_floats(D)];
    let (mut vector, mut matrix) = ([0.0; D], [[0.0; D]; D]);
    for i in 0..D {
        vector[i] = slot[i];
        for j in 0..D {
            matrix[i][j] = slot[entry(D, i, j)];
        }
    }
    (vector, matrix)
}

#[inline(always)]
pub(super) fn pack<const D: usize>(slot: &mut [f32], vector: &[f32; D], matrix: &Matrix<D>) {
    let slot = &mut slot[..slot_floats(D)];
    for i in 0..D {
        slot[i] = vector[i];
        for j in 0..=i {
            slot[entry(D, i, j)] = matrix[i][j];
        }
    }
}

/// Whether [`pack`] would store only finite numbers. Some of the very largest fail too.
#[inline(always)]
pub(super) fn is_finite<const D: usize>(vector: &[f32; D], matrix: &Matrix<D>) -> bool {
    let mut sum = -0.0;
    for i in 0..D {
        sum += vector[i];
        for j in 0..=i {
            sum += matrix[i][j];
        }
    }
    sum.is_finite()
}

/// The sizes that the layout depends on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sizes {
    pub states: usize,
    pub steps: usize,
    /// Inputs and lags.
    pub forcing: usize,
    pub channels: usize,
    pub wakes: usize,
    pub audit: usize,
}

/// The part of the memory that a fit writes: two slots for each instant.
pub(super) struct Slots<T> {
    /// The accepted messages, which define the law.
    pub messages: T,
    /// The law's moments. A backward sweep overwrites them with the messages that it proposes.
    pub work: T,
}

impl Sizes {
    const fn slots(&self) -> usize {
        self.steps.saturating_mul(slot_floats(self.states))
    }

    /// An instant, a mask of the channels that are present, and their values.
    const fn per_reading(&self) -> usize {
        self.channels.saturating_add(2)
    }

    pub const fn floats(&self) -> usize {
        let readings = self.wakes.saturating_add(self.audit).saturating_mul(self.per_reading());
        let forcing = self.steps.saturating_mul(self.forcing);
        self.slots().saturating_mul(2).saturating_add(forcing).saturating_add(readings)
    }

    /// The slots, and the record of what was read.
    pub fn split<'a>(&self, memory: &'a [f32]) -> (Slots<&'a [f32]>, &'a [f32]) {
        let (messages, rest) = memory.split_at(self.slots());
        let (work, record) = rest.split_at(self.slots());
        (Slots { messages, work }, record)
    }

    pub fn split_mut<'a>(&self, memory: &'a mut [f32]) -> (Slots<&'a mut [f32]>, &'a mut [f32]) {
        let (messages, rest) = memory.split_at_mut(self.slots());
        let (work, record) = rest.split_at_mut(self.slots());
        (Slots { messages, work }, record)
    }

    /// Where the readings of one purpose start in the record, after the inputs, and their room.
    fn place(&self, purpose: Purpose) -> (usize, usize) {
        let first = self.steps * self.forcing;
        match purpose {
            Purpose::Fit => (first, self.wakes),
            Purpose::Audit => (first + self.wakes * self.per_reading(), self.audit),
        }
    }

    /// The first `count` readings of one purpose.
    pub fn readings<'a>(&self, record: &'a [f32], purpose: Purpose, count: usize) -> Readings<'a> {
        let (start, room) = self.place(purpose);
        let (instants, rows) = record[start..].split_at(room);
        Readings { instants: &instants[..count], rows, channels: self.channels }
    }

    pub fn instants_mut<'a>(&self, record: &'a mut [f32], purpose: Purpose) -> &'a mut [f32] {
        let (start, room) = self.place(purpose);
        &mut record[start..][..room]
    }

    /// A value that is not finite is stored as missing.
    pub fn store(
        &self,
        record: &mut [f32],
        purpose: Purpose,
        index: usize,
        values: &[Option<f32>],
    ) {
        let (start, room) = self.place(purpose);
        let row = &mut record[start + room + index * (self.channels + 1)..][..self.channels + 1];
        let mut present = 0u8;
        for (channel, value) in values.iter().enumerate() {
            let value = value.filter(|value| value.is_finite());
            present |= u8::from(value.is_some()) << channel;
            row[channel + 1] = value.unwrap_or(0.0);
        }
        row[0] = f32::from(present);
    }
}

/// The readings of one purpose, in order of time.
#[derive(Clone, Copy)]
pub(super) struct Readings<'a> {
    instants: &'a [f32],
    rows: &'a [f32],
    channels: usize,
}

impl Readings<'_> {
    pub fn len(&self) -> usize {
        self.instants.len()
    }

    pub fn step(&self, index: usize) -> Option<usize> {
        self.instants.get(index).map(|&instant| instant as u32 as usize)
    }

    pub fn values(&self, index: usize) -> [Option<f32>; MAX_CHANNELS] {
        let row = &self.rows[index * (self.channels + 1)..][..self.channels + 1];
        core::array::from_fn(|c| row.get(c + 1).copied().filter(|_| row[0] as u8 >> c & 1 == 1))
    }
}
