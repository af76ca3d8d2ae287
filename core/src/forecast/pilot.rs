//! A second frame, from a few sampled rows, for when wild readings have thrown least squares.
//!
//! The start is the best of the stream's own fit and of some fits to a handful of rows each, one of
//! which is likely to hold no wild row. Reweighted fits of the whole pilot then refine it.

use super::claims::CAP;
use super::frame::Frame;
use super::{Factor, Row, Rows};
use crate::random::Generator;
use crate::stored::{Stored, stored};

/// The most rows of a pilot.
const ROWS: usize = 128;
/// Fits of `2 D` rows each.
pub const STARTS: usize = 16;
pub const REFINEMENTS: usize = 4;
/// By so many tolerances in all, the pilot's fit must beat the stream's. It is a sum and not a mean,
/// since a fit flatters a small pilot more.
const MARGIN: f32 = 0.05 * ROWS as f32;
/// In tolerances, for a forecast that otherwise always hits.
pub const WILD: f32 = 5.0;

/// An error is wild beyond so many tolerances, where `hits` of the `rows` are within one. Dividing
/// by that share follows the noise where the tolerance is too tight.
pub fn wild(hits: u32, rows: u32) -> f32 {
    WILD * rows as f32 / hits.max(1) as f32
}

/// How many of the fitted rows, from the first on, are the pilot. Unless they are all the windows,
/// half are left to prove the bounds.
pub fn size(fitted: usize, windows: u64) -> usize {
    ROWS.min(if fitted as u64 == windows { fitted } else { fitted / 2 })
}

/// Where a frame came from.
#[derive(Debug, Clone, Copy)]
pub struct Source {
    /// How many sampled rows it depends on.
    pub pilot: u32,
    /// Rows that its centre misses by more than so many tolerances do not pull on the fit.
    pub wild: f32,
}
stored!(Source { pilot, wild });

impl Source {
    pub const STREAM: Self = Self { pilot: 0, wild: f32::INFINITY };
}

/// A frame, and how its centre does on the pilot.
#[derive(Debug, Clone, Copy)]
struct Candidate<const D: usize> {
    frame: Frame<D>,
    /// The sum of the capped errors, in tolerances.
    loss: f32,
    hits: u32,
}
stored!(Candidate<D> { frame, loss, hits });

impl<const D: usize> Candidate<D> {
    #[inline(never)]
    fn new(frame: Frame<D>, rows: Rows, tolerance: f32) -> Self {
        let (mut loss, mut hits) = (0.0, 0);
        for row in rows.all() {
            let error = (row.error(&frame.centre) / tolerance).abs();
            loss += if error < CAP { error } else { CAP };
            hits += u32::from(error <= 1.0);
        }
        Self { frame, loss, hits }
    }
}

#[derive(Debug, Clone)]
pub struct Pilot<const D: usize> {
    stream: Candidate<D>,
    best: Candidate<D>,
}
stored!(Pilot<D> { stream, best });

/// In each method `rows` is the pilot.
impl<const D: usize> Pilot<D> {
    /// From the frame of all the windows.
    pub fn new(frame: Frame<D>, rows: Rows, tolerance: f32) -> Self {
        let stream = Candidate::new(frame, rows, tolerance);
        Self { stream, best: stream }
    }

    /// Fits a few rows, and keeps that start if it is the best so far.
    pub fn try_start(&mut self, rows: Rows, tolerance: f32, generator: &mut Generator) {
        let mut factor = Factor::ZERO;
        for _ in 0..2 * D {
            let index = generator.below(rows.count() as u64) as usize;
            factor.absorb(&Row::read(rows.slot(index).unwrap_or_default()));
        }
        let start = Candidate::new(Frame::of(factor, 2 * D), rows, tolerance);
        if start.loss < self.best.loss {
            self.best = start;
        }
    }

    /// Fits all the rows, each multiplied by `4 / (4 + r²)` for its error `r` so far.
    pub fn refine(&mut self, rows: Rows, tolerance: f32) {
        let mut factor = Factor::ZERO;
        for Row { features, change } in rows.all() {
            let error = Row { features, change }.error(&self.best.frame.centre) / tolerance;
            let weight = 4.0 / (4.0 + error * error);
            if weight > 0.0 {
                factor.absorb(&Row {
                    features: features.map(|feature| weight * feature),
                    change: weight * change,
                });
            }
        }
        self.best = Candidate::new(Frame::of(factor, rows.count()), rows, tolerance);
    }

    /// The pilot's frame if it is clearly the better one, and otherwise the stream's.
    pub fn choose(&self, rows: Rows) -> (Frame<D>, Source) {
        let (Self { stream, best }, pilot) = (self, rows.count() as u32);
        if best.loss + MARGIN < stream.loss {
            (best.frame, Source { pilot, wild: wild(best.hits, pilot) })
        } else {
            (stream.frame, Source::STREAM)
        }
    }
}
