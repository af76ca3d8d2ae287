//! `fit --report`: the estimates, and what the filter makes of the logs with them.

use super::result::Findings;
use super::text;
use crate::jobs::describe_log;
use crate::jobs::filter::{Record, judge};
use crate::output::report::{Page, Tone};

pub fn page(findings: &Findings, record: &Record) -> Page {
    let mut page = Page::new(&format!("{}: fit", findings.model));
    judge(&mut page, &findings.sensors);
    for doubt in text::reservations(findings).iter().chain(&findings.warnings) {
        page.verdict(Tone::Caution, doubt);
    }
    page.paragraph(&format!("{}, with a loss of {:.2}.", text::headline(findings), findings.loss));
    let (head, rows) = text::estimates(findings);
    page.table(&head.iter().map(String::as_str).collect::<Vec<_>>(), rows);
    page.paragraph(text::CAVEAT);
    record.draw(&mut page);
    describe_log(&mut page, &findings.rows);
    page.paragraph(&format!("Seed {}.", findings.seed));
    page
}
