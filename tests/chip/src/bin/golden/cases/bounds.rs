//! Every bound, as a function of one set of named inputs.

use sdecert_core::bounds::{self, Ball, BoundError, Descent, Gap, GibbsLoss, Sample};
use sdecert_core::gaussian::GaussianClass;

use super::Wire;

macro_rules! inputs {
    ($($real:ident: $key:literal),* $(,)?) => {
        #[derive(Debug, Clone, Copy, Default)]
        pub struct Inputs {
            pub m: u64,
            pub d: u32,
            /// The steps of a descent, or the number of a certificate.
            pub n: u64,
            $(pub $real: f32,)*
        }

        impl Inputs {
            /// Each real, with its key in `tests/golden/bounds.json`.
            pub fn reals(&mut self) -> impl Iterator<Item = (&'static str, &mut f32)> {
                [$(($key, &mut self.$real)),*].into_iter()
            }
        }
    };
}

inputs! {
    delta: "delta", risk: "risk", kl: "KL", k: "K", range: "C", w: "W",
    radius: "R", mesh: "eps", lambda: "lam", mean_norm: "mean_norm", trace: "trace",
    alpha: "alpha", beta: "beta", mean_limit: "M", smoothness: "L", at_zero: "D", loss_at_zero: "D_loss",
    c: "c", a: "a", b: "b", step: "eta", w0: "W0", q: "q",
}

impl Inputs {
    fn sample(&self) -> Result<Sample, BoundError> {
        Sample::new(self.m, self.delta)
    }

    fn ball(&self) -> Result<Ball, BoundError> {
        Ball::new(self.d, self.radius)
    }

    fn class(&self) -> Result<GaussianClass, BoundError> {
        GaussianClass::new(self.alpha, self.beta, self.mean_limit).or(Err(BoundError::OutOfRange))
    }

    fn loss(&self) -> Result<GibbsLoss, BoundError> {
        GibbsLoss::new(self.k, self.at_zero, self.c)
    }

    fn descent(&self) -> Result<Descent, BoundError> {
        Descent::new(self.d, self.a, self.step, self.n, self.w0)
    }
}

type Formula = fn(&Inputs) -> Result<f32, BoundError>;

/// The names are those of the golden file, where it has one.
#[rustfmt::skip]
pub static BOUNDS: [(&str, Formula); 29] = [
    ("kl_upper", |i| bounds::kl_inverse_upper(i.q, i.c)),
    ("kl_lower", |i| bounds::kl_inverse_lower(i.q, i.c)),
    ("pac_bayes_kl", |i| bounds::pac_bayes_kl(i.sample()?, i.risk, i.kl)),
    ("pac_bayes_kl_lower", |i| bounds::pac_bayes_kl_lower(i.sample()?, i.risk, i.kl)),
    ("hold_out", |i| bounds::hold_out(i.sample()?, i.risk)),
    ("catoni_anytime", |i| bounds::catoni_anytime(i.sample()?, i.risk, i.kl)),
    ("eq1", |i| bounds::equation_1(i.sample()?, i.kl).map(Gap::value)),
    ("linear_w2", |i| bounds::linear_w2(i.sample()?, i.k, i.range, i.w).map(Gap::value)),
    ("transfer", |i| bounds::transfer(i.risk, i.k, i.w)),
    ("delta_schedule", |i| bounds::delta_schedule(i.delta, i.n)),
    ("net", |i| bounds::net(i.sample()?, i.ball()?, i.k, i.range, i.mesh, i.w).map(Gap::value)),
    ("uniform", |i| bounds::uniform(i.sample()?, i.ball()?, i.k, i.range, i.mesh).map(Gap::value)),
    ("gaussian_tail", |i| bounds::gaussian_tail(i.ball()?, i.k, i.mean_norm, i.trace, i.beta)),
    ("thm4_limit", |i| bounds::theorem_4_limit(i.sample()?, i.ball()?, i.k, i.mesh)),
    ("thm4", |i| bounds::theorem_4(i.sample()?, i.ball()?, i.k, i.mesh, i.lambda, i.w).map(Gap::value)),
    ("thm8", |i| bounds::theorem_8(i.sample()?, i.ball()?, i.k, i.w).map(Gap::value)),
    ("eq4", |i| bounds::equation_4(i.sample()?, i.ball()?, i.k, i.w).map(Gap::value)),
    ("rad", |i| bounds::radius(i.m, i.d, i.class()?)),
    ("lemma21_mass", |i| Ok(bounds::lemma_21(i.m, i.d, i.class()?)?[0])),
    ("lemma21_square", |i| Ok(bounds::lemma_21(i.m, i.d, i.class()?)?[2])),
    ("thm9", |i| bounds::theorem_9(i.sample()?, i.d, i.class()?, i.k, i.w).map(Gap::value)),
    ("cor10", |i| bounds::corollary_10(i.sample()?, i.d, i.class()?, i.k, i.at_zero, i.w).map(Gap::value)),
    ("thm11", |i| bounds::theorem_11(i.sample()?, i.d, i.class()?, i.smoothness, i.at_zero, i.w).map(Gap::value)),
    ("cor12", |i| {
        bounds::corollary_12(i.sample()?, i.d, i.class()?, i.smoothness, i.at_zero, i.loss_at_zero, i.w).map(Gap::value)
    }),
    ("gibbs_shift", |i| bounds::gibbs_shift(i.sample()?, i.loss()?, i.beta)),
    ("thm13_sound", |i| bounds::theorem_13(i.sample()?, i.d, i.class()?, i.loss()?, i.w).map(Gap::value)),
    ("thm14", |i| bounds::theorem_14(i.descent()?)),
    ("thm16_radius", |i| bounds::gibbs_distance(i.descent()?, i.delta)),
    ("thm16", |i| bounds::theorem_16(i.sample()?, i.descent()?, i.b, i.mean_limit, i.loss()?).map(Gap::value)),
];

/// Reads the inputs, and answers with every bound.
pub(super) fn answer(wire: &mut Wire) {
    let mut inputs = Inputs { m: wire.long(), d: wire.word(), n: wire.long(), ..Inputs::default() };
    for (_, real) in inputs.reals() {
        *real = wire.real();
    }
    for (_, formula) in &BOUNDS {
        wire.say_result(formula(&inputs));
    }
}
