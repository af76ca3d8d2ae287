//! Learning and certifying forecasts.
