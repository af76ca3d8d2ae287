//! Faults put into the logs of filter models, and the alarms that healthy ones raise.

use std::path::{Path, PathBuf};

use sdecert::internals::log::Reader;
use sdecert::internals::model;
use sdecert_core::forecast::Clock;
use sdecert_core::learn::{DynWindows, FilterWindows};
use sdecert_core::model::Reading;
use sdecert_core::monitor::{Learner, Monitor, slot_floats};
use sdecert_core::system::FilterModel;
use sdecert_tests::sdecert;
use serde_json::Value;

use crate::measured::experiment;
use crate::plants::MOTOR;
use crate::{compiled, files};

/// The row and kind of each alarm, after commissioning on the first half.
fn alarms(model: &Path, logs: &[PathBuf], fault: Option<String>) -> Vec<(u64, String)> {
    let mut command = sdecert!("monitor", model, "--commission", "0.5", "--seed", "1", "--json");
    let output =
        command.args(logs).args(fault.map(|it| format!("--inject={it}"))).output().unwrap();
    let result: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let alarms = result["states"][0]["alarms"].as_array().unwrap();
    assert_eq!(output.status.code(), Some((!alarms.is_empty()).into()));
    alarms
        .iter()
        .map(|it| (it["row"].as_u64().unwrap(), it["kind"].as_str().unwrap().into()))
        .collect()
}

/// Each fault at `row` must raise its alarm within so many rows, and none may come before.
fn assert_signalled(model: &str, logs: &[PathBuf], row: u64, expected: [(&str, &str, u64); 2]) {
    let (_folder, model, _) = files(model, "");
    for (fault, kind, within) in expected {
        let raised = alarms(&model, logs, Some(format!("{fault}@{row}")));
        println!("{fault}@{row}: {raised:?}");
        assert!(raised.iter().all(|alarm| alarm.0 >= row), "{fault}: {raised:?}");
        assert!(
            raised.iter().any(|alarm| alarm.1 == kind && alarm.0 <= row + within),
            "{fault}: {raised:?}"
        );
    }
}

#[test]
fn the_batterys_faults_are_signalled() {
    let Some((model, logs)) = experiment("battery") else { return };
    assert_signalled(&model, &logs, 6000, [("gain", "degraded", 200), ("stuck", "flat_line", 100)]);
}

#[test]
fn the_motors_faults_are_signalled_and_its_health_is_not() {
    let (_folder, model, log) = files(&MOTOR.model(), &MOTOR.log(1, 6000));
    let logs = [log];
    assert_eq!(alarms(&model, &logs, None), []);
    assert_signalled(
        &MOTOR.model(),
        &logs,
        4000,
        [("gain", "degraded", 600), ("stuck", "flat_line", 25)],
    );
}

#[test]
#[ignore = "figures for the manual"]
fn the_alarms_of_healthy_logs() {
    for name in ["battery", "pendulum", "solar_tank"] {
        let Some((model, logs)) = experiment(name) else { return };
        let (_folder, model, _) = files(&model, "");
        let raised = alarms(&model, &logs, None);
        println!("{name}: {raised:?}");
        assert!(raised.len() < 20);
    }
}

/// Whether each watched window is missed by the linearised rows at the certified posterior's mean,
/// and by the monitor's frozen filter. The input is divided by 1.5 from `fault` on.
fn misses<const N: usize, const D: usize>(
    text: &str,
    logs: &[PathBuf],
    fault: usize,
) -> (f64, Vec<(usize, [bool; 2])>) {
    let spec = model::parse("m", text).unwrap().log_spec();
    let rows: Vec<_> = Reader::open(&spec, logs).unwrap().map(Result::unwrap).collect();
    let system = compiled::<N>(text);
    let (slots, tolerance) =
        (vec![0.0; slot_floats(system.layout())], system.layout().states()[0].tolerance());
    let mut monitor =
        Monitor::filtering(system, Learner::<D>::new(), slots, Clock::hertz(1000), 1).unwrap();
    // The same filter, whose rows can be seen.
    let (mut windows, mut misses) = (FilterWindows::idle(compiled::<N>(text)), Vec::new());
    windows.begin(Clock::hertz(1000)).unwrap();
    monitor.pause_sampling();
    for (index, row) in rows.iter().enumerate() {
        if index == rows.len() / 4 {
            monitor.resume_sampling();
        } else if index == rows.len() / 2 {
            monitor.seal().unwrap();
            monitor.finish();
        }
        let [value, input] = [0, 1].map(|i| row.value(i).unwrap_or(f64::NAN) as f32);
        let reading = Reading::at((row.nanoseconds / 1_000_000) as u32).with_sensor(0, value);
        let reading = reading.with_input(0, if index < fault { input } else { input / 1.5 });
        monitor.push(&reading);
        windows.push(&reading);
        if value.is_finite()
            && windows.is_due(0)
            && let Some((closed, evidence)) = windows.reopen(0, value).zip(monitor.evidence(0))
        {
            let moved =
                |j: usize| closed.slopes[j] * (evidence.parameters[j] - closed.coordinates[j]);
            let linearised = closed.error - (0..D).map(moved).sum::<f32>();
            let errors = [linearised, monitor.forecast(0).unwrap().error.unwrap()];
            misses.push((index, errors.map(|error| Some(error.abs()) > tolerance)));
        }
    }
    (1.0 - f64::from(monitor.certificate(0).unwrap().drawn_hit_rate_at_least()), misses)
}

/// Runs the `degraded` alarm's rule on the misses of either judge.
#[test]
#[ignore = "figures for the manual"]
fn the_frozen_filter_sees_every_gain_fault_that_the_linearised_rows_would() {
    let Some((battery, logs)) = experiment("battery") else { return };
    let (_folder, _, log) = files("", &MOTOR.log(1, 8000));
    for fault in [4500, 5000, 5500, 6000, 6500, usize::MAX] {
        let runs = [
            misses::<3, 6>(&battery, &logs, fault),
            misses::<2, 3>(&MOTOR.model(), std::slice::from_ref(&log), fault),
        ];
        for (name, (rate, misses)) in ["battery", "motor"].into_iter().zip(runs) {
            let first = [0, 1].map(|judge| {
                let mut score = 0.0f64;
                let mut blocks = misses.chunks_exact(4).map(|block| {
                    let share = block.iter().filter(|window| window.1[judge]).count() as f64 / 4.0;
                    score = (score + share * 16f64.ln() - (15.0 * rate.max(0.02)).ln_1p()).max(0.0);
                    (block[3].0, score)
                });
                blocks.find(|&(_, score)| score >= 1e4f64.ln()).map(|(row, _)| row)
            });
            println!(
                "{name}, fault at {fault}: first alarm by rows and by frozen filter at {first:?}"
            );
            assert!(first[1].is_some() || fault == usize::MAX);
        }
    }
}
