//! The f64 reference: forecast.
