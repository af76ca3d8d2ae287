//! SDE paths: simulating them, fitting them to a few readings, and certifying the fit.

mod coarse;
mod command;
mod golden;
mod lags;
mod messages;
mod rounding;
mod simulate;
mod smoother;
mod sparse;
mod support;
mod validity;
mod verify;
mod window;
