//! The keys that say how a log keeps its time and its inputs.

use sdecert::internals::log::{Cause, Hold, Spec};
use sdecert_tests::{exits, json, sdecert};

use crate::{SECOND, Scratch, assert_mentions, assert_refused, attempt, read, spec};

#[test]
fn rows_with_no_time_are_a_period_apart_and_a_lost_line_leaves_a_gap() {
    let spec = Spec { time: vec![], period: 10.0, ..spec(&["x", "u"]) };
    let log = read(&spec, "x,u\n1,on\n\n# note\n,\nNA,off\n4\n5,on\nx,u\n6,on\n");
    assert_eq!(log.stamps(), [0, 10, 20, 40, 60].map(|t| t * SECOND));
    assert_eq!(log.column(0), [Some(1.0), None, None, Some(5.0), Some(6.0)]);
    assert_mentions(&log.summary.to_string(), &["2 × a gap", "10 s apart"]);
    assert_eq!(read(&spec, "when x u\n3/14/2024 9:00 1 2\n").column(1), [Some(2.0)]);
    assert_refused(attempt(&Spec { columns: vec![], ..spec.clone() }, "x\n1\n"), &["no column"]);
    // Nothing says which of these lines belong together.
    assert_refused(attempt(&spec, "x:1\nu:2\nx:3\nu:4\nx:5\nu:6\n"), &["no column \"u\""]);
}

#[test]
fn a_date_may_stand_in_several_columns() {
    // 2024-01-31 13:05:00 UTC, by `date -u -d '2024-01-31 13:05' +%s`.
    const INSTANT: i128 = 1_706_706_300 * SECOND;
    let fields =
        |names: &str| Spec { time: names.split(' ').map(Into::into).collect(), ..spec(&["x"]) };
    let text = "d;m;y;x;h;mi;s\n31;1;24;7;13;05;0,25\n31;2;2024;7;13;5;1\n31;1;2024;7;13;5,5;1\n";
    let log = read(&fields("y m d h mi s"), text);
    assert_eq!((log.stamps(), log.column(0)), (vec![INSTANT + SECOND / 4], vec![Some(7.0)]));
    assert_eq!(log.tallies(), [(Cause::UnreadableTime, 2, 3)]);
    assert_eq!(read(&fields("y m d"), text).stamps()[0], INSTANT - 47_100 * SECOND);
    assert_eq!(read(&fields("d t"), "d,x,t\n31/01/2024,7,13:05\n").stamps(), [INSTANT]);
}

#[test]
fn only_an_empty_cell_of_a_held_input_repeats_the_last_value() {
    let text = "t,x,u\n0,1,\n1,,5\n2,1,\n3,1,ERR\n4,1,\n5,1,6\n6,1,\n7,1,\n";
    let with = |hold| read(&Spec { holds: vec![Hold::Never, hold], ..spec(&["x", "u"]) }, text);
    let log = with(Hold::Yes);
    assert_eq!(
        log.column(1),
        [None, Some(5.0), Some(5.0), None, None, Some(6.0), Some(6.0), Some(6.0)]
    );
    assert_eq!((log.column(0)[1], log.summary.warnings.len()), (None, 0));
    assert_mentions(&with(Hold::No).summary.warnings[0], &["under \"u\"", "`hold = true`"]);
}

#[test]
fn a_simulated_log_is_spelled_as_its_model_asks() {
    for (time, log, column) in [
        ("", "", "'x'"),
        ("column = 3", "where = { 2 = 'attic' }", "5"),
        ("column = ['Y', 'M', 'D', 'h', 'm', 's']", "where = { node = 7 }", "2_0"),
        ("column = ['date', 'time']", "encoding = 'shift_jis'", "'温度'"),
    ] {
        let model = format!(
            "forecast.horizon = 2\nparameters.a = 0.01\n[time]\nperiod = 0.5\n{time}\n[log]\n{log}\n\
             [states.x]\ncolumn = {column}\ndrift = '-a*x'\ndiffusion = 1\ntolerance = 2\n"
        );
        let model = Scratch::new("model.toml", model);
        let (text, _) =
            exits(0, &mut sdecert!("simulate", &model, "--steps", "201", "--seed", "1"));
        let log = Scratch::new("log.csv", text);
        let result = json(0, &mut sdecert!("certify", &model, &log, "--seed", "1"));
        assert_eq!(
            (&result["rows"]["read"], &result["windows"]["complete"]),
            (&201.into(), &100.into()),
            "{time}"
        );
    }
}
