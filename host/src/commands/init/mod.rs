//! `sdecert init`: a first model file for a log.

mod readings;
mod sample;
mod stamps;
mod survey;
mod text;
mod time;

use std::path::PathBuf;

use crate::failure::{Failure, Outcome, Result};
use crate::output::{self, console};
use crate::{log, model};
use sample::Sample;
use survey::Survey;

/// Only the start of a log is looked at.
const SAMPLE_BYTES: u64 = 16 << 20;
/// With fewer rows, `certify` has too few windows to work on.
const LEAST_ROWS: usize = 17;

#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// The log; `-` is standard input
    log: PathBuf,
    /// The column to forecast, by its name or its place [default: the smoothest]
    #[arg(long, value_name = "COLUMN")]
    state: Option<String>,
    /// The column with the time; or those from the year down, with commas; or `none` [default: the likeliest]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The seconds between readings [default: the median step]
    #[arg(long, value_name = "SECONDS", value_parser = period)]
    period: Option<f64>,
    /// The unit of numeric stamps: ns, us, ms, s, min, h or d
    #[arg(long)]
    unit: Option<log::TimeUnit>,
    /// The format of dates: day-first, month-first, year-first or a strptime pattern
    #[arg(long, value_parser = |text: &str| log::check_format(text).map(|()| text.to_owned()))]
    format: Option<String>,
    /// The decimal mark: `.` or `,`
    #[arg(long, value_name = "MARK")]
    decimal: Option<log::DecimalMark>,
    /// The log's encoding, such as gbk, shift_jis or windows-1251
    #[arg(long, value_name = "LABEL", value_parser = crate::text::encoding)]
    encoding: Option<crate::text::Encoding>,
    /// Read only the rows with this text in this column
    #[arg(long = "where", value_name = "COLUMN=TEXT", value_parser = condition)]
    only: Vec<(log::Column, String)>,
    /// Write to this new file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

fn period(text: &str) -> std::result::Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (1e-9..=1e9).contains(seconds));
    seconds.ok_or("give a number of seconds from 1e-9 to 1e9")
}

fn condition(text: &str) -> std::result::Result<(log::Column, String), &'static str> {
    let (column, text) = text.split_once('=').ok_or("write it as node=attic")?;
    Ok((log::Column::from_key(column), text.to_owned()))
}

pub fn run(args: Args) -> Result<Outcome> {
    output::spare([&args.log])?;
    if let Some(out) = args.out.as_ref().filter(|out| out.is_file()) {
        let out = out.display();
        return Err(Failure::input(format!(
            "{out} is there already; remove it, or name another file"
        )));
    }
    let sample = Sample {
        name: match args.log == *"-" {
            true => "standard input".to_owned(),
            false => args.log.display().to_string().replace(char::is_control, "\u{fffd}"),
        },
        bytes: crate::text::read(&args.log, SAMPLE_BYTES)?.into(),
    };
    let survey = Survey::new(&args, &sample).map_err(with_flags)?;
    let name = args.log.file_stem().filter(|&stem| stem != "-").unwrap_or("model".as_ref());
    let text = text::model_file(&name.to_string_lossy(), &survey);
    let model = model::parse("the new model", &text)?;
    model.compile_forecast()?;
    let read = sample.read(&model.log_spec()).map_err(with_flags)?;

    let notes = survey.account.notes.iter().chain(&read.summary.notes);
    notes.for_each(|note| console::remark(format_args!("note: {note}")));
    for tally in &read.summary.dropped_by_cause {
        console::remark(format_args!("note: dropped: {tally}"));
    }
    survey.account.doubts.iter().chain(&read.summary.warnings).for_each(console::warn);
    if read.rows.len() < LEAST_ROWS {
        console::warn(format!(
            "certifying needs {LEAST_ROWS} rows, and the log has {}",
            read.rows.len()
        ));
    }
    match &args.out {
        Some(out) => output::write(out, text)?,
        None => console::say(text.trim_end())?,
    }
    Ok(Outcome::Done)
}

/// The model that `init` makes of a log in memory, with no flags.
pub fn first_model(name: &str, log: &[u8]) -> Result<model::Model> {
    let survey =
        Survey::new(&Args::default(), &Sample { name: name.to_owned(), bytes: log.into() })?;
    model::parse("the new model", &text::model_file(name, &survey))
}

/// The reader's messages name keys of a model file, and there is none yet.
fn with_flags(failure: Failure) -> Failure {
    match failure {
        Failure::Input(message) if message.contains("model file") => Failure::Input(format!(
            "{message}\n`init` takes these as --time, --state, --unit, --format, --decimal and --encoding"
        )),
        other => other,
    }
}
