//! Optimisers on the Bures-Wasserstein space.
