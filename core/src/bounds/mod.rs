//! Generalisation bounds, rounded against us.
