//! Bounds for a loss in `[0, 1]` that rest on the KL divergence.

/// The relative entropy of a coin of bias `q` from one of bias `p`.
fn binary_kl(q: f64, p: f64) -> f64 {
    let term = |a: f64, b: f64, rise: f64| match a {
        0.0 => 0.0,
        _ if rise.abs() < a / 2.0 => -a * (rise / a).ln_1p(),
        _ => a * (a.ln() - b.ln()),
    };
    term(q, p, p - q) + term(1.0 - q, 1.0 - p, q - p)
}

/// The point furthest from `q` towards `end` with `kl(q, p) ≤ c`.
fn furthest(q: f64, c: f64, end: f64) -> f64 {
    if c == 0.0 {
        return q;
    }
    if binary_kl(q, end) <= c {
        return end;
    }
    let (mut inside, mut outside) = (q, end);
    // Enough halvings to get from 1 to the least f64.
    for _ in 0..1100 {
        let middle = inside.midpoint(outside);
        if middle == inside || middle == outside {
            break;
        }
        if binary_kl(q, middle) <= c { inside = middle } else { outside = middle }
    }
    inside
}

/// The greatest p with `kl(q, p) ≤ c`.
pub fn kl_inverse_upper(q: f64, c: f64) -> f64 {
    furthest(q, c, 1.0)
}

/// The least p with `kl(q, p) ≤ c`.
pub fn kl_inverse_lower(q: f64, c: f64) -> f64 {
    furthest(q, c, 0.0)
}

fn maurer_budget(m: u64, delta: f64, kl: f64) -> f64 {
    let m = m as f64;
    (kl + (2.0 * m.sqrt() / delta).ln()) / m
}

/// The PAC-Bayes-kl upper limit on the risk.
pub fn pac_bayes_kl(m: u64, delta: f64, empirical: f64, kl: f64) -> f64 {
    kl_inverse_upper(empirical, maurer_budget(m, delta, kl))
}

/// The PAC-Bayes-kl lower limit on the risk.
pub fn pac_bayes_kl_lower(m: u64, delta: f64, empirical: f64, kl: f64) -> f64 {
    kl_inverse_lower(empirical, maurer_budget(m, delta, kl))
}

/// The upper limit on the risk of one predictor, from data that it has never seen.
pub fn hold_out(m: u64, delta: f64, empirical: f64) -> f64 {
    kl_inverse_upper(empirical, -delta.ln() / m as f64)
}

/// The upper limit on the mean conditional risk, at every m at once.
pub fn catoni_anytime(m: u64, delta: f64, empirical: f64, kl: f64) -> f64 {
    let c = (kl + (12.0 / delta).ln()) / m as f64;
    (0..12)
        .map(|j| 2f64.powi(3 - j))
        .map(|t| (-t * empirical - c).exp_m1() / (-t).exp_m1())
        .fold(1.0, f64::min)
}

/// The gap of the paper's equation (1).
pub fn equation_1(m: u64, delta: f64, kl: f64) -> f64 {
    let m = m as f64;
    ((kl + (m / delta).ln()) / (2.0 * m)).sqrt()
}

/// The share of `delta` for certificate `k` = 1, 2, … of an endless series.
pub fn delta_schedule(delta: f64, k: u64) -> f64 {
    let k = k as f64;
    delta / (k * (k + 1.0))
}
