//! The `reconstruct` command.

use std::path::PathBuf;

use super::options::JobOptions;
use crate::failure::{Outcome, Result};
use crate::jobs::reconstruct::{Cutter, Family, Instants, Pictures, Session, Setup, Table, answer};
use crate::log::Reader;
use crate::model;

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
    job: JobOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.job.keep_apart(args.logs.iter().chain([&args.model]), &args.out)?;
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
    let output = args.job.output.prepare("reconstruct")?;
    let mut pictures = Pictures::new(&setup);

    let replays = !args.sparse && args.logs.iter().all(|log| log != "-");
    let mut session = Session::start(&setup, args.job.seed.resolve()?, args.job.device.connect()?)?;
    let mut cutter = Cutter::new(reader.announcing("reconstructing"), &setup);
    while let Some(cut) = cutter.next()? {
        let fitted = session.window(&cut, &cutter.reader, replays, output.json)?;
        if let Some(table) = &mut table {
            table.write(&cut, &fitted.law, &cutter.reader)?;
        }
        if output.has_page() {
            pictures.add(&setup, &cut, &fitted);
        }
    }
    let findings = session.finish(&cutter)?;

    table.map(Table::commit).transpose()?;
    let page = || pictures.page(&setup, &findings, cutter.reader.calendar());
    output.show(&findings, &findings.run.warnings, |it| answer(&setup, &findings, it), page)?;
    Ok(Outcome::Done)
}
