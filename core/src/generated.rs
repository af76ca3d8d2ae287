//! What the code of `sdecert export --format rust-model` names. It is not for writing by hand, but
//! users commit that code, so nothing here may change.

use crate::math::Scalar;
pub use crate::system::sparsity::Sparsity;

pub mod slope {
    pub use crate::math::slope::*;
}

/// As free functions, since an `f32` has methods of the same names that give other bits.
macro_rules! functions {
    ($($name:ident($x:ident $(, $y:ident)?)),*) => {$(
        #[inline]
        pub fn $name<S: Scalar>($x: S $(, $y: S)?) -> S {
            Scalar::$name($x $(, $y)?)
        }
    )*};
}
functions!(sin(x), cos(x), tanh(x), exp(x), ln(x), sqrt(x), abs(x), sign(x));
functions!(pow(x, y), min(x, y), max(x, y));

#[inline]
pub fn lookup<S: Scalar>(points: &[[f32; 2]], x: S) -> S {
    x.lookup(points)
}
