//! The findings in plain sentences, for `--verbose` and for the page.

use super::filtering::FilterFindings;
use super::promise::EXCESS;
use super::result::{Findings, Live, StateFindings};
use super::subject::Subject;
use crate::output::quantity::{
    about, at_least, at_most, duration, estimate, exactly, in_full, lead, percent,
};
use crate::reference::forecast::CAP;

pub const CAVEAT: &str = "A certificate is about its own windows, given their inputs. It says nothing of later or dropped \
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

    /// How far ahead the forecasts were.
    pub fn ahead(&self) -> String {
        let model = self.subject.model;
        let settings = model.forecast.expect("a model with findings has a [forecast]");
        let nominal = model.time.period * f64::from(settings.horizon);
        match self.state.span {
            Some(span) => lead(nominal, span),
            None => format!("nominally {}", duration(nominal)),
        }
    }

    pub fn covered(&self) -> String {
        let StateFindings { first_window, windows, .. } = self.state;
        format!("the device's complete windows {} to {}", first_window + 1, first_window + windows)
    }

    /// The main claim, whole.
    pub fn headline(&self) -> String {
        let state = self.state;
        let is_sure = state.count.is_some_and(|count| count.sure_hits == count.model.hits);
        let basis = if state.counted.is_some() {
            "That is an exact count of the forecasts that the device made as it went"
        } else if state.exact && is_sure {
            "That is an exact count, on the very windows that the model was fitted to"
        } else if state.exact {
            "That is a count on the very windows that the model was fitted to, in which any that f32 leaves in doubt is \
             a miss"
        } else {
            &format!("That holds with {} confidence", self.confidence())
        };
        format!(
            "Forecasts of {} {} ahead were within {} on at least {} of {}. {basis}. {}",
            state.name,
            self.ahead(),
            self.tolerance(),
            at_least(state.hit_rate_at_least),
            self.covered(),
            self.rounding()
        )
    }

    pub fn confidence(&self) -> String {
        setting(self.subject.confidence)
    }

    pub fn rounding(&self) -> String {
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
        let is_known = state.scores().is_some();
        format!(
            "{} to f32 adds up to {} to the tolerance and the mean error.",
            if is_known { "Rounding" } else { "By the device's estimate, rounding" },
            at_most(rounding, self.subject.unit())
        )
    }

    pub fn other_claims(&self) -> String {
        let (state, unit) = (self.state, self.subject.unit());
        let drawn = at_least(state.drawn_hit_rate_at_least);
        let error = format!(
            "mean capped error was at most {}, counting each as {} or less",
            self.error_bound(state.mean_error_at_most),
            exactly(CAP * state.tolerance, unit)
        );
        if let Some(expected) = state.expected_hit_rate_at_least {
            let (which, others) = match state.exact {
                true => (
                    "The first claim holds",
                    "; the other two are counts, on the very windows that the posterior was fitted to",
                ),
                false => ("All three hold at once", ""),
            };
            return format!(
                "Their chance of a hit, each given its past, averaged at least {}. Two more claims cover the forecaster \
                 linearised about the running estimate, and not the full model: drawn from the certified posterior it hit \
                 at least {drawn}, and at the posterior's mean its {error}. {which} with {} confidence{others}.",
                at_least(expected),
                self.confidence(),
            );
        }
        let theorem_9 = state.theorem_9_drawn_mean_error_at_most.map_or(String::new(), |bound| {
            let vacuous = if bound >= CAP * state.tolerance { ", which says nothing" } else { "" };
            format!(
                " (for its capped error, Theorem 9 of Haddouche and Guedj gives {}{vacuous})",
                at_most(bound, unit)
            )
        });
        format!(
            "Their {error}. A forecast drawn from the posterior hit at least {drawn}{theorem_9}.{}",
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

    /// The parameters at the end of a watch.
    pub fn tracked(&self) -> Option<Vec<Described<'a>>> {
        let trends = self.state.live.as_ref()?.trends.iter();
        Some(self.describe(trends.map(|trend| (trend.tracked, trend.identified))))
    }

    pub fn comparison(&self) -> String {
        let (state, unit) = (self.state, self.subject.unit());
        let Some(scores) = state.scores() else {
            return "These windows cannot be replayed, so the model is not compared with repeating the last reading.".to_owned();
        };
        let replays = state.replay.zip(state.full_model).map(|(linearised, full)| {
            format!(
                " Replayed at the posterior's mean, the linearised forecaster hit {}, and the full model, with those \
                 parameters held fixed, {}.",
                percent(linearised.hit_rate),
                percent(full.hit_rate)
            )
        });
        format!(
            "The model has {}. {} hit {}, with a mean capped error of {} and an uncapped RMS error of {}; repeating the \
             last reading hit {}, with {} and {}.{}",
            match scores.skill {
                true => "skill, by its capped error",
                false => "no skill: its capped error is not clearly below the last reading's",
            },
            if state.counted.is_some() {
                "The forecasts made"
            } else {
                "Replayed over those windows, it"
            },
            percent(scores.hit_rate),
            about(scores.mean_error, unit),
            rms(scores.rms_error, unit),
            percent(scores.persistence_hit_rate),
            about(scores.persistence_mean_error, unit),
            rms(scores.persistence_rms_error, unit),
            replays.unwrap_or_default(),
        )
    }

    /// The counts of the watch, and the band's guarantee.
    pub fn watch(&self, live: &Live) -> String {
        if live.windows == 0 {
            return "No complete window was left to watch.".to_owned();
        }
        let share = |share: Option<f64>| percent(share.unwrap_or(0.0));
        let tracked = if self.subject.is_sensor() { "learning one" } else { "tracked one" };
        format!(
            "Over {} watched windows, counted and not certified, the certified model hit {}, the {tracked} {} and the \
             last reading {}. {} of them were outside the certified envelope. The live band misses at most {} of the \
             windows of any stretch, plus {EXCESS}.",
            live.windows,
            share(live.hit_rate),
            share(live.tracked_hit_rate),
            share(live.persistence_hit_rate),
            share(live.outside_envelope),
            self.allowance(1.0),
        )
    }

    pub fn band(&self, live: &Live) -> String {
        let width = live.median_half_width.map(|x| format!("±{}", about(x, self.subject.unit())));
        let silent = live.no_forecast.filter(|&share| share > 0.0);
        format!(
            "The live band held on {} of the windows, and was typically {}{}.",
            percent(live.band_coverage.unwrap_or(0.0)),
            width.as_deref().unwrap_or("infinite"),
            silent.map_or(String::new(), |share| format!(
                "; it gave no forecast on {}",
                percent(share)
            )),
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
}

impl FilterFindings {
    pub fn learning_in_words(&self) -> Option<String> {
        let rows = self.learning_rows.filter(|&rows| rows > 0)?;
        Some(format!("The first {rows} rows served only for learning."))
    }

    /// The headings and the rows.
    pub fn table(&self) -> ([&str; 2], Vec<Vec<String>>) {
        let rows = self.states.iter().map(|state| {
            vec![state.name.clone(), estimate(state.value, state.sd, state.unit.as_deref())]
        });
        (["state", "last estimate, not certified"], rows.collect())
    }

    pub fn values_in_words(&self) -> Option<String> {
        let values = self.learned.iter().map(|learned| {
            let doubt = if learned.identified { "" } else { " (not identified)" };
            format!("{} = {}{doubt}", learned.name, about(learned.value, learned.unit.as_deref()))
        });
        let values = values.reduce(|all, next| format!("{all}, {next}"))?;
        Some(format!("The learner's last values: {values}."))
    }
}

/// A promised share, with all its digits: rounding could promise more.
fn setting(share: f64) -> String {
    exactly(100.0 * share, None) + "%"
}

pub fn rms(error: Option<f64>, unit: Option<&str>) -> String {
    error.map_or("no finite size".to_owned(), |error| about(error, unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_share_is_rounded_into_a_stronger_statement() {
        assert_eq!([setting(0.9), setting(0.9875)], ["90%", "98.75%"]);
    }
}
