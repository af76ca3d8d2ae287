//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::console::Pipe;
use crate::failure::{Failure, Result};

/// Replaces the file at `path` by `bytes`.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    File::create(path)?.finish(bytes.as_ref())
}

/// A buffered file that takes the place of its path on [`commit`](Self::commit), and not before.
#[derive(Debug)]
pub struct File {
    writer: BufWriter<Pipe<fs::File>>,
    /// As the user wrote it.
    path: PathBuf,
    /// `None` for a pipe or a terminal, which is written straight.
    replacement: Option<AtomicWriteFile>,
}

impl File {
    /// Fails now, before any work is done, if `path` cannot be written.
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|error| unwritable(path, &error))
    }

    /// Puts the file in its place, and on the disk.
    pub fn commit(mut self) -> Result<()> {
        (self.writer.flush())
            .and_then(|()| self.replacement.map_or(Ok(()), AtomicWriteFile::commit))
            .map_err(|error| unwritable(&self.path, &error))
    }

    /// Writes the last `bytes`, and commits.
    pub fn finish(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|error| unwritable(&self.path, &error))?;
        self.commit()
    }

    fn open(path: &Path) -> io::Result<Self> {
        let replacement = destination(path)?.map(AtomicWriteFile::open).transpose()?;
        let file = match &replacement {
            Some(replacement) => replacement.as_file().try_clone()?,
            None => {
                let file = Handle::from_file(fs::File::options().append(true).open(path)?)?;
                // A stream's own descriptor shares its position, so neither writes over the other.
                let mut streams = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
                streams.find(|stream| *stream == file).unwrap_or(file).as_file().try_clone()?
            }
        };
        let writer = BufWriter::with_capacity(1 << 16, Pipe(file));
        Ok(Self { writer, path: path.into(), replacement })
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

/// Where a file written to `path` appears, with links followed; `None` if it is written straight.
pub fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(file) if is_descriptor(path) || !file.is_file() => Ok(None),
        Ok(file) if file.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        Ok(_) => fs::canonicalize(path).map(Some),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
            Err(io::ErrorKind::IsADirectory.into())
        }
        Err(error) => {
            let path = std::path::absolute(path)?;
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
            match fs::read_link(&path) {
                Ok(target) => destination(&folder.join(target)),
                Err(_) => Ok(Some(fs::canonicalize(folder)?.join(name))),
            }
        }
    }
}

/// Whether `path` names a descriptor that the shell has opened, and so is never replaced.
pub fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|d| path.starts_with(d))
}

/// A wrong path is the user's to mend; anything else is the system's.
pub fn unwritable(path: &Path, error: &io::Error) -> Failure {
    use io::ErrorKind::{InvalidInput, IsADirectory, NotADirectory, NotFound};

    let message = format!("cannot write {}", path.display());
    match error.kind() {
        NotFound | NotADirectory => Failure::input(format!("{message}: its folder does not exist")),
        IsADirectory => Failure::input(format!("{message}: it is a folder, so name a file in it")),
        InvalidInput => Failure::input(format!("{message}: {error}")),
        _ => Failure::io(format!("{message}: {error}")),
    }
}
