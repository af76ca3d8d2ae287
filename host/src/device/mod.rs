//! Reaching a device.
