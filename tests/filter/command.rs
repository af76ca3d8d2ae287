//! `sdecert filter`, and `simulate` on a filter model.

use std::fs::{self, File};

use sdecert_tests::{exits, json, sdecert};

use crate::plants::{MOTOR, REACTOR};
use crate::{assert_mentions, column, example, files};

fn rms(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(|x| x * x).sum::<f64>() / count).sqrt()
}

#[test]
fn the_hidden_winding_is_estimated_as_well_as_its_deviation_says() {
    let (_folder, model, log) = files(&MOTOR.model(), &MOTOR.log(1, 4000));
    let (csv, summary) = exits(0, &mut sdecert!("filter", &model, &log, "--verbose"));
    let (means, deviations) = (column(&csv, "winding"), column(&csv, "winding_sd"));
    let errors: Vec<_> =
        MOTOR.rows(1).zip(&means).map(|(row, mean)| row.states[0] - mean).collect();
    let size = rms(errors.iter().zip(&deviations).map(|(error, deviation)| error / deviation));
    assert!(means.len() == 4000 && (0.8..1.2).contains(&size) && deviations[3999] < 0.15, "{size}");
    assert_mentions(&summary, &["look white, and are of the right size", "It is not certified"]);

    let piped = exits(0, sdecert!("filter", &model, "-").stdin(File::open(&log).unwrap())).0;
    assert_eq!(piped, csv);
}

#[test]
fn an_origin_keeps_the_digits_of_a_large_reading() {
    let shifted =
        MOTOR.model().replace("295", "100000295").replace("initial", "origin = 1e8\ninitial");
    let log = MOTOR.log(1, 300);
    let far = |line: &str| match line.split(',').collect::<Vec<_>>()[..] {
        [time, reading, power] if reading.contains('.') => {
            format!("{time},100000{reading},{power}\n")
        }
        _ => format!("{line}\n"),
    };
    let far_log: String = log.lines().map(far).collect();
    let [near, far] = [(MOTOR.model(), &log), (shifted.clone(), &far_log)].map(|(model, log)| {
        let (_folder, model, log) = files(&model, log);
        column(&exits(0, &mut sdecert!("filter", model, log)).0, "winding")
    });
    assert!(near.iter().zip(far).all(|(near, far)| (far - 1e8 - near).abs() < 0.005));
    let (_folder, model, log) = files(&shifted.replace("origin = 1e8", ""), &far_log);
    assert_mentions(
        &exits(0, &mut sdecert!("filter", model, log)).1,
        &["too large for a device's f32", "`origin`"],
    );
}

#[test]
fn the_emulated_chip_gives_the_hosts_bits() {
    let chain =
        example("chain").replace("[inputs.left]", "[inputs.left]\nvalue = \"10 + 10*sin(t/20)\"");
    let (_folder, model, _) =
        files(&chain.replace("[inputs.right]", "[inputs.right]\nvalue = 3"), "");
    let chain_log = exits(0, &mut sdecert!("simulate", model, "--steps", "100", "--seed", "1")).0;
    // The clock steps back in the middle.
    let reactor_log = REACTOR.log(1, 200) + REACTOR.log(2, 100).split_once('\n').unwrap().1;
    for (model, log) in [(REACTOR.model(), reactor_log), (chain, chain_log)] {
        let (_folder, model, log) = files(&model, &log);
        let [local, chip] = ["local", "qemu"]
            .map(|device| exits(0, &mut sdecert!("filter", &model, &log, "--device", device)).0);
        assert!(local == chip && local.lines().count() > 100);
    }
}

#[test]
fn restarts_are_counted_and_a_run_of_nothing_else_is_refused() {
    let log = MOTOR.log(1, 50) + MOTOR.log(2, 50).split_once('\n').unwrap().1;
    let (_folder, model, path) = files(&MOTOR.model(), &log);
    let result = json(0, &mut sdecert!("filter", model, path));
    assert_eq!((result["kind"].as_str(), result["restarts"].as_u64()), (Some("filter"), Some(1)));
    assert_mentions(
        &result["warnings"].to_string(),
        &["log.csv line 52, because the clock stepped back"],
    );

    let (folder, model, path) =
        files(&MOTOR.model().replace("value = 0.2,", "value = 2e-7,"), &log);
    let out = folder.path().join("states.csv");
    assert_mentions(
        &exits(2, &mut sdecert!("filter", model, path, "--out", &out)).1,
        &["too stiff", "line 3"],
    );
    assert!(!out.exists());
}

#[test]
fn a_free_run_sees_no_reading_after_its_warm_up() {
    let model = "time = { column = 't', period = 1 }\nfilter = {}\ninputs.u = {}\n\
                 parameters.tau = { guess = 3, value = 10 }\n\
                 states.x = { drift = '(u - x)/tau', diffusion = 1, measured = false, initial = { mean = 0, sd = 9 } }\n\
                 sensors.y = { reads = '2*x', noise = 1e-4 }";
    // From 1 at the last row that the filter sees, x makes for 4, while the readings say 0.
    let log: String = (0..30)
        .map(|t| if t < 5 { format!("{t},2,{}\n", 1 + 3 * (t / 4)) } else { format!("{t},0,4\n") })
        .collect();
    let (folder, model, log) = files(model, &format!("t,y,u\n{log}"));
    let out = folder.path().join("run.csv");
    let result = json(
        0,
        &mut sdecert!("simulate", &model, "--inputs", &log, "--warm-up", "5", "--out", &out),
    );
    let exact = (1..26).map(|t| 2.0 * (4.0 - 3.0 * (-f64::from(t) / 10.0).exp()));
    let run = column(&fs::read_to_string(out).unwrap(), "y");
    assert!(
        run[5..].iter().zip(exact.clone()).all(|(run, exact)| (run - exact).abs() < 1e-4),
        "{run:?}"
    );
    assert!((result["sensors"][0]["rms_error"].as_f64().unwrap() - rms(exact)).abs() < 1e-4);
    assert_mentions(
        &exits(2, &mut sdecert!("simulate", model, "--inputs", log)).1,
        &["30 rows", "--warm-up"],
    );
}

#[test]
fn an_input_that_gives_the_answer_away_is_named() {
    let model = MOTOR
        .model()
        .replace("[inputs.power]", "[inputs.power]\ncolumn = 'housing'")
        .replace("tolerance = 0.15", "");
    let (_folder, model, log) = files(&model, &MOTOR.log(1, 100));
    let warning = exits(0, &mut sdecert!("simulate", model, "--inputs", log)).1;
    assert_mentions(&warning, &["`power` reads the same column as `housing`"]);
}

#[test]
fn a_free_run_that_diverges_is_no_result() {
    let model = "time = { column = 't', period = 1 }\nfilter = {}\n\
                 states.x = { drift = 'x', diffusion = 1, noise = 0.1, initial = 1 }";
    let (_folder, model, log) =
        files(model, &(0..200).fold("t,x\n".to_owned(), |log, t| log + &format!("{t},1\n")));
    assert_mentions(
        &exits(2, &mut sdecert!("simulate", model, "--inputs", log)).1,
        &["free run ends at", "diverged"],
    );
}

#[test]
fn a_drawn_log_has_the_moments_of_its_ito_equation() {
    // Cox, Ingersoll and Ross: the stationary mean is 2, and the variance 2 · 1²/(2 · 1). Read as
    // Stratonovich's, the mean would be 2.25.
    let model = "time = { column = 't', period = 0.5 }\nfilter = {}\ntables.twice = { x = [0, 1], y = [0, 2] }\n\
                 states.x = { drift = '2 - x', diffusion = { guess = 1, times = 'sqrt(abs(x))' }, measured = false, initial = 2 }\n\
                 sensors.y = { reads = 'twice(x)', noise = { guess = 9, value = 1 } }";
    let (_folder, model, _) = files(model, "");
    let y = column(
        &exits(0, &mut sdecert!("simulate", model, "--steps", "20000", "--seed", "1")).0,
        "y",
    );
    let mean = y.iter().sum::<f64>() / 20000.0;
    let variance = rms(y.iter().map(|y| y - mean)).powi(2);
    assert!((mean - 4.0).abs() < 0.1 && (variance - 5.0).abs() < 0.4, "{mean}, {variance}");
}

#[test]
fn each_page_draws_the_readings_the_hidden_states_and_the_innovations() {
    let (folder, model, log) =
        files(&MOTOR.model().replace("\"motor\"", "\"<b>motor\""), &MOTOR.log(1, 700));
    let page = folder.path().join("page.html");
    for (mut command, own) in [
        (sdecert!("fit", &model, &log), "95% interval"),
        (sdecert!("filter", &model, &log), "held fixed at"),
        (sdecert!("simulate", &model, "--inputs", &log), "housing less the free run"),
    ] {
        exits(0, command.arg("--report").arg(&page));
        let html = fs::read_to_string(&page).unwrap();
        assert_mentions(
            &html,
            &[own, "winding (hidden)", "Innovations of housing", "Autocorrelation"],
        );
        assert!(!html.contains("<b>motor") && !html.contains("NaN"));
    }
}
