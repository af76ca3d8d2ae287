//! Which of a system's derivatives and diffusions are not always zero.

use super::MAX_SENSORS;

/// A filter leaves out the products with the others. Its results are the same either way.
#[derive(Debug, Clone, Copy)]
pub struct Sparsity<const N: usize> {
    pub(crate) jacobian: [[u8; N]; N],
    pub(crate) diffusion: [u8; N],
    pub(crate) gradients: [[u8; N]; MAX_SENSORS],
}

impl<const N: usize> Sparsity<N> {
    pub(crate) const DENSE: Self = Self::new([[1; N]; N], [1; N], &[]);

    /// Each entry is 0 where the drift's Jacobian, a diffusion or a sensor's gradient always is.
    pub const fn new(jacobian: [[u8; N]; N], diffusion: [u8; N], sensors: &[[u8; N]]) -> Self {
        let (mut gradients, mut sensor) = ([[1; N]; MAX_SENSORS], 0);
        while sensor < sensors.len() && sensor < MAX_SENSORS {
            gradients[sensor] = sensors[sensor];
            sensor += 1;
        }
        Self { jacobian, diffusion, gradients }
    }
}
