//! Conversions to and from the types of nalgebra 0.35.

use nalgebra::{SMatrix, SVector};

use super::{Gaussian, GeometryError};

impl<const D: usize> Gaussian<D> {
    /// [`from_covariance`](Self::from_covariance) for nalgebra's types.
    ///
    /// # Errors
    /// As `from_covariance`.
    pub fn from_covariance_nalgebra_0_35(
        mean: &SVector<f32, D>,
        covariance: &SMatrix<f32, D, D>,
    ) -> Result<Self, GeometryError> {
        Self::from_covariance((*mean).into(), covariance.transpose().into())
    }

    /// [`from_factor`](Self::from_factor) for nalgebra's types.
    ///
    /// # Errors
    /// As `from_factor`.
    pub fn from_factor_nalgebra_0_35(
        mean: &SVector<f32, D>,
        factor: &SMatrix<f32, D, D>,
    ) -> Result<Self, GeometryError> {
        Self::from_factor((*mean).into(), factor.transpose().into())
    }

    /// [`mean`](Self::mean) as nalgebra's vector.
    pub fn mean_nalgebra_0_35(&self) -> SVector<f32, D> {
        self.mean
    }

    /// [`factor`](Self::factor) as nalgebra's matrix. Converting the array yourself would transpose
    /// it, because nalgebra reads arrays by columns.
    pub fn factor_nalgebra_0_35(&self) -> SMatrix<f32, D, D> {
        self.upper.transpose()
    }

    /// [`covariance`](Self::covariance) as nalgebra's matrix.
    pub fn covariance_nalgebra_0_35(&self) -> SMatrix<f32, D, D> {
        self.covariance().into()
    }
}
