//! Tests: path.
