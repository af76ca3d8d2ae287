//! The result in plain sentences, and its table of windows.

use super::result::{Findings, Instants, Replay, Span, WindowFindings};
use super::setup::Setup;
use crate::output::Answer;
use crate::output::quantity::{about, at_least, at_most, duration, exactly, percent};

/// The terminal shows no more windows than this.
const LISTED: usize = 40;

pub fn answer(setup: &Setup, findings: &Findings, answer: &mut Answer) {
    let (claims, conditions) = (claims(findings), conditions(findings));
    let mut sentences = claims.iter().take(1).chain(&conditions);
    answer.say(sentences.next());
    let (head, mut rows) = table(findings, answer.is_verbose());
    let unlisted = rows.len().saturating_sub(LISTED);
    rows.truncate(LISTED);
    answer.table(&head, rows);
    answer.say((unlisted > 0).then(|| format!("… and {unlisted} more; --json lists them all.")));
    answer.say(scope(setup, findings));
    answer.say(sentences);
    answer.explain(claims.into_iter().skip(1).chain(comparison(findings)));
    answer.close(&[&findings.run.rows], &findings.run);
}

/// What was fitted, and what a hit is.
pub fn scope(setup: &Setup, findings: &Findings) -> Vec<String> {
    let (count, windows) = (findings.windows.len(), &findings.windows);
    let wakes: usize = windows.iter().map(|window| window.wakes).sum();
    let audit: usize = windows.iter().map(|window| window.audit).sum();
    let readings = match findings.instants {
        Instants::Drawn => format!("each fitted to {} random readings", setup.windows.wakes),
        _ => format!("fitted to {wakes} rows of the log"),
    };
    let held_out = match findings.instants {
        _ if audit == 0 => String::new(),
        Instants::Drawn => format!(" and audited on {} more", setup.windows.audit),
        _ => format!(" and audited on {audit} more"),
    };
    let within = match findings.radius {
        Some(radius) => {
            let names: Vec<_> = findings.states.iter().map(|state| state.name.as_str()).collect();
            let (radius, rounding) = (exactly(radius, None), at_most(findings.rounding, None));
            format!(
                "({}) within a distance of {radius} (+ {rounding} for rounding)",
                names.join(", ")
            )
        }
        None => {
            let limits = findings.states.iter().filter_map(|state| {
                let tolerance = exactly(state.tolerance?, state.unit.as_deref());
                let rounding = at_most(state.rounding?, state.unit.as_deref());
                Some(format!("{} within ±{tolerance} (+ {rounding} for rounding)", state.name))
            });
            limits.collect::<Vec<_>>().join(", ")
        }
    };
    let Span { shortest, longest } = findings.span;
    let span = match [shortest, longest].map(duration) {
        [shortest, longest] if shortest == longest => shortest,
        [shortest, longest] => format!("{shortest} to {longest}"),
    };
    vec![
        format!(
            "{}: {count} window{} of {} instants ({span}), {readings}{held_out}.",
            findings.run.model,
            if count == 1 { "" } else { "s" },
            findings.steps,
        ),
        format!("A path hits at an instant if it has {within} of what the sensor would have read."),
    ]
}

/// What is certified of the mean path, and of a drawn one.
pub fn claims(findings: &Findings) -> Vec<String> {
    let claim = |path: &str, over: &str, rate: fn(&WindowFindings) -> Option<f64>| {
        let rates = findings.windows.iter().filter_map(rate);
        let (least, average) = (rates.clone().fold(1.0, f64::min), mean(rates.clone())?);
        let (least, average) = (at_least(least), at_least(average));
        let (count, all) = (rates.count(), findings.windows.len());
        let scope = match count == all {
            true => over.to_owned(),
            false => format!("{over}, in {count} of the {all} windows"),
        };
        Some(match count {
            _ if average == "0%" => {
                format!("No hit of {path} could be certified.")
            }
            1 => {
                format!("Certified: {path} hits at least {least} of the window's instants{scope}.")
            }
            _ => format!(
                "Certified: {path} hits at least {least} of a window's instants{scope}.\nThe certificates average {average}."
            ),
        })
    };
    let mean = claim("the mean path", "", |window| window.hit_rate_at_least);
    let drawn = claim("a drawn path", ", on average over the draw", |window| {
        window.drawn_hit_rate_at_least
    });
    mean.into_iter().chain(drawn).filter(|_| findings.instants != Instants::Logged).collect()
}

/// What the claims rest on, or why there are none.
pub fn conditions(findings: &Findings) -> Vec<String> {
    let basis = match findings.instants {
        Instants::Logged => {
            return vec![
                "Nothing is certified, since the log does not say how its instants were chosen. If \
                 they were drawn at random, pass --random-instants."
                    .to_owned(),
            ];
        }
        _ if claims(findings).is_empty() => "Nothing is certified.".to_owned(),
        instants => format!(
            "Each window's certificates hold with {} confidence{}, and say nothing of another window.",
            exactly(100.0 * findings.confidence, None) + "%",
            if instants == Instants::Drawn { "" } else { " if its instants were drawn at random" },
        ),
    };
    let reason = findings.no_drawn_certificate_because.iter();
    [basis]
        .into_iter()
        .chain(reason.map(|why| format!("No drawn path is certified: {why}.")))
        .collect()
}

/// The mean path against straight lines between the same readings.
pub fn comparison(findings: &Findings) -> Vec<String> {
    let (Some(path), Some(lines)) = (
        replayed(findings, |replay| Some(replay.hit_rate)),
        replayed(findings, |replay| Some(replay.interpolation_hit_rate)),
    ) else {
        return Vec::new();
    };
    let errors = findings.states.iter().enumerate().filter_map(|(c, state)| {
        // Over the windows that have both, each weighted by its rows.
        let squares = findings.windows.iter().filter_map(|window| {
            let replay = window.replay.as_ref()?;
            let (ours, theirs) = (replay.rms_error[c]?, replay.interpolation_rms_error[c]?);
            Some([1.0, ours * ours, theirs * theirs].map(|term| replay.values[c] as f64 * term))
        });
        let [rows, ours, theirs] = squares.reduce(|a, b| [0, 1, 2].map(|i| a[i] + b[i]))?;
        let [ours, theirs] = [ours, theirs].map(|sum| (sum / rows).sqrt());
        let unit = state.unit.as_deref();
        Some(format!("{} {} against {}", state.name, about(ours, unit), about(theirs, unit)))
    });
    vec![
        format!(
            "Replayed over every instant of the windows, the mean path hit {}; straight lines \
             between the fit's readings hit {}.",
            percent(path),
            percent(lines)
        ),
        format!("RMS error, path against lines: {}.", errors.collect::<Vec<_>>().join("; ")),
    ]
}

/// The mean over the windows of a replayed figure.
pub fn replayed(findings: &Findings, figure: impl Fn(&Replay) -> Option<f64>) -> Option<f64> {
    mean(findings.windows.iter().filter_map(|window| figure(window.replay.as_ref()?)))
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| sum / count)
}

/// The headings and the rows, without the columns that no window fills. A drawn path's replay
/// and the KL come only `in_full`.
pub fn table(findings: &Findings, in_full: bool) -> (Vec<&'static str>, Vec<Vec<String>>) {
    type Cell = fn(&WindowFindings) -> Option<String>;
    let columns: [(&str, Cell); 7] = [
        ("start", |w| Some(w.start.clone())),
        ("mean path", |w| Some(format!("≥ {}", at_least(w.hit_rate_at_least?)))),
        ("replayed", |w| Some(percent(w.replay.as_ref()?.hit_rate))),
        ("straight lines", |w| Some(percent(w.replay.as_ref()?.interpolation_hit_rate))),
        ("drawn path", |w| Some(format!("≥ {}", at_least(w.drawn_hit_rate_at_least?)))),
        ("replayed", |w| Some(percent(w.replay.as_ref()?.drawn_hit_rate?))),
        ("KL (nats)", |w| Some(about(w.kl?, None))),
    ];
    let is_filled = |(_, cell): &(&str, Cell)| findings.windows.iter().any(|w| cell(w).is_some());
    let columns: Vec<_> =
        columns.into_iter().take(if in_full { 7 } else { 5 }).filter(is_filled).collect();
    let row = |(index, window): (usize, &WindowFindings)| {
        let cells = columns.iter().map(|(_, cell)| cell(window).unwrap_or_else(|| "-".to_owned()));
        [(index + 1).to_string()].into_iter().chain(cells).collect()
    };
    let head = ["window"].into_iter().chain(columns.iter().map(|(title, _)| *title)).collect();
    (head, findings.windows.iter().enumerate().map(row).collect())
}
