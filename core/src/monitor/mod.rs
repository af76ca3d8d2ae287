//! The device's life: commissioning, certifying and keeping watch.
