//! `sdecert init`: a first model file for a log.

mod column;
mod survey;
mod text;

use std::path::PathBuf;

use crate::failure::{Failure, Outcome, Result};
use crate::output::{self, console};
use crate::{log, model};
use survey::Survey;

/// Only the start of a log is looked at.
const SAMPLE_BYTES: u64 = 16 << 20;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The log; `-` is standard input
    log: PathBuf,
    /// The column to forecast [default: the smoothest]
    #[arg(long, value_name = "COLUMN")]
    state: Option<String>,
    /// The column with the time [default: the likeliest]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The unit of numeric stamps: ns, us, ms, s, min, h or d
    #[arg(long)]
    unit: Option<log::TimeUnit>,
    /// The format of dates: day-first, month-first or a strptime pattern
    #[arg(long, value_parser = |text: &str| log::check_format(text).map(|()| text.to_owned()))]
    format: Option<String>,
    /// The decimal mark: `.` or `,`
    #[arg(long, value_name = "MARK")]
    decimal: Option<log::DecimalMark>,
    /// Write to this new file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Outcome> {
    output::spare([&args.log])?;
    if let Some(out) = args.out.as_ref().filter(|out| out.is_file()) {
        let out = out.display();
        return Err(Failure::input(format!(
            "{out} is there already; remove it, or name another file"
        )));
    }
    let survey = Survey::new(&args, &crate::text::read(&args.log, SAMPLE_BYTES)?)?;
    let name = args.log.file_stem().filter(|&stem| stem != "-").unwrap_or("model".as_ref());
    let text = text::model_file(&name.to_string_lossy(), &survey);
    model::parse("the new model", &text)?.compile_forecast()?;
    match &args.out {
        Some(out) => output::write(out, text)?,
        None => console::say(text.trim_end())?,
    }
    Ok(Outcome::Done)
}
