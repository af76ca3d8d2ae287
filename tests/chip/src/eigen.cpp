// W2 and Algorithm 1's step with Eigen. Matrices are passed by columns, Eigen's own order.

// The core has no vector unit, and alignment would pad the structures that Rust shares.
#define EIGEN_MAX_STATIC_ALIGN_BYTES 0

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>

namespace peers {

template <int D> using Matrix = Eigen::Matrix<float, D, D>;
template <int D> using Vector = Eigen::Matrix<float, D, 1>;

// Mirrors `Moments` in bin/peers_geometry.rs.
template <int D> struct Moments {
    Vector<D> vector;
    Matrix<D> matrix;
};

// Eigen has closed forms up to three dimensions, and they are the faster.
template <int D> Eigen::SelfAdjointEigenSolver<Matrix<D>> eigen(const Matrix<D> &a, int options) {
    Eigen::SelfAdjointEigenSolver<Matrix<D>> solver;
    if constexpr (D <= 3) {
        solver.computeDirect(a, options);
    } else {
        solver.compute(a, options);
    }
    return solver;
}

template <int D> float w2_given(const Moments<D> &p, const Moments<D> &q, float nuclear_norm) {
    static_assert(sizeof(Moments<D>) == sizeof(float) * D * (D + 1));
    const float traces = p.matrix.squaredNorm() + q.matrix.squaredNorm();
    return std::sqrt((p.vector - q.vector).squaredNorm() + traces - 2 * nuclear_norm);
}

template <int D> float w2_by_eigenvalues(const Moments<D> &p, const Moments<D> &q) {
    const Matrix<D> cross = q.matrix.transpose().lazyProduct(p.matrix);
    const auto solver = eigen<D>(cross.transpose().lazyProduct(cross), Eigen::EigenvaluesOnly);
    return w2_given(p, q, solver.eigenvalues().cwiseMax(0.0F).cwiseSqrt().sum());
}

template <int D> float w2_by_svd(const Moments<D> &p, const Moments<D> &q) {
    const Matrix<D> cross = q.matrix.transpose().lazyProduct(p.matrix);
    return w2_given(p, q, Eigen::JacobiSVD<Matrix<D>>(cross).singularValues().sum());
}

template <int D> void step(Moments<D> &gaussian, const Moments<D> &derivatives, const float *settings) {
    const float size = settings[0], max_variance = settings[1], max_mean_norm = settings[2];
    gaussian.vector -= size * derivatives.vector;
    if (const float length = gaussian.vector.norm(); length > max_mean_norm) {
        gaussian.vector *= max_mean_norm / length;
    }
    const Matrix<D> &factor = gaussian.matrix;
    Matrix<D> inverse = Matrix<D>::Identity();
    if constexpr (D <= 4) {
        inverse = factor.inverse();
    } else {
        // By columns, which Eigen unrolls; a whole matrix would go through its blocked solver.
        for (int j = 0; j < D; ++j) {
            factor.template triangularView<Eigen::Lower>().solveInPlace(inverse.col(j));
        }
    }
    const Matrix<D> moved = factor + size * (inverse.transpose() - derivatives.matrix.lazyProduct(factor));
    const auto solver = eigen<D>(moved.lazyProduct(moved.transpose()), Eigen::ComputeEigenvectors);
    const Matrix<D> scaled = solver.eigenvectors() * solver.eigenvalues().cwiseMin(max_variance).asDiagonal();
    const Matrix<D> clipped = scaled.lazyProduct(solver.eigenvectors().transpose());
    gaussian.matrix = clipped.llt().matrixL();
}

// Mirrors `Routes` in bin/peers_geometry.rs.
template <int D> struct Routes {
    decltype(&w2_by_eigenvalues<D>) by_eigenvalues = w2_by_eigenvalues<D>;
    decltype(&w2_by_svd<D>) by_svd = w2_by_svd<D>;
    decltype(&step<D>) one_step = step<D>;
};

} // namespace peers

extern "C" {
extern const peers::Routes<2> EIGEN_2{};
extern const peers::Routes<3> EIGEN_3{};
extern const peers::Routes<4> EIGEN_4{};
extern const peers::Routes<6> EIGEN_6{};
extern const peers::Routes<8> EIGEN_8{};
}
