//! Turns a model file into Rust, for a firmware's build script.
//!
//! ```toml
//! [build-dependencies]
//! sdecert = { version = "0.1", default-features = false, features = ["compiler"] }
//! ```
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), sdecert::compiler::Error> {
//!     sdecert::compiler::build("motor.toml")
//! }
//! ```
//!
//! The firmware then has `mod model { include!(concat!(env!("OUT_DIR"), "/motor.rs")); }`. That is
//! the code of `sdecert export --format rust-model`, and needs only `sdecert-core`.

use std::path::Path;
use std::{env, fmt, fs};

use crate::failure::Failure;
use crate::model;

/// Writes the model file `NAME.toml` as `NAME.rs` in Cargo's `OUT_DIR`, and has Cargo run the build
/// script again whenever the file changes. Its warnings become Cargo's.
///
/// # Errors
/// If the file cannot be read or has a mistake, or if this is no build script.
pub fn build(model: impl AsRef<Path>) -> Result<(), Error> {
    let path = model.as_ref();
    let folder = env::var_os("OUT_DIR")
        .ok_or_else(|| Failure::input("OUT_DIR is not set; call this from a build script"))?;
    let model = model::open(path)?;
    println!("cargo::rerun-if-changed={}", path.display());
    for warning in model.warnings() {
        warning.lines().for_each(|line| println!("cargo::warning={line}"));
    }
    let out = Path::new(&folder).join(path.file_name().unwrap_or_default()).with_extension("rs");
    fs::write(&out, model.to_rust()?)
        .map_err(|error| Failure::io(format!("cannot write {}: {error}", out.display())).into())
}

/// The blob of a model file, as `sdecert export --format blob` writes it.
///
/// # Errors
/// If the file cannot be read or has a mistake.
pub fn blob(model: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    Ok(model::open(model.as_ref())?.compile_all()?)
}

/// A mistake in a model file, with its line, its column and its cure; or a failure to read or write.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Failure);

#[doc(hidden)]
impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self(failure)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The same text, since this is what a `main` that fails prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
