//! The f64 reference: bures.
