//! The model compiler.
