//! Simulation and moments of stochastic differential equations.
