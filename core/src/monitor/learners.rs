//! The learners of a model: of sizes fixed when compiling, or chosen when it is loaded.

use super::candidacy::Candidacy;
use super::learner::{DynLearner, Learner, WithEvidence};
use crate::model::MAX_STATES;

/// One learner for each state that has a tolerance, in order: a [`Learner`] or a
/// [`Watcher`](super::Watcher), an array of either, or an array of [`AnyLearner`]. Only the sizes
/// named end up in flash.
///
/// Its items are not part of the API, so do not implement it.
pub trait Learners {
    #[doc(hidden)]
    type Learner: DynLearner + ?Sized;
    /// The most that it holds, and their size if that is fixed.
    #[doc(hidden)]
    const MOST: usize = MAX_STATES;
    #[doc(hidden)]
    const DIMENSION: Option<usize> = None;
    /// False of watchers. All that samples or fits is then left out of the program.
    #[doc(hidden)]
    const CERTIFY: bool = true;

    /// Makes the `index`-th learner a new one, of this dimension if it can be.
    #[doc(hidden)]
    fn reset(&mut self, index: usize, _dimension: usize) {
        self.learner_mut(index).into_iter().for_each(DynLearner::clear);
    }

    #[doc(hidden)]
    fn learner(&self, index: usize) -> Option<&Self::Learner>;

    #[doc(hidden)]
    fn learner_mut(&mut self, index: usize) -> Option<&mut Self::Learner>;
}

impl<const D: usize, C: Candidacy<D>> Learners for Learner<D, C> {
    type Learner = Self;
    const MOST: usize = 1;
    const DIMENSION: Option<usize> = Some(D);
    const CERTIFY: bool = C::CERTIFIES;

    #[inline]
    fn learner(&self, index: usize) -> Option<&Self> {
        (index == 0).then_some(self)
    }

    #[inline]
    fn learner_mut(&mut self, index: usize) -> Option<&mut Self> {
        (index == 0).then_some(self)
    }
}

/// Each element serves one state.
impl<L: Learners, const N: usize> Learners for [L; N] {
    type Learner = L::Learner;
    const MOST: usize = N;
    const DIMENSION: Option<usize> = L::DIMENSION;
    const CERTIFY: bool = L::CERTIFY;

    fn reset(&mut self, index: usize, dimension: usize) {
        if let Some(learner) = self.get_mut(index) {
            learner.reset(0, dimension);
        }
    }

    #[inline]
    fn learner(&self, index: usize) -> Option<&L::Learner> {
        self.get(index)?.learner(0)
    }

    #[inline]
    fn learner_mut(&mut self, index: usize) -> Option<&mut L::Learner> {
        self.get_mut(index)?.learner_mut(0)
    }
}

/// Lets the learners live in a `static` rather than move with their monitor.
impl<L: Learners> Learners for &mut L {
    type Learner = L::Learner;
    const MOST: usize = L::MOST;
    const DIMENSION: Option<usize> = L::DIMENSION;
    const CERTIFY: bool = L::CERTIFY;

    fn reset(&mut self, index: usize, dimension: usize) {
        (**self).reset(index, dimension);
    }

    #[inline]
    fn learner(&self, index: usize) -> Option<&L::Learner> {
        (**self).learner(index)
    }

    #[inline]
    fn learner_mut(&mut self, index: usize) -> Option<&mut L::Learner> {
        (**self).learner_mut(index)
    }
}

/// A learner that takes the size that its state needs, for models loaded at run time.
#[derive(Debug, Clone)]
pub struct AnyLearner(Size);

impl AnyLearner {
    /// A learner that has seen nothing.
    pub const fn new() -> Self {
        Self(Size::One(Learner::new()))
    }
}

impl Default for AnyLearner {
    fn default() -> Self {
        Self::new()
    }
}

macro_rules! sizes {
    ($($name:ident = $dimension:literal),*) => {
        #[derive(Debug, Clone)]
        #[allow(clippy::large_enum_variant, reason = "there is no heap to box them on")]
        enum Size {
            $($name(Learner<$dimension>)),*
        }

        impl Learners for AnyLearner {
            type Learner = dyn WithEvidence;

            fn reset(&mut self, _: usize, dimension: usize) {
                match dimension {
                    $($dimension => {
                        // Apart, or the stack would hold a learner of every size at once.
                        #[inline(never)]
                        fn renew(size: &mut Size) {
                            *size = Size::$name(Learner::default());
                        }
                        renew(&mut self.0)
                    })*
                    _ => {}
                }
            }

            #[inline]
            fn learner(&self, index: usize) -> Option<&Self::Learner> {
                (index == 0).then_some(match &self.0 {
                    $(Size::$name(learner) => learner),*
                })
            }

            #[inline]
            fn learner_mut(&mut self, index: usize) -> Option<&mut Self::Learner> {
                (index == 0).then_some(match &mut self.0 {
                    $(Size::$name(learner) => learner),*
                })
            }
        }
    };
}
sizes!(One = 1, Two = 2, Three = 3, Four = 4, Five = 5, Six = 6, Seven = 7, Eight = 8);
