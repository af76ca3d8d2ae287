//! How much of each lag rests on readings that were never made.
//!
//! A lag is a mean of its signal's past, with weights that fall as `exp(−age/τ)`. Its *doubt* is the
//! weight of the time in which the signal was not seen.

use crate::model::{Layout, MAX_LAGS, Signal};
use crate::stored::stored;

/// A lag has recovered once its doubt is this small, as after 4 time constants.
const SETTLED: f32 = 0.02;
/// Below this a doubt is no longer followed.
const FORGOTTEN: f32 = 1e-4;
/// A step of fewer periods has lost two readings at most, and is bridged. Otherwise a lossy link
/// would never let a slow lag recover.
const BRIDGED: f32 = 3.5;

#[derive(Debug, Clone)]
pub(super) struct Recovery {
    /// As of the open window's start.
    doubts: [f32; MAX_LAGS],
    /// Whether any of them is followed.
    pub doubtful: bool,
    /// Whether any is too large for that window to count.
    pub recovering: bool,
    /// Whether the inputs are declared to hold until the next reading.
    pub inputs_held: bool,
}
stored!(Recovery { doubts, doubtful, recovering, inputs_held });

#[derive(Clone, Copy)]
enum Unseen {
    Nothing,
    States,
    Everything,
}

impl Recovery {
    /// Lets `seconds` pass in which the signals were seen.
    pub fn follow(&mut self, layout: &Layout, seconds: f32) {
        self.pass(layout, seconds, Unseen::Nothing);
    }

    /// Lets the `seconds` from one whole reading to the next pass.
    pub fn skip(&mut self, layout: &Layout, seconds: f32, inputs_held: bool) {
        let unseen = match inputs_held {
            _ if seconds < BRIDGED * layout.shape.period => Unseen::Nothing,
            true => Unseen::States,
            false => Unseen::Everything,
        };
        self.pass(layout, seconds, unseen);
    }

    /// Lets an unknown time pass.
    pub fn lose(&mut self, layout: &Layout) {
        self.pass(layout, f32::INFINITY, Unseen::Everything);
    }

    #[inline(never)]
    fn pass(&mut self, layout: &Layout, seconds: f32, unseen: Unseen) {
        (self.doubtful, self.recovering) = (false, false);
        for (doubt, lag) in self.doubts.iter_mut().zip(layout.lags()) {
            let kept = lag.decay(seconds);
            *doubt = match (unseen, lag.of) {
                (Unseen::Nothing, _) | (Unseen::States, Signal::Input(_)) => kept * *doubt,
                _ => 1.0 - kept * (1.0 - *doubt),
            };
            self.doubtful |= *doubt > FORGOTTEN;
            self.recovering |= *doubt > SETTLED;
        }
    }
}
