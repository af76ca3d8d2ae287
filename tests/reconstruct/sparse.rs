//! `sdecert reconstruct --sparse`, on logs that hold only the wakes.

use sdecert_core::random::Generator;
use sdecert_tests::{exits, golden, json, root};
use serde_json::Value;

use crate::support::*;

fn certified(scene: &Scene) -> Value {
    json(0, scene.reconstruct().args(["--sparse", "--random-instants"]))
}

/// Keeps each of `count` independent uniform rows, once for every time that it is drawn.
fn thinned(model: &str, rows: u32, count: usize) -> Scene {
    let (scene, mut generator) = (Scene::simulated(model, rows), Generator::new(3));
    let drawn: Vec<_> = (0..count).map(|_| generator.below(rows.into()) as usize).collect();
    scene.edit_log(|row, text| {
        let copies = vec![text; drawn.iter().filter(|&&wake| wake == row).count()];
        (!copies.is_empty()).then(|| copies.join("\n"))
    });
    scene
}

#[test]
fn the_golden_log_gets_its_fit_and_certificates_only_on_the_users_word() {
    let (scene, case) = (Scene::new(&lorenz_model()), &golden("sde")["lorenz49"]);
    std::fs::copy(root().join("tests/golden/lorenz49.csv"), scene.path("log.csv")).unwrap();
    let fitted = json(0, scene.reconstruct().args(["--sparse", "--out", "path.csv"]));
    let window = &fitted["windows"][0];
    assert!(window["hit_rate_at_least"].is_null() && window["drawn_hit_rate_at_least"].is_null());
    assert_close(number(&window["kl"]), number(&case["kl"]) + 0.03, 0.02);
    let path = columns(&scene.read("path.csv"));
    for (index, mean) in items(&case["mean"]).iter().enumerate() {
        assert_close(path[6][50 * index], number(&mean[2]), 0.01);
    }
    assert_says(
        &exits(0, scene.reconstruct().arg("--sparse")).0,
        &["Nothing is certified", "--random-instants"],
    );

    let result = certified(&scene);
    assert!(mean_of(&result, "/drawn_hit_rate_at_least") > 0.45);
    scene.verify(0, &result);
    exits(2, scene.reconstruct().arg("--random-instants"));
}

#[test]
fn the_mean_path_is_certified_through_the_fits_own_rows() {
    let scene = thinned(
        &LEVEL.replace("tolerance = 0.4", "tolerance = 1.0").replace("noise = 0.05", "noise = 0.3"),
        300,
        240,
    );
    let result = certified(&scene);
    assert_eq!((items(&result["windows"]).len(), mean_of(&result, "/audit")), (3, 0.0));
    assert_close(mean_of(&result, "/wakes"), 80.0, 1e-9);
    assert!(mean_of(&result, "/hit_rate_at_least") > 0.6, "{}", result["windows"]);
    scene.verify(0, &result);
}

#[test]
fn inputs_read_only_at_the_wakes_leave_only_a_held_out_half() {
    let scene = thinned(HEATER, 200, 120);
    let result = certified(&scene);
    assert_says(&result["no_drawn_certificate_because"].to_string(), &["inputs"]);
    assert!(result["windows"][0]["drawn_hit_rate_at_least"].is_null());
    assert_close(mean_of(&result, "/audit"), 60.0, 20.0);
    assert!(mean_of(&result, "/hit_rate_at_least") > 0.8);
    let shown = &result["evidence"]["windows"][0];
    let fit: Vec<_> =
        items(&shown["fit"]).iter().map(|reading| number(&reading[0]) as usize).collect();
    for step in (1..200).filter(|step| !fit.contains(step)) {
        assert_eq!(
            shown["inputs"][step],
            shown["inputs"][step - 1],
            "an audit row reached the fit"
        );
    }
    scene.verify(0, &result);
}

#[test]
fn instants_that_are_plainly_not_random_are_not_certified() {
    let periodic = Scene::simulated(LEVEL, 100);
    periodic.edit_log(|row, text| (row % 4 == 0).then(|| text.to_owned()));
    for (scene, why) in [(periodic, "evenly spaced"), (thinned(LEVEL, 50, 30), "on end")] {
        let result = certified(&scene);
        let window = &result["windows"][0];
        assert!(
            window["hit_rate_at_least"].is_null() && window["drawn_hit_rate_at_least"].is_null()
        );
        assert_says(&result["warnings"].to_string(), &["window 1 is not certified", why]);
        scene.verify(0, &result);
        let mut forged = result.clone();
        forged["windows"][0]["hit_rate_at_least"] = 0.0.into();
        assert_says(&scene.verify(1, &forged), &["cannot be certified", why]);
    }
}

#[test]
fn rows_out_of_order_or_too_many_are_refused_at_their_line() {
    let scene = Scene::new(LEVEL);
    scene.write("log.csv", "t,x\n5,0.1\n40,0.2\n30,0.3\n");
    assert_says(&exits(2, scene.reconstruct().arg("--sparse")).1, &["line 4", "sort"]);
    scene.write("log.csv", &format!("t,x\n{}", "5,0.1\n".repeat(9000)));
    assert_says(&exits(2, scene.reconstruct().arg("--sparse")).1, &["log.csv line", "has 9000"]);
}
