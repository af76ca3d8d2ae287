//! The `certify` command.

use super::fault::Injector;
use super::journal::Journal;
use super::options::Common;
use crate::failure::{Failure, Outcome, Result};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(Args { common }: Args) -> Result<Outcome> {
    if common.state.is_some() && common.save.is_none() {
        return Err(Failure::input(
            "a further certificate spends a share of the confidence, which the state must remember; add --save",
        ));
    }
    let model = common.load(None)?;
    let save = common.lock(true)?;
    let mut reader = common.open(&model)?.announcing("certifying");
    let mut session = common.start(&model)?;
    let mut report = common.output.prepare(&session)?;

    if let Some(state) = &common.state {
        session.restore(state)?;
        let mut unread = Journal::new(&session.subjects);
        session.follow(&mut reader, Injector::new(None, &model, 0)?, &mut unread)?;
    } else {
        session.commission(&mut reader, u64::MAX, &mut report.traces)?;
    }
    session.certify(common.optimiser(), &reader)?;
    let mut findings = session.findings("certify", &reader, &mut report.traces)?;
    // The spent share of δ is on the disk before anyone sees what it bought.
    save.map_or(Ok(()), |save| save.commit(&session.save()?))?;

    session.conclude(&mut findings, &reader);
    common.output.show(&session, &findings, &reader, report, &[])?;
    Ok(Outcome::Done)
}
