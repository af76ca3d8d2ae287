//! Which products a filter needs, worked out from its system's sparsity while compiling.
//!
//! A product that is left out is a zero, so every sum has the value that it would have had. Only
//! the sign of a zero can differ, and none of those leaves the filter.

use crate::linalg::each_index;
use crate::system::sparsity::Sparsity;
use crate::system::{MAX_SENSORS, System};

/// One bit for each entry of a row that is not always zero.
#[derive(Clone, Copy)]
pub struct Row(u32);

pub struct Plan<const N: usize> {
    /// `A`.
    pub jacobian: [Row; N],
    /// `A²`.
    pub square: [Row; N],
    /// `F`.
    pub change: [Row; N],
    pub diffusion: Row,
    /// The rows of the three blocks of [`propagate`](super::factor::Factor::propagate), side by
    /// side, before each step of Gram-Schmidt.
    pub blocks: [[Row; N]; N],
    /// `H`.
    gradients: [Row; MAX_SENSORS],
}

impl Row {
    const fn of(flags: &[u8]) -> Self {
        let (mut bits, mut i) = (0, 0);
        while i < flags.len() {
            bits |= ((flags[i] != 0) as u32) << i;
            i += 1;
        }
        Self(bits)
    }

    /// This row times a matrix.
    const fn times(self, rows: &[Self]) -> Self {
        let (mut bits, mut i) = (0, 0);
        while i < rows.len() {
            bits |= (self.0 >> i & 1) * rows[i].0;
            i += 1;
        }
        Self(bits)
    }

    /// This row times a lower triangular matrix.
    #[inline(always)]
    pub const fn times_lower(self) -> Self {
        Self((self.0 + 1).next_power_of_two() - 1)
    }
}

impl<const N: usize> Plan<N> {
    const fn new(sparsity: &Sparsity<N>) -> Self {
        let (none, diffusion) = ([Row(0); N], Row::of(&sparsity.diffusion));
        let (mut jacobian, mut square, mut change, mut blocks) = (none, none, none, [none; N]);
        let mut gradients = [Row(0); MAX_SENSORS];
        macro_rules! repeat {
            ($i:ident in $from:expr, $to:expr => $body:expr) => {{
                let mut $i = $from;
                while $i < $to {
                    $body;
                    $i += 1;
                }
            }};
        }
        repeat!(i in 0, MAX_SENSORS => gradients[i] = Row::of(&sparsity.gradients[i]));
        repeat!(i in 0, N => jacobian[i] = Row::of(&sparsity.jacobian[i]));
        repeat!(i in 0, N => square[i] = jacobian[i].times(&jacobian));
        repeat!(i in 0, N => {
            change[i] = Row(jacobian[i].0 | square[i].0 | square[i].times(&jacobian).0);
            let transition = Row(change[i].0 | 1 << i);
            let noise = (transition.0 & diffusion.0) | (change[i].0 & diffusion.0) << N;
            blocks[0][i] = Row(transition.times_lower().0 | noise << N);
        });
        repeat!(i in 1, N => {
            blocks[i] = blocks[i - 1];
            // Every row has the first entry, so every later row takes on those of the pivot.
            repeat!(j in i, N => blocks[i][j].0 |= blocks[i][i - 1].0);
        });
        Self { jacobian, square, change, diffusion, blocks, gradients }
    }
}

/// What the filter's kernels ask of a system's type.
pub trait Planned<const N: usize>: System<N> {
    /// The smallest build does without, since its loops would only look the zeros up.
    const IS_SPARSE: bool = Self::SPARSITY.is_some() && !cfg!(optimised_for_size);
    /// Whether the kernels become straight code for this system alone.
    const IS_WRITTEN_OUT: bool = Self::IS_SPARSE && cfg!(optimised_for_speed);
    const PLAN: &Plan<N> = &Plan::new(&match Self::SPARSITY {
        Some(sparsity) => sparsity,
        None => Sparsity::DENSE,
    });

    #[inline(always)]
    fn has(row: Row, entry: usize) -> bool {
        !Self::IS_SPARSE || row.0 >> entry & 1 == 1
    }

    /// The states that a sensor reads.
    #[inline(always)]
    fn gradient(sensor: usize) -> Row {
        Self::PLAN.gradients[sensor % MAX_SENSORS]
    }

    /// `for i in 0..K { body(i) }`.
    #[inline(always)]
    fn each<const K: usize>(mut body: impl FnMut(usize)) {
        if const { Self::IS_WRITTEN_OUT } {
            each_index::<K>(body);
        } else {
            for i in 0..K {
                body(i);
            }
        }
    }

    /// Runs a kernel in line if it is written out, and otherwise as one copy for all its callers.
    #[inline(always)]
    fn kernel<T>(body: impl FnOnce() -> T) -> T {
        #[inline(never)]
        fn apart<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        if const { Self::IS_WRITTEN_OUT } { body() } else { apart(body) }
    }
}

impl<Y: System<N>, const N: usize> Planned<N> for Y {}

/// `each!(Y, i in N { .. })` is `for i in 0..N { .. }` through [`Planned::each`].
macro_rules! each {
    ($system:ty, $i:ident in $count:ident $body:block) => {
        <$system>::each::<$count>(
            #[inline(always)]
            |$i| $body,
        )
    };
}
pub(super) use each;
