//! The `certify` command.

use super::options::Common;
use crate::failure::{Failure, Outcome, Result};

pub fn run(common: Common) -> Result<Outcome> {
    if common.state.is_some() && common.save.is_none() {
        return Err(Failure::input(
            "a further certificate spends a share of the confidence, which the state must remember; add --save",
        ));
    }
    let (model, files) = (common.load(None)?, common.state_files(true)?);
    let rows = common.commissioning(&model, None)?;
    let reader = common.open(&model)?.announcing("certifying");
    let mut watch = common.start("certify", &model, reader, None)?;
    match &files.saved {
        Some(saved) => {
            watch.session.restore(saved)?;
            watch.certify_again(common.optimiser())?;
        }
        None => watch.commission(rows, common.optimiser())?,
    }
    let findings = watch.certificates()?;
    // The spent share of δ is on the disk before anyone sees what it bought.
    files.save(|| watch.session.save())?;
    watch.show(&findings)?;
    Ok(Outcome::Done)
}
