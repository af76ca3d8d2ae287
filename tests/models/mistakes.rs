//! A mistake gets its file, its line, the offending text and a cure.

use sdecert::internals::failure::{Failure, Result};
use sdecert::internals::model::{self, Model};

use crate::{assert_mentions, text_with};

type Job = fn(&Model) -> Result<Vec<u8>>;
const CERTIFY: Job = |model| model.compile_forecast().map(|compiled| compiled.blob);

#[track_caller]
fn refusal(text: &str, job: Job) -> String {
    match model::parse("m.toml", text).and_then(|model| job(&model)) {
        Err(Failure::Input(message)) => message,
        other => panic!("{other:?} for\n{text}"),
    }
}

/// The text that a message underlines.
fn underlined(message: &str) -> String {
    let lines: Vec<_> = message.lines().collect();
    let pairs = lines[2].chars().zip(lines[3].chars());
    pairs.filter_map(|(c, mark)| (mark == '^').then_some(c)).collect()
}

#[test]
fn a_message_shows_the_place_the_text_and_the_cure() {
    let expected = r#"m.toml:7:16: unknown function `sinn`
  |
7 | drift = "a*x + sinn(y)"
  |                ^^^^
  |
  = help: did you mean `sin`?"#;
    assert_eq!(refusal(&text_with("a*x + sinn(y)"), CERTIFY), expected);
}

#[test]
fn a_bad_expression_is_underlined_where_it_goes_wrong() {
    for (drift, text, says) in [
        ("a*(x - p0)", "p0", "did you mean `P0`?"),
        ("a*voltage", "voltage", "[parameters]"),
        ("a*(x - y", "(", "never closed"),
        ("a*x)", ")", "never opened"),
        ("a*x +", "\"", "ends too soon"),
        ("", "\"\"", "ends too soon"),
        ("a * * x", "*", "a value is missing"),
        ("2x", "x", "to multiply"),
        ("a(x - y)", "a", "a*(…)"),
        ("a*x**2", "**", "`^`"),
        ("a*x²", "²", "`^`"),
        ("a − x", "−", "`-`"),
        ("0,5*x", ",", "0.5"),
        ("1.2.3", "1.2.3", "number"),
        ("1e999*x", "1e999", "finite"),
        ("dx = a*x", "=", "right-hand side"),
        ("log(x)", "log", "`ln`"),
        ("sin x", "sin", "brackets"),
        ("min(x)", "min(x)", "min(x, y)"),
        ("lag(x + y, 5)", "x + y", "one state or input"),
        ("lag(x, 2*a)", "a", "[constants]"),
        ("lag(x, -5)", "-5", "above 0"),
        ("rate(x)", "x", "x - lag(x, seconds)"),
        ("a*x + t", "t", "as an input"),
        ("a*x + y/(P0 - P0)", "y/(P0 - P0)", "division by zero"),
        ("a*ln(-1)", "ln(-1)", "no finite value"),
        ("a*x*1e30*1e30", "a*x*1e30*1e30", "beyond the device's f32"),
        ("a*x*1e-30*1e-30", "a*x*1e-30*1e-30", "beyond the device's f32"),
    ] {
        let message = refusal(&text_with(drift), CERTIFY);
        assert_mentions(&message, &["m.toml:7:", says]);
        assert_eq!(underlined(&message), text, "{message}");
    }
}

#[test]
fn a_term_that_is_not_linear_in_the_parameters_is_named() {
    for (term, why) in [
        ("a*b", "multiplies `a` by `b`"),
        ("(a + x)*(1 - a)", "multiplies `a` by `a`"),
        ("(y - x)/b", "divides by `b`"),
        ("exp(-b*x)", "`b` is inside"),
        ("x^a", "`a` is inside"),
        ("max(a, 0)", "`a` is inside"),
    ] {
        let text = text_with(&format!("a*u + {term} - y"));
        let message = refusal(&text, CERTIFY);
        assert_mentions(&message, &["m.toml:7:", &format!("`{term}` is not linear"), why]);
        assert!(crate::parsed(&text).compile_reconstruction().is_ok(), "{term}");
    }
}

#[test]
fn a_mistake_in_a_drift_of_several_lines_gets_its_own_line() {
    let text = text_with("@").replace("\"@\"", "\"\"\"\n  a*x \\\n  + b*y\n  + b*z\"\"\"");
    assert_mentions(&refusal(&text, CERTIFY), &["m.toml:10:7: unknown name `z`"]);
}

#[test]
fn a_bad_key_or_value_is_refused_with_its_line() {
    for (old, new, line, says) in [
        ("tolerance", "tolerence", 6, "did you mean `tolerance`?"),
        ("tolerance", "tol", 6, "did you mean `tolerance`?"),
        ("[forecast]", "[Forcast]", 25, "did you mean `forecast`?"),
        ("[states.y]", "[state.y]", 11, "did you mean `states`?"),
        ("{ value = 2.0 }", "{ valu = 2.0 }", 22, "did you mean `value`?"),
        ("period = 0.5", "period = 0.5\nhorizon = 3", 4, "`horizon` belongs in [forecast]"),
        ("column = \"time\"", "column = 0", 2, "from 1 to 4096"),
        ("column = \"time\"", "column = []", 2, "one to six columns"),
        ("column = \"time\"", "column = [1, 2.5]", 2, "a name or a place"),
        ("period = 0.5", "period = 0.5\n[log]\nencoding = 'klingon'", 5, "\"gbk\""),
        ("period = 0.5", "period = 0.5\n[log]\nwhere = { node = true }", 5, "must be text"),
        ("period = 0.5", "period = 0.5\nzone = 3", 4, "column, period, unit, format"),
        ("period = 0.5", "", 1, "period = 1.0"),
        ("period = 0.5", "period = 0,5", 3, "decimal point"),
        ("period = 0.5", "period = '0.5'", 3, "no quotes"),
        ("period = 0.5", "period = 0", 3, "seconds"),
        ("period = 0.5", "period = 0.5\nunit = 'weeks'", 4, "min"),
        ("period = 0.5", "period = 0.5\nformat = 'european'", 4, "day-first"),
        ("period = 0.5", "period = 0.5\nperiod = 1", 4, "keep one"),
        ("\"time\"", "“time”", 2, "straight quotes"),
        ("\"time\"", "time", 2, "\"quotes\""),
        ("tolerance = 0.1", "tolerance = -0.1", 6, "above 0"),
        ("tolerance = 0.1", "tolerance = nan", 6, "finite"),
        ("tolerance = 0.1", "tolerance = 1e-40", 6, "another unit"),
        ("tolerance = 0.1", "unit = \"\\u001b[2J\"", 6, "control characters"),
        ("horizon = 5", "horizon = 2.5", 26, "whole number"),
        ("horizon = 5", "horizon = 5\nreservoir = 4", 27, "the nearest is 8"),
        ("horizon = 5", "horizon = 5\nconfidence = 95", 27, "0.95"),
        ("horizon = 5", "horizon = 5\nconfidence = 1", 27, "0.95"),
        ("[forecast]", "[[forecast]]", 25, "single brackets"),
        ("[states.y]", "[states.'y 2']", 11, "`column`"),
        ("[inputs.u]", "[inputs]", 16, "[inputs.NAME]"),
        ("P0 =", "x =", 19, "declared twice"),
        ("sin(t)", "sin(x)", 16, "only `t` and constants"),
    ] {
        let message = refusal(&text_with("a*x").replacen(old, new, 1), CERTIFY);
        assert_mentions(&message, &[&format!("m.toml:{line}:"), says]);
    }
}

#[test]
fn each_job_says_what_it_lacks() {
    let (simulate, reconstruct): (Job, Job) =
        (Model::compile_simulation, Model::compile_reconstruction);
    for (job, old, new, says) in [
        (CERTIFY, "[forecast]\nhorizon = 5", "", "m.toml: certifying needs a [forecast]"),
        (CERTIFY, "tolerance = 0.1", "", "m.toml:5:9: certifying needs a state with a `tolerance`"),
        (CERTIFY, "[states.y]", "[states.y]\nmeasured = false", "of `y`"),
        (simulate, "{ value = 2.0 }", "{}", "m.toml:22:1: simulating and reconstructing need"),
        (simulate, "value = \"sin(t)\"", "", "a `value` for the input `u`"),
        (reconstruct, "{ value = 2.0 }", "{}", "a `value` for `a`"),
        (reconstruct, "[reconstruct]\nsteps = 100\nwakes = 10", "", "a [reconstruct] table"),
        (reconstruct, "noise = 0.1", "", "a `noise` above 0 for `x`"),
        (reconstruct, "noise = 0.1", "noise = 0", "a `noise` above 0 for `x`"),
        (reconstruct, "noise = 0.1", "measured = false", "a measured state"),
        (reconstruct, "initial = 0", "", "an `initial` for `x`"),
        (reconstruct, "tolerance = 0.1", "", "`radius`"),
        (reconstruct, "a*x", "a*lag(x, 2)", "m.toml:7:12: reconstructing allows no lag of a state"),
    ] {
        assert_mentions(&refusal(&text_with("a*x").replace(old, new), job), &[says]);
    }
    assert_mentions(&refusal("", CERTIFY), &["m.toml: the model has no [time] table"]);
}

#[test]
fn each_limit_admits_its_own_size_and_refuses_the_next() {
    let list = |count, item: fn(usize) -> String| (1..=count).map(item).collect::<String>();
    let tables = |count, item| text_with("x") + &list(count, item);
    let parameters = |count| {
        text_with(&list(count, |i| format!("+p{i}"))).replace(
            "[parameters]",
            &format!("[parameters]{}", list(count, |i| format!("\np{i}=1"))),
        )
    };
    type OfSize<'a> = &'a dyn Fn(usize) -> String;
    let limits: [(usize, OfSize, &str); 8] = [
        (4, &|n| tables(n - 2, |i| format!("[states.s{i}]\n")), "at most 4 states"),
        (8, &|n| tables(n - 1, |i| format!("[inputs.u{i}]\n")), "at most 8 inputs"),
        (8, &|n| text_with(&list(n, |i| format!("+lag(u, {i})"))), "at most 8 different lags"),
        (8, &parameters, "the most is 8"),
        (32, &|n| text_with(&format!("{}x{}", "(".repeat(n), ")".repeat(n))), "at most 32 deep"),
        (500, &|n| text_with(&"+a".repeat(n)), "at most 1000 numbers"),
        (210, &|n| text_with(&"+x".repeat(n)), "the device takes 1536"),
        (65536, &|n| text_with("x") + &"#".repeat(n - text_with("x").len()), "at most 64 KiB"),
    ];
    for (most, text, says) in limits {
        CERTIFY(&crate::parsed(&text(most))).unwrap();
        assert_mentions(&refusal(&text(most + 1), CERTIFY), &[says]);
    }
}

#[test]
fn runaway_nesting_gets_a_short_refusal() {
    let drifts = ["(", "-", "x^", "sin("].map(|opener| text_with(&opener.repeat(15_000)));
    let toml = ["[", "{a="].map(|opener| format!("a = {}", opener.repeat(20_000)));
    for text in drifts.iter().chain(&toml).chain([&("a.".repeat(30_000) + "a = 1")]) {
        let message = refusal(text, CERTIFY);
        assert!(message.len() < 800, "{message:.2000}");
    }
}

#[test]
fn a_message_never_carries_control_characters_to_the_terminal() {
    for text in [text_with("x \u{1b}[2J"), text_with("x\\u001b"), text_with("x \u{202e} y")] {
        let message = refusal(&text, CERTIFY);
        assert!(!message.contains(['\u{1b}', '\u{202e}']), "{message:?}");
    }
}
