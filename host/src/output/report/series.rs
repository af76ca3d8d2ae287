//! A curve of any length in bounded memory.

/// About two cells to a pixel.
pub(super) const MAX_CELLS: usize = 2048;

/// A stream of points, kept as the lowest and the highest of each stretch of x.
///
/// When the stretches become too many their width doubles, so no spike is ever averaged away.
#[derive(Debug, Clone)]
pub struct Series {
    /// Ordered by index.
    cells: Vec<Cell>,
    origin: f64,
    cells_per_unit: f64,
    lifted: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    index: i64,
    pub low: (f64, f64),
    pub high: (f64, f64),
    /// Whether the pen was lifted before it.
    follows_gap: bool,
}

impl Cell {
    /// The extremes in the order of their x, or the one point.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        let Self { low, high, .. } = *self;
        let ordered = if low.0 <= high.0 { [low, high] } else { [high, low] };
        ordered.into_iter().take(if low == high { 1 } else { 2 })
    }

    #[inline]
    fn absorb(&mut self, other: &Self) {
        if other.low.1 < self.low.1 {
            self.low = other.low;
        }
        if other.high.1 > self.high.1 {
            self.high = other.high;
        }
    }
}

impl Default for Series {
    fn default() -> Self {
        Self { cells: Vec::new(), origin: 0.0, cells_per_unit: 1e9, lifted: false }
    }
}

impl Series {
    /// Adds a point. One that is not finite leaves a gap.
    #[inline]
    pub fn push(&mut self, x: f64, y: f64) {
        self.push_range(x, y, y);
    }

    /// Adds an instant, for [`Chart::marks`](super::Chart::marks).
    pub fn mark(&mut self, x: f64) {
        self.push(x, 0.0);
    }

    /// Adds a slice of a band. One that is not finite leaves a gap.
    #[inline]
    pub fn push_range(&mut self, x: f64, low: f64, high: f64) {
        // Far enough below the largest f64 for differences and margins to be finite.
        if ![x, low, high].iter().all(|value| value.abs() < 1e200) {
            return self.gap();
        }
        if self.cells.is_empty() {
            self.origin = x;
        }
        while ((x - self.origin) * self.cells_per_unit).abs() > 1e18 {
            self.coarsen();
        }
        let index = ((x - self.origin) * self.cells_per_unit).floor() as i64;
        let follows_gap = std::mem::take(&mut self.lifted);
        let cell = Cell { index, low: (x, low), high: (x, high), follows_gap };
        match self.cells.last_mut() {
            Some(last) if last.index == index => last.absorb(&cell),
            _ => self.insert(cell),
        }
    }

    /// Lifts the pen: the next point is not joined to the last.
    pub fn gap(&mut self) {
        self.lifted = true;
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    fn insert(&mut self, cell: Cell) {
        match self.cells.binary_search_by_key(&cell.index, |cell| cell.index) {
            Ok(at) => self.cells[at].absorb(&cell),
            Err(at) => self.cells.insert(at, cell),
        }
        self.reduce_to(MAX_CELLS);
    }

    pub(super) fn reduce_to(&mut self, cells: usize) {
        // The cells on the two sides of the origin never merge.
        while self.cells.len() > cells.max(2) {
            self.coarsen();
        }
    }

    fn coarsen(&mut self) {
        self.cells_per_unit /= 2.0;
        self.cells.iter_mut().for_each(|cell| cell.index >>= 1);
        self.cells.dedup_by(|later, kept| {
            let is_same = later.index == kept.index;
            if is_same {
                kept.absorb(later);
            }
            is_same
        });
    }

    pub(super) fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The runs of cells to be joined. A gap narrower than a cell cannot be seen, and is bridged.
    pub(super) fn strokes(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|last, next| !next.follows_gap || next.index == last.index + 1)
    }
}
