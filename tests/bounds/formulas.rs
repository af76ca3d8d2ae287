//! Each bound beside its f64 reference, and what the device's value must then satisfy.

use sdecert::reference::bounds::{self as exact, Ball, Class, Descent, GibbsLoss};
use sdecert_core::bounds::BoundError;

use crate::cases::bounds::{BOUNDS, Inputs};

pub fn device(name: &str, inputs: &Inputs) -> Result<f32, BoundError> {
    BOUNDS.iter().find(|bound| bound.0 == name).expect("a known bound").1(inputs)
}

pub fn reference(name: &str, i: &Inputs) -> f64 {
    let (m, dimension) = (i.m, i.d);
    let [delta, risk, kl, k, range, w] = [i.delta, i.risk, i.kl, i.k, i.range, i.w].map(f64::from);
    let [radius, mesh, alpha, beta] = [i.radius, i.mesh, i.alpha, i.beta].map(f64::from);
    let [mean_limit, smooth, at_zero] = [i.mean_limit, i.smoothness, i.at_zero].map(f64::from);
    let [q, c, convexity, step, start_distance] = [i.q, i.c, i.a, i.step, i.w0].map(f64::from);
    let ball = Ball { dimension, radius };
    let class = Class { dimension, alpha, beta, mean_limit };
    let loss = GibbsLoss { lipschitz: k, loss_at_zero: at_zero, weight: c };
    let descent = Descent { dimension, convexity, step, steps: i.n, start_distance };
    match name {
        "kl_upper" => exact::kl_inverse_upper(q, c),
        "kl_lower" => exact::kl_inverse_lower(q, c),
        "pac_bayes_kl" => exact::pac_bayes_kl(m, delta, risk, kl),
        "pac_bayes_kl_lower" => exact::pac_bayes_kl_lower(m, delta, risk, kl),
        "hold_out" => exact::hold_out(m, delta, risk),
        "catoni_anytime" => exact::catoni_anytime(m, delta, risk, kl),
        "eq1" => exact::equation_1(m, delta, kl),
        "linear_w2" => exact::linear_w2(m, delta, k, range, w),
        "transfer" => exact::transfer(risk, k, w),
        "delta_schedule" => exact::delta_schedule(delta, i.n),
        "net" => exact::net(m, delta, ball, k, range, mesh, w),
        "uniform" => exact::uniform(m, delta, ball, k, range, mesh),
        "gaussian_tail" => exact::gaussian_tail(ball, k, i.mean_norm.into(), i.trace.into(), beta),
        "thm4_limit" => exact::theorem_4_limit(m, delta, ball, k, mesh),
        "thm4" => exact::theorem_4(m, delta, k, mesh, i.lambda.into(), w),
        "thm8" => exact::theorem_8(m, delta, ball, k, w),
        "eq4" => exact::equation_4(m, delta, ball, k, w),
        "rad" => exact::radius(m, class),
        "lemma21_mass" => exact::lemma_21(m, class)[0],
        "lemma21_square" => exact::lemma_21(m, class)[2],
        "thm9" => exact::theorem_9(m, delta, class, k, w),
        "cor10" => exact::corollary_10(m, delta, class, k, at_zero, w),
        "thm11" => exact::theorem_11(m, delta, class, smooth, at_zero, w),
        "cor12" => exact::corollary_12(m, delta, class, smooth, at_zero, i.loss_at_zero.into(), w),
        "gibbs_shift" => exact::gibbs_shift(m, delta, loss, beta),
        "thm13_sound" => exact::theorem_13(m, delta, class, loss, w),
        "thm14" => exact::theorem_14(descent),
        "thm16_radius" => exact::gibbs_distance(descent, delta),
        "thm16" => exact::theorem_16(m, delta, descent, i.b.into(), mean_limit, loss),
        _ => panic!("{name} has no reference"),
    }
}

/// How far `value` lies on the safe side of `exact`. Negative is a false certificate.
pub fn caution(name: &str, value: f32, exact: f64) -> f64 {
    let rounded_down = ["kl_lower", "pac_bayes_kl_lower", "delta_schedule", "thm4_limit"];
    if rounded_down.contains(&name) { exact - f64::from(value) } else { f64::from(value) - exact }
}

/// Safe, and within 1e-4 of the exact value wherever that is above 1e-30.
#[track_caller]
pub fn assert_safe_and_tight(name: &str, value: f32, exact: f64, inputs: &Inputs) {
    let caution = caution(name, value, exact);
    assert!(caution >= 0.0, "{name} flatters: {value:e} for {exact:e} at {inputs:?}");
    let allowed = if exact > 1e-30 { 1e-4 * exact } else { 1e-20 };
    assert!(caution <= allowed, "{name} is loose: {value:e} for {exact:e} at {inputs:?}");
}
