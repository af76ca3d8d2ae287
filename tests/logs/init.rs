//! `sdecert init` writes a model that runs on its log.

use std::fs::{self, File};
use std::path::Path;

use sdecert::internals::log::{Column, TimeUnit};
use sdecert::internals::model::{self, Model};
use sdecert_tests::{exits, json, measured, sdecert};

use crate::{Scratch, assert_mentions};

/// A heater that is switched every 7 rows, and the temperature that follows it.
fn oven(header: &str, row: impl Fn(u32, f64, f64) -> String) -> String {
    let mut temperature = 20.0;
    (0..600).fold(format!("{header}\n"), |log, index| {
        let power = f64::from(index / 7 % 3 * 40);
        let line = row(index, power, temperature);
        temperature += 0.01 * power - 0.02 * (temperature - 20.0);
        log + &line + "\n"
    })
}

/// The first model for `log`, and the hit rate that is certified with it.
#[track_caller]
fn first_model(log: &Path, flags: &[&str]) -> (Model, f64) {
    let (text, _) = exits(0, sdecert!("init", log).args(flags));
    let file = Scratch::new("model.toml", &text);
    let result = json(0, &mut sdecert!("certify", &file, log, "--seed", "1"));
    assert_eq!(result["rows"]["warnings"].as_array().map(Vec::len), Some(0), "{text}");
    (
        model::parse("model.toml", &text).unwrap(),
        result["states"][0]["hit_rate_at_least"].as_f64().unwrap(),
    )
}

#[test]
fn the_first_model_has_the_columns_and_the_period_and_certifies() {
    let log = oven("sample,Time [s],Power (W),T [°C],status", |i, p, x| {
        format!("{i},{},{p},{x:.4},ok", f64::from(i) / 4.0)
    });
    let (model, hit_rate) = first_model(&Scratch::new("oven.csv", log), &[]);
    assert_eq!((model.time.columns[0].name(), model.time.period), (Some("Time [s]"), 0.25));
    assert_eq!(
        (model.states[0].column.name().unwrap(), model.states[0].unit.as_deref()),
        ("T [°C]", Some("°C"))
    );
    assert_eq!(
        model.inputs.iter().map(|input| input.column.clone()).collect::<Vec<_>>(),
        ["Power (W)".into()]
    );
    assert_mentions(&model.source, &["# column = \"sample\"", "does not cover"]);
    assert!(hit_rate > 0.9, "{hit_rate}");
    assert!(!model.source.contains("origin"));
}

#[test]
fn readings_too_coarse_in_f32_get_a_round_origin_that_centres_the_drift() {
    let row = |i, p: f64, x: f64| format!("{i},{},{:.7}", p - 5e9, 1e7 + x / 1000.0 - 0.04);
    let log = Scratch::new("oven.csv", oven("t,P,T", row));
    let (text, _) = exits(0, &mut sdecert!("init", &log));
    let model = model::parse("model.toml", &text).unwrap();
    assert_eq!((model.states[0].origin, model.inputs[0].origin), (1e7, -5e9));
    assert_mentions(&text, &["b*(T - 10000000.0)", "c1*(P + 5000000000.0)"]);
}

#[test]
fn a_stray_value_does_not_draw_the_origin_from_the_readings() {
    let row = |i, _, x: f64| format!("{i},{:.8}", if i == 9 { -999.0 } else { 41.25 + x * 1e-6 });
    let log = Scratch::new("walk.csv", oven("t,lat", row));
    let (text, _) = exits(0, &mut sdecert!("init", &log));
    let origin = model::parse("model.toml", &text).unwrap().states[0].origin;
    assert!((41.25..41.2501).contains(&origin), "{text}");
}

#[test]
fn the_header_is_found_among_titles_groups_and_units() {
    for (header, separator) in [
        ("Oven 3\nserial;17\nrange;0;10\n\nClock;Values;Values\nt;P;T\nms;W;°C", ";"),
        ("# exported\n# t P T\n[ms] [W] [K]", "  "),
    ] {
        let row = |i, p, x| format!("{}{separator}{p}{separator}{x:.4}", 10 * i).replace('.', ",");
        let (model, _) = first_model(&Scratch::new("oven.csv", oven(header, row)), &[]);
        assert_eq!((model.time.period, model.time.unit), (0.01, Some(TimeUnit::Milliseconds)));
        assert_eq!(model.log_spec().columns, ["T".into(), "P".into()]);
    }
}

#[test]
fn any_heading_becomes_a_name_and_stays_text() {
    for heading in ["<script>", "a", "sin", "1st \"probe\" \\ 2", "Größe [\u{9b}]", "] drift = 1 #"]
    {
        let header =
            format!("t\t\"{}\"\t={}", heading.replace('"', "\"\""), heading.replace('"', ""));
        let log = Scratch::new("oven.csv", oven(&header, |i, p, x| format!("{i}\t{x:.4}\t{p}")));
        let (model, _) = first_model(&log, &[]);
        assert_eq!(model.states[0].column, heading.into());
        assert!(!model.source.contains('\u{9b}'));
    }
}

#[test]
fn what_the_log_leaves_open_is_settled_by_a_flag_and_written_down() {
    let row = |i, p, x: f64| format!("01/02/2024 {:02}:{:02};{p};{x:.3}", i / 60, i % 60);
    let log = Scratch::new("oven.csv", oven("when;P;T", row));
    assert_mentions(&exits(2, &mut sdecert!("init", &log)).1, &["month first", "--format"]);
    assert_mentions(
        &exits(2, &mut sdecert!("init", &log, "--format", "day-first")).1,
        &["--decimal"],
    );
    let (model, _) =
        first_model(&log, &["--format", "day-first", "--decimal", ".", "--state", "p"]);
    assert_eq!((model.time.period, model.states[0].column.name().unwrap()), (60.0, "p"));
}

#[test]
fn standard_input_gives_the_same_model() {
    let log = Scratch::new("model", oven("t,P,T", |i, p, x| format!("{i},{p},{x}")));
    let piped = exits(0, sdecert!("init", "-").stdin(File::open(&*log).unwrap()));
    assert_eq!(piped, exits(0, &mut sdecert!("init", &log)));
}

#[test]
fn a_file_is_written_once_and_never_overwritten() {
    let log = Scratch::new("oven.csv", oven("t,P,T", |i, p, x| format!("{i},{p},{x}")));
    let out = log.with_extension("toml");
    exits(0, &mut sdecert!("init", &log, "--out", &out));
    assert!(model::load(&out).is_ok());
    fs::write(&out, "my work").unwrap();
    assert_mentions(&exits(2, &mut sdecert!("init", &log, "--out", &out)).1, &["there already"]);
    assert_eq!(fs::read_to_string(&out).unwrap(), "my work");
}

#[test]
fn a_log_that_cannot_be_modelled_is_refused_with_the_reason() {
    for (log, flags, reason) in [
        ("", &[][..], "no rows of numbers"),
        ("t,x\n0,a\n1,b\n", &[], "no column of numbers"),
        ("x,y\n5,1\n5,2\n5,3\n", &["--time", "x"], "does not rise"),
        ("t,x\n2024-01-31 13:05 CST,1\n2024-01-31 13:06 CST,2\n", &[], "the zone CST"),
    ] {
        let log = Scratch::new("log.csv", log);
        assert_mentions(&exits(2, sdecert!("init", &log).args(flags)).1, &[reason]);
    }
}

#[test]
fn no_comment_preamble_or_row_is_taken_for_the_header() {
    for (above, header) in [
        ("# started at boot, node four, no time sync\nsec,P,T", true),
        ("Start time,2024-03-14 09:00,UTC\nsec,P,T", true),
        ("time,mode,limit\n30,1,2\n60,2,2\n90,3,2\n\nsec,P,T", true),
        ("# bench three, oven, second try", false),
        ("rst:0x1 (POWERON),boot:0x13,mode:2\n.02,1", false),
    ] {
        let row =
            |i, p, x| if i == 5 { "no,such,sensor".to_owned() } else { format!("{i},{p},{x:.4}") };
        let (model, _) = first_model(&Scratch::new("oven.csv", oven(above, row)), &[]);
        let expected = if header { ["T".into(), "P".into()] } else { [3, 2].map(Column::Place) };
        assert_eq!(model.log_spec().columns, expected, "{above}");
    }
}

#[test]
fn numbers_that_are_no_seconds_get_their_unit_or_a_warning() {
    type Stamp = fn(u32) -> String;
    let logs: [(&str, Stamp, f64, &str); 4] = [
        ("t", |i| format!("{:.10}", 45_355.99 + f64::from(i) / 86_400.0), 1.0, "a guess: d"),
        ("uptimeMs", |i| (250 * i).to_string(), 0.25, "a guess: ms"),
        ("t", |i| format!("240314{:02}{:02}00", i / 60, i % 60), 60.0, "%y%m%d%H%M%S"),
        ("t", |i| (20_000 * i).to_string(), 20_000.0, "--unit"),
    ];
    for (name, stamp, period, said) in logs {
        let log = oven(&format!("{name},P,T"), |i, p, x| format!("{},{p},{x:.4}", stamp(i)));
        let (model, _) = first_model(&Scratch::new("oven.csv", log), &[]);
        assert_eq!(model.time.period, period, "{said}");
        assert_mentions(&model.source, &[said]);
    }
}

#[test]
fn a_column_that_cannot_be_read_is_named() {
    let log = oven("t,P,T,U", |i, p, x| format!("{i},{p},{x:.4},3 {}V", ["m", ""][i as usize % 2]));
    let log = Scratch::new("oven.csv", log);
    let (text, said) = exits(0, &mut sdecert!("init", &log));
    assert_mentions(
        &said,
        &["warning: left out: \"U\"", "the state is \"T\"", "the header is line 1"],
    );
    assert_mentions(&text, &["left out: \"U\"", "has not been run"]);
}

#[test]
fn a_signal_is_not_taken_for_the_time() {
    let Some(log) = measured("cascaded_tanks/dataBenchmark.csv") else { return };
    assert_mentions(&exits(0, &mut sdecert!("init", &log)).1, &["no time", "--period"]);
    let (model, _) = first_model(&log, &["--period", "4"]);
    assert_eq!((model.time.columns, model.time.period), (vec![], 4.0));
}

#[test]
fn a_serial_monitor_lends_its_clock_to_a_capture() {
    let clock = |i: u32| format!("09:{:02}:{:02}.120 ->", i / 60, i % 60);
    let with_millis = oven("", |i, p, x| format!("{} {},{x:.4} °C,{p} W", clock(i), 1000 * i));
    let (model, _) = first_model(&Scratch::new("oven.txt", with_millis), &[]);
    assert_eq!((model.time.columns, model.time.period), (vec![Column::Place(1)], 1.0));
    assert_eq!(model.states[0].unit.as_deref(), Some("°C"));

    let spaced = oven("", |i, p, x| format!("{} {i} {x:.4} °C {p}", clock(i)));
    let (model, _) = first_model(&Scratch::new("oven.txt", spaced), &[]);
    assert_eq!(model.log_spec().columns, [2, 4].map(Column::Place));

    let with_none = oven("", |i, p, x| format!("{} Oven temp: {x:.4} C  Power: {p}", clock(i)));
    let (model, _) = first_model(&Scratch::new("oven.txt", with_none), &[]);
    assert_eq!(model.log_spec().columns, ["Oven temp".into(), "Power".into()]);
    assert_eq!((model.time.columns, model.time.period), (vec!["received".into()], 1.0));
}

#[test]
fn each_measured_log_gets_a_model_that_certifies() {
    for (file, period) in [
        ("battery/NMC_25degC_DriveCycle.csv", 1.0),
        ("pendulum/data_measured.csv", 0.005),
        ("solar_tank/20170716.csv", 60.0),
        ("tclab/data.txt", 1.0),
        ("office_co2/datatest2.txt", 60.0),
        ("machine_temperature/machine_temperature_system_failure.csv", 300.0),
    ] {
        let Some(log) = measured(file) else { return };
        assert_eq!(first_model(&log, &[]).0.time.period, period, "{file}");
    }
}
