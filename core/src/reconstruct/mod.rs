//! Fitting and certifying a path from a few readings.
