//! Gaussian geometry and the optimisers, against golden values, closed forms and the f64 reference.

mod distances;
mod golden;
mod hostile;
mod optimisers;
mod potentials;
mod shapes;
mod support;
mod transport;
