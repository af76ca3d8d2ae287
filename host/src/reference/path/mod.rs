//! The f64 reference: path.
