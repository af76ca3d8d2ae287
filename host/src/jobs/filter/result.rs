//! What a run of the filter comes to: as JSON, whose keys are only ever added, as text, as a page.

use serde::Serialize;

use super::{Estimate, Record, SensorFindings, judge};
use crate::jobs::describe_log;
use crate::log::{self, Reader};
use crate::model::{Equations, State};
use crate::output::Answer;
use crate::output::quantity::{about, estimate, in_full};
use crate::output::report::{Page, Tone};

const SETTINGS: [&str; 2] = ["parameter", "held fixed at"];

#[derive(Debug, Serialize)]
pub struct Findings {
    pub model: String,
    pub warnings: Vec<String>,
    pub rows: log::Summary,
    /// Of a free run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warm_up: Option<u64>,
    /// Those that the filter ran with.
    pub parameters: serde_json::Map<String, serde_json::Value>,
    pub restarts: u64,
    /// After the last row.
    pub states: Vec<StateFindings>,
    pub sensors: Vec<SensorFindings>,
    pub caveat: String,
    /// Each parameter's name and value.
    #[serde(skip)]
    settings: Vec<Vec<String>>,
}

#[derive(Debug, Serialize)]
pub struct StateFindings {
    pub name: String,
    pub unit: Option<String>,
    pub mean: f64,
    pub sd: f64,
}

impl Findings {
    pub fn new(
        equations: &Equations,
        reader: &Reader,
        record: &Record,
        last: Option<Estimate>,
        warm_up: Option<u64>,
    ) -> Self {
        let (model, last) = (equations.model, last.map(|last| last.states).unwrap_or_default());
        let state = |(state, [mean, sd]): (&State, [f64; 2])| StateFindings {
            name: state.name.clone(),
            unit: state.unit.clone(),
            mean: mean + state.origin,
            sd,
        };
        let parameters = || model.learned().map(|(parameter, _)| parameter).zip(equations.values());
        let listed = parameters().map(|(parameter, value)| {
            let guessed = if parameter.value.is_none() { " (a guess)" } else { "" };
            vec![parameter.name.clone(), in_full(value, parameter.unit.as_deref()) + guessed]
        });
        Self {
            model: model.name.clone(),
            warnings: record.warnings(),
            rows: reader.summary(),
            warm_up,
            parameters: parameters()
                .map(|(parameter, value)| (parameter.name.clone(), value.into()))
                .collect(),
            restarts: record.restarts(),
            states: model.states.iter().zip(last).map(state).collect(),
            sensors: record.sensors(),
            caveat: match warm_up {
                Some(rows) => format!(
                    "The filter saw the first {rows} rows. From there the model ran on the log's inputs alone, with no \
                     reading and no noise. The error is a count on this log, not a certificate."
                ),
                None => "Each deviation is the model's own opinion, if its equations and parameters are right. It is not \
                         certified."
                    .to_owned(),
            },
            settings: listed.collect(),
        }
    }

    fn title(&self) -> String {
        format!("{}: {}", self.model, if self.warm_up.is_some() { "free run" } else { "filter" })
    }

    /// For each sensor, the free run's error or else the verdict on its innovations.
    fn verdicts(&self) -> impl Iterator<Item = String> {
        self.sensors.iter().map(|SensorFindings { name, unit, innovations, free_run }| {
            let amount = |x| about(x, unit.as_deref());
            match free_run {
                None if self.warm_up.is_none() => innovations.in_words(name),
                None => format!("{name} was not read after the warm-up, so it is not scored."),
                Some(run) => format!(
                    "Over its {} readings after the warm-up, the free run's RMS error in {name} is {}. The readings \
                     themselves have a standard deviation of {}.",
                    run.scored,
                    run.rms_error.map_or("undefined, as its equation is".to_owned(), amount),
                    amount(run.deviation),
                ),
            }
        })
    }

    pub fn answer(&self, answer: &mut Answer) {
        if let Some(rows) = self.warm_up {
            answer.say(self.sensors.iter().zip(self.verdicts()).map(|(sensor, verdict)| {
                let Some(run) = &sensor.free_run else { return verdict };
                let Some(error) = run.rms_error else { return verdict };
                let error = about(error, sensor.unit.as_deref());
                format!(
                    "{}: the free run's RMS error is {error}, over {} readings.",
                    sensor.name, run.scored
                )
            }));
            answer.table(&SETTINGS, self.settings.clone());
            answer.say([format!(
                "This is a count on this log, after a warm-up of {rows} rows, not a certificate."
            )]);
            answer.explain(self.verdicts());
        } else {
            let done = format!("{}: filtered {} rows", self.model, self.rows.read);
            lead_with_innovations(answer, &done, &self.sensors);
            let state = |StateFindings { name, unit, mean, sd }: &StateFindings| {
                vec![name.clone(), estimate(*mean, *sd, unit.as_deref())]
            };
            answer.table(&["state", "last estimate"], self.states.iter().map(state).collect());
            answer.table(&SETTINGS, self.settings.clone());
            answer
                .say(["These are estimates, not a certificate: they take the model to be right."]);
        }
        answer.explain([&self.caveat]);
        answer.close(&[&self.rows], format!("model {}", self.model));
    }

    pub fn page(&self, record: &Record) -> Page {
        let mut page = Page::new(&self.title());
        if self.warm_up.is_none() {
            judge(&mut page, &self.sensors);
        }
        for (verdict, sensor) in
            self.verdicts().zip(&self.sensors).filter(|_| self.warm_up.is_some())
        {
            let follows = sensor
                .free_run
                .as_ref()
                .is_some_and(|run| run.rms_error.is_some_and(|e| e < run.deviation / 2.0));
            page.verdict(if follows { Tone::Good } else { Tone::Caution }, &verdict);
        }
        self.warnings.iter().for_each(|warning| page.verdict(Tone::Caution, warning));
        page.paragraph(&self.caveat);
        page.table(&SETTINGS, self.settings.clone());
        record.draw(&mut page);
        describe_log(&mut page, &self.rows);
        page
    }
}

/// Says what was `done` and whether the innovations look right, and then what is amiss with them.
pub fn lead_with_innovations(answer: &mut Answer, done: &str, sensors: &[SensorFindings]) {
    let (right, doubtful): (Vec<_>, Vec<_>) =
        sensors.iter().partition(|it| it.innovations.look_right());
    let verdict = if doubtful.is_empty() { "look right" } else { "leave doubt" };
    let in_words = |sensor: &SensorFindings| sensor.innovations.in_words(&sensor.name);
    answer.say([format!("{done}, and the innovations {verdict}.")]);
    answer.say(doubtful.into_iter().map(in_words));
    answer.explain(right.into_iter().map(in_words));
}
