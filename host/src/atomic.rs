//! Files that appear whole or not at all.
//!
//! The bytes go to a file that has no name until it is complete, so nothing is left to clear away
//! after an error, Ctrl-C or a kill.

use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};

/// Replaces the file at `path` by `bytes`.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes.as_ref()).map_err(|error| file.failure(&error))?;
    file.commit()
}

/// Refuses an `output` that would replace one of the `inputs`.
pub fn spare_inputs(output: &Path, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
    let real = |path: &Path| fs::canonicalize(path).ok().filter(|path| path.is_file());
    let replaced = real(output);
    let same = |input: &Path| input == output || replaced.is_some() && real(input) == replaced;
    if inputs.into_iter().any(|input| same(input.as_ref())) {
        let name = output.display();
        return Err(Failure::input(format!(
            "{name} is also an input or another output: write to another file"
        )));
    }
    Ok(())
}

/// A buffered file that takes the place of its path on [`commit`](Self::commit), and not before.
#[derive(Debug)]
pub struct File {
    writer: BufWriter<fs::File>,
    /// As the user wrote it.
    path: PathBuf,
    /// `path` with its links followed. `None` for a pipe or a terminal, which is written straight.
    destination: Option<PathBuf>,
}

impl File {
    /// Fails now, before any work is done, if `path` cannot be written.
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|error| unwritable(path, &error))
    }

    /// Puts the file in its place, and on the disk.
    pub fn commit(mut self) -> Result<()> {
        self.install().map_err(|error| self.failure(&error))
    }

    /// What to tell the user when a write has failed.
    pub fn failure(&self, error: &io::Error) -> Failure {
        unwritable(&self.path, error)
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Ok(metadata) => Some(metadata),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
            .iter()
            .any(|name| path.starts_with(name));
        let destination = match existing {
            Some(metadata) if is_descriptor || !metadata.is_file() => None,
            Some(metadata) if metadata.permissions().readonly() => {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            Some(_) => Some(fs::canonicalize(path)?),
            None if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            None => Some(std::path::absolute(path)?),
        };
        let file = match &destination {
            Some(destination) => tempfile::tempfile_in(fs::canonicalize(folder(destination))?)?,
            None => fs::File::options().append(true).open(path)?,
        };
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), path: path.into(), destination })
    }

    fn install(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        let Some(destination) = &self.destination else { return Ok(()) };
        let (file, folder) = (self.writer.get_ref(), folder(destination));
        if let Ok(old) = fs::metadata(destination) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        // Only a rename replaces a file in one step, and it needs a name to start from.
        let named = tempfile::Builder::new()
            .make_in(folder, |name| link(file, name).or_else(|_| copy(file, name)))?;
        named.persist(destination)?;
        // Not every system can sync a folder, and the file is whole either way.
        let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Names a file that has no name, without copying it.
#[cfg(target_os = "linux")]
fn link(file: &fs::File, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    use std::os::fd::AsRawFd;

    let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &fs::File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn copy(mut file: &fs::File, name: &Path) -> io::Result<()> {
    let mut named = fs::File::create_new(name)?;
    named.set_permissions(file.metadata()?.permissions())?;
    file.rewind()?;
    let copied = io::copy(&mut file, &mut named).and_then(|_| named.sync_all());
    copied.inspect_err(|_| drop(fs::remove_file(name)))
}

/// A wrong path is the user's to mend; anything else is the system's.
fn unwritable(path: &Path, error: &io::Error) -> Failure {
    use io::ErrorKind::{InvalidInput, IsADirectory, NotADirectory, NotFound};

    let message = format!("cannot write {}", path.display());
    match error.kind() {
        NotFound | NotADirectory => Failure::input(format!("{message}: its folder does not exist")),
        IsADirectory => Failure::input(format!("{message}: it is a folder, so name a file in it")),
        InvalidInput => Failure::input(format!("{message}: {error}")),
        _ => Failure::io(format!("{message}: {error}")),
    }
}
