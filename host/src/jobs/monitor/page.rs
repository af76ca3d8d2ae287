//! The findings as a page with pictures.

use super::journal::Pictures;
use super::replay::Traces;
use super::result::{Findings, Live};
use super::subject::Subject;
use super::words::{CAVEAT, Described, Words};
use crate::jobs::describe_log;
use crate::output::quantity::at_least;
use crate::output::report::{Axis, Chart, Page, Share, Tone};

/// `pictures` is empty where nothing was watched.
pub fn page(
    subjects: &[Subject],
    findings: &Findings,
    calendar: bool,
    traces: &[Traces],
    pictures: &[Pictures],
) -> Page {
    let mut page = Page::new(&format!(
        "{}: {}",
        findings.run.model,
        if pictures.is_empty() { "certificate" } else { "watch" }
    ));
    findings.run.warnings.iter().for_each(|warning| page.verdict(Tone::Caution, warning));
    findings.fault().iter().for_each(|fault| page.verdict(Tone::Caution, fault));
    for (index, words) in Words::all(subjects, findings).enumerate() {
        let section = Section { words, calendar };
        section.verdicts(&mut page);
        if let Some((live, pictures)) = section.words.state.live.as_ref().zip(pictures.get(index)) {
            section.watch(&mut page, live, pictures);
        }
        section
            .certificate(&mut page, traces.get(index).filter(|traces| !traces.readings.is_empty()));
    }
    if let Some(filter) = &findings.filter {
        page.heading("The filter");
        let (head, rows) = filter.table();
        page.table(&head, rows);
        let facts = [filter.values_in_words(), filter.learning_in_words()];
        facts.iter().flatten().for_each(|paragraph| page.paragraph(paragraph));
    }
    if findings.has_log() {
        describe_log(&mut page, &findings.run.rows);
        findings.windows.to_string().lines().for_each(|line| page.paragraph(line.trim()));
    }
    page.paragraph(&format!("Seed {}.", findings.run.seed));
    page
}

struct Section<'a> {
    words: Words<'a>,
    calendar: bool,
}

impl Section<'_> {
    fn chart(&self, title: &str, axis: &str, unit: Option<&str>) -> Chart {
        Chart::new(title, Axis::time(self.calendar), Axis::new(axis, unit))
    }

    fn error_chart(&self, title: &str) -> Chart {
        let tolerance = self.words.state.tolerance;
        self.chart(title, "error", self.words.subject.unit())
            .level("tolerance", tolerance)
            .level("tolerance", -tolerance)
    }

    fn verdicts(&self, page: &mut Page) {
        let (words, state) = (&self.words, self.words.state);
        if let Some(live) = &state.live
            && let Some(promise) = words.promise(live)
        {
            let mostly = live.vouched.is_some_and(|vouched| 2 * vouched.windows >= live.windows);
            page.verdict(if mostly { Tone::Good } else { Tone::Caution }, &promise);
            words.dispute(live).iter().for_each(|dispute| page.verdict(Tone::Caution, dispute));
        }
        if state.is_unwatched() {
            page.verdict(Tone::Bad, &state.unwatched());
        }
        if let Some(verdict) = state.alarms_in_words() {
            page.verdict(if state.is_well() { Tone::Good } else { Tone::Bad }, &verdict);
        }
        let skill = state.scores().is_some_and(|scores| scores.skill);
        if !skill {
            page.verdict(Tone::Caution, &words.comparison());
        }
        page.verdict(
            if skill && state.hit_rate_at_least >= 0.5 { Tone::Good } else { Tone::Caution },
            &words.headline(),
        );
    }

    fn certificate(&self, page: &mut Page, traces: Option<&Traces>) {
        let (words, state, unit) = (&self.words, self.words.state, self.words.subject.unit());
        page.heading(&format!("Certificate {} for {}", state.certificate, state.name));
        let error = match state.counted {
            Some(_) => "mean capped error, linearised",
            None => "mean capped error",
        };
        page.figures(&[
            ("hit rate", format!("≥ {}", at_least(state.hit_rate_at_least))),
            (error, format!("≤ {}", words.error_bound(state.mean_error_at_most))),
            ("windows covered", state.windows.to_string()),
        ]);
        page.paragraph(&format!("{} {}", words.headline(), words.other_claims()));
        page.paragraph(CAVEAT);
        words.limits().iter().for_each(|limits| page.paragraph(limits));
        let shares = self.shares();
        if !shares.is_empty() {
            page.shares(&format!("Forecasts within {}", words.tolerance()), &shares);
            page.paragraph(&words.comparison());
        }
        if let Some(Traces { readings, forecasts, errors }) = traces {
            let chart = self.chart("The certified windows", &state.name, unit);
            page.chart(chart.readings("reading", readings).line("forecast", forecasts));
            page.chart(
                self.error_chart("Their forecast errors").line("reading − forecast", errors),
            );
        }
        let row = |(name, value, identified): Described| {
            vec![name.to_owned(), value, if identified { "yes" } else { "no" }.to_owned()]
        };
        let head = ["parameter", "certified value", "identified by the data (a heuristic)"];
        page.table(&head, words.parameters().into_iter().map(row).collect());
    }

    fn shares(&self) -> Vec<(&'static str, Share)> {
        let state = self.words.state;
        let Some(scores) = state.scores() else { return Vec::new() };
        let made = Some(Share::Counted(scores.hit_rate));
        let shares = match state.expected_hit_rate_at_least {
            Some(expected) => vec![
                ("made, as counted", made),
                ("expected, at least", Some(Share::AtLeast(expected))),
                (
                    "linearised and drawn, at least",
                    Some(Share::AtLeast(state.drawn_hit_rate_at_least)),
                ),
                (
                    "full model, replayed",
                    state.full_model.map(|full| Share::Counted(full.hit_rate)),
                ),
            ],
            None => vec![
                ("certified, at least", Some(Share::AtLeast(state.hit_rate_at_least))),
                ("replayed", made),
            ],
        };
        let last = ("repeating the last reading", Share::Counted(scores.persistence_hit_rate));
        shares.into_iter().filter_map(|(name, share)| Some((name, share?))).chain([last]).collect()
    }

    fn watch(&self, page: &mut Page, live: &Live, pictures: &Pictures) {
        let (words, state, unit) = (&self.words, self.words.state, self.words.subject.unit());
        page.heading(&format!("Watching {}", state.name));
        let Some(promise) = words.promise(live) else { return page.paragraph(&words.watch(live)) };
        page.paragraph(&format!("{promise} {}", words.guarantee()));
        let promises = self.error_chart("Promises").line("error", &pictures.tracked_errors);
        page.chart(
            promises
                .points("abstained", &pictures.abstained)
                .points("vouched and missed", &pictures.broken),
        );
        page.paragraph(&format!("{} {}", words.watch(live), words.band(live)));
        let marked = |chart: Chart| {
            pictures.alarms.iter().fold(chart, |chart, (kind, marks)| chart.marks(kind, marks))
        };
        let [forecast, tracked] = match words.subject.is_sensor() {
            true => ["forecast made", "learning model"],
            false => ["tracked forecast", "tracked model"],
        };
        let readings = self
            .chart("Readings, forecasts and the live band", &state.name, unit)
            .band("band", &pictures.band);
        page.chart(marked(
            readings.readings("reading", &pictures.readings).line(forecast, &pictures.tracked),
        ));
        let errors = self.error_chart("Forecast errors").band("band", &pictures.error_band);
        page.chart(marked(
            errors
                .line(tracked, &pictures.tracked_errors)
                .line("certified model", &pictures.errors),
        ));
        if let Some(alarms) = &state.alarms {
            // The charts mark them all.
            let rows = alarms.iter().take(100).map(|alarm| {
                let basis = if alarm.guarantee {
                    "bounded, under its condition"
                } else {
                    "not bounded: a heuristic"
                };
                vec![
                    alarm.kind.to_owned(),
                    alarm.row.to_string(),
                    alarm.time.clone(),
                    basis.to_owned(),
                ]
            });
            page.table(
                &[
                    if alarms.len() > 100 { "alarm (first 100)" } else { "alarm" },
                    "row",
                    "time",
                    "false alarms",
                ],
                rows.collect(),
            );
        }

        page.heading(&format!("Drift of {}", state.name));
        words.drift(live).iter().for_each(|drift| page.paragraph(drift));
        page.chart(
            self.chart("Distance from the certified posterior", "W2", Some("tolerances"))
                .line("drift", &pictures.drift)
                .low(),
        );
        for ((trend, series), parameter) in
            live.trends.iter().zip(&pictures.trends).zip(&words.subject.parameters)
        {
            let title = format!(
                "Parameter {}{}",
                trend.name,
                if trend.identified { "" } else { " (not identified at the end)" }
            );
            let chart = self.chart(&title, &trend.name, parameter.unit.as_deref());
            page.chart(chart.line("tracked", series).level("certified", trend.certified).low());
        }
    }
}
