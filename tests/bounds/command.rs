//! `sdecert bounds`.

use sdecert::reference::bounds::{self as exact, Ball, Class, GibbsLoss};
use sdecert_tests::{exits, json, sdecert};
use serde_json::Value;

fn command(arguments: &str) -> std::process::Command {
    let mut command = sdecert!("bounds");
    command.args(arguments.split_whitespace());
    command
}

fn row<'a>(result: &'a Value, name: &str) -> &'a Value {
    result["bounds"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

#[test]
fn each_row_is_its_formula_at_the_flags_given_in_the_unit_of_the_loss() {
    let flags = "-m 5000 -d 4 --delta 0.01 --empirical 0.3 -C 2 -K 0.7 -W 1.5 --kl 6 -R 5 \
                 --min-variance 0.1 --max-variance 0.4 --max-mean-norm 3 --smoothness 0.9 \
                 --gradient-at-zero 0.2 --loss-at-zero 0.6 --weight 8 -N 20000";
    let result = json(0, &mut command(flags));
    let (m, delta, k, w) = (5000, 0.01, 0.7, 1.5);
    let ball = Ball { dimension: 4, radius: 5.0 };
    let class = Class { dimension: 4, alpha: 0.1, beta: 0.4, mean_limit: 3.0 };
    let loss = GibbsLoss { lipschitz: k, loss_at_zero: 0.6, weight: 8.0 };
    let mesh = 2.0 / (16.0 * k * 5000f64.sqrt());
    let lambda = exact::theorem_4_limit(m, delta, ball, k / 2.0, mesh);
    for (name, gap) in [
        ("hold_out", 2.0 * exact::hold_out(m, delta, 0.15) - 0.3),
        (
            "hypergeometric",
            exact::hypergeometric(m, delta, 20_000, 750) as f64 / 20_000.0 * 2.0 - 0.3,
        ),
        ("pac_bayes_kl", 2.0 * exact::pac_bayes_kl(m, delta, 0.15, 6.0) - 0.3),
        ("catoni_anytime", 2.0 * exact::catoni_anytime(m, delta, 0.15, 6.0) - 0.3),
        ("linear_w2", exact::linear_w2(m, delta, k, 2.0, w)),
        ("uniform", exact::uniform(m, delta, ball, k, 2.0, mesh)),
        ("net", exact::net(m, delta, ball, k, 2.0, mesh, w)),
        ("equation_1", 2.0 * exact::equation_1(m, delta, 6.0)),
        ("theorem_4", 2.0 * exact::theorem_4(m, delta, k / 2.0, mesh, lambda, w)),
        ("equation_4", 2.0 * exact::equation_4(m, delta, ball, k / 2.0, w)),
        ("theorem_8", 2.0 * exact::theorem_8(m, delta, ball, k / 2.0, w)),
        ("theorem_9", 2.0 * exact::theorem_9(m, delta, class, k / 2.0, w)),
        ("corollary_10", exact::corollary_10(m, delta, class, k, 0.6, w)),
        ("theorem_11", 2.0 * exact::theorem_11(m, delta, class, 0.45, 0.1, w)),
        ("corollary_12", exact::corollary_12(m, delta, class, 0.9, 0.2, 0.6, w)),
        ("theorem_13", exact::theorem_13(m, delta, class, loss, w)),
    ] {
        let row = row(&result, name);
        assert!((gap..gap * 1.0001).contains(&row["gap"].as_f64().unwrap()), "{gap}: {row}");
        assert_eq!(row["vacuous"], 0.3 + gap >= 2.0, "{row}");
    }
    // Before the fit, the distance to the Gibbs posterior can only be bounded.
    let at_gibbs = exact::theorem_13(m, delta, class, loss, 0.0);
    assert!(row(&result, "theorem_16")["gap"].as_f64().unwrap() > at_gibbs);
}

#[test]
fn the_table_rounds_up_and_marks_what_is_vacuous() {
    let (table, _) = exits(0, &mut command("--empirical 0.1"));
    let line = |name: &str| {
        let line = table.lines().find(|line| line.starts_with(name)).unwrap();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    // At 50 digits these gaps are 0.114231 and 1.236343.
    assert!(line("linear_w2").starts_with("linear_w2 0.115 0.215 K, W"), "{table}");
    assert!(line("theorem_9").starts_with("theorem_9 1.24 1.34 vacuous K, W"), "{table}");
}

#[test]
fn a_theorem_outside_its_proof_gives_its_reason_and_no_number() {
    let result = json(0, &mut command("-m 50"));
    let refused = row(&result, "theorem_9");
    assert!(refused["gap"].is_null() && refused["risk_at_most"].is_null());
    assert!(refused["refused"].as_str().unwrap().contains("at least 100"));
    assert!(row(&result, "theorem_8")["gap"].is_number());
}

#[test]
fn the_sample_size_found_for_a_gap_is_enough_and_not_wasteful() {
    let result = json(0, &mut command("--gap 0.05"));
    let needed = |name| row(&result, name)["samples_needed"].as_u64().unwrap();
    // With no loss seen, the least m with 0.95^m ≤ 0.05.
    assert_eq!(needed("hold_out"), 59);
    // Of 100 items, 6 misses all go unseen with a chance of 0.052 among 38, and 0.047 among 39.
    let few = json(0, &mut command("--gap 0.05 --population 100"));
    assert_eq!(row(&few, "hypergeometric")["samples_needed"], 39);
    let class = Class { dimension: 3, alpha: 0.01, beta: 1.0, mean_limit: 1.0 };
    let gap = |m| exact::theorem_9(m, 0.05, class, 1.0, 1.0);
    let m = needed("theorem_9");
    assert!(gap(m) <= 0.05 && gap(m - m / 10_000) > 0.05, "{m}");

    let (table, _) = exits(0, &mut command("--gap 1e-20"));
    assert_eq!(table.matches("out of reach").count(), 17, "{table}");
}

#[test]
fn a_bad_number_is_refused_with_the_name_of_its_flag() {
    for bad in [
        "--delta 0",
        "--delta 95",
        "--kl -1",
        "--lipschitz nan",
        "--distance inf",
        "--samples 0",
        "--dimension 0",
        "--gap 0",
        "--empirical 1.5",
        "--min-variance 2",
    ] {
        let (out, error) = exits(2, &mut command(bad));
        assert!(out.is_empty() && error.contains(bad.split(' ').next().unwrap()), "{error}");
    }
}
