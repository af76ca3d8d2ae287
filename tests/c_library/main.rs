//! Tests: c_library.
