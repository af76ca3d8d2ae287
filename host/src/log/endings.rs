//! Tells a last line that was cut off from one that only lacks its line end.

use super::number::starts_like_a_number;

/// How the rows so far have ended.
#[derive(Debug)]
pub struct Endings {
    rows: u64,
    least_length: usize,
    least_decimals: usize,
    most_decimals: usize,
    /// The last cell's length and decimals.
    last: (usize, usize),
}

impl Default for Endings {
    fn default() -> Self {
        Self {
            rows: 0,
            least_length: usize::MAX,
            least_decimals: usize::MAX,
            most_decimals: 0,
            last: (0, 0),
        }
    }
}

impl Endings {
    /// Fewer rows than this show no habit.
    const ENOUGH_ROWS: u64 = 8;

    #[inline(always)]
    pub fn add(&mut self, cell: &[u8]) {
        let (length, places) = self.last;
        if cell.len() == length && places > 0 && matches!(cell[length - places - 1], b'.' | b',') {
            self.rows += 1;
        } else if starts_like_a_number(cell) {
            let decimals = decimals(cell);
            self.last = (cell.len(), decimals);
            self.rows += 1;
            self.least_length = self.least_length.min(cell.len());
            self.least_decimals = self.least_decimals.min(decimals);
            self.most_decimals = self.most_decimals.max(decimals);
        }
    }

    pub fn are_partly_longer_than(&self, cell: &[u8]) -> bool {
        starts_like_a_number(cell) && decimals(cell) < self.most_decimals
    }

    pub fn are_all_longer_than(&self, cell: &[u8]) -> bool {
        let is_shorter = match self.most_decimals {
            0 => cell.len() < self.least_length,
            _ => decimals(cell) < self.least_decimals,
        };
        self.rows >= Self::ENOUGH_ROWS
            && is_shorter
            && !cell.first().is_some_and(u8::is_ascii_alphabetic)
    }
}

#[inline]
fn decimals(cell: &[u8]) -> usize {
    cell.iter().position(|byte| matches!(byte, b'.' | b',')).map_or(0, |at| cell.len() - at - 1)
}
