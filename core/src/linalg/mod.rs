//! Small dense matrices, with capped factorisations.
