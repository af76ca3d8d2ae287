//! A fit in plain sentences and a table, for the terminal and for the page.

use super::result::{Estimate, Findings};
use crate::jobs::filter::lead_with_innovations;
use crate::output::Answer;
use crate::output::quantity::digits;

pub const CAVEAT: &str = "This is an estimate, not a certificate. Its intervals assume that the model is right, and a good \
                          fit does not show that it is: try the fitted model on another log, with `simulate --inputs`.";

/// The estimates, with a further column for each rival, and last the unit and any doubt.
pub fn estimates(findings: &Findings) -> (Vec<String>, Vec<Vec<String>>) {
    let mut head: Vec<_> = ["parameter", "estimate", "95% interval"].map(String::from).into();
    head.extend((1..=findings.rivals.len()).map(|number| format!("rival {number}")));
    head.push("unit".to_owned());
    let row = |(index, (name, estimate)): (usize, &(String, Estimate))| {
        let show = |value, round| digits(value, estimate.digits(), round);
        let interval =
            format!("{} to {}", show(estimate.low, f64::floor), show(estimate.high, f64::ceil));
        let mut row = vec![name.clone(), show(estimate.value, f64::round), interval];
        row.extend(findings.rivals.iter().map(|rival| show(rival.0[index].1, f64::round)));
        let note = match estimate {
            Estimate { at_limit: true, .. } => "(at its limit)",
            Estimate { identified: false, .. } => "(not identified)",
            _ => "",
        };
        row.push(
            format!("{} {note}", estimate.unit.as_deref().unwrap_or_default()).trim().to_owned(),
        );
        row
    };
    (head, findings.parameters.0.iter().enumerate().map(row).collect())
}

/// What makes the table less than it seems.
pub fn reservations(findings: &Findings) -> Vec<String> {
    let loose = findings.parameters.0.iter().filter(|(_, estimate)| !estimate.identified);
    let loose: Vec<_> = loose.map(|(name, _)| name.as_str()).collect();
    let mut sentences = Vec::new();
    if !loose.is_empty() {
        sentences.push(format!(
            "Not identified: {}. These readings say little more than the guesses did; fix them, or log a richer input.",
            loose.join(", ")
        ));
    }
    if !findings.rivals.is_empty() {
        sentences.push(
            "A rival solution explains the readings about as well, and the intervals do not allow for it. Only \
             physics, or another sensor, can choose."
                .to_owned(),
        );
    }
    if findings.sensors.iter().any(|sensor| sensor.innovations.white == Some(false)) {
        sentences.push("Innovations that are not white mean that the model misses something, and that the intervals are too narrow.".to_owned());
    }
    sentences
}

pub fn headline(findings: &Findings) -> String {
    let readings: u64 = findings.sensors.iter().map(|sensor| sensor.innovations.readings).sum();
    let (model, count) = (&findings.model, findings.parameters.0.len());
    let plural = if count == 1 { "" } else { "s" };
    format!("{model}: {count} parameter{plural} fitted to {readings} readings")
}

pub fn answer(findings: &Findings, answer: &mut Answer) {
    lead_with_innovations(answer, &headline(findings), &findings.sensors);
    let (head, rows) = estimates(findings);
    answer.table(&head, rows);
    answer.say(reservations(findings));
    answer.say(["These are estimates, not a certificate: they take the model to be right."]);
    answer.explain([CAVEAT]);
    answer.close(&[&findings.rows], format!("loss {:.2}, seed {}", findings.loss, findings.seed));
}
