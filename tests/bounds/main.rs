//! Tests: bounds.
