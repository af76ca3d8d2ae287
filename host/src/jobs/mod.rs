//! The host's end of each of the device's jobs. Each has a `session` that drives the `remote` job,
//! a `result` to give as JSON, in `words` or as a `page`, and a `check` of any certificate in it. `fit`
//! alone needs no device.

mod encoder;
pub mod filter;
pub mod fit;
mod list;
mod mirror;
pub mod monitor;
pub mod reconstruct;

pub use encoder::Encoder;
pub use mirror::Mirror;

use crate::failure::Failure;
use crate::log;
use crate::output::report::Page;

/// What a check calls the model in the evidence, and so its name if it gives none.
const UNNAMED: &str = "the model in the evidence";

/// The objections whose condition does not hold.
fn failed<const N: usize>(checks: [(bool, &str); N]) -> Vec<String> {
    checks.iter().filter(|(holds, _)| !holds).map(|(_, why)| (*why).to_owned()).collect()
}

/// Adds a section on what the log held.
fn describe_log(page: &mut Page, summary: &log::Summary) {
    page.warnings(&summary.warnings);
    page.heading("The log");
    page.paragraph(&format!("{} rows were read and {} dropped.", summary.read, summary.dropped));
    let row = |(fate, tally): (&str, &log::Tally)| {
        let detail = tally.detail.clone().unwrap_or_default();
        vec![
            tally.cause.to_string(),
            tally.count.to_string(),
            fate.to_owned(),
            tally.first.to_string(),
            detail,
        ]
    };
    let head = ["Cause", "Lines", "They were", "First at", "Seen there"];
    page.table(&head, summary.tallies().map(row).collect());
    summary.notes.iter().for_each(|note| page.paragraph(&format!("Note: {note}.")));
}

fn confused() -> Failure {
    Failure::io("the device's answers do not fit its readings; flash the firmware of this release")
}
