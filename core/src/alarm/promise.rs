//! The promise, made before a window, that its forecast will be within the tolerance.
//!
//! With `m` the recent size of the errors in tolerances, it vouches while `m ≤ 1.5 (1 − E/6)` and
//! its [`Debt`] `E` can bear a miss. An abstention that would have hit forgives `α/10`; without
//! that, six early misses would end all promises for ever.

use super::debt::{Alpha, Debt};
use super::limited;
use crate::stored::{Stored, Visitor};

#[derive(Debug, Clone, Copy)]
pub struct Promise {
    debt: Debt,
    recent: f32,
}

impl Stored for Promise {
    const ZERO: Self = Self { debt: Debt::ZERO, recent: 0.4 };

    fn walk(&mut self, visit: Visitor) {
        self.debt.walk(visit);
        self.recent.walk(visit);
    }
}

impl Promise {
    #[inline]
    pub fn may_vouch(&self, alpha: Alpha) -> bool {
        self.debt.room(alpha).is_some_and(|room| self.recent <= 1.5 * room)
    }

    /// Takes a window whose error had this `size`. It was `vouched` for only if it might be.
    #[inline]
    pub fn update(&mut self, vouched: bool, hit: bool, size: f32, alpha: Alpha) {
        if vouched {
            self.debt.charge(!hit, alpha);
        } else if hit {
            self.debt.forgive(alpha);
        }
        self.recent += (limited(size, 0.0, 4.0) - self.recent) / 2.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The windows vouched for, among errors of these sizes.
    fn vouched(promise: &mut Promise, sizes: impl Iterator<Item = f32>) -> Vec<usize> {
        let alpha = Alpha::new((1, 10));
        let judge = |(window, size)| {
            let vouched = promise.may_vouch(alpha);
            promise.update(vouched, size <= 1.0, size, alpha);
            vouched.then_some(window)
        };
        sizes.enumerate().filter_map(judge).collect()
    }

    #[test]
    fn one_wild_error_costs_one_abstention() {
        // m = 2.2 and then 1.2, against 1.5 (1 − 0.9/6) = 1.275.
        let sizes = [f32::NAN, 0.2, 0.2, 0.2];
        assert_eq!(vouched(&mut { Promise::ZERO }, sizes.into_iter()), [0, 2, 3]);
    }

    #[test]
    fn endless_misses_end_the_promises_until_abstentions_would_have_hit() {
        let mut promise = Promise::ZERO;
        // m = 0.4, 0.705, 0.858, 0.934 against 1.5, 1.275, 1.05, 0.825.
        assert_eq!(vouched(&mut promise, [1.01; 1000].into_iter()), [0, 1, 2]);
        // 0.901 ≤ 1.5 (1 − E/6) from E = 2.39 on, which is 31 hundredths below 2.7.
        assert_eq!(vouched(&mut promise, [0.901; 33].into_iter()), [31, 32]);
    }
}
