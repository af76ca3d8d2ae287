//! The `reconstruct` command.
//!
//! The log is `cut` into windows. For each, the `session` shows the `remote` device the readings
//! that it asks for, and `replay`s the path that comes back against every row.

mod cut;
mod page;
mod remote;
mod replay;
mod result;
mod rounding;
mod session;
mod setup;
mod sparse;
mod stiffness;
mod table;
mod verify;
mod words;

use std::path::PathBuf;

pub use verify::verify;

use crate::failure::{Outcome, Result};
use crate::log::Reader;
use crate::seed::SeedOption;
use crate::watch::{Output, Pending};
use crate::{console, device, files, model};
use cut::Cutter;
use page::Pictures;
use result::{Family, Instants};
use session::Session;
use setup::Setup;
use table::Table;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// CSV logs, read as one stream; - is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// The family of paths that is fitted
    #[arg(long, value_enum, default_value_t)]
    fit: Family,
    /// The log holds only the wakes: fit all its rows, and certify nothing
    #[arg(long)]
    sparse: bool,
    /// Certify a sparse log, on your word that each instant was drawn independently and uniformly
    /// from its whole window
    #[arg(long, requires = "sparse")]
    random_instants: bool,
    /// Write the mean path and its standard deviation at every instant
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    device: device::Options,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<Outcome> {
    let inputs = args.logs.iter().chain([&args.model]).chain(&args.device.firmware);
    files::keep_apart(inputs, args.out.iter().chain(&args.output.report))?;
    let model = model::load(&args.model)?;
    let instants = match (args.sparse, args.random_instants) {
        (false, _) => Instants::Drawn,
        (true, false) => Instants::Logged,
        (true, true) => Instants::LoggedAtRandom,
    };
    let setup = Setup::new(&model, args.fit, instants)?;
    let mut reader = Reader::open(&model.log_spec(), &args.logs)?;
    if args.sparse {
        reader = reader.sparse();
    }
    let mut table = args.out.as_deref().map(|path| Table::create(path, &model)).transpose()?;
    let report = Pending::create(args.output.report.as_ref())?;
    let mut pictures = args.output.report.is_some().then(|| Pictures::new(&setup));

    let replays = !args.sparse && args.logs.iter().all(|log| log != "-");
    let mut session = Session::start(&setup, args.seed.resolve()?, args.device.connect()?)?;
    let mut cutter = Cutter::new(reader.announcing("reconstructing"), &setup);
    while let Some(cut) = cutter.next()? {
        let fitted = session.window(&cut, cutter.reader(), replays, args.output.json)?;
        if let Some(table) = &mut table {
            table.write(&cut, &fitted.law, cutter.reader())?;
        }
        if let Some(pictures) = &mut pictures {
            pictures.add(&setup, &cut, &fitted);
        }
    }
    let findings = session.finish(&cutter)?;

    table.map(Table::commit).transpose()?;
    findings.warnings.iter().for_each(console::warn);
    if args.output.json {
        console::say_json(&findings)?;
    } else {
        console::say(words::text(&setup, &findings))?;
    }
    if let Some(pictures) = pictures {
        let page = pictures.page(&setup, &findings, cutter.reader().calendar());
        report.write(|| Ok(page.render()?.into_bytes()))?;
    }
    Ok(Outcome::Done)
}
