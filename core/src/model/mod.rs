//! What a forecasting model is: its [`Layout`], and a drift that is linear in its parameters.

mod layout;
mod list;
mod point;
mod reading;
mod shape;

pub use layout::{Layout, State};
pub(crate) use list::List;
pub(crate) use point::Bank;
pub use point::Point;
pub use reading::Reading;
pub(crate) use shape::Shape;
pub use shape::{Lag, Signal};

/// The most states that a model may have.
pub const MAX_STATES: usize = 4;
/// The most inputs that a model may have.
pub const MAX_INPUTS: usize = 8;
/// The most lags that a model may have.
pub const MAX_LAGS: usize = 8;
/// The most parameters in the drift of one state.
pub const MAX_PARAMETERS: usize = 8;

/// The physics behind a sensor: `d state = (offset + features · θ) dt + noise`.
pub trait Model {
    /// The states, inputs and lags, and what to forecast. It must not change.
    fn layout(&self) -> &Layout;

    /// Splits the drift of `state` at a point, per second: writes the factor of each of its
    /// parameters to `features`, and returns the part that has no parameter.
    fn drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32;

    /// Tells this model's equations from any other's, so that state saved by one is never
    /// restored into another. Change it whenever `drift` changes.
    fn fingerprint(&self) -> u32;
}

impl<M: Model + ?Sized> Model for &M {
    fn layout(&self) -> &Layout {
        (**self).layout()
    }

    fn drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        (**self).drift(state, at, features)
    }

    fn fingerprint(&self) -> u32 {
        (**self).fingerprint()
    }
}
