//! The f64 reference: bounds.
