//! Upper bounds on the memory that does not depend on a model's settings, for exported headers.
//!
//! They are this library's own, so a header that was exported earlier follows them. The library does
//! not compile for a target on which one is too small.

use sdecert_core::monitor::Learner;

use crate::calls::{Monitor, OfFilter, OfRegression};
use crate::filter::OfSize;
use crate::memory::ALIGNMENT;
use crate::window::Window;

/// An exported header adds these up, with its model's floats, to NAME_MONITOR_BYTES and
/// NAME_WINDOW_BYTES. Each is enough on every target, and may change with a release.
pub const SDECERT_REGRESSION_BYTES: usize = 1664;
pub const SDECERT_WINDOW_BYTES: usize = 1280;
pub const SDECERT_FILTER_1_BYTES: usize = 6144;
pub const SDECERT_FILTER_2_BYTES: usize = 7168;
pub const SDECERT_FILTER_3_BYTES: usize = 8192;
pub const SDECERT_FILTER_4_BYTES: usize = 9216;
pub const SDECERT_FILTER_5_BYTES: usize = 10496;
pub const SDECERT_FILTER_6_BYTES: usize = 11776;
pub const SDECERT_LEARNER_1_BYTES: usize = 704;
pub const SDECERT_LEARNER_2_BYTES: usize = 896;
pub const SDECERT_LEARNER_3_BYTES: usize = 1088;
pub const SDECERT_LEARNER_4_BYTES: usize = 1408;
pub const SDECERT_LEARNER_5_BYTES: usize = 1792;
pub const SDECERT_LEARNER_6_BYTES: usize = 2304;
pub const SDECERT_LEARNER_7_BYTES: usize = 2944;
pub const SDECERT_LEARNER_8_BYTES: usize = 3584;
pub const SDECERT_LEARNER_12_BYTES: usize = 7168;

const fn piece<T>() -> usize {
    size_of::<T>().next_multiple_of(ALIGNMENT)
}

/// The padding before the first piece, and after the floats.
const PADDING: usize = 2 * ALIGNMENT;

const fn filter<const N: usize>() -> usize {
    PADDING + piece::<Monitor>() + piece::<OfFilter>() + piece::<OfSize<N>>()
}

/// The compiler's error gives both numbers. After raising a bound, renew the header.
macro_rules! bounds {
    ($($needed:expr => $bound:ident,)*) => {
        $(const _: usize = $bound - $needed;)*
    };
}

bounds! {
    PADDING + piece::<Monitor>() + piece::<OfRegression>() => SDECERT_REGRESSION_BYTES,
    PADDING + piece::<Window>() => SDECERT_WINDOW_BYTES,
    filter::<1>() => SDECERT_FILTER_1_BYTES,
    filter::<2>() => SDECERT_FILTER_2_BYTES,
    filter::<3>() => SDECERT_FILTER_3_BYTES,
    filter::<4>() => SDECERT_FILTER_4_BYTES,
    filter::<5>() => SDECERT_FILTER_5_BYTES,
    filter::<6>() => SDECERT_FILTER_6_BYTES,
    piece::<Learner<1>>() => SDECERT_LEARNER_1_BYTES,
    piece::<Learner<2>>() => SDECERT_LEARNER_2_BYTES,
    piece::<Learner<3>>() => SDECERT_LEARNER_3_BYTES,
    piece::<Learner<4>>() => SDECERT_LEARNER_4_BYTES,
    piece::<Learner<5>>() => SDECERT_LEARNER_5_BYTES,
    piece::<Learner<6>>() => SDECERT_LEARNER_6_BYTES,
    piece::<Learner<7>>() => SDECERT_LEARNER_7_BYTES,
    piece::<Learner<8>>() => SDECERT_LEARNER_8_BYTES,
    piece::<Learner<12>>() => SDECERT_LEARNER_12_BYTES,
}
