//! The findings for the terminal: a line for each verdict, and tables of the figures.

use super::result::{Counted, Findings, Live};
use super::subject::Subject;
use super::words::{Described, Words, rms};
use crate::output::Answer;
use crate::output::quantity::{about, at_least, percent};

/// The parts of the answer, which `inspect` and `demo` arrange in their own ways.
pub struct Parts<'a> {
    pub subjects: &'a [Subject<'a>],
    pub findings: &'a Findings,
}

impl Parts<'_> {
    pub fn all(&self, answer: &mut Answer) {
        self.verdicts(answer);
        self.watches(answer);
        self.certificates(answer);
        self.close(answer);
    }

    /// Every state's in one line, and then what is amiss.
    pub fn verdicts(&self, answer: &mut Answer) {
        let each = || Words::all(self.subjects, self.findings);
        answer.verdicts(each().map(|words| words.verdict()));
        let alarmed = each().filter(|words| words.state.is_alarmed());
        answer.say(alarmed.filter_map(|words| words.state.alarms_in_words()));
        answer.say(each().filter_map(|words| words.lack_of_skill()));
        answer.say(self.findings.fault());
    }

    pub fn watches(&self, answer: &mut Answer) {
        for words in Words::all(self.subjects, self.findings) {
            if let Some(live) = words.state.live.as_ref().filter(|live| live.windows > 0) {
                self.heading("Watching", &words, answer);
                words.watch_table(live, answer);
            }
        }
    }

    pub fn certificates(&self, answer: &mut Answer) {
        for words in Words::all(self.subjects, self.findings) {
            self.heading("Certifying", &words, answer);
            words.certificate_tables(answer);
        }
        if let Some(filter) = &self.findings.filter {
            answer.say(filter.learning_in_words());
            let (head, rows) = filter.table();
            answer.table(&head, rows);
            answer.explain(filter.values_in_words());
        }
        answer.explain([self.findings.caveat]);
    }

    pub fn close(&self, answer: &mut Answer) {
        let Findings { run, windows, .. } = self.findings;
        let tallies = [&run.rows as _, windows as _];
        answer.close(if self.findings.has_log() { &tallies } else { &[] }, run);
    }

    /// A lone state needs none.
    fn heading(&self, title: &str, words: &Words, answer: &mut Answer) {
        answer.gap();
        answer.say((self.subjects.len() > 1).then(|| format!("{title} {}:", words.state.name)));
    }
}

impl Words<'_> {
    fn verdict(&self) -> String {
        let name = &self.state.name;
        let Some(live) = &self.state.live else { return format!("{name}: {}", self.claim()) };
        let promise = match live.vouched {
            _ if live.windows == 0 => return self.state.unwatched(),
            Some(vouched) => format!(
                "vouched for {} of {} forecasts, and {} of those missed",
                vouched.windows, live.windows, vouched.misses
            ),
            None => format!("watched {} forecasts", live.windows),
        };
        let alarms = match self.state.alarms.as_ref().map_or(0, Vec::len) {
            0 if self.state.is_alarmed() => "Alarm still active".to_owned(),
            0 => "No alarm".to_owned(),
            1 => "One alarm".to_owned(),
            count => format!("{count} alarms"),
        };
        format!("{name}: {promise}. {alarms}.")
    }

    /// It may be quoted alone, so it names its basis unless it counts forecasts that were made.
    fn claim(&self) -> String {
        let (bound, basis) = match self.state.expected_hit_rate_at_least {
            Some(_) => ("at least", String::new()),
            None if self.state.exact => ("≥", " (in-sample)".to_owned()),
            None => ("≥", format!(" ({} confidence)", self.confidence())),
        };
        format!(
            "{bound} {} of {} forecasts {} ahead were within {}{basis}.",
            at_least(self.state.hit_rate_at_least),
            self.state.windows,
            self.ahead(),
            self.tolerance()
        )
    }

    fn lack_of_skill(&self) -> Option<String> {
        self.state.scores().filter(|scores| !scores.skill).map(|_| {
            format!(
                "The model has no skill on {}: it is not clearly better than the last reading.",
                self.state.name
            )
        })
    }

    fn watch_table(&self, live: &Live, answer: &mut Answer) {
        let of = |hits: u64, windows: u64| {
            (windows, (windows > 0).then(|| hits as f64 / windows as f64))
        };
        let promises = live.vouched.into_iter().flat_map(|vouched| {
            [
                ("vouched", of(vouched.windows - vouched.misses, vouched.windows)),
                ("abstained", of(vouched.abstained_hits, live.windows - vouched.windows)),
            ]
        });
        let all = [
            ("all", live.tracked_hit_rate),
            ("certified model", live.hit_rate),
            ("last reading", live.persistence_hit_rate),
        ];
        let mut head = vec!["watch, counted".to_owned()];
        let [mut counts, mut rates] = ["windows", "hit rate"].map(|title| vec![title.to_owned()]);
        for (title, (windows, rate)) in
            promises.chain(all.map(|(t, rate)| (t, (live.windows, rate))))
        {
            head.push(title.to_owned());
            counts.push(windows.to_string());
            rates.push(rate.map(percent).unwrap_or_default());
        }
        answer.table(&head, vec![counts, rates]);
        answer.say([self.band(live)].into_iter().chain(self.dispute(live)));
        answer.explain(self.promise(live).map(|promise| format!("{promise} {}", self.guarantee())));
        answer.explain([self.watch(live)].into_iter().chain(self.drift(live)));
    }

    fn certificate_tables(&self, answer: &mut Answer) {
        let state = self.state;
        let title = format!("certificate {}", state.certificate);
        answer.say(state.live.as_ref().map(|_| format!("Earlier, {}", self.claim())));
        let mut head = vec![title.as_str(), "certified", "basis", "counted", "last reading"];
        let mut rows = self.statements();
        if state.scores().is_none() {
            head.truncate(3);
            rows.retain(|row| !row[1].is_empty());
        }
        answer.table(&head, rows);
        self.parameter_table(answer);
        answer.say([
            format!("This covers only {}, given their inputs.", self.covered()),
            self.rounding(),
        ]);
        answer.explain([self.headline(), self.other_claims(), self.comparison()]);
        answer.explain(self.limits());
    }

    /// Each row is a figure's name, its bound, what that rests on, its count and the last reading's.
    fn statements(&self) -> Vec<Vec<String>> {
        let (state, unit) = (self.state, self.subject.unit());
        let confidence = format!("{} confidence", self.confidence());
        let sampled = if state.exact { "in-sample count" } else { &confidence };
        let row = |name: &str, bound: Option<(String, &str)>, counts: Option<[String; 2]>| {
            let (bound, basis) = bound.unwrap_or_default();
            [[name.to_owned(), bound, basis.to_owned()].as_slice(), &counts.unwrap_or_default()]
                .concat()
        };
        let rate = |share, basis| Some((format!("≥ {}", at_least(share)), basis));
        let alone = |count: String| [count, String::new()];

        let scores = state.scores();
        let hits = scores.map(|it| [it.hit_rate, it.persistence_hit_rate].map(percent));
        let errors =
            |it: Counted| [it.mean_error, it.persistence_mean_error].map(|e| about(e, unit));
        let squares =
            scores.map(|it| [it.rms_error, it.persistence_rms_error].map(|e| rms(e, unit)));
        let drawn = |name| {
            let count = state.replay.and_then(|replay| replay.drawn_hit_rate).map(percent);
            row(name, rate(state.drawn_hit_rate_at_least, sampled), count.map(alone))
        };
        let error = Some((format!("≤ {}", self.error_bound(state.mean_error_at_most)), sampled));
        match state.expected_hit_rate_at_least {
            None => vec![
                row("hit rate", rate(state.hit_rate_at_least, sampled), hits),
                drawn("drawn hit rate"),
                row("mean capped error", error, scores.map(errors)),
                row("RMS error", None, squares),
            ],
            Some(expected) => vec![
                row("hit rate", rate(state.hit_rate_at_least, "exact count"), hits),
                row("expected hit rate", rate(expected, &confidence), None),
                row("mean capped error", None, scores.map(errors)),
                row("RMS error", None, squares),
                row("if linearised:", None, None),
                drawn("  drawn hit rate"),
                row(
                    "  mean capped error",
                    error,
                    state.replay.map(|it| alone(about(it.mean_error, unit))),
                ),
            ],
        }
    }

    fn parameter_table(&self, answer: &mut Answer) {
        let mut columns = vec![self.parameters()];
        columns.extend(self.tracked().filter(|tracked| !tracked.is_empty()));
        let cell = |(_, value, identified): &Described| {
            format!("{value}{}", if *identified { "" } else { " *" })
        };
        let row = |(index, (name, ..)): (usize, &Described)| {
            let values = columns.iter().map(|column| cell(&column[index]));
            [name.to_string()].into_iter().chain(values).collect()
        };
        let head = &["parameter", "fitted", "tracked now"][..=columns.len()];
        answer.table(head, columns[0].iter().enumerate().map(row).collect());
        let loose = columns.iter().flatten().any(|(.., identified)| !identified);
        answer.say(loose.then_some("* is not identified by the data (a heuristic)."));
    }
}
