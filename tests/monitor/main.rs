//! `certify`, `monitor` and `verify`, and the monitor in `core` behind them.

mod alarms;
mod chip;
mod claims;
mod commands;
mod endurance;
mod field;
mod field_filter;
mod inspect;
mod life;
mod locks;
mod manual;
mod measured;
mod messages;
mod outlook;
mod outputs;
mod plant;
mod refusals;
mod saved;
mod scratch;
mod streams;
mod truth;
mod validity;
mod verify;
mod windows;
