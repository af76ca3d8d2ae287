//! The `certify` command.

use super::options::Common;
use crate::failure::{Failure, Outcome, Result};
use crate::jobs::monitor::Resumed;

pub fn run(common: Common) -> Result<Outcome> {
    if common.state.is_some() && common.save.is_none() {
        return Err(Failure::input(
            "a further certificate spends a share of the confidence, which the state must remember; add --save",
        ));
    }
    let (model, files) = (common.load(None)?, common.state_files(true)?);
    let rows = || common.commissioning(&model, None);
    let planned = files.saved.is_none().then(rows).transpose()?;
    let reader = common.open(&model)?.announcing("certifying");
    let mut watch = common.start("certify", &model, reader, None)?;
    match files.saved.as_ref().map(|saved| common.resume(&mut watch, saved)).transpose()? {
        Some(Resumed::Watching | Resumed::Commissioning) => {
            common.refuse_learning()?;
            watch.session.sample(common.fresh_sample)?;
            watch.certify_again(common.optimiser())?;
        }
        Some(Resumed::Count(_)) | None => {
            watch.commission(planned.map_or_else(rows, Ok)?, common.optimiser())?;
        }
    }
    let findings = watch.certificates()?;
    // The spent share of δ is on the disk before anyone sees what it bought.
    files.save(|| watch.session.save(common.without_sample))?;
    watch.show(&findings)?;
    Ok(Outcome::Done)
}
