//! The `monitor` command.

use std::path::PathBuf;
use std::time::Duration;

use sdecert_core::monitor::Alarm;

use super::options::Common;
use super::signals;
use crate::failure::{Failure, Outcome, Result};
use crate::jobs::monitor::{Endless, Fault, Injector, Resumed, alarm_named};
use crate::log::Stop;

#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("start").required(true).args(["commission", "state"])))]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// Certify on this share of the rows, and watch the rest
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    commission: Option<f64>,
    /// Try a fault from a row on: gain (inputs ÷ 1.5), bias (+ 4 tolerances) or stuck
    #[arg(long, value_name = "KIND@ROW", conflicts_with = "save")]
    inject: Option<Fault>,
    /// End an alarm that is active in the state; a fault that lasts raises it anew
    #[arg(long, value_name = "KIND", value_parser = alarm_named, conflicts_with = "commission")]
    acknowledge: Vec<Alarm>,
    /// Raise no_data once a live stream has given no row for so long [default: 10 periods]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    patience: Option<Duration>,
    /// Write each window's promise, forecast, band and signals
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
}

fn fraction(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&share| 0.0 < share && share < 1.0)
        .ok_or("give a number between 0 and 1, such as 0.5")
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number above 0, such as 90")
}

pub fn run(args: Args) -> Result<Outcome> {
    let Args { common, commission, inject, acknowledge, patience, out } = args;
    let (model, files) = (common.load(out.as_ref())?, common.state_files(false)?);
    let rows @ [_, commissioned] = match commission {
        Some(_) => common.commissioning(&model, commission)?,
        None => common.refuse_learning().map(|()| [0, 0])?,
    };
    let injector = Injector::new(inject, &model, commissioned)?;
    let stop = common.is_endless().then(Stop::default);
    stop.iter().try_for_each(signals::catch)?;
    let reader = common.open(&model)?.announcing("monitoring").watched();
    let mut watch = common.start("monitor", &model, reader, out.as_ref())?;
    match &files.saved {
        Some(saved) => match common.resume(&mut watch, saved)? {
            Resumed::Watching if common.fresh_sample => watch.session.sample(true)?,
            Resumed::Watching => {}
            Resumed::Commissioning => {
                let state = saved.path.display();
                return Err(Failure::input(format!(
                    "{state} holds no certificate yet; `certify --state` issues one"
                )));
            }
            Resumed::Count(why) => {
                return Err(Failure::input(format!(
                    "{why}, so its certificate does not hold; `certify --state` issues a new one, and keeps the count"
                )));
            }
        },
        None => watch.commission(rows, common.optimiser())?,
    }
    for alarm in acknowledge {
        watch.session.alarms(Some(alarm))?;
    }
    let issued = watch.issued()?;
    let findings = watch.run(issued, injector, stop.map(|stop| Endless { stop, patience }))?;
    files.save(|| watch.session.save(common.without_sample))?;
    watch.show(&findings)?;
    let horizon = model.forecast.map_or(0, |settings| settings.horizon);
    Ok(if findings.is_quiet(horizon) { Outcome::Done } else { Outcome::Flagged })
}
