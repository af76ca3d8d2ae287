//! SDE paths: simulating them, fitting them to a few readings, and certifying the fit.

mod coarse;
mod command;
mod golden;
mod messages;
mod moments;
mod rounding;
mod simulate;
mod smoother;
mod sparse;
mod stepping;
mod support;
mod validity;
mod verify;
mod window;
