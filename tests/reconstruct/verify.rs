//! `sdecert verify` on results of `reconstruct`.

use sdecert_tests::{exits, json, root, sdecert};
use serde_json::{Value, json as value};

use crate::support::*;

#[test]
fn honest_results_are_accepted() {
    let cubic = LEVEL.replace("-0.02*x", "0.05*x*(1 - x^2)");
    let far =
        LEVEL.replace("-0.02*x", "0.02*(101325 - x)").replace("mean = 0.0", "mean = 101325.0");
    let ball = lorenz_model().replace("steps = 1000", "steps = 200\nradius = 4.0");
    for (model, fit) in
        [(&cubic, "riccati"), (&cubic, "vgpa"), (&far, "riccati"), (&ball, "riccati")]
    {
        let scene = Scene::simulated(model, 200);
        let result = json(0, scene.reconstruct().args(["--fit", fit]));
        assert!(mean_of(&result, "/drawn_hit_rate_at_least") > 0.2, "{}", result["windows"]);
        scene.verify(0, &result);
    }
}

#[test]
fn a_result_of_the_first_format_is_still_accepted() {
    exits(0, &mut sdecert!("verify", root().join("tests/fixtures/path/reconstruct-1.json")));
}

#[test]
fn an_altered_result_is_refused() {
    let scene = Scene::simulated(HEATER, 400);
    let honest = json(0, &mut scene.reconstruct());
    scene.verify(0, &honest);
    let shifted =
        |pointer, by: f64| (pointer, value!(number(honest.pointer(pointer).unwrap()) + by));
    let model = |from, to| ("/evidence/model", value!(HEATER.replace(from, to)));
    let alterations: [(&str, Value); 32] = [
        shifted("/windows/1/hit_rate_at_least", 0.001),
        shifted("/windows/1/drawn_hit_rate_at_least", 0.005),
        shifted("/windows/0/kl", -0.5),
        shifted("/windows/0/beta", 0.5),
        shifted("/confidence", 0.04),
        shifted("/confidence", -0.04),
        shifted("/states/0/tolerance", -0.1),
        shifted("/states/0/rounding", -1e-7),
        shifted("/rounding", -1e-7),
        shifted("/evidence/largest/0", -0.5),
        shifted("/span/longest", 100.0),
        ("/span", Value::Null),
        ("/evidence/largest", Value::Null),
        ("/evidence/largest", value!([])),
        ("/model", value!("another")),
        ("/generator", value!("dice")),
        ("/rows/read", value!(100)),
        ("/rows_unused", value!(399)),
        ("/windows/1/first_row", value!(1)),
        ("/windows/1/sweeps", value!(40)),
        ("/evidence/windows/0/idle", value!(1)),
        ("/no_drawn_certificate_because", value!("none")),
        model("tolerance = 0.3", "tolerance = 0.3\norigin = 5.0"),
        shifted("/evidence/windows/0/fit/7/1/0", 0.5),
        shifted("/evidence/windows/1/audit/7/1/0", 5.0),
        shifted("/evidence/windows/1/inputs/50/0", 30.0),
        ("/evidence/windows/1/audit/7/1", value!([])),
        ("/evidence/windows/1/audit/29/0", value!(5000)),
        ("/evidence/windows", value!([honest["evidence"]["windows"][0]])),
        ("/seed", value!(2)),
        ("/instants", value!("logged")),
        model("wakes = 30", "wakes = 30\nconfidence = 0.999"),
    ];
    for (pointer, altered) in alterations {
        let mut result = honest.clone();
        *result.pointer_mut(pointer).unwrap() = altered;
        println!("{pointer}");
        assert_says(&scene.verify(1, &result), &["Refused"]);
    }
    let mut result = honest;
    result["evidence"].take();
    assert_says(&scene.verify(2, &result), &["not a whole result"]);
}

/// Each of these lists of small items takes twenty times its text or more once it is parsed.
#[cfg(target_os = "linux")]
#[test]
fn memory_stays_within_ten_times_the_size_of_the_result() {
    let scene = Scene::simulated(HEATER, 400);
    let honest = json(0, &mut scene.reconstruct());
    for (pointer, item, status) in [
        ("/evidence/windows/0/inputs", "[0]", 2),
        ("/evidence/windows/0/fit", "[0,[0]]", 2),
        ("/evidence/windows", "[0,[[0,[0]]],[],[[0]]]", 1),
        ("/windows", r#"[0,"",0,0,0,0,0,0,0,0,0,0,0]"#, 1),
        ("/states", r#"["a","b",0,0]"#, 1),
    ] {
        let mut result = honest.clone();
        *result.pointer_mut(pointer).unwrap() = value!("here");
        let list = format!("[{}{item}]", format!("{item},").repeat((1 << 20) / item.len()));
        let (result, file) =
            (result.to_string().replace("\"here\"", &list), scene.path("big.json"));
        std::fs::write(&file, &result).unwrap();
        exits(
            status,
            &mut sdecert_tests::within_memory(10 * result.len(), sdecert!("verify", file)),
        );
    }
}
