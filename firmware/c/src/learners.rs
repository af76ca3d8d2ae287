//! Learners whose size is chosen at run time, among those that the program names.
//!
//! The code for one size is reached only from its own static, so the linker drops the others.
#![allow(non_upper_case_globals, reason = "these are C's names")]

use sdecert_core::model::{Layout, MAX_PARAMETERS, MAX_STATES};
use sdecert_core::monitor::{DynLearner, Learner, Learners};
use sdecert_core::system::MAX_PHYSICAL;

use crate::memory::Memory;
use crate::monitor::Recipe;
use crate::status::{Result, Status};

/// The code that learns a given number of parameters, or that filters a given number of states.
pub struct LearnerCode(Code);

enum Code {
    Learner { dimension: usize, place: Place },
    Filter { states: usize, recipe: Recipe },
}

type Place = fn(&mut Memory) -> Result<&'static mut dyn DynLearner>;

impl LearnerCode {
    const fn of<const D: usize>() -> Self {
        let place: Place = |memory| Ok(memory.room()?.write(Learner::<D>::new()));
        Self(Code::Learner { dimension: D, place })
    }

    const fn filter<const N: usize>() -> Self {
        Self(Code::Filter { states: N, recipe: crate::filter::recipe::<N>() })
    }
}

/// `sdecert_learner_N` serves a state with N parameters, and the first also one with none.
#[unsafe(no_mangle)]
pub static sdecert_learner_1: LearnerCode = LearnerCode::of::<1>();
#[unsafe(no_mangle)]
pub static sdecert_learner_2: LearnerCode = LearnerCode::of::<2>();
#[unsafe(no_mangle)]
pub static sdecert_learner_3: LearnerCode = LearnerCode::of::<3>();
#[unsafe(no_mangle)]
pub static sdecert_learner_4: LearnerCode = LearnerCode::of::<4>();
#[unsafe(no_mangle)]
pub static sdecert_learner_5: LearnerCode = LearnerCode::of::<5>();
#[unsafe(no_mangle)]
pub static sdecert_learner_6: LearnerCode = LearnerCode::of::<6>();
#[unsafe(no_mangle)]
pub static sdecert_learner_7: LearnerCode = LearnerCode::of::<7>();
#[unsafe(no_mangle)]
pub static sdecert_learner_8: LearnerCode = LearnerCode::of::<8>();
/// This serves a filter model with 9 to 12 parameters.
#[unsafe(no_mangle)]
pub static sdecert_learner_12: LearnerCode = LearnerCode::of::<12>();

/// `sdecert_filter_N` serves a filter model with N states, measured or not. Name it beside the
/// learner of its parameters, among which the noise levels do not count.
#[unsafe(no_mangle)]
pub static sdecert_filter_1: LearnerCode = LearnerCode::filter::<1>();
#[unsafe(no_mangle)]
pub static sdecert_filter_2: LearnerCode = LearnerCode::filter::<2>();
#[unsafe(no_mangle)]
pub static sdecert_filter_3: LearnerCode = LearnerCode::filter::<3>();
#[unsafe(no_mangle)]
pub static sdecert_filter_4: LearnerCode = LearnerCode::filter::<4>();
#[unsafe(no_mangle)]
pub static sdecert_filter_5: LearnerCode = LearnerCode::filter::<5>();
#[unsafe(no_mangle)]
pub static sdecert_filter_6: LearnerCode = LearnerCode::filter::<6>();

/// The filter of so many states, among those `named`.
pub fn filter(named: &[Option<&'static LearnerCode>], needed: usize) -> Result<&'static Recipe> {
    let found = named.iter().flatten().find_map(|code| match &code.0 {
        Code::Filter { states, recipe } if *states == needed => Some(recipe),
        _ => None,
    });
    found.ok_or(Status::SizeNotLinked)
}

/// The bytes of each learner that a layout needs. Asking links no learner's code.
pub fn sizes(layout: &Layout) -> impl Iterator<Item = usize> {
    const SIZES: [usize; MAX_PARAMETERS] = [
        size_of::<Learner<1>>(),
        size_of::<Learner<2>>(),
        size_of::<Learner<3>>(),
        size_of::<Learner<4>>(),
        size_of::<Learner<5>>(),
        size_of::<Learner<6>>(),
        size_of::<Learner<7>>(),
        size_of::<Learner<8>>(),
    ];
    let largest = size_of::<Learner<MAX_PHYSICAL>>();
    dimensions(layout).map(move |dimension| SIZES.get(dimension - 1).copied().unwrap_or(largest))
}

fn dimensions(layout: &Layout) -> impl Iterator<Item = usize> {
    let certified = layout.states().iter().filter(|state| state.tolerance().is_some());
    certified.map(|state| state.dimension())
}

/// The learners of one monitor, in the caller's memory.
#[derive(Default)]
pub struct Placed([Option<&'static mut dyn DynLearner>; MAX_STATES]);

impl Placed {
    pub fn new(
        layout: &Layout,
        named: &[Option<&LearnerCode>],
        memory: &mut Memory,
    ) -> Result<Self> {
        let mut placed = Self::default();
        for (learner, needed) in placed.0.iter_mut().zip(dimensions(layout)) {
            let place = named.iter().flatten().find_map(|code| match code.0 {
                Code::Learner { dimension, place } if dimension == needed => Some(place),
                _ => None,
            });
            *learner = Some(place.ok_or(Status::SizeNotLinked)?(memory)?);
        }
        Ok(placed)
    }
}

impl Learners for Placed {
    type Learner = dyn DynLearner;

    fn learner(&self, index: usize) -> Option<&Self::Learner> {
        self.0.get(index)?.as_deref()
    }

    fn learner_mut(&mut self, index: usize) -> Option<&mut Self::Learner> {
        self.0.get_mut(index)?.as_deref_mut()
    }
}
