//! A mistake in a filter model gets its line, the offending text and a cure.

use sdecert::internals::failure::Result;
use sdecert::internals::model::{self, Model};
use sdecert_tests::{exits, sdecert};

use crate::assert_mentions;

const MODEL: &str = r#"[time]
column = "t"
period = 1
[inputs.u]
between = "linear"
[tables.curve]
x = [0, 1, 2]
y = [0, 3, 4]
[states.x]
measured = false
drift = "(u - x)/tau"
diffusion = { guess = 0.1 }
initial = { mean = 0, sd = 1 }
[sensors.y]
reads = "curve(x)"
noise = { guess = 0.2 }
[parameters]
tau = { guess = 5 }
[filter]
"#;

#[track_caller]
fn refusal(text: &str, job: fn(&Model) -> Result<Vec<u8>>) -> String {
    model::parse("m.toml", text).and_then(|model| job(&model)).expect_err(text).to_string()
}

fn filtering(model: &Model) -> Result<Vec<u8>> {
    model.equations("`fit`")?.blob()
}

#[test]
fn each_mistake_is_shown_in_its_line() {
    for (old, new, line, says) in [
        ("[0, 1, 2]", "[0, 2, 1]", 7, "must rise, but 1 follows 2"),
        ("[0, 1, 2]", "[0, 1, 1.00000001]", 7, "seven digits"),
        ("[0, 1, 2]", "[0]", 7, "2 to 32 numbers"),
        ("[0, 3, 4]", "[0, 3]", 8, "`x` has 3 numbers, and `y` has 2"),
        ("curve(x)", "curve", 15, "curve(…)"),
        ("curve(x)", "curv(x)", 15, "did you mean `curve`?"),
        ("\"linear\"", "\"cubic\"", 5, "\"previous\" or \"linear\""),
        ("(u - x)", "(lag(u, 3) - x)", 11, "add a state"),
        ("(u - x)", "(rate(u) - x)", 11, "cannot use `rate`"),
        ("curve(x)", "x + t", 15, "as an input"),
        ("initial = { mean = 0, sd = 1 }", "", 9, "`x` has no `initial`"),
        ("measured = false", "", 9, "or `measured = false`"),
        ("reads = \"curve(x)\"", "", 14, "`y` has no `reads`"),
        ("reads", "read", 15, "did you mean `reads`?"),
        ("{ guess = 0.2 }", "0", 16, "above 0"),
        ("{ guess = 0.2 }", "\"0.2*x\"", 16, "times = \"x\""),
        ("{ guess = 0.2 }", "{ guess = 0.2, times = \"tau\" }", 16, "cannot use a parameter"),
        ("{ guess = 0.2 }", "{ factor = 2 }", 16, "no `guess`"),
        ("guess = 5", "guess = -5", 18, "sd = 1.0"),
        ("guess = 5", "guess = 5, factor = 1", 18, "2 times off"),
        ("guess = 5", "guess = 5, factor = 2, sd = 1", 18, "keep one"),
        ("guess = 5", "guess = 5, min = 0", 18, "both ends"),
        ("guess = 5", "guess = 5, min = 0, max = 5", 18, "below `max`"),
        ("guess = 5", "unit = \"s\"", 18, "has no `guess`"),
        ("/tau", "/5", 18, "no equation uses it"),
        ("[filter]", "[filter]\nlern = false", 20, "did you mean `learn`?"),
        (
            "[sensors.y]\nreads = \"curve(x)\"\nnoise = { guess = 0.2 }",
            "\n\n",
            19,
            "needs a sensor",
        ),
    ] {
        assert_mentions(
            &refusal(&MODEL.replacen(old, new, 1), filtering),
            &[&format!("m.toml:{line}:"), says],
        );
    }
}

#[test]
fn each_limit_admits_its_own_size_and_refuses_the_next() {
    let more = |count, item: fn(usize) -> String| (1..count).map(item).collect::<String>();
    let with = |count, item| MODEL.to_owned() + &more(count, item);
    let parameters = |count| {
        (MODEL.replace("/tau", &format!("/tau{}", more(count, |i| format!("+p{i}"))))).replace(
            "[filter]",
            &format!("{}[filter]", more(count, |i| format!("p{i}.guess = 1\n"))),
        )
    };
    let levels = |count: usize| {
        let state =
            |i| format!("[states.s{i}]\nmeasured = false\ninitial = 0\ndiffusion.guess = 1\n");
        parameters(12) + &more(count - 13, state)
    };
    type OfSize<'a> = &'a dyn Fn(usize) -> String;
    let limits: [(usize, OfSize, &str); 5] = [
        (
            6,
            &|n| with(n, |i| format!("[states.s{i}]\nmeasured = false\ninitial = 0\n")),
            "at most 6 states",
        ),
        (
            4,
            &|n| with(n, |i| format!("[states.s{i}]\nnoise = 1\ninitial = 0\n")),
            "at most 4 sensors",
        ),
        (
            8,
            &|n| with(n, |i| format!("[tables.t{i}]\nx = [0, 1]\ny = [0, 1]\n")),
            "at most 8 tables",
        ),
        (12, &parameters, "at most 12 parameters"),
        (16, &levels, "16 with its noise levels"),
    ];
    for (most, text, says) in limits {
        crate::blob(&text(most));
        assert_mentions(&refusal(&text(most + 1), filtering), &[says]);
    }
}

#[test]
fn a_file_that_needs_a_filter_is_told_the_keys_to_add() {
    let certifying = |model: &Model| model.compile_forecast().map(|compiled| compiled.blob);
    let plain = "time = { column = 't', period = 1 }\nforecast.horizon = 5\nparameters.tau = {}\n\
                 states.x = { drift = '(h - x)/tau', tolerance = 1 }\nstates.h = { initial = 0 }\n";
    let keys = "add a [filter] table; `guess = …` for tau; `initial = { mean = …, sd = … }` for x; \
                `noise = { guess = … }` for x";
    assert_mentions(&refusal(plain, certifying), &["m.toml:4:", "divides by `tau`", keys]);
    assert_mentions(
        &refusal(&plain.replace("initial = 0", "initial = 0, measured = false"), certifying),
        &["m.toml:5:", keys],
    );
    assert_mentions(
        &refusal(plain, filtering),
        &["`fit` needs a model with a [filter] table", keys],
    );
    assert_mentions(
        &refusal(&MODEL.replace("[filter]", ""), filtering),
        &["m.toml:14:", "`sensors` needs a [filter] table"],
    );
    assert_mentions(
        &refusal(&plain.replace("tau = {}", "tau.guess = 1"), certifying),
        &["m.toml:3:", "`guess` needs a [filter] table"],
    );
}

#[test]
fn reconstructing_names_the_limit_that_a_model_passes() {
    let motor = crate::example("motor");
    for (text, limit) in [
        (crate::example("chain"), "at most 4 states"),
        (MODEL.to_owned(), "only sensors that are measured states"),
        (motor.replace("(power", "(f(power)") + "[tables.f]\nx = [0, 1]\ny = [0, 2]", "no tables"),
        (motor.replace("value = 0.02", "value = 0.02, times = \"power\""), "only constant noise"),
    ] {
        assert_mentions(
            &refusal(&text, Model::compile_reconstruction),
            &[&format!("reconstructing takes {limit}")],
        );
    }
}

#[test]
fn a_filter_model_has_no_choice_of_optimiser() {
    let mut certify = sdecert!("certify", sdecert_tests::model("filter/motor"), "unread.csv");
    let error = exits(2, certify.args(["--optimiser", "bw-sgd"])).1;
    assert!(error.contains("leave out --optimiser"), "{error}");
}
