//! Logs from real hardware, untouched.

use sdecert::internals::log::{Cause, Reader, Spec, Step};
use sdecert_tests::measured;

use crate::{Log, SECOND};

fn open(files: &[impl AsRef<str>], time: &str, period: f64, column: &str) -> Option<Log> {
    let paths: Vec<_> = files.iter().map(|file| measured(file.as_ref())).collect::<Option<_>>()?;
    let spec = Spec::new(time, period, vec![column.into()]);
    Some(Reader::open(&spec, &paths).and_then(Log::collect).unwrap())
}

#[test]
fn the_tank_loses_its_two_damaged_lines_and_nothing_else() {
    let files: Vec<_> = (8..=21).map(|day| format!("solar_tank/201707{day:02}.csv")).collect();
    let Some(log) = open(&files, "Datum & Uhrzeit", 60.0, "Temperatur Sensor 2 [ °C]") else {
        return;
    };
    assert_eq!((log.summary.read, log.summary.dropped), (20_151, 2));
    assert_eq!(log.tallies()[0], (Cause::Noise, 2, 584));
    assert!(log.summary.dropped_by_cause[0].first.file.ends_with("20170716.csv"));
    assert!(matches!(log.tallies()[1..], [(Cause::Gap, 4, _)]), "{}", log.summary);
    // 8 July 2017, 00:00.
    assert_eq!((log.stamps()[0], log.column(0)[0]), (1_499_472_000 * SECOND, Some(44.9)));
}

#[test]
fn the_machines_backward_step_is_reported() {
    let file = "machine_temperature/machine_temperature_system_failure.csv";
    let Some(log) = open(&[file], "timestamp", 300.0, "value") else { return };
    assert_eq!(log.summary.read, 22_695);
    assert_eq!(log.tallies(), [(Cause::BackwardStep, 1, 10_151)]);
    assert_eq!(log.rows[10_149].step, Step::Backward);
    assert_eq!(log.stamps()[10_148] - log.stamps()[10_149], 55 * 60 * SECOND);
}

#[test]
fn the_clean_logs_are_read_whole() {
    for (file, time, period, column, rows) in [
        ("battery/NMC_25degC_DriveCycle.csv", "Time [s]", 1.0, "U[V]", 8394),
        ("pendulum/data_measured.csv", "time", 0.005, "velocity", 4000),
        ("tclab/data.txt", "Time (sec)", 1.0, "Temperature 1 (degC)", 599),
    ] {
        let Some(log) = open(&[file], time, period, column) else { return };
        assert_eq!((log.summary.read, log.summary.dropped), (rows, 0), "{file}");
        assert!(log.summary.warnings.is_empty() && log.column(0).iter().all(Option::is_some));
    }
}

#[test]
fn the_row_names_that_r_writes_are_passed_over() {
    for (file, rows, first) in
        [("datatraining", 8143, 721.25), ("datatest2", 9752, 1029.66666666667)]
    {
        let Some(log) = open(&[format!("office_co2/{file}.txt")], "date", 60.0, "CO2") else {
            return;
        };
        assert_eq!((log.summary.read, log.column(0)[0]), (rows, Some(first)));
        assert!(log.tallies().is_empty(), "{}", log.summary);
    }
}
