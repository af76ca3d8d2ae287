// A filter's row with Eigen, on the plants of plants.rs. `lazyProduct` is its quickest at these sizes.

// The core has no vector unit, and alignment would pad the structures that Rust shares.
#define EIGEN_MAX_STATIC_ALIGN_BYTES 0

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>

namespace {

template <int R, int C = R> using Matrix = Eigen::Matrix<float, R, C>;
template <int N> using Vector = Matrix<N, 1>;
using Inputs = Vector<2>;

// These two mirror the structures of bin/peers_filter.rs.
template <int N> struct Estimate {
    Vector<N> mean;
    Matrix<N> covariance;
};

template <int Y> struct Row {
    float seconds;
    Inputs from, to;
    Vector<Y> readings;
};

struct Motor {
    static constexpr int N = 2, Y = 1, substeps = 1, driven = 0;
    static constexpr bool joined = false;
    float inner, outer, housing, diffusion;
    Vector<Y> noise;

    Vector<N> drift(const Vector<N> &x, const Inputs &u) const {
        const float flow = (x[0] - x[1]) / inner;
        return {(u[0] - flow) * 0.005F, (flow - (x[1] - 295) / outer) / housing};
    }
    Matrix<N> jacobian() const {
        const float g = 1 / inner;
        Matrix<N> a;
        a << -g * 0.005F, g * 0.005F, g / housing, -(g + 1 / outer) / housing;
        return a;
    }
    static Vector<Y> reads(const Vector<N> &x, const Inputs &, Matrix<Y, N> &h) {
        h << 0, 1;
        return Vector<Y>(x[1]);
    }
};

struct Cell {
    static constexpr int N = 3, Y = 1, substeps = 1, driven = 2;
    static constexpr bool joined = true;
    float capacity, r[3], tau[2], diffusion;
    Vector<Y> noise;
    float charges[25], volts[25];

    Vector<N> drift(const Vector<N> &x, const Inputs &u) const {
        return {u[0] / (3600 * capacity), (r[1] * u[0] - x[1]) / tau[0], (r[2] * u[0] - x[2]) / tau[1]};
    }
    Matrix<N> jacobian() const { return Vector<N>(0, -1 / tau[0], -1 / tau[1]).asDiagonal(); }
    Vector<Y> reads(const Vector<N> &x, const Inputs &u, Matrix<Y, N> &h) const {
        const auto k = std::upper_bound(charges + 1, charges + 24, x[0]) - (charges + 1);
        const float slope = (volts[k + 1] - volts[k]) / (charges[k + 1] - charges[k]);
        h << slope, 1, 1;
        return Vector<Y>(volts[k] + slope * (x[0] - charges[k]) + r[0] * u[0] + x[1] + x[2]);
    }
};

struct Chain {
    static constexpr int N = 6, Y = 3, substeps = 2, driven = 2;
    static constexpr bool joined = false;
    Vector<6> c;
    Vector<5> r;
    float loss, diffusion;
    Vector<Y> noise;

    Vector<N> drift(const Vector<N> &x, const Inputs &u) const {
        const Vector<5> flow = (x.head<5>() - x.tail<5>()).cwiseQuotient(r);
        const Vector<N> heat(u[0] - flow[0], flow[0] - flow[1], flow[1] - flow[2] - (x[2] - 20) / loss,
                             flow[2] - flow[3], flow[3] - flow[4], flow[4] + u[1]);
        return heat.cwiseQuotient(c);
    }
    Matrix<N> jacobian() const {
        Matrix<N> a = Matrix<N>::Zero();
        for (int i = 0; i < 5; ++i) {
            a(i, i) -= a(i, i + 1) = 1 / (r[i] * c[i]);
            a(i + 1, i + 1) -= a(i + 1, i) = 1 / (r[i] * c[i + 1]);
        }
        a(2, 2) -= 1 / (loss * c[2]);
        return a;
    }
    static Vector<Y> reads(const Vector<N> &x, const Inputs &, Matrix<Y, N> &h) {
        h.setZero();
        h(0, 0) = h(1, 2) = h(2, 5) = 1;
        return {x[0], x[2], x[5]};
    }
};

template <class Plant, int N, int Y>
[[gnu::flatten]] void push(const Plant &plant, Estimate<N> &estimate, const Row<Y> &row) {
    const float dt = row.seconds / Plant::substeps;
    const Matrix<N> a = plant.jacobian() * dt;
    const Matrix<N> inner = 0.5F * a + a.lazyProduct(a) * (1.0F / 6);
    Matrix<N> transition = a + a.lazyProduct(inner);
    const float g = plant.diffusion * std::sqrt(dt);
    const Vector<N> spread = transition.col(Plant::driven) * g;
    Vector<N> middle = 0.5F * spread;
    middle[Plant::driven] += g;
    const Vector<N> twelfth = spread * (1.0F / 12);
    const Matrix<N> q = middle.lazyProduct(middle.transpose()) + twelfth.lazyProduct(spread.transpose());
    transition.diagonal().array() += 1;

    Vector<N> x = estimate.mean;
    Matrix<N> p = estimate.covariance;
    for (int step = 0; step < Plant::substeps; ++step) {
        const auto inputs = [&](float part) -> Inputs {
            return Plant::joined ? row.from + (row.to - row.from) * ((step + part) / Plant::substeps) : row.from;
        };
        const Vector<N> k1 = plant.drift(x, inputs(0));
        const Vector<N> k2 = plant.drift(x + k1 * (dt / 2), inputs(0.5F));
        const Vector<N> k3 = plant.drift(x + k2 * (dt / 2), inputs(0.5F));
        const Vector<N> k4 = plant.drift(x + k3 * dt, inputs(1));
        x += (k1 + 2 * (k2 + k3) + k4) * (dt / 6);
        const Matrix<N> moved = transition.lazyProduct(p);
        p = moved.lazyProduct(transition.transpose()) + q;
    }

    Matrix<Y, N> h;
    const Vector<Y> innovation = row.readings - plant.reads(x, row.to, h);
    const Vector<Y> variances = plant.noise.cwiseAbs2();
    const Matrix<N, Y> pull = p.lazyProduct(h.transpose());
    Matrix<Y> s = h.lazyProduct(pull);
    s.diagonal() += variances;
    const Matrix<Y> inverse = s.inverse();
    const Matrix<N, Y> gain = pull.lazyProduct(inverse), weighted = gain * variances.asDiagonal();
    const Matrix<N> keep = Matrix<N>::Identity() - gain.lazyProduct(h), kept = keep.lazyProduct(p);
    estimate.mean = x + gain.lazyProduct(innovation);
    estimate.covariance = kept.lazyProduct(keep.transpose()) + weighted.lazyProduct(gain.transpose());
}

// Mirrors `Pushes` in bin/peers_filter.rs.
struct Pushes {
    decltype(&push<Motor, 2, 1>) motor = push<Motor, 2, 1>;
    decltype(&push<Cell, 3, 1>) cell = push<Cell, 3, 1>;
    decltype(&push<Chain, 6, 3>) chain = push<Chain, 6, 3>;
};

} // namespace

// build.rs compiles this file twice, and gives this constant a name each time.
extern "C" const Pushes PUSHES{};
