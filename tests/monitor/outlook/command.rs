//! What `monitor` says first, and the status that it ends with.

use std::fs;
use std::process::Command;

use sdecert_tests::{exits, json, model, sdecert};
use serde_json::{Value, json};

use crate::scratch::Scratch;

/// The simulated oven, certified into `state` on the first 2000 of its 6000 rows.
struct Oven {
    scratch: Scratch,
    rows: Vec<String>,
}

impl Oven {
    fn new() -> Self {
        let log = exits(0, &mut sdecert!("simulate", model("oven"), "--steps=6000", "--seed=1")).0;
        let rows = log.strip_prefix("t,T,P\n").unwrap().lines().map(String::from).collect();
        let oven = Self { scratch: Scratch::new(), rows };
        exits(0, &mut oven.run("certify", 0..2000, |_| None, "--seed=1 --save=state"));
        oven
    }

    /// A command on some rows, whose temperatures are replaced where `fault` gives a cell.
    fn run(
        &self,
        command: &str,
        rows: std::ops::Range<usize>,
        fault: impl Fn(usize) -> Option<&'static str>,
        options: &str,
    ) -> Command {
        let line = |index: usize| {
            let mut cells: Vec<_> = self.rows[index].split(',').collect();
            cells[1] = fault(index).unwrap_or(cells[1]);
            cells.join(",") + "\n"
        };
        let log =
            self.scratch.file("log", "t,T,P\n".to_owned() + &rows.map(line).collect::<String>());
        let mut command = sdecert!(command, model("oven"), log);
        command.args(options.split(' ')).current_dir(self.scratch.path("."));
        command
    }
}

fn kinds(result: &Value) -> (Vec<&str>, &Value) {
    let raised = result["states"][0]["alarms"].as_array().unwrap().iter();
    (
        raised.map(|alarm| alarm["kind"].as_str().unwrap()).collect(),
        &result["states"][0]["active_alarms"],
    )
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_promise_comes_first_and_its_counts_are_those_of_the_table() {
    let oven = Oven::new();
    let options = "--state=state --inject=gain@2000 --out=table --report=page";
    let watch = || oven.run("monitor", 2000..6000, |_| None, options);
    let (result, text) = (json(1, &mut watch()), exits(1, &mut watch()).0);
    let verdict = text.lines().find(|line| !line.starts_with("alarm")).unwrap();

    let table = fs::read_to_string(oven.scratch.path("table")).unwrap();
    assert!(table.starts_with("row,time,state,alarm,vouched,reading,forecast,tracked,"));
    let (mut made, mut missed, mut spared) = (0, 0, 0);
    for line in table.lines().skip(1).filter(|line| line.contains(",T,,")) {
        let cell = |index| line.split(',').nth(index).unwrap().parse::<f64>().unwrap();
        let (vouched, hit) = (cell(4) == 1.0, (cell(5) - cell(7)).abs() <= 0.08);
        made += u32::from(vouched);
        missed += u32::from(vouched && !hit);
        spared += u32::from(!vouched && hit);
    }
    assert!(made > 200 && missed > 0 && spared > 0, "{made} {missed} {spared}");
    assert_eq!(
        result["states"][0]["live"]["vouched"],
        json!({ "windows": made, "misses": missed, "abstained_hits": spared })
    );

    let page = fs::read_to_string(oven.scratch.path("page")).unwrap();
    assert!(verdict.starts_with(&format!(
        "T: vouched for {made} of 400 forecasts, and {missed} of those missed. "
    )));
    for answer in [unwrapped(&exits(1, watch().arg("--verbose")).0), page] {
        let promise =
            answer.find(&format!("vouched beforehand for {made} of 400 watched")).unwrap();
        assert!(promise < answer.find("Forecasts of T").unwrap());
        assert!(answer.contains(&format!("{missed} of those missed")));
        assert!(answer.contains(
            "at most 10% of those made, plus 1% of the abstentions that would have hit, plus 6"
        ));
    }
}

#[test]
fn a_dead_sensor_raises_no_data_at_its_tenth_row() {
    let oven = Oven::new();
    let dead = |rows: std::ops::Range<usize>| move |row| rows.contains(&row).then_some("");
    let lost = json(1, &mut oven.run("monitor", 0..4000, dead(3000..4000), "--commission=0.5"));
    assert_eq!(kinds(&lost), (vec!["no_data"], &json!(["no_data"])));
    assert_eq!(lost["states"][0]["alarms"][0]["row"], 3010);
    exits(0, &mut sdecert!("verify", oven.scratch.file("result", lost.to_string())));

    let never = json(1, &mut oven.run("monitor", 2000..2100, dead(0..2100), "--state=state"));
    assert!(kinds(&never) == kinds(&lost) && never["states"][0]["alarms"][0]["row"] == 10);

    let back = json(1, &mut oven.run("monitor", 2000..4000, dead(3000..3100), "--state=state"));
    assert!(kinds(&back).0.contains(&"no_data") && kinds(&back).1 == &json!([]));
}

#[test]
fn a_stuck_sensor_is_still_an_alarm_after_a_reboot_and_after_it_is_acknowledged() {
    let (oven, stuck) = (Oven::new(), |_| Some("60"));
    let first = json(1, &mut oven.run("monitor", 2000..3000, stuck, "--state=state --save=state"));
    assert_eq!(kinds(&first).1, &json!(["degraded", "jump", "flat_line"]));

    let again = || oven.run("monitor", 3000..4000, stuck, "--state=state");
    assert_eq!(kinds(&json(1, &mut again())), (vec![], kinds(&first).1));
    let text = exits(1, &mut again()).0;
    assert!(
        text.starts_with("alarm still active: degraded") && !text.contains("No alarm"),
        "{text}"
    );

    let anew = json(1, again().arg("--acknowledge=flat_line"));
    assert_eq!(kinds(&anew), (vec!["flat_line"], kinds(&first).1));
    assert!(exits(2, again().arg("--acknowledge=flat")).1.contains("flat_line, no_data"));
}

#[test]
fn acknowledging_ends_an_alarm_whose_cause_has_gone() {
    let oven = Oven::new();
    let glitch = |row| (row == 2500).then_some("61");
    exits(1, &mut oven.run("monitor", 2000..2600, glitch, "--state=state --save=state"));
    let later = || oven.run("monitor", 2600..2700, |_| None, "--state=state");
    assert_eq!(kinds(&json(1, &mut later())), (vec![], &json!(["jump"])));
    assert!(exits(0, later().arg("--acknowledge=jump")).0.contains("missed. No alarm."));
}

#[test]
fn watching_no_window_is_never_no_alarm() {
    let oven = Oven::new();
    let gappy = |row: usize| row.is_multiple_of(5).then_some("");
    let blind = |status, mut command: Command| {
        let text = exits(status, command.arg("--report=page")).0;
        for answer in [text, fs::read_to_string(oven.scratch.path("page")).unwrap()] {
            assert!(answer.contains("No window of T was watched") && !answer.contains("No alarm"));
        }
    };
    blind(1, oven.run("monitor", 2000..3000, gappy, "--state=state"));
    blind(0, oven.run("monitor", 2001..2005, |_| None, "--state=state"));
}

#[test]
fn a_filter_model_vouches_and_loses_its_sensor_as_a_regression_does() {
    let (scratch, motor) = (Scratch::new(), model("filter/motor"));
    let log = exits(0, &mut sdecert!("simulate", &motor, "--steps=3000", "--seed=1")).0;
    let housing = log.lines().next().unwrap().split(',').position(|name| name == "housing");
    let line = |(row, line): (usize, &str)| {
        let mut cells: Vec<_> = line.split(',').collect();
        if row > 2500 {
            cells[housing.unwrap()] = "";
        }
        cells.join(",") + "\n"
    };
    let log = scratch.file("log", log.lines().enumerate().map(line).collect::<String>());
    let result = json(1, &mut sdecert!("monitor", motor, log, "--commission=0.5", "--seed=1"));
    assert_eq!(kinds(&result), (vec!["no_data"], &json!(["no_data"])));
    let state = &result["states"][0];
    assert_eq!(
        (&state["alarms"][0]["row"], &state["live"]["windows"]),
        (&json!(2510), &json!(100))
    );
    assert!(state["live"]["vouched"]["windows"].as_u64() > Some(65), "{}", state["live"]);
    exits(0, &mut sdecert!("verify", scratch.file("result", result.to_string())));
}
