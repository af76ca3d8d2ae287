//! The f64 reference: gaussian.
