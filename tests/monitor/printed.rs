//! Reads the answer on the terminal as a person does: a cell is what stands under a heading.

use sdecert_tests::{exits, json, model, sdecert};

use crate::scratch::{Scratch, number};

pub struct Printed(pub String);

impl Printed {
    /// The cell of the first row of that name, with its indent, under a heading above it.
    #[track_caller]
    pub fn cell(&self, row: &str, heading: &str) -> &str {
        let is_row = |line: &&str| line.starts_with(&format!("  {row}  "));
        let under = |table: &str| {
            Some(width(table.lines().next()?.split_once(&format!("  {heading}"))?.0) + 2)
        };
        let cell = |table| {
            let (column, line) = (under(table)?, table.lines().find(is_row)?);
            let start = line.char_indices().find(|&(at, _)| width(&line[..at]) == column);
            let (before, cell) = line.split_at(start.map_or(line.len(), |(at, _)| at));
            assert!(cell.is_empty() || before.ends_with("  "), "not aligned:\n{table}");
            cell.split("  ").next()
        };
        self.0
            .split("\n\n")
            .find_map(cell)
            .unwrap_or_else(|| panic!("no {row}, {heading}:\n{}", self.0))
    }

    #[track_caller]
    pub fn figure(&self, row: &str, heading: &str) -> f64 {
        first_number(self.cell(row, heading))
    }

    /// On one line.
    pub fn words(&self) -> String {
        self.0.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

#[track_caller]
pub fn first_number(text: &str) -> f64 {
    let words = text.split(' ').map(|word| word.trim_end_matches(['.', ',', ';', '%']));
    words.filter_map(|word| word.parse().ok()).next().unwrap()
}

/// Chinese characters take two columns, and the others here one.
fn width(text: &str) -> usize {
    text.chars().map(|c| if ('\u{4e00}'..='\u{9fff}').contains(&c) { 2 } else { 1 }).sum()
}

#[test]
fn a_filter_models_cells_are_its_result_rounded_against_it() {
    let (scratch, heater) = (Scratch::new(), model("heater"));
    let log = scratch
        .file("log", exits(0, &mut sdecert!("simulate", &heater, "--steps=2000", "--seed=1")).0);
    let watch =
        || sdecert!("monitor", &heater, &log, "--commission=0.8", "--learn=0.1", "--seed=1");
    let (printed, result) = (Printed(exits(0, &mut watch()).0), json(0, &mut watch()));
    let figure = |pointer| number(result["states"][0].pointer(pointer).unwrap());

    let (vouched, misses) = (figure("/live/vouched/windows"), figure("/live/vouched/misses"));
    let verdict = format!(
        "T: vouched for {vouched} of 40 forecasts, and {misses} of those missed. No alarm.\n"
    );
    assert!(printed.0.starts_with(&verdict), "{}", printed.0);
    for (row, pointer, basis) in [
        ("hit rate", "/hit_rate_at_least", "exact count"),
        ("expected hit rate", "/expected_hit_rate_at_least", "95% confidence"),
        ("  drawn hit rate", "/drawn_hit_rate_at_least", "95% confidence"),
    ] {
        let slack = 100.0 * figure(pointer) - printed.figure(row, "certified  ");
        assert!((-1e-9..0.1).contains(&slack) && printed.cell(row, "basis") == basis, "{row}");
    }
    // Only the linearised forecaster's error is bounded.
    let bound =
        printed.figure("  mean capped error", "certified  ") / figure("/mean_error_at_most");
    assert!(
        (1.0..1.01).contains(&bound) && printed.cell("mean capped error", "certified  ").is_empty()
    );
    for (row, heading, pointer, scale) in [
        ("hit rate", "counted  ", "/counted/hit_rate", 100.0),
        ("mean capped error", "counted", "/counted/mean_error", 1.0),
        ("RMS error", "last reading", "/counted/persistence_rms_error", 1.0),
        ("  mean capped error", "counted", "/replay/mean_error", 1.0),
        ("hit rate", "certified model", "/live/hit_rate", 100.0),
        ("loss", "fitted", "/parameters/loss", 1.0),
        ("loss", "tracked now", "/live/trends/1/tracked", 1.0),
    ] {
        let ratio = printed.figure(row, heading) / (scale * figure(pointer));
        assert!((ratio - 1.0).abs() <= 0.005, "{row}, {heading}");
    }
    let first = figure("/first_window");
    assert!(printed.0.contains(&format!(
        "windows {} to {},",
        first + 1.0,
        first + figure("/windows")
    )));
    assert!(result["caveat"].as_str().unwrap().contains("nothing of later"));
}

#[test]
fn every_answer_fits_80_columns_and_stays_aligned_with_wide_names() {
    let scratch = Scratch::new();
    for kind in ["oven", "heater"] {
        let text = std::fs::read_to_string(model(kind)).unwrap().replace("loss", "散热系数");
        let text = text.replace("- T)", "- 炉内温度)").replace("*T\"", "*炉内温度\"");
        let text = text.replace("states.T", "states.'炉内温度'").replace("\nT =", "\n'炉内温度' =");
        let text = text.replace("\n散热系数 ", "\n'散热系数' ").replace(".散热系数", ".'散热系数'");
        scratch.file("m", text.replace("°C", "摄氏度"));
        let run = |line: &str| {
            let printed =
                Printed(exits(0, sdecert!().args(line.split(' ')).current_dir(scratch.path(""))).0);
            // The verdict alone stays on one line however long the names are.
            let mut wrapped = printed.0.lines().filter(|line| !line.starts_with("炉内温度: ≥"));
            assert!(wrapped.all(|line| width(line) <= 80), "{line}:\n{}", printed.0);
            printed
        };
        run("simulate m --steps 400 --seed 1 --out log");
        for line in [
            "certify m log --seed 1 --save state",
            "monitor m log --commission 0.8 --seed 1",
            "inspect m state",
        ] {
            let (brief, verbose) = (run(line), run(&format!("{line} --verbose")));
            assert!(
                brief.0.starts_with("炉内温度: ") && brief.0.lines().next().unwrap().ends_with('.')
            );
            assert!(brief.cell("散热系数", "fitted").contains(" 1/s"));
            assert!(
                brief.0.contains("This covers only") && !brief.words().contains("true parameters")
            );
            assert!(verbose.words().contains("nor of the true parameters"));
        }
        if kind == "heater" {
            assert!(run("fit m log").cell("散热系数", "95% interval").contains(" to "));
            assert!(
                run("filter m log --out rows").cell("炉内温度", "last estimate").contains("(sd ")
            );
        }
    }
}
