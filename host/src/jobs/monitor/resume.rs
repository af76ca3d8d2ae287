//! Going on from saved state, and saying what an update of the model has cost.

use sdecert_core::monitor::{Change, Discarded, Phase};
use sdecert_firmware::jobs::monitor::Life;

use super::session::Session;
use super::state::Saved;
use crate::failure::{Failure, Result};
use crate::model;

/// What a run takes over from saved state.
pub enum Resumed {
    /// Only the count of certificates, for this reason.
    Count(String),
    Commissioning,
    Watching,
}

/// What a result must say of the runs before it.
#[derive(Default)]
pub struct Past {
    pub warnings: Vec<String>,
    /// Those of another model.
    pub certificates: Option<u32>,
    /// The lowest that was ever set, if that is not the model's.
    pub confidence: Option<f64>,
}

impl Session<'_> {
    /// Finishes any fit that was under way, and then gives the device its own `seed` if it has another.
    pub fn resume(&mut self, saved: &Saved, seed: Option<u64>) -> Result<Resumed> {
        let phase = match self.restore(saved)? {
            Ok(phase) => phase,
            Err(why) => return Ok(Resumed::Count(why)),
        };
        if phase == Phase::Certifying {
            self.remote.finish()?;
        }
        if let Some(seed) = seed.filter(|&seed| seed != self.seed) {
            self.remote.reseed(seed)?;
            self.seed = seed;
        }
        let life = self.remote.life()?;
        if phase != Phase::Certifying {
            self.note_abandoned(saved.certificates().unwrap_or(life.spent), life.spent);
        }
        Ok(match life.status.phase {
            Phase::Watching => Resumed::Watching,
            _ => Resumed::Commissioning,
        })
    }

    /// Samples from here on, even if the state was paused; if `afresh`, without what it had sampled.
    pub fn sample(&mut self, afresh: bool) -> Result<()> {
        if afresh {
            let before = self.remote.life()?.spent;
            self.remote.set_sampling(false)?;
            let after = self.remote.life()?.spent;
            self.note_abandoned(before, after);
        }
        self.remote.set_sampling(true)
    }

    /// Given the count of certificates before and after a sample was given up.
    fn note_abandoned(&mut self, before: u32, after: u32) {
        self.past.warnings.extend((after > before).then(|| {
            format!("the open stretch is abandoned, which spends the number of certificate {after}")
        }));
    }

    /// The device's phase, or why it has kept only the count of certificates.
    pub(super) fn restore(&mut self, saved: &Saved) -> Result<std::result::Result<Phase, String>> {
        let restored = self.remote.restore(&saved.bytes);
        let refusal = match restored {
            Err(Failure::Input(why)) => Some(why),
            other => other.map(|_| None)?,
        };
        let Life { status, spent, joint_delta, discarded, .. } = self.remote.life()?;
        if let Some(why) = refusal.filter(|_| discarded.everything.is_none()) {
            return Err(saved.refused(&why));
        }
        self.lower_confidence(joint_delta);
        let path = saved.path.display();
        let Some(change) = discarded.everything else {
            let losses = losses(discarded, saved.is_of_version_1());
            self.past.warnings.extend(losses.map(|loss| format!("{path} {loss}")));
            (self.seed, self.restored) = (status.seed, Some(self.remote.windows()?));
            return Ok(Ok(status.phase));
        };
        let what = match change {
            Change::Tolerance => "another tolerance",
            Change::Confidence => "a lower confidence",
            _ => "other equations or settings",
        };
        let why = format!("{path} was saved by a model with {what}");
        let unknown = "; it does not tell its confidence, which is taken to be this model's";
        self.past.certificates = Some(spent);
        self.past.warnings.push(format!(
            "{why}, so its certificates, its sample and all that it had learned are dropped, and \
             only its count of {spent} is kept{}",
            if saved.is_of_version_1() { unknown } else { "" }
        ));
        Ok(Err(why))
    }

    fn lower_confidence(&mut self, joint_delta: f32) {
        let own = self.subjects[0].confidence;
        if joint_delta <= model::delta(own) {
            return;
        }
        // The shortest decimal that was compiled to this δ, or else one just below.
        let below = |digits| {
            let scale = 10f64.powi(digits);
            ((1.0 - f64::from(joint_delta)) * scale).floor() / scale
        };
        let written = (1..12).map(below).find(|&it| model::delta(it) <= joint_delta);
        let lowest = written.unwrap_or(below(12));
        self.subjects.iter_mut().for_each(|subject| subject.confidence = lowest);
        self.past.confidence = Some(lowest);
        self.past.warnings.push(format!(
            "this device once had `confidence = {lowest}`, so its certificates hold together with \
             that confidence, and not with the model's {own}"
        ));
    }
}

fn losses(discarded: Discarded, version_1: bool) -> impl Iterator<Item = &'static str> {
    let losses = [
        (
            discarded.live_interval && !version_1,
            "was saved with another `coverage`, so the band and the promise start a new interval",
        ),
        (
            discarded.degraded_score,
            "was saved with another `block` or `run_length`, so the score of `degraded` starts again",
        ),
    ];
    losses.into_iter().filter_map(|(lost, text)| lost.then_some(text))
}
