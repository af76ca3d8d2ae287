//! One alarm for one fault: signs that follow each other closely make a single episode.

use super::{Alarm, Alarms, StepLimits};
use crate::stored::stored;

/// An episode ends after so many windows without a new sign.
const QUIET_WINDOWS: u32 = 50;

/// How many more quiet windows each alarm's episode lasts.
#[derive(Debug, Clone, Copy)]
pub struct Episodes {
    /// Of `Degraded`, `Jump` and `FlatLine`. Saved state has these three words, so a further alarm
    /// keeps its episode elsewhere.
    left: [u32; 3],
}
stored!(Episodes { left });

impl Episodes {
    /// Judges one step, the last of `flat` identical readings, and returns the alarms whose
    /// episodes it begins.
    #[inline]
    pub fn step(&mut self, limits: &StepLimits, innovation: f32, flat: u32) -> Alarms {
        if !limits.is_jump(innovation) && !limits.is_flat_line(flat) {
            return Alarms::default();
        }
        core::hint::cold_path();
        let jump = self.begins(Alarm::Jump, limits.is_jump(innovation));
        let flat_line = self.begins(Alarm::FlatLine, limits.is_flat_line(flat));
        Alarms::default().with(Alarm::Jump, jump).with(Alarm::FlatLine, flat_line)
    }

    /// The same at the end of a window, from whether the CUSUM has alarmed or is `rising`.
    #[inline]
    pub fn window(&mut self, degraded: bool, rising: bool) -> Alarms {
        let [cusum, jump, flat_line] = &mut self.left;
        if *cusum | *jump | *flat_line == 0 && !degraded {
            return Alarms::default();
        }
        // With long blocks, one fault's alarms can be more than the quiet time apart.
        if *cusum != 1 || !(degraded || rising) {
            *cusum = cusum.saturating_sub(1);
        }
        (*jump, *flat_line) = (jump.saturating_sub(1), flat_line.saturating_sub(1));
        Alarms::default().with(Alarm::Degraded, self.begins(Alarm::Degraded, degraded))
    }

    /// The alarms whose episodes last.
    pub fn active(&self) -> Alarms {
        let lasting = Alarm::ALL.into_iter().zip(self.left);
        lasting.fold(Alarms::default(), |active, (alarm, left)| active.with(alarm, left > 0))
    }

    /// Ends an episode now, so that the next sign begins another.
    pub fn end(&mut self, alarm: Alarm) {
        if let Some(left) = self.left.get_mut(alarm as usize) {
            *left = 0;
        }
    }

    #[inline]
    fn begins(&mut self, alarm: Alarm, sign: bool) -> bool {
        sign && core::mem::replace(&mut self.left[alarm as usize], QUIET_WINDOWS) == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::Stored;

    /// A step that is a jump, and perhaps a flat line.
    fn jump(episodes: &mut Episodes, flat_line: bool) -> u8 {
        episodes.step(&StepLimits::ZERO, 1.0, flat_line.into()).bits()
    }

    #[test]
    fn saved_state_has_three_words_in_the_released_order() {
        let mut episodes = Episodes::ZERO;
        episodes.window(true, false);
        episodes.window(false, false);
        jump(&mut episodes, false);
        assert_eq!(crate::stored::words(&mut episodes), [49, 50, 0]);
    }

    #[test]
    fn an_episode_ends_after_50_quiet_windows() {
        for (quiet, again) in [(49, 0), (50, 0b110)] {
            let mut episodes = Episodes::ZERO;
            assert_eq!(jump(&mut episodes, true), 0b110);
            (0..quiet).for_each(|_| _ = episodes.window(false, false));
            assert_eq!(jump(&mut episodes, true), again);
        }
    }

    #[test]
    fn a_degraded_episode_lasts_while_the_score_is_rising() {
        for (rising, again) in [(true, 0), (false, 1)] {
            let mut episodes = Episodes::ZERO;
            assert_eq!(episodes.window(true, false).bits(), 1);
            (0..200).for_each(|_| _ = episodes.window(false, rising));
            assert_eq!(episodes.window(true, false).bits(), again);
        }
    }
}
