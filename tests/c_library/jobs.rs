//! C programs get the very bits that Rust gets.

use std::fs;

use sdecert_core::reconstruct::{Plan, Window};
use sdecert_tests::{exits, json, root, sdecert};

use crate::plant::{HIDDEN, PLANT, Transcript, blob, optional, rows};
use crate::toolchain::{Bench, TARGETS, Target};

#[test]
fn the_example_gets_the_rust_firmwares_certificate_to_the_bit() {
    let oven = "firmware/c/example/oven.toml";
    let bench = Bench::new(&[oven]);
    let (model, log) = (root().join(oven), bench.file("oven.csv"));
    exits(0, &mut sdecert!("simulate", &model, "--steps", "3000", "--seed", "1", "--out", &log));
    let result = json(0, &mut sdecert!("certify", &model, &log, "--seed", "7", "--device", "qemu"));
    let state = &result["states"][0];
    assert_eq!(state["exact"], false, "the sample must be a draw");

    for target in TARGETS {
        let printed = bench.run(target, "firmware/c/example/certify.c");
        assert_eq!(printed.lines().count(), 8, "{printed}");
        for (key, value) in printed.lines().map(|line| line.split_once(' ').unwrap()) {
            let expected = state.get(key).unwrap_or(&state["parameters"][key]).as_f64();
            assert_eq!(Some(value.parse::<f32>().unwrap().into()), expected, "{key}, {target:?}");
        }
    }
}

#[test]
fn every_mistake_of_the_caller_gets_its_status() {
    for bench in [PLANT, HIDDEN].map(|model| Bench::new(&[model])) {
        for target in TARGETS {
            assert_eq!(bench.run(target, "tests/c_library/programs/mistakes.c"), "all refused\n");
        }
    }
}

#[test]
fn the_exported_sizes_are_enough_and_waste_little() {
    for bench in [PLANT, HIDDEN].map(|model| Bench::new(&[model])) {
        for target in TARGETS {
            let printed = bench.run(target, "tests/c_library/programs/sizes.c");
            assert_eq!(printed, format!("{0} {0}\n", env!("CARGO_PKG_VERSION")));
        }
    }
}

#[test]
fn a_product_survives_what_befalls_it_in_the_field() {
    // So many fits of 12 parameters would take minutes under emulation.
    for (model, targets) in [(PLANT, &TARGETS[..]), (HIDDEN, &[Target::Host])] {
        let bench = Bench::new(&[model, "models/oven.toml"]);
        let text = fs::read_to_string(root().join(model)).unwrap();
        for (name, text) in [
            ("covering", format!("{text}[monitor]\ncoverage = 0.8")),
            ("looser", text.replace("tolerance = 0.1", "tolerance = 0.2")),
        ] {
            let file = bench.file(name).with_extension("toml");
            fs::write(&file, text.replace("\"plant\"", &format!("{name:?}"))).unwrap();
            bench.export(&file);
        }
        for &target in targets {
            let printed = bench.run(target, "tests/c_library/programs/field.c");
            assert_eq!(printed, "all survived\n", "{model}, {target:?}");
        }
        let (state, result) = (bench.file("sealed.state"), bench.file("result.json"));
        let inspected = json(0, &mut sdecert!("inspect", root().join(model), state));
        assert_eq!(inspected["certificates_spent"], 2);
        fs::write(&result, inspected.to_string()).unwrap();
        exits(0, &mut sdecert!("verify", result));
    }
}

#[test]
fn the_store_keeps_the_old_state_or_the_new_through_a_power_cut() {
    let bench = Bench::new(&[PLANT]);
    for target in TARGETS {
        assert_eq!(bench.run(target, "tests/c_library/programs/store.c"), "all kept\n");
    }
}

#[test]
fn a_path_from_c_equals_the_one_from_rust() {
    let (model, rows) = (blob(PLANT).dynamics().unwrap(), rows());
    let full = Plan::of_blob(&model).unwrap();
    let mut expected = Transcript::default();
    for plan in [full, full.hold_out_only()] {
        let mut window =
            Window::from_blob(model.clone(), plan, vec![0.0; plan.floats()], 7).unwrap();
        for rows in [&rows[..200], &rows[203..403]] {
            rows.iter().for_each(|&[.., u]| window.push_inputs(&[u]).unwrap());
            while let Some(step) = window.next_wake() {
                let [_, x, y, _] = rows[step as usize];
                window.record(&[Some(x).filter(|x| !x.is_nan()), Some(y)]).unwrap();
            }
            let c = window.fit().unwrap();
            let drawn = c.drawn.map(|drawn| drawn.hit_rate_at_least);
            expected.say(&[[c.hit_rate_at_least, drawn, c.kl].map(optional).as_flattened()]);
            expected.say(&[&[c.wakes, c.audit, c.audit_misses].map(|n| n as f32)]);
            let path = window.path().unwrap();
            for (step, state) in (0..200).step_by(7).map(|step| (step, step as usize % 2)) {
                let estimate = [path.mean(step, state), path.deviation(step, state)];
                expected.say(&[&estimate.map(Option::unwrap)]);
            }
            window.next_window_after(3);
        }
    }
    expected.assert_printed_by(PLANT, "tests/c_library/programs/reconstruct.c", |_| {});
}
