//! The log reader.
