//! Gaussians and their Wasserstein geometry.
