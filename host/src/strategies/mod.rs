//! Host-side property tests of your own models. They need the `proptest` feature, and are made for
//! proptest 1.
//!
//! [`streams`] draws readings from a model file, and each [`Stream`] has three ready checks:
//!
//! ```no_run
//! use proptest::prelude::*;
//!
//! proptest!(|(stream in sdecert::strategies::streams("oven.toml"))| {
//!     stream.check_reference()?;
//!     stream.check_saved_state()?;
//!     stream.check_certificate()?;
//! });
//! ```
//!
//! A check *rejects* a stream that gives it nothing to check, and proptest draws another. A few
//! streams in a hundred are too short to certify, so a long run needs a larger `max_global_rejects`.
//!
//! The other strategies draw covariances and Gaussians:
//!
//! ```
//! use proptest::prelude::*;
//! use sdecert::strategies::{self, Shape};
//!
//! proptest!(|(gaussian in strategies::gaussian::<3>(Shape::MixedUnits))| {
//!     let clipped = gaussian.clip_eigenvalues(1.0).unwrap();
//!     prop_assert!(clipped.variance_along(&[1.0, 0.0, 0.0]) <= 1.00001);
//! });
//! ```

mod checks;
mod device;
mod episode;
mod gaussians;
mod stream;

pub use episode::Mishap;
pub use gaussians::{Shape, covariance, gaussian, pair, shape};
pub use stream::{Stream, Streams, streams};
