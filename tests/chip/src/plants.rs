//! The motor, the cell and the chain of `models/filter`, by hand for the peers. `eigen_filter.cpp`
//! has the same structures.

use nalgebra::{SMatrix, SVector};

pub type Vector<const N: usize> = SVector<f32, N>;
pub type Matrix<const N: usize> = SMatrix<f32, N, N>;
pub type Inputs = [f32; 2];

fn rows<const R: usize, const C: usize>(rows: [[f32; C]; R]) -> SMatrix<f32, R, C> {
    SMatrix::<f32, C, R>::from(rows).transpose()
}

/// `N` states and `Y` sensors. Each drift is linear in the states, and noise drives only one.
pub trait Plant<const N: usize, const Y: usize> {
    /// The Runge-Kutta steps that our filter chooses for a row.
    const SUBSTEPS: u8 = 1;
    /// Whether the inputs are joined by straight lines, or held.
    const JOINED: bool = false;
    const DRIVEN: usize;

    fn drift(&self, x: &Vector<N>, u: Inputs) -> Vector<N>;
    fn jacobian(&self) -> Matrix<N>;
    /// What the sensors would read, and the Jacobian of that.
    fn reads(&self, x: &Vector<N>, u: Inputs) -> (Vector<Y>, SMatrix<f32, Y, N>);
    /// The driven state's diffusion, and the deviation of each sensor's noise.
    fn noise(&self) -> (f32, Vector<Y>);
}

#[repr(C)]
pub struct Motor {
    inner: f32,
    outer: f32,
    housing: f32,
    diffusion: f32,
    noise: f32,
}

pub const MOTOR: Motor =
    Motor { inner: 0.2, outer: 0.5, housing: 400.0, diffusion: 0.02, noise: 0.05 };

impl Plant<2, 1> for Motor {
    const DRIVEN: usize = 0;

    #[inline(always)]
    fn drift(&self, x: &Vector<2>, [power, _]: Inputs) -> Vector<2> {
        let flow = (x[0] - x[1]) / self.inner;
        Vector::from([(power - flow) * 0.005, (flow - (x[1] - 295.0) / self.outer) / self.housing])
    }

    fn jacobian(&self) -> Matrix<2> {
        let (inner, outer) = (1.0 / self.inner, 1.0 / self.outer);
        rows([
            [-inner * 0.005, inner * 0.005],
            [inner / self.housing, -(inner + outer) / self.housing],
        ])
    }

    fn reads(&self, x: &Vector<2>, _: Inputs) -> (Vector<1>, SMatrix<f32, 1, 2>) {
        (Vector::from([x[1]]), rows([[0.0, 1.0]]))
    }

    fn noise(&self) -> (f32, Vector<1>) {
        (self.diffusion, Vector::from([self.noise]))
    }
}

#[repr(C)]
pub struct Cell {
    capacity: f32,
    r: [f32; 3],
    tau: [f32; 2],
    diffusion: f32,
    noise: f32,
    charges: [f32; 25],
    volts: [f32; 25],
}

pub const CELL: Cell = Cell {
    capacity: 12.5,
    r: [0.003, 0.001, 0.003],
    tau: [5.0, 50.0],
    diffusion: 0.0003,
    noise: 0.001,
    charges: [
        0.0, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55,
        0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0,
    ],
    volts: [
        2.75, 2.933, 3.07, 3.248, 3.348, 3.406, 3.441, 3.485, 3.51, 3.534, 3.559, 3.587, 3.618,
        3.651, 3.687, 3.726, 3.768, 3.812, 3.859, 3.909, 3.962, 4.017, 4.075, 4.136, 4.2,
    ],
};

impl Plant<3, 1> for Cell {
    const JOINED: bool = true;
    const DRIVEN: usize = 2;

    #[inline(always)]
    fn drift(&self, x: &Vector<3>, [current, _]: Inputs) -> Vector<3> {
        let branch = |k: usize| (self.r[k] * current - x[k]) / self.tau[k - 1];
        Vector::from([current / (3600.0 * self.capacity), branch(1), branch(2)])
    }

    fn jacobian(&self) -> Matrix<3> {
        rows([[0.0, 0.0, 0.0], [0.0, -1.0 / self.tau[0], 0.0], [0.0, 0.0, -1.0 / self.tau[1]]])
    }

    #[inline(always)]
    fn reads(&self, x: &Vector<3>, [current, _]: Inputs) -> (Vector<1>, SMatrix<f32, 1, 3>) {
        let Self { charges, volts, .. } = self;
        let k = charges[1..24].partition_point(|&charge| charge <= x[0]);
        let slope = (volts[k + 1] - volts[k]) / (charges[k + 1] - charges[k]);
        let open_circuit = volts[k] + slope * (x[0] - charges[k]);
        (
            Vector::from([open_circuit + self.r[0] * current + x[1] + x[2]]),
            rows([[slope, 1.0, 1.0]]),
        )
    }

    fn noise(&self) -> (f32, Vector<1>) {
        (self.diffusion, Vector::from([self.noise]))
    }
}

#[repr(C)]
pub struct Chain {
    c: [f32; 6],
    r: [f32; 5],
    loss: f32,
    diffusion: f32,
    noise: [f32; 3],
}

pub const CHAIN: Chain = Chain {
    c: [20.0, 100.0, 150.0, 200.0, 60.0, 10.0],
    r: [0.3, 0.4, 0.3, 0.4, 0.2],
    loss: 0.5,
    diffusion: 0.02,
    noise: [0.05; 3],
};

impl Plant<6, 3> for Chain {
    const SUBSTEPS: u8 = 2;
    const DRIVEN: usize = 2;

    #[inline(always)]
    fn drift(&self, x: &Vector<6>, [left, right]: Inputs) -> Vector<6> {
        let flow = |i: usize| (x[i] - x[i + 1]) / self.r[i];
        Vector::from([
            (left - flow(0)) / self.c[0],
            (flow(0) - flow(1)) / self.c[1],
            (flow(1) - flow(2) - (x[2] - 20.0) / self.loss) / self.c[2],
            (flow(2) - flow(3)) / self.c[3],
            (flow(3) - flow(4)) / self.c[4],
            (flow(4) + right) / self.c[5],
        ])
    }

    fn jacobian(&self) -> Matrix<6> {
        let mut a = Matrix::zeros();
        for i in 0..5 {
            for (to, from) in [(i, i + 1), (i + 1, i)] {
                a[(to, from)] = 1.0 / (self.r[i] * self.c[to]);
                a[(to, to)] -= a[(to, from)];
            }
        }
        a[(2, 2)] -= 1.0 / (self.loss * self.c[2]);
        a
    }

    fn reads(&self, x: &Vector<6>, _: Inputs) -> (Vector<3>, SMatrix<f32, 3, 6>) {
        let h = rows([
            [1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            [0.0, 0.0, 1.0, 0.0, 0.0, 0.0],
            [0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
        ]);
        (Vector::from([x[0], x[2], x[5]]), h)
    }

    fn noise(&self) -> (f32, Vector<3>) {
        (self.diffusion, self.noise.into())
    }
}
