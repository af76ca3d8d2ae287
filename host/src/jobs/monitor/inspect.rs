//! What a saved state holds, with no log.

use sdecert_core::monitor::Phase;
use serde::Serialize;

use super::answer::Parts;
use super::result::Sample;
use super::session::Session;
use super::state::Saved;
use super::{alarms, page};
use crate::failure::{Failure, Result};
use crate::log::Summary;
use crate::output::report::Page;
use crate::output::{Answer, Output, Run};

/// The keys that `inspect` adds to a `result`.
#[derive(Serialize)]
struct Inspected<T> {
    #[serde(flatten)]
    result: T,
    certificates_spent: u32,
    /// Of the open sample.
    sampled_windows: u64,
}

/// The result for a device that has no certificate.
#[derive(Serialize)]
struct Uncertified {
    #[serde(flatten)]
    run: Run<Summary>,
    states: Vec<Named>,
}

#[derive(Serialize)]
struct Named {
    name: String,
    active_alarms: Vec<&'static str>,
}

impl Session<'_> {
    pub fn inspect(mut self, saved: &Saved, output: Output) -> Result<()> {
        let phase = self.restore(saved)?.map_err(|why| {
            Failure::input(format!("{why}; pass the model file that the device was built from"))
        })?;
        let is_current = phase != Phase::Certifying || self.finish_sealed(saved)?;
        let life = self.remote.life()?;
        let states = self.named()?;
        // Not the restored device's count, which a lost stretch raises.
        let (certificates_spent, sampled_windows) =
            (saved.certificates().unwrap_or(life.spent), life.sampled_windows);
        let mut facts = vec![format!(
            "Certificates begun: {certificates_spent}. Windows in the open sample: {sampled_windows}."
        )];
        let alarms =
            Vec::from_iter(states.iter().map(
                |Named { name, active_alarms }| match &active_alarms[..] {
                    [] => format!("No alarm was active on {name} when the state was saved."),
                    active => format!("Active on {name}: {}.", active.join(", ")),
                },
            ));

        if !life.certified {
            let run = Run::new(&self.model.name, self.seed, self.past.warnings, Summary::default());
            let title = format!("{}: no certificate yet", run.model);
            let result = Inspected {
                result: Uncertified { run, states },
                certificates_spent,
                sampled_windows,
            };
            let text = |answer: &mut Answer| {
                answer.say([&format!("{title}.")].into_iter().chain(&alarms).chain(&facts))
            };
            let page = || add(Page::new(&title), &facts, &alarms);
            return output.show(&result, &result.result.run.warnings, text, page);
        }

        let mut findings = self.findings(Summary::default(), &mut [])?;
        self.conclude(&mut findings, Summary::default())?;
        let each = self.subjects.iter().zip(&mut findings.states).zip(states);
        for (((subject, state), named), proof) in each.zip(&mut findings.evidence.states) {
            state.active_alarms = Some(named.active_alarms);
            let mut rows = |audit| self.remote.sample(subject.index, audit, subject.dimension());
            let sample = Sample { fit: rows(false)?, audit: rows(true)? };
            proof.sample = Some(sample).filter(|sample| is_current && !sample.fit.is_empty());
        }
        facts.push(
            match findings.evidence.states.iter().all(|proof| proof.sample.is_some()) {
                true => {
                    "The state holds the certificate's sample, so `verify` can check its --json."
                }
                false => {
                    "The state does not hold the certificate's sample, so `verify` cannot check it."
                }
            }
            .to_owned(),
        );
        let result = Inspected { result: &findings, certificates_spent, sampled_windows };
        let text = |answer: &mut Answer| {
            let parts = Parts { subjects: &self.subjects, findings: &findings };
            parts.verdicts(answer);
            answer.say(&alarms);
            parts.certificates(answer);
            answer.gap();
            answer.say(&facts);
            parts.close(answer);
        };
        let page = || add(page::page(&self.subjects, &findings, false, &[], &[]), &facts, &alarms);
        output.show(&result, &findings.run.warnings, text, page)
    }

    /// False if the fit is left under way.
    fn finish_sealed(&mut self, saved: &Saved) -> Result<bool> {
        let warning = match saved.is_of_version_1() {
            true => "release 0.1.0 began the fit that is under way, so it is left to the device",
            false if self.remote.finish()? => return Ok(true),
            false => "the sealed sample gives no certificate: its fit leaves the range of f32",
        };
        self.past.warnings.push(warning.to_owned());
        Ok(false)
    }

    fn named(&mut self) -> Result<Vec<Named>> {
        let active = self.alarms(None)?;
        let named = self.subjects.iter().zip(active).map(|(subject, active)| Named {
            name: subject.state.name.clone(),
            active_alarms: active.iter().map(|it| alarms::describe(it).0).collect(),
        });
        Ok(named.collect())
    }
}

fn add(mut page: Page, facts: &[String], alarms: &[String]) -> Page {
    page.heading("The saved state");
    facts.iter().chain(alarms).for_each(|fact| page.paragraph(fact));
    page
}
