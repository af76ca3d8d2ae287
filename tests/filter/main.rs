//! Models with hidden states: the filter, the learner, their monitor, `filter`, `fit` and free runs.

mod alarms;
mod blob;
mod certify;
mod command;
mod fit;
mod kalman;
mod learner;
mod life;
mod measured;
mod mistakes;
mod plants;
mod reference;
mod validity;

use std::path::PathBuf;

use sdecert::internals::model;
use sdecert_core::blob::{Blob, Equations};
use tempfile::TempDir;

/// One of the examples in `models/filter/`.
fn example(name: &str) -> String {
    std::fs::read_to_string(sdecert_tests::model(&format!("filter/{name}"))).unwrap()
}

#[track_caller]
fn blob(text: &str) -> Vec<u8> {
    let blob = model::parse("m.toml", text).and_then(|model| model.equations("")?.blob());
    blob.unwrap_or_else(|failure| panic!("{failure}"))
}

#[track_caller]
fn compiled<const N: usize>(text: &str) -> Equations<Vec<u8>, N> {
    Blob::parse(blob(text)).unwrap().equations().unwrap()
}

/// Writes a model file and a log into a new folder.
fn files(model: &str, log: &str) -> (TempDir, PathBuf, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let [model, log] = [("m.toml", model), ("log.csv", log)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    (folder, model, log)
}

/// A column of a CSV that we wrote. An empty cell is NaN.
fn column(csv: &str, name: &str) -> Vec<f64> {
    let mut lines = csv.lines().map(|line| line.split(','));
    let index = lines.next().unwrap().position(|heading| heading == name).expect(name);
    lines.map(|mut cells| cells.nth(index).unwrap().parse().unwrap_or(f64::NAN)).collect()
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in:\n{message}");
    }
}
