//! What the job adds for a filter model. The device cuts the windows, since they depend on what it
//! has learned, and tells the host of each.

mod replay;
mod result;

use std::collections::BTreeMap;

use sdecert_core::learn::Coordinate;
use sdecert_firmware::jobs::monitor::{Learned, Notice};

use super::replay::{Traces, draw_reading};
use super::result::{StateEvidence, StateFindings};
use super::session::{BATCH, Session};
use crate::failure::Result;
use crate::jobs::confused;
use crate::log::{Reader, Row};
use crate::reference::forecast::Posterior;
use replay::{Record, Spool};
pub use result::FilterFindings;

/// What the host keeps of the rows that a new device learned from and certified.
pub struct Lesson {
    spool: Spool,
    /// How many of them came before the stretch.
    learning_rows: u64,
    /// The learner's coordinates after some numbers of rows, which grow by a sixth each time.
    history: BTreeMap<u64, Vec<Coordinate>>,
}

impl Session<'_> {
    /// Streams up to `rows` rows to a new device, whose stretch begins after the first `learning_rows`.
    pub fn learn(
        &mut self,
        reader: &mut Reader,
        [learning_rows, rows]: [u64; 2],
        traces: &mut [Traces],
    ) -> Result<()> {
        let mut lesson = Lesson { spool: Spool::new()?, learning_rows, history: BTreeMap::new() };
        let (mut done, width) = (0, self.model.origins().len());
        self.remote.set_sampling(false)?;
        while done < rows {
            if done == learning_rows {
                self.remote.set_sampling(true)?;
            }
            let stops = [done + done / 6 + 1, done + BATCH as u64, learning_rows, rows];
            let until = stops.into_iter().filter(|&stop| stop > done).min().unwrap_or(rows);
            let batch: Vec<Row> =
                reader.by_ref().take((until - done) as usize).collect::<Result<_>>()?;
            if batch.is_empty() {
                break;
            }
            let (mut bytes, mut records) = (Vec::new(), Vec::new());
            for row in &batch {
                self.encoder.append(&mut bytes, row, |index| row.value(index));
                records.push(Record::new(row, width));
                for (traces, subject) in traces.iter_mut().zip(&self.subjects) {
                    if let Some(value) = row.value(subject.index).filter(|_| done >= learning_rows)
                    {
                        draw_reading(&mut traces.readings, row, Some(value));
                    }
                }
            }
            self.remote.push(&bytes, self.encoder.length(), |at, notice| {
                if let Notice::Window { sensor, window, .. } = notice {
                    records[at].windows.push((sensor.into(), window));
                }
                Ok(())
            })?;
            records.iter().try_for_each(|record| lesson.spool.add(record))?;
            done += batch.len() as u64;
            if lesson.history.last_key_value().is_none_or(|(&last, _)| done > last + last / 6) {
                lesson.history.insert(done, self.remote.learned()?.coordinates.to_vec());
            }
        }
        self.drops.complete = self.remote.windows()?;
        self.lesson = Some(lesson);
        Ok(())
    }

    /// Adds the device's counts to each sensor's findings, and the replays if it was new.
    pub(super) fn count(
        &mut self,
        states: &mut [StateFindings],
        evidence: &mut [StateEvidence],
        posteriors: &[Posterior],
        traces: &mut [Traces],
    ) -> Result<FilterFindings> {
        let learned = self.remote.learned()?;
        for ((subject, state), proof) in self.subjects.iter().zip(&mut *states).zip(evidence) {
            let counted = learned.counted[subject.index].ok_or_else(confused)?;
            let (_, rounding) = self.remote.extent(subject.index)?.unzip();
            result::enter(state, proof, &counted, rounding.map(|rounding| rounding.size.into()));
        }
        let mut findings = FilterFindings::new(self.model, &learned);
        if let Some(Lesson { spool, learning_rows, history }) = self.lesson.take() {
            findings.learning_rows = Some(learning_rows);
            findings.still_moving = self.still_moving(&history, spool.rows(), &learned);
            spool.replay(&self.subjects, states, posteriors, &findings, traces)?;
        }
        Ok(findings)
    }

    /// The physical parameters whose coordinates moved by more than a tenth of their prior's
    /// deviation over about the last quarter of the rows. A heuristic.
    fn still_moving(
        &self,
        history: &BTreeMap<u64, Vec<Coordinate>>,
        rows: u64,
        now: &Learned,
    ) -> Vec<String> {
        let Some((_, before)) = history.range(..=rows - rows / 4).next_back() else {
            return Vec::new();
        };
        let moves = before.iter().zip(&now.coordinates).map(|(a, b)| (a.mean - b.mean).abs());
        let physical = self.subjects.iter().take(1).flat_map(|subject| &subject.parameters);
        physical.zip(moves).filter(|&(_, by)| by > 0.1).map(|(p, _)| p.name.clone()).collect()
    }
}
