//! The tape and the bank against the reference filter, which shares no code with them.

use nalgebra::DVector;
use sdecert_core::random::Generator;

use super::descent::descend;
use super::{Experiment, Likelihood};
use crate::log::Reader;
use crate::model::{self, Model};
use crate::reference::filter::Filter;
use crate::reference::written::Written;

/// Every function, a table, an origin, noise that depends on a state, and both kinds of input.
const MODEL: &str = r#"
time = { column = "time", period = 0.5 }
filter = {}
inputs = { u = { between = "linear" }, v = {} }
tables.bend = { x = [-1, 0.1, 2], y = [-2, 0, 1] }
parameters = { a = { guess = 0.7 }, b = { guess = 0.2, sd = 0.1 }, c = { guess = 0.5, min = 0, max = 2 }, d = 0.3 }

[states.x]
measured = false
drift = "u - a*x - d*x^3 + tanh(y - 100)/2 + b*sin(x)*cos(y)"
diffusion = { guess = 0.1, times = "sqrt(1 + x^2)" }
initial = { mean = 0.3, sd = 0.5 }

[states.y]
origin = 100
drift = "v*exp(-abs(x)) - c*(y - 100) + min(x, 0.5) + max(x, -0.5)/(2 + x^2)"
diffusion = 0.05
noise = { guess = 0.2 }
initial = { mean = 100, sd = 1 }

[sensors.z]
reads = "bend(x) + ln(y)*b + (3 + x)^c + 2^x + sign(v)"
noise = { value = 0.3, times = "1 + v^2" }
"#;

/// The time, y, z, u and v: uneven steps, missing readings, and one outlier.
fn rows() -> Vec<[f64; 5]> {
    let (mut generator, mut time) = (Generator::new(1), 0.0);
    let mut normal = || f64::from(generator.normal());
    let row = |k: u32| {
        time += f64::from(k % 4 + 1) / 4.0;
        let y =
            if k % 3 == 1 { f64::NAN } else { 100.5 + 0.3 * normal() + 9.0 * f64::from(k == 30) };
        [time, y, 4.0 + 0.5 * normal(), 0.5 * normal(), 0.2 + 0.1 * normal().abs()]
    };
    (0..60).map(row).collect()
}

fn experiment(model: &Model, log: String) -> Experiment {
    let reader = Reader::from_stream(&model.log_spec(), "log", std::io::Cursor::new(log)).unwrap();
    Experiment::read(&model.equations("").unwrap(), reader).unwrap()
}

/// The loss, with each reading's `ℓ` as the manual gives it.
fn reference_loss(model: &Model, w: &DVector<f64>) -> f64 {
    let values = model.learned().zip(w).map(|((_, prior), &w)| prior.at(w));
    let mut filter = Filter::new(Written::new(model, values).unwrap());
    let (rows, mut loss) = (rows(), 0.0);
    for (last, row) in [&rows[0]].into_iter().chain(&rows).zip(&rows) {
        assert!(filter.predict(row[0] - last[0], |share| vec![
            last[3] + share * (row[3] - last[3]),
            last[4]
        ]));
        for sensor in (0..2).filter(|&j| !row[1 + j].is_nan()) {
            let [error, deviation] = filter.correct(sensor, row[1 + sensor], &row[3..]);
            let z = (error / deviation).abs();
            let size = if z <= 4.0 { z * z / 2.0 } else { 8.0 + 16.0 * (z / 4.0).ln() };
            loss += (std::f64::consts::TAU.sqrt() * deviation).ln() + size;
        }
    }
    loss
}

#[test]
fn the_loss_and_its_gradient_are_the_reference_filters() {
    let model = model::parse("m.toml", MODEL).unwrap();
    let lines = rows().into_iter().map(|row| row.map(|x| x.to_string()).join(",") + "\n");
    let experiments =
        [experiment(&model, lines.fold("time,y,z,u,v\n".to_owned(), |log, line| log + &line))];
    let equations = model.equations("").unwrap();
    let w = DVector::from(vec![0.3, -0.4, 0.2, 0.1, -0.2]);
    let sums = Likelihood::new(&equations, &experiments).with_slopes(&w).unwrap();

    let expected = reference_loss(&model, &w);
    assert!((sums.loss - expected).abs() < 1e-5, "{} against {expected}", sums.loss);
    for i in 0..w.len() {
        let moved = |by: f64| {
            reference_loss(&model, &w.map_with_location(|k, _, w| w + by * f64::from(k == i)))
        };
        let slope = (moved(1e-3) - moved(-1e-3)) / 2e-3;
        assert!(
            (sums.gradient[i] - slope).abs() < 2e-3 * (1.0 + slope.abs()),
            "{i}: {} against {slope}",
            sums.gradient[i]
        );
    }
}

/// pySIP's stored example has a Gaussian loss, no prior, a fitted start, and drops the last row.
#[test]
fn with_pysips_settings_the_armadillo_gets_pysips_estimates() {
    let read = |path| std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR")));
    let Ok(log) = read("../shared/data/armadillo/armadillo_data_H2.csv") else {
        assert!(std::env::var_os("CI").is_none(), "CI needs the measured logs");
        return crate::output::console::remark("skipped: the armadillo's log is absent");
    };
    let text = (read("models/filter/armadillo.toml").unwrap())
        .replacen("mean = 26, sd = 1", "mean = 26.594539, sd = 0.1", 1)
        .replacen("mean = 26, sd = 1", "mean = 26.7, sd = 0.1", 1);
    let model = model::parse("armadillo.toml", &text).unwrap();
    let experiments =
        [experiment(&model, log.trim_end().rsplit_once('\n').unwrap().0.to_owned() + "\n")];
    let equations = model.equations("").unwrap();
    let mut likelihood = Likelihood::new(&equations, &experiments);
    likelihood.gate = 1e4;
    let found = descend(&likelihood, DVector::zeros(6), 1e-9, &|| {}).unwrap();

    let published = [0.017593, 0.001984, 1.46532e7, 1.63696e6, 0.0017736, 0.034325];
    for ((prior, &w), published) in equations.priors.iter().zip(&found.w).zip(published) {
        assert!(
            (prior.at(w) / published - 1.0).abs() < 0.005,
            "{} against {published}",
            prior.at(w)
        );
    }
    assert!((found.loss + 331.058).abs() < 0.1, "{}", found.loss);
}
