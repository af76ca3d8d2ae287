//! The two reservoirs: uniform samples of all windows, one to fit and one to audit.

use core::ops::Range;

use super::Row;
use crate::model::{Layout, State};
use crate::random::Generator;

/// Where the sampled windows lie in the caller's floats: the fit's slots, then the audit's. A slot
/// holds one row for each certified state, so all states share one draw.
#[derive(Debug, Clone, Copy)]
pub struct Reservoirs {
    width: usize,
    fit: usize,
    audit: usize,
}

impl Reservoirs {
    /// The bounds' constants are proved up to this many windows; later ones are not sampled.
    pub const MAX_WINDOWS: u64 = 1 << 40;

    pub const fn new(layout: &Layout) -> Self {
        let (mut width, mut index) = (0, 0);
        while index < layout.states().len() {
            width += Self::row_width(&layout.states()[index]);
            index += 1;
        }
        // A filter counts the forecasts that it makes, so it has nothing to audit.
        let audit = if layout.has_sensors { 0 } else { layout.audit as usize };
        Self { width, fit: layout.reservoir as usize, audit }
    }

    /// The floats of a slot that belong to a state.
    pub const fn row_width(state: &State) -> usize {
        if state.tolerance.is_some() { state.dimension() + 1 } else { 0 }
    }

    pub const fn floats(&self) -> usize {
        self.fit.saturating_add(self.audit).saturating_mul(self.width)
    }

    /// The floats of the slots that the `count`-th window takes (Vitter's Algorithm R, run twice
    /// and independently).
    #[inline]
    pub fn draw(&self, count: u64, generator: &mut Generator) -> [Option<Range<usize>>; 2] {
        [(0, self.fit), (self.fit, self.audit)].map(|(first, slots)| {
            let pick = if count <= slots as u64 { count - 1 } else { generator.below(count) };
            (pick < slots as u64).then(|| self.span(first + pick as usize, 1))
        })
    }

    /// How many slots of the fit and of the audit `count` windows fill.
    pub fn sizes(&self, count: u64) -> [usize; 2] {
        [self.fit, self.audit].map(|slots| count.min(slots as u64) as usize)
    }

    /// The floats of those slots.
    pub fn filled(&self, count: u64) -> [Range<usize>; 2] {
        let [fit, audit] = self.sizes(count);
        [self.span(0, fit), self.span(self.fit, audit)]
    }

    /// The fit's and the audit's rows of the state whose part of a slot starts at `offset`.
    pub fn rows<'a>(&self, floats: &'a [f32], count: u64, offset: usize) -> [Rows<'a>; 2] {
        let rows = |span| Rows {
            floats: floats.get(span).unwrap_or(&[]),
            width: self.width.max(1),
            offset,
        };
        self.filled(count).map(rows)
    }

    fn span(&self, first: usize, slots: usize) -> Range<usize> {
        first * self.width..(first + slots) * self.width
    }
}

/// One state's rows in one reservoir.
#[derive(Debug, Clone, Copy)]
pub struct Rows<'a> {
    floats: &'a [f32],
    width: usize,
    offset: usize,
}

impl<'a> Rows<'a> {
    pub fn count(&self) -> usize {
        self.floats.len() / self.width
    }

    /// The floats of the `index`-th row and of what follows it in its slot.
    pub fn slot(&self, index: usize) -> Option<&'a [f32]> {
        self.floats.chunks_exact(self.width).nth(index)?.get(self.offset..)
    }

    #[inline]
    pub fn part<const D: usize>(&self, part: Range<usize>) -> impl Iterator<Item = Row<D>> {
        let floats = self.floats.get(part.start * self.width..part.end * self.width).unwrap_or(&[]);
        floats
            .chunks_exact(self.width)
            .map(|slot| Row::read(slot.get(self.offset..).unwrap_or(&[])))
    }
}
