//! Keeps a command's outputs off its inputs and off one another, however the paths are spelled.

use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::file::{destination, is_descriptor};
use crate::failure::{Failure, Result};

/// What a path stands for: a regular file, or else the place where one would appear.
#[derive(PartialEq)]
enum Identity {
    File(Handle),
    Place(PathBuf),
}

impl Identity {
    fn of(path: &Path) -> Self {
        // Opening anything else could block, or take bytes from a pipe.
        let file = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        let place = || destination(path).ok().flatten().unwrap_or_else(|| path.into());
        file.map_or_else(|| Self::Place(place()), Self::File)
    }

    /// Of a standard stream that is redirected to a file.
    fn redirected(stream: io::Result<Handle>) -> Option<Self> {
        let is_file = |stream: &Handle| stream.as_file().metadata().is_ok_and(|m| m.is_file());
        stream.ok().filter(is_file).map(Self::File)
    }
}

/// Refuses to go on if one of the `outputs`, or standard output, is an input or another output.
/// The input `-` is standard input.
pub fn keep_apart(
    inputs: impl IntoIterator<Item: AsRef<Path>>,
    outputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<()> {
    let refuse = |output: &str, other: &str| {
        Err(Failure::input(format!("{output} is also {other}: write to another file")))
    };
    let [stdout, stderr] = [Handle::stdout(), Handle::stderr()].map(Identity::redirected);
    let mut written = Vec::new();
    for path in outputs {
        let (path, file) = (path.as_ref(), Identity::of(path.as_ref()));
        let name = path.display().to_string();
        if written.iter().any(|(_, other)| *other == file) {
            return refuse(&name, "another output");
        }
        if !is_descriptor(path) && stdout.iter().chain(&stderr).any(|other| *other == file) {
            return refuse(&name, "where the command's own messages are redirected");
        }
        written.push((name, file));
    }
    written.extend(stdout.map(|file| ("standard output".to_owned(), file)));

    for path in inputs {
        let (role, file) = match path.as_ref() {
            path if path == "-" => ("standard input".into(), Identity::redirected(Handle::stdin())),
            path => (format!("an input, {}", path.display()), Some(Identity::of(path))),
        };
        if let Some((name, _)) = written.iter().find(|(_, other)| file.as_ref() == Some(other)) {
            return refuse(name, &role);
        }
    }
    Ok(())
}

/// [`keep_apart`], for a command that only prints.
pub fn spare(inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
    keep_apart(inputs, None::<&Path>)
}

/// Whether an input is a pipe, a terminal or a port, and so may have no end.
pub fn is_stream(input: &Path) -> bool {
    if input == "-" { Identity::redirected(Handle::stdin()).is_none() } else { !input.is_file() }
}
