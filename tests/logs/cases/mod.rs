//! Simulated logs in the forms of real loggers. Each folder has a `log`, a `model.toml`, and mostly
//! the same readings as a `clean.csv`, which that model reads.

use std::fs;
use std::path::{Path, PathBuf};

use sdecert_tests::{exits, json, root, sdecert};
use serde_json::{Value, json};

use crate::{Scratch, assert_mentions};

fn file(case: &str, name: &str) -> PathBuf {
    root().join("tests/logs/cases").join(case).join(name)
}

/// The case's model, with one text in it replaced.
fn edited(case: &str, [old, new]: [&str; 2]) -> Scratch {
    Scratch::new(
        "model.toml",
        fs::read_to_string(file(case, "model.toml")).unwrap().replacen(old, new, 1),
    )
}

/// All of a result that does not name a file or a line.
#[track_caller]
fn certified(model: &Path, log: &Path) -> Value {
    let result = json(0, &mut sdecert!("certify", model, log, "--seed", "1"));
    assert_eq!(result["rows"]["warnings"], json!([]));
    let (rows, state) = (&result["rows"], &result["states"][0]);
    let parameters = state["parameters"].as_object().unwrap().values().collect::<Vec<_>>();
    json!([
        rows["read"],
        rows["dropped"],
        result["windows"]["complete"],
        parameters,
        state["hit_rate_at_least"]
    ])
}

fn clean(case: &str) -> Value {
    certified(&file(case, "model.toml"), &file(case, "clean.csv"))
}

#[track_caller]
fn first_model(log: &Path, flags: &[&str]) -> (String, Value) {
    let (text, _) = exits(0, sdecert!("init", log).args(flags));
    let result = certified(&Scratch::new("model.toml", &text), log);
    (text, result)
}

#[test]
fn these_need_no_key() {
    for case in [
        "apostrophe",
        "init-decimal",
        "init-wrong-header",
        "init-wrong-header-2",
        "named-values",
        "newest-first",
        "numeric-stamp",
        "serial-monitor",
        "stamp-words",
        "switch-words",
        "unit-in-cell",
        "year-first",
    ] {
        assert_eq!(certified(&file(case, "model.toml"), &file(case, "log")), clean(case), "{case}");
    }
}

#[test]
fn these_are_refused_with_the_key_that_reads_them() {
    let untimed = ["column = \"time\"", ""];
    for (case, key, edit) in [
        ("cjk-header", "`encoding`", ["[time]", "[log]\nencoding = 'shift_jis'\n[time]"]),
        ("coarse-stamps", "remove `column` from [time]", untimed),
        ("no-time", "remove `column` from [time]", untimed),
        ("held-input", "`hold = true`", ["[inputs.u]", "[inputs.u]\nhold = true"]),
        ("numeric-stamp-2", "`unit = \"us\"`", ["[time]", "[time]\nunit = 'us'"]),
        (
            "mixed-series",
            "`where = { entity_id = \"sensor.shed_temperature\" }`",
            ["[time]", "[log]\nwhere = { entity_id = 'sensor.shed_temperature' }\n[time]"],
        ),
        (
            "split-date",
            "`column = [\"Year\", \"Month\"",
            ["\"time\"", "['Year', 'Month', 'Day', 'Hour', 'Minute', 'Second']"],
        ),
    ] {
        let log = file(case, "log");
        let (_, refusal) = exits(2, &mut sdecert!("certify", file(case, "model.toml"), &log));
        assert_mentions(&refusal, &[key]);
        assert!(
            case == "numeric-stamp-2"
                || !refusal.contains("`period =") && !refusal.contains("check `period`"),
            "{refusal}"
        );
        assert_eq!(certified(&edited(case, edit), &log), clean(case), "{case}");
    }
}

#[test]
fn init_writes_a_model_that_finds_what_that_of_the_clean_log_finds() {
    for entry in fs::read_dir(file("", "")).unwrap() {
        let case = entry.unwrap().file_name().into_string().unwrap();
        let flags: &[&str] = if case == "no-time" { &["--period", "10"] } else { &[] };
        if file(&case, "clean.csv").is_file() {
            let (text, result) = first_model(&file(&case, "log"), flags);
            assert_eq!(result, first_model(&file(&case, "clean.csv"), &[]).1, "{text}");
        }
    }
}

#[test]
fn init_writes_the_keys_and_the_names() {
    for (case, name, flags, parts) in [
        ("cjk-header", "log", &[][..], &["--encoding", "column = 2"][..]),
        (
            "cjk-header",
            "log",
            &["--encoding", "sjis"],
            &["\"温度(℃)\"", "encoding = \"Shift_JIS\""],
        ),
        ("held-input", "log", &[], &["hold = true"]),
        ("init-decimal", "log", &[], &["decimal = \".\""]),
        ("init-silent", "serial.csv", &[], &["period = 1.0 ", "unit = \"d\""]),
        ("init-silent", "spaces.csv", &[], &["[states.T]"]),
        ("init-wrong-header", "log", &[], &["column = \"Time\"", "column = \"Value\""]),
        ("index-as-unit", "log", &[], &["[states.gyro_0]\ncolumn = \"gyro[0]\"\n#"]),
        (
            "mixed-series",
            "log",
            &["--where", "entity_id=sensor.shed_temperature"],
            &["\nwhere = {"],
        ),
        ("unit-in-cell", "log", &[], &["unit = \"°C\""]),
        ("year-first", "log", &[], &["format = \"year-first\""]),
    ] {
        assert_mentions(&first_model(&file(case, name), flags).0, parts);
    }
}

#[test]
fn a_midnight_far_into_the_log_settles_the_order_of_its_dates() {
    let result = certified(&file("midnight", "model.toml"), &file("midnight", "log"));
    assert_eq!([&result[0], &result[2]], [300, 29]);
}

#[test]
fn a_slow_start_draws_no_advice_against_the_period_of_the_rest() {
    let advice = |period: &str| {
        let model = edited("period-advice", ["10.1", period]);
        let (_, warnings) =
            exits(0, &mut sdecert!("certify", &model, file("period-advice", "log"), "--seed", "1"));
        warnings
            .split_once("`period = ")
            .map(|(_, rest)| rest.split('`').next().unwrap().to_owned())
    };
    assert_eq!(advice("10.1"), None);
    assert_eq!(advice(&advice("29.9").unwrap()), None);
}
