//! `sdecert export`: a model as a blob, a C array, a Rust constant or Rust code.

mod listing;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use crate::failure::{Failure, Outcome, Result};
use crate::model;
use crate::output::{self, console};
use listing::Listing;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The model file. The blob serves every job whose table it has: [forecast], [filter], [reconstruct]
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
    /// A Rust module with the equations as code, which is faster and needs no blob
    RustModel,
}

pub fn run(args: Args) -> Result<Outcome> {
    output::keep_apart([&args.model], &args.out)?;
    let model = model::load(&args.model)?;
    let bytes = match args.format {
        Format::Blob => model.compile_all()?,
        Format::C => Listing::new(&model, &model.compile_all()?)?.in_c().into_bytes(),
        Format::Rust => Listing::new(&model, &model.compile_all()?)?.in_rust().into_bytes(),
        Format::RustModel => model.to_rust()?.into_bytes(),
    };
    match args.out {
        Some(path) => output::write(&path, bytes)?,
        None if args.format == Format::Blob && io::stdout().is_terminal() => {
            return Err(Failure::input("a blob is not text; write it to a file with --out FILE"));
        }
        None => console::print(&bytes)?,
    }
    Ok(Outcome::Done)
}
