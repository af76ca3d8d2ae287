//! A whole path from a few readings at random instants, certified for the instants between.
//!
//! A [`Window`] draws the instants, takes the readings, fits a Gaussian law over paths with an
//! [`Sde`](crate::sde::Sde) as its prior, and issues a [`Certificate`]. The model need not be true:
//! a wrong one loosens a certificate, and cannot make it false.
//!
//! ```
//! use sdecert_core::reconstruct::{Channel, Plan, Window};
//! use sdecert_core::sde::OrnsteinUhlenbeck;
//!
//! // 500 instants 0.1 s apart, with 40 wakes for the fit and 40 for the audit.
//! const PLAN: Plan = Plan::new(0.1, 500, 40)
//!     .with_state(20.0, 1.0)
//!     .with_channel(Channel::state(0, 0.1).within(0.5));
//! let mut memory = [0.0; PLAN.floats()];
//! let model = OrnsteinUhlenbeck::new(0.05, 20.0, 0.2);
//! let seed = 7; // On a board, take it from a real source of entropy.
//! let mut window = Window::new(model, PLAN, &mut memory[..], seed)?;
//!
//! let sensor = |step: u32| 20.0 + (step as f32 / 80.0).sin();
//! while let Some(step) = window.next_wake() {
//!     window.record(&[Some(sensor(step))])?;
//! }
//! let certificate = window.fit()?;
//! assert!(certificate.hit_rate_at_least > Some(0.9));
//! let estimate = window.path().and_then(|path| path.mean(250, 0));
//! assert!(estimate.is_some_and(|estimate| (estimate - sensor(250)).abs() < 0.2));
//! window.next_window();
//! # Ok::<(), sdecert_core::reconstruct::PathError>(())
//! ```

mod ball;
mod blob;
mod certificate;
mod channel;
mod engine;
mod error;
mod fit;
mod judge;
mod memory;
mod pass;
mod path;
mod plan;
mod progress;
mod record;
mod schedule;
mod sweep;
mod tilt;
mod window;

pub use certificate::{Certificate, Drawn};
pub use channel::{Channel, MAX_CHANNELS};
pub use error::PathError;
pub use path::Path;
pub use plan::{Method, Plan};
pub use schedule::{Purpose, Schedule};
pub use window::Window;
