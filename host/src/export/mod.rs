//! `sdecert export`: a model as a blob, a C array or a Rust constant.

mod listing;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use crate::failure::{Failure, Outcome, Result};
use crate::{atomic, model};
use listing::Listing;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The model file. The blob serves every job whose table it has: [forecast], [reconstruct]
    model: PathBuf,
    /// What to write
    #[arg(long)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The bytes themselves
    Blob,
    /// A C header with the bytes and the index of each name
    C,
    /// A Rust module with the bytes and the index of each name
    Rust,
}

pub fn run(args: Args) -> Result<Outcome> {
    let model = model::load(&args.model)?;
    let blob = model.compile_all()?;
    let bytes = match args.format {
        Format::Blob => blob,
        Format::C => Listing::new(&model, &blob)?.in_c().into_bytes(),
        Format::Rust => Listing::new(&model, &blob)?.in_rust().into_bytes(),
    };
    let mut stdout = io::stdout();
    match args.out {
        Some(path) => {
            atomic::spare_inputs(&path, [&args.model])?;
            atomic::write(&path, bytes)?;
        }
        None if args.format == Format::Blob && stdout.is_terminal() => {
            return Err(Failure::input("a blob is not text; write it to a file with --out FILE"));
        }
        None => stdout
            .write_all(&bytes)
            .and_then(|()| stdout.flush())
            .map_err(|error| Failure::io(format!("cannot write to standard output: {error}")))?,
    }
    Ok(Outcome::Done)
}
