//! The part of a blob that certifies and watches.

use core::ops::Range;

use super::code::{Code, Scope};
use super::cursor::Cursor;
use super::terms::{self, Terms};
use super::{BlobError, format};
use crate::model::{Layout, MAX_PARAMETERS, MAX_STATES, Model, Point, Shape, State};

/// A [`Model`] that runs from a blob. [`Blob::forecast`](super::Blob::forecast) makes one.
#[derive(Debug, Clone)]
pub struct Forecast<B> {
    bytes: B,
    part: Part,
    /// Of the first state only, to spare a monitor's memory.
    terms: Option<Terms>,
}

#[derive(Debug, Clone)]
struct Part {
    layout: Layout,
    drifts: [Code; MAX_STATES],
    fingerprint: u32,
}

impl<B: AsRef<[u8]>> Forecast<B> {
    pub(super) fn new(bytes: B, stretch: Range<usize>) -> Result<Self, BlobError> {
        let part = Part::read(Cursor::new(bytes.as_ref(), stretch)?)?;
        let terms = Terms::of(part.drifts[0].of(bytes.as_ref()));
        Ok(Self { bytes, part, terms })
    }

    /// A fingerprint for a hand-written copy, which a new confidence or `[monitor]` leaves alone.
    #[doc(hidden)]
    pub fn lasting_fingerprint(&self) -> u32 {
        self.part.fingerprint ^ self.part.layout.settings_in_fingerprint.0
    }
}

impl Part {
    fn read(mut cursor: Cursor) -> Result<Self, BlobError> {
        // Of this part alone, so that saved state fits the model with or without its dynamics.
        let fingerprint = format::checksum(cursor.rest());
        let shape = Shape::read(&mut cursor)?;
        let mut layout = settings(&mut cursor, shape.period)?;
        layout.shape = Shape { states: 0, ..shape };
        layout.settings_in_fingerprint.0 = fingerprint ^ format::checksum(cursor.rest());

        let mut drifts: [Code; MAX_STATES] = Default::default();
        for drift in drifts.iter_mut().take(shape.states) {
            let features = cursor.u8()?;
            let state = State::new(features);
            let tolerance = cursor.optional("tolerance")?;
            layout = layout.with_state(tolerance.map_or(state, |within| state.within(within)));
            (*drift, _) = Code::read(&mut cursor, &Scope { shape: &shape, features, time: false })?;
        }
        if !cursor.rest().is_empty() {
            for state in 0..shape.states {
                layout.set_wrap(state, cursor.optional("wrap")?);
            }
        }
        layout.reads_states = drifts.iter().any(Code::reads_states);
        cursor.finish()?;
        match layout.fault() {
            Some(name) => Err(BlobError::Setting { name }),
            None => Ok(Self { layout, drifts, fingerprint }),
        }
    }
}

/// A layout with no states or inputs yet.
pub(super) fn settings(cursor: &mut Cursor, period: f32) -> Result<Layout, BlobError> {
    Ok(Layout::new(period, cursor.u32()?)
        .with_slots(cursor.u32()?, cursor.u32()?)
        .with_delta(cursor.positive("confidence")?)
        .with_band(cursor.u16()?, cursor.u16()?)
        .with_alarm(cursor.u32()?, cursor.u32()?))
}

impl<B: AsRef<[u8]>> Model for Forecast<B> {
    #[inline]
    fn layout(&self) -> &Layout {
        &self.part.layout
    }

    #[cfg_attr(optimised_for_speed, inline(always))]
    fn drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        if let (0, Some(terms)) = (state, &self.terms) {
            *features = terms.at(at);
            return 0.0;
        }
        let drift = self.part.drifts.get(state).map(|code| code.of(self.bytes.as_ref()));
        let (offset, interpreted) = terms::interpret(drift.unwrap_or_default(), at);
        *features = interpreted;
        offset
    }

    fn fingerprint(&self) -> u32 {
        self.part.fingerprint
    }
}
