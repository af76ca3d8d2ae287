//! Tests: geometry.
