//! The reservoir: one uniform sample of all windows, in a uniform order. Its first rows are fitted
//! and the others audited.

use core::ops::Range;

use super::Row;
use crate::bounds::POPULATION_BITS;
use crate::model::{Layout, State};
use crate::random::Generator;

/// Where the sampled windows lie in the caller's floats. A slot holds one row for each certified
/// state.
#[derive(Debug, Clone, Copy)]
pub struct Reservoir {
    width: usize,
    fit: usize,
    audit: usize,
    /// A filter model has no audit and no pilot, so the order of its rows means nothing.
    shuffled: bool,
    /// Whether the sample began in saved state of version 1, and has only `fit` slots.
    pub short: bool,
}

impl Reservoir {
    /// The bounds' constants are proved up to this many windows; later ones are not sampled.
    pub const MAX_WINDOWS: u64 = 1 << POPULATION_BITS;

    pub const fn new(layout: &Layout) -> Self {
        let (mut width, mut index) = (0, 0);
        while index < layout.states().len() {
            width += Self::row_width(&layout.states()[index]);
            index += 1;
        }
        // A filter counts the forecasts that it makes, so it has nothing to audit.
        let audit = if layout.has_sensors { 0 } else { layout.audit as usize };
        let (fit, shuffled) = (layout.reservoir as usize, !layout.has_sensors);
        Self { width, fit, audit, shuffled, short: false }
    }

    /// The floats of a slot that belong to a state.
    pub const fn row_width(state: &State) -> usize {
        if state.tolerance.is_some() { state.dimension() + 1 } else { 0 }
    }

    pub const fn floats(&self) -> usize {
        self.fit.saturating_add(self.audit).saturating_mul(self.width)
    }

    /// The floats of the slot that the `count`-th window takes, if any (Vitter's Algorithm R).
    ///
    /// That would leave early windows in slots of their own number. So while there is room, the
    /// window takes any slot so far, whose row moves to the new one (Fisher and Yates's shuffle).
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn draw(
        &mut self,
        count: u64,
        floats: &mut [f32],
        generator: &mut Generator,
    ) -> Option<Range<usize>> {
        self.short &= count > 1;
        let slots = self.slots() as u64;
        let pick = match count {
            _ if count > slots => generator.below(count),
            _ if self.shuffled => self.mix(count as usize, floats, generator) as u64,
            _ => count - 1,
        };
        (pick < slots).then(|| self.span(pick as usize, 1))
    }

    /// How many of `count` windows are fitted, and how many audited. If all are in hand, every
    /// figure is a count and needs no audit.
    pub fn sizes(&self, count: u64) -> [usize; 2] {
        let audit = if self.short { self.audit.min(self.fit / 3) } else { self.audit };
        match self.slots() {
            slots if count <= slots as u64 => [count as usize, 0],
            slots => [slots - audit, audit],
        }
    }

    /// The floats of those rows.
    pub fn filled(&self, count: u64) -> [Range<usize>; 2] {
        let [fit, audit] = self.sizes(count);
        [self.span(0, fit), self.span(fit, audit)]
    }

    /// The same in version 1, which drew the audit apart from the fit.
    pub fn filled_apart(&self, count: u64) -> [Range<usize>; 2] {
        let [fit, audit] = [self.fit, self.audit].map(|slots| count.min(slots as u64) as usize);
        [self.span(0, fit), self.span(self.fit, audit)]
    }

    /// Goes on from such a pair. They may overlap, so they cannot be joined, but the fit's is a
    /// uniform sample in its own right. If that holds all `count` windows, nothing is lost.
    pub fn migrate(&mut self, count: u64, floats: &mut [f32], generator: &mut Generator) {
        self.short = count > self.fit as u64;
        for rows in 1..=count.min(self.fit as u64) as usize {
            self.mix(rows, floats, generator);
        }
    }

    /// The fitted and the audited rows of the state whose part of a slot starts at `offset`.
    pub fn rows<'a>(&self, floats: &'a [f32], count: u64, offset: usize) -> [Rows<'a>; 2] {
        let rows = |span| Rows {
            floats: floats.get(span).unwrap_or(&[]),
            width: self.width.max(1),
            offset,
        };
        self.filled(count).map(rows)
    }

    fn slots(&self) -> usize {
        if self.short { self.fit } else { self.fit + self.audit }
    }

    /// Swaps the last of so many slots with any of them, and tells which.
    #[cfg_attr(optimised_for_speed, inline(always))]
    #[cfg_attr(not(optimised_for_speed), inline(never))]
    fn mix(&self, slots: usize, floats: &mut [f32], generator: &mut Generator) -> usize {
        let pick = generator.below(slots as u64) as usize;
        if let Some((earlier, last)) = floats.split_at_mut_checked((slots - 1) * self.width)
            && let Some(picked) = earlier.get_mut(self.span(pick, 1))
        {
            picked.iter_mut().zip(last).for_each(|(a, b)| core::mem::swap(a, b));
        }
        pick
    }

    fn span(&self, first: usize, slots: usize) -> Range<usize> {
        first * self.width..(first + slots) * self.width
    }
}

/// One state's rows in some consecutive slots.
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

    pub fn part(self, part: Range<usize>) -> Self {
        let floats = self.floats.get(part.start * self.width..part.end * self.width);
        Self { floats: floats.unwrap_or(&[]), ..self }
    }

    #[inline]
    pub fn all<const D: usize>(self) -> impl Iterator<Item = Row<D>> {
        self.floats
            .chunks_exact(self.width)
            .map(move |slot| Row::read(slot.get(self.offset..).unwrap_or(&[])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAYOUT: Layout = Layout::new(1.0, 1).with_state(State::new(1).within(1.0));

    /// By Pearson's χ², each ordered pair of `windows` ends in the two slots as often.
    fn assert_even(windows: u64, slots: [usize; 2], sample: impl Fn(&mut Generator) -> Vec<f32>) {
        let (mut generator, pairs) = (Generator::new(1), windows * (windows - 1));
        let mut counts = std::collections::HashMap::new();
        for _ in 0..200 * pairs {
            let floats = sample(&mut generator);
            *counts.entry(slots.map(|slot| floats[2 * slot] as u64)).or_insert(0.0) += 1.0;
        }
        assert!(counts.len() as u64 == pairs && counts.keys().all(|[a, b]| a != b));
        let chi: f64 = counts.values().map(|count: &f64| (count - 200.0).powi(2) / 200.0).sum();
        assert!(chi < pairs as f64 + 4.0 * (2.0 * pairs as f64).sqrt(), "{chi} for {pairs}");
    }

    fn feed(of: &mut Reservoir, counts: Range<u64>, floats: &mut [f32], with: &mut Generator) {
        for count in counts {
            if let Some(slot) = of.draw(count, floats, with) {
                floats[slot].fill(count as f32);
            }
        }
    }

    #[test]
    fn any_two_slots_are_as_likely_to_hold_any_two_windows() {
        for (windows, slots) in [(4, [0, 3]), (6, [0, 5]), (7, [1, 4]), (12, [3, 5])] {
            assert_even(windows, slots, |generator| {
                let (mut reservoir, mut floats) =
                    (Reservoir::new(&LAYOUT.with_slots(4, 2)), [0.0; 12]);
                feed(&mut reservoir, 1..windows + 1, &mut floats, generator);
                floats.into()
            });
        }
    }

    #[test]
    fn so_they_are_in_a_sample_that_began_in_version_1() {
        for (before, windows, sizes) in
            [(3, 9, [4, 2]), (4, 6, [6, 0]), (5, 5, [3, 1]), (6, 9, [3, 1])]
        {
            assert_even(windows, [0, 3], |generator| {
                let mut floats = [0.0; 12];
                let mut old =
                    Reservoir { shuffled: false, ..Reservoir::new(&LAYOUT.with_slots(4, 0)) };
                feed(&mut old, 1..before + 1, &mut floats, generator);
                let mut reservoir = Reservoir::new(&LAYOUT.with_slots(4, 2));
                reservoir.migrate(before, &mut floats, generator);
                feed(&mut reservoir, before + 1..windows + 1, &mut floats, generator);
                assert_eq!(reservoir.sizes(windows), sizes);
                floats.into()
            });
        }
    }
}
