//! `--report`: the result as a page, with the path drawn over the log.

use super::cut::Cut;
use super::replay::Line;
use super::result::{Findings, Instants, Replay, WindowFindings};
use super::session::Fitted;
use super::setup::Setup;
use super::words;
use crate::jobs::describe_log;
use crate::output::quantity::at_least;
use crate::output::report::{Axis, Chart, Page, Series, Share, Tone};

/// The page's table lists no more windows than this.
const LISTED: usize = 200;

/// What is drawn of each state, in bounded memory.
pub struct Pictures {
    /// Over many windows the readings hide the path, so the first is drawn alone too.
    first: Vec<Traces>,
    all: Vec<Traces>,
    starts: Vec<f64>,
}

#[derive(Default)]
struct Traces {
    band: Series,
    path: Series,
    log: Series,
    lines: Series,
    wakes: Series,
}

impl Pictures {
    pub fn new(setup: &Setup) -> Self {
        let blanks = || setup.model.states.iter().map(|_| Traces::default()).collect();
        Self { first: blanks(), all: blanks(), starts: Vec::new() }
    }

    pub fn add(&mut self, setup: &Setup, cut: &Cut, fitted: &Fitted) {
        for state in 0..self.all.len() {
            self.all[state].add(setup, state, cut, fitted);
            if self.starts.is_empty() {
                self.first[state].add(setup, state, cut, fitted);
            }
        }
        self.starts.push(cut.seconds(0));
    }

    pub fn page(&self, setup: &Setup, findings: &Findings, calendar: bool) -> Page {
        let mut page = Page::new(&format!("{}: reconstruction", findings.run.model));
        let certified = |rate: fn(&WindowFindings) -> Option<f64>| {
            words::mean(findings.windows.iter().filter_map(rate))
        };
        let (mean, drawn) =
            (certified(|w| w.hit_rate_at_least), certified(|w| w.drawn_hit_rate_at_least));
        let tone = if mean.is_some_and(|rate| rate >= 0.5) { Tone::Good } else { Tone::Caution };
        page.verdict(
            tone,
            &[words::claims(findings), words::conditions(findings)].concat().join(" "),
        );
        for warning in &findings.run.warnings {
            page.verdict(Tone::Caution, warning);
        }
        let figures =
            [("mean path, average certificate", mean), ("drawn path, average certificate", drawn)];
        let figures = figures.map(|(name, rate)| Some((name, format!("≥ {}", at_least(rate?)))));
        page.figures(&figures.into_iter().flatten().collect::<Vec<_>>());
        page.paragraph(
            &[words::scope(setup, findings), words::comparison(findings)].concat().join(" "),
        );

        let replayed = |rate: fn(&Replay) -> _| words::replayed(findings, rate).map(Share::Counted);
        let shares = [
            ("mean path, certified at least", mean.map(Share::AtLeast)),
            ("mean path, replayed", replayed(|r| Some(r.hit_rate))),
            ("straight lines, replayed", replayed(|r| Some(r.interpolation_hit_rate))),
            ("drawn path, certified at least", drawn.map(Share::AtLeast)),
            ("drawn path, replayed", replayed(|r| r.drawn_hit_rate)),
        ];
        let shares: Vec<_> =
            shares.into_iter().filter_map(|(name, share)| Some((name, share?))).collect();
        if !shares.is_empty() {
            page.shares("Hits, averaged over the windows", &shares);
        }

        let several = findings.windows.len() > 1;
        page.heading(if several { "The first window" } else { "The path" });
        page.paragraph("The band is the model's opinion of its own error. It is not certified.");
        for (state, traces) in setup.model.states.iter().zip(&self.first) {
            let chart = traces.chart(state, calendar);
            page.chart(
                chart.line("straight lines", &traces.lines).points("fit's readings", &traces.wakes),
            );
        }
        if several {
            page.heading("All windows");
            for (state, traces) in setup.model.states.iter().zip(&self.all) {
                page.chart(traces.chart(state, calendar));
            }
            if mean.is_some() {
                page.chart(self.rates(findings, calendar));
            }
        }
        let (head, mut rows) = words::table(findings, true);
        page.heading(&match rows.len() {
            ..=LISTED => "Window by window".to_owned(),
            count => format!("The first {LISTED} of {count} windows"),
        });
        rows.truncate(LISTED);
        page.table(&head, rows);
        describe_log(&mut page, &findings.run.rows);
        page.paragraph(&format!("Seed {}.", findings.run.seed));
        page
    }

    fn rates(&self, findings: &Findings, calendar: bool) -> Chart {
        let series = |rate: fn(&WindowFindings) -> Option<f64>| {
            let mut series = Series::default();
            for (start, window) in self.starts.iter().zip(&findings.windows) {
                series.push(*start, rate(window).map_or(f64::NAN, |rate| 100.0 * rate));
            }
            series
        };
        Chart::new("Hits of the mean path", Axis::time(calendar), Axis::new("hits", Some("%")))
            .points("certified, at least", &series(|window| window.hit_rate_at_least))
            .points("replayed", &series(|window| Some(window.replay.as_ref()?.hit_rate)))
    }
}

impl Traces {
    fn add(&mut self, setup: &Setup, state: usize, cut: &Cut, Fitted { law, readings }: &Fitted) {
        if cut.idle > 0 {
            [&mut self.band, &mut self.path, &mut self.log].into_iter().for_each(Series::gap);
        }
        for step in 0..law.steps() {
            let (mean, spread) = (law.mean(step, state), f64::from(law.deviation(step, state)));
            self.path.push(cut.seconds(step), mean);
            self.band.push_range(cut.seconds(step), mean - 2.0 * spread, mean + 2.0 * spread);
        }
        let Some(channel) = setup.channels.iter().position(|&index| index == state) else { return };
        let line = Line::through(cut, readings, channel);
        let origin = setup.model.states[state].origin;
        for (step, values) in readings {
            self.wakes
                .push(cut.seconds(*step), origin + values[channel].map_or(f64::NAN, f64::from));
            self.lines.push(cut.seconds(*step), line.at(*step).unwrap_or(f64::NAN));
        }
        for (_, row) in cut.rows.iter().filter(|_| setup.instants == Instants::Drawn) {
            self.log.push(row.seconds(), row.value(channel).unwrap_or(f64::NAN));
        }
    }

    fn chart(&self, state: &crate::model::State, calendar: bool) -> Chart {
        Chart::new(&state.name, Axis::time(calendar), Axis::new(&state.name, state.unit.as_deref()))
            .band("± 2 standard deviations", &self.band)
            .readings("log", &self.log)
            .line("mean path", &self.path)
    }
}
