//! The findings in plain sentences, for the terminal and for the page.

use super::filtering;
use super::promise::EXCESS;
use super::result::{Findings, Live, StateFindings};
use super::subject::Subject;
use crate::output::layout::wrap;
use crate::output::quantity::{
    about, at_least, at_most, duration, exactly, in_full, lead, percent,
};
use crate::reference::forecast::CAP;

pub const LIMITS: &str = "A certificate is about those windows, given their inputs. It says nothing of later or dropped \
                          windows, nor of the true parameters.";

/// A parameter's name and value, and whether the data pin it down.
pub type Described<'a> = (&'a str, String, bool);

/// One state's findings.
pub struct Words<'a> {
    pub subject: &'a Subject<'a>,
    pub state: &'a StateFindings,
}

impl<'a> Words<'a> {
    pub fn all(subjects: &'a [Subject], findings: &'a Findings) -> impl Iterator<Item = Self> {
        subjects.iter().zip(&findings.states).map(|(subject, state)| Self { subject, state })
    }

    pub fn tolerance(&self) -> String {
        format!("±{}", exactly(self.state.tolerance, self.subject.unit()))
    }

    /// A bound on a mean capped error, which rounding need not push past the cap.
    pub fn error_bound(&self, bound: f64) -> String {
        let (cap, unit) = (CAP * self.state.tolerance, self.subject.unit());
        if bound < cap { at_most(bound, unit) } else { exactly(cap, unit) }
    }

    /// The main claim, whole.
    pub fn headline(&self) -> String {
        let Self { subject: Subject { model, .. }, state } = self;
        let settings = model.forecast.expect("a model with findings has a [forecast]");
        let nominal = model.time.period * f64::from(settings.horizon);
        let ahead = match state.span {
            Some(span) => lead(nominal, span),
            None => format!("nominally {}", duration(nominal)),
        };
        let which = match state.first_window {
            0 if state.live.is_some() => {
                format!("the device's first {} complete windows", state.windows)
            }
            0 => format!("all {} complete windows", state.windows),
            before => format!(
                "the device's complete windows {} to {}",
                before + 1,
                before + state.windows
            ),
        };
        let claim = format!(
            "Forecasts of {} {ahead} ahead were within {} on at least {} of {which}.",
            state.name,
            self.tolerance(),
            at_least(state.hit_rate_at_least),
        );
        if state.counted.is_some() {
            return format!("{claim} {}", self.count_basis());
        }
        let basis = if state.count.is_some_and(|count| count.sure_hits == count.model.hits)
            && state.exact
        {
            "That is an exact count, on the very windows that the model was fitted to".to_owned()
        } else if state.exact {
            "That is a count on the very windows that the model was fitted to, in which any that f32 leaves in doubt is \
             a miss"
                .to_owned()
        } else {
            format!("That holds with {} confidence", self.confidence())
        };
        format!("{claim} {basis}. {}", self.rounding())
    }

    pub fn confidence(&self) -> String {
        setting(self.subject.confidence)
    }

    fn rounding(&self) -> String {
        let state = self.state;
        let Some(rounding) = state.rounding else {
            let unknown = match state.span {
                Some(_) => "what rounding to f32 adds to the tolerance",
                None => {
                    "how long those windows really were, nor what rounding to f32 adds to the tolerance"
                }
            };
            return format!("The saved state does not tell {unknown}.");
        };
        format!(
            "{} to f32 adds up to {} to the tolerance and the mean error.",
            if state.count.is_some() { "Rounding" } else { "By the device's estimate, rounding" },
            at_most(rounding, self.subject.unit())
        )
    }

    pub fn other_claims(&self) -> String {
        let (state, unit) = (self.state, self.subject.unit());
        if let Some(expected) = state.expected_hit_rate_at_least {
            return self.claims_beside_the_count(expected);
        }
        let theorem_9 = state.theorem_9_drawn_mean_error_at_most.map_or(String::new(), |bound| {
            let vacuous = if bound >= CAP * state.tolerance { ", which says nothing" } else { "" };
            format!(
                " (for its capped error, Theorem 9 of Haddouche and Guedj gives {}{vacuous})",
                at_most(bound, unit)
            )
        });
        format!(
            "Their mean capped error was at most {}, counting each as {} or less. A forecast drawn from the posterior hit at \
             least {}{theorem_9}.{}",
            self.error_bound(state.mean_error_at_most),
            exactly(CAP * state.tolerance, unit),
            at_least(state.drawn_hit_rate_at_least),
            if state.exact { "" } else { " The confidence covers all three claims at once." },
        )
    }

    fn describe(&self, values: impl Iterator<Item = (f64, bool)>) -> Vec<Described<'a>> {
        let values = self.subject.parameters.iter().zip(values);
        values
            .map(|(p, (x, known))| (p.name.as_str(), in_full(x, p.unit.as_deref()), known))
            .collect()
    }

    pub fn parameters(&self) -> Vec<Described<'a>> {
        self.describe(self.state.parameters.iter().map(|(name, value)| {
            (value.as_f64().unwrap_or(f64::NAN), !self.state.unidentified.contains(name))
        }))
    }

    pub fn skill(has_skill: bool) -> &'static str {
        match has_skill {
            true => "The model has skill, by its capped error.",
            false => {
                "The model has no skill: its capped error is not clearly below the last reading's."
            }
        }
    }

    pub fn comparison(&self) -> String {
        if let Some(counted) = &self.state.counted {
            return self.counted_comparison(counted);
        }
        let Some(replay) = self.state.replay else {
            return "These windows cannot be replayed, so the model is not compared with repeating the last reading.".to_owned();
        };
        let unit = self.subject.unit();
        format!(
            "{} Replayed over those windows, it hit {}, with a mean capped error of {} and an uncapped RMS error of {}; \
             repeating the last reading hit {}, with {} and {}.",
            Self::skill(replay.skill),
            percent(replay.hit_rate),
            about(replay.mean_error, unit),
            rms(replay.rms_error, unit),
            percent(replay.persistence_hit_rate),
            about(replay.persistence_mean_error, unit),
            rms(replay.persistence_rms_error, unit),
        )
    }

    /// The counts of the watch, and the band.
    pub fn watch(&self, live: &Live) -> String {
        if live.windows == 0 {
            return "No complete window was left to watch.".to_owned();
        }
        let share = |share: Option<f64>| percent(share.unwrap_or(0.0));
        let width = live
            .median_half_width
            .map_or("infinite".to_owned(), |x| format!("±{}", about(x, self.subject.unit())));
        let tracked = if self.subject.is_sensor() { "learning one" } else { "tracked one" };
        format!(
            "Over {} watched windows, counted and not certified, the certified model hit {}, the {tracked} {} and the \
             last reading {}. The live band, which misses at most {} of the windows of any stretch plus {EXCESS}, held {} and \
             was typically {width}; it gave no forecast on {}. {} of the windows were outside the certified envelope.",
            live.windows,
            share(live.hit_rate),
            share(live.tracked_hit_rate),
            share(live.persistence_hit_rate),
            self.allowance(1.0),
            share(live.band_coverage),
            share(live.no_forecast),
            share(live.outside_envelope),
        )
    }

    pub fn drift(&self, live: &Live) -> Option<String> {
        let bound = live.tracked_mean_error_at_most.map_or(String::new(), |bound| {
            format!(
                "; on the certified windows, as rounded to f32, its mean capped error would be at most {}",
                self.error_bound(bound)
            )
        });
        let drift = about(live.drift?, None);
        Some(format!("The tracked model has drifted by {drift} tolerances (a heuristic){bound}."))
    }

    pub fn limits(&self) -> Option<String> {
        self.state.alarm_limits.map(|limits| limits.sentence(self.subject))
    }

    fn paragraphs(&self) -> Vec<String> {
        let mut paragraphs = vec![self.headline(), self.other_claims()];
        paragraphs.extend(list("Parameters", self.parameters()));
        paragraphs.push(self.comparison());
        paragraphs.extend(self.limits());
        if let Some(live) = &self.state.live {
            paragraphs.extend([String::new(), self.watch(live)]);
            paragraphs.extend(self.drift(live));
            let tracked = live.trends.iter().map(|trend| (trend.tracked, trend.identified));
            paragraphs.extend(list("Tracked now", self.describe(tracked)));
        }
        paragraphs
    }
}

/// Everything, for the terminal.
pub fn text(subjects: &[Subject], findings: &Findings) -> String {
    let mut lines = Vec::new();
    for words in Words::all(subjects, findings) {
        let Some(live) = &words.state.live else { continue };
        lines.push(format!("{}: watch of {}", findings.run.model, words.state.name));
        let promise = words.promise(live).map(|promise| format!("{promise} {}", words.guarantee()));
        lines.extend(promise.iter().chain(&words.state.verdict()).map(|text| wrap(text, "  ")));
        lines.push(String::new());
    }
    for words in Words::all(subjects, findings) {
        lines.push(format!(
            "{}: certificate {} for {}",
            findings.run.model, words.state.certificate, words.state.name
        ));
        lines.extend(words.paragraphs().iter().map(|paragraph| wrap(paragraph, "  ")));
        lines.push(String::new());
    }
    let estimates = findings.filter.iter().flat_map(filtering::estimates);
    lines.extend(estimates.map(|paragraph| wrap(&paragraph, "")));
    lines.extend(findings.injected.iter().map(|fault| format!("The fault {fault} was injected.")));
    lines.push(wrap(LIMITS, ""));
    if findings.has_log() {
        lines.extend([findings.run.rows.to_string(), findings.windows.to_string()]);
    }
    lines.push(format!("seed {}", findings.run.seed));
    lines.join("\n")
}

/// A promised share, with all its digits: rounding could promise more.
fn setting(share: f64) -> String {
    exactly(100.0 * share, None) + "%"
}

pub fn rms(error: Option<f64>, unit: Option<&str>) -> String {
    error.map_or("no finite size".to_owned(), |error| about(error, unit))
}

pub fn list(title: &str, values: Vec<Described>) -> Option<String> {
    let item = |(name, value, identified)| {
        format!("{name} = {value}{}", if identified { "" } else { " (not identified)" })
    };
    let items: Vec<_> = values.into_iter().map(item).collect();
    (!items.is_empty()).then(|| format!("{title}: {}.", items.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_share_is_rounded_into_a_stronger_statement() {
        assert_eq!([setting(0.9), setting(0.9875)], ["90%", "98.75%"]);
    }
}
