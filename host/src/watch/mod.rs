//! Certifying and monitoring a log on a device.
