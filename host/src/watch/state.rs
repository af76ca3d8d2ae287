//! The files of `--state` and `--save`, locked so that no share of δ is spent twice.
//!
//! The lock is the system's own, on the file itself, so it ends with the run however that ends and
//! leaves nothing behind. A file that is not there yet holds no count to guard; should one appear
//! during the run, it is locked before it is replaced.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::failure::{Failure, Result};
use crate::{atomic, console};

/// A `--save` that is due, with the locks of its run.
pub struct Save {
    path: PathBuf,
    file: atomic::File,
    replaced: Option<Lock>,
    /// The file of `--state`, if it is another.
    source: Option<Lock>,
}

impl Save {
    /// A run that `certifies` has its `state` to itself. Runs that only watch may share one.
    pub fn prepare(path: &Path, state: Option<&Path>, certifies: bool) -> Result<Self> {
        let (file, replaced) = (atomic::File::create(path)?, Lock::take(path, true)?);
        let other = state.filter(|state| !replaced.as_ref().is_some_and(|lock| lock.is_at(state)));
        let source = other.map_or(Ok(None), |state| Lock::take(state, certifies))?;
        Ok(Self { path: path.into(), file, replaced, source })
    }

    /// Puts `state` on the disk, and warns if a count of certificates is lost by that.
    pub fn commit(self, state: &[u8]) -> Result<()> {
        let Self { path, file, replaced, source } = self;
        let (replaced, appeared) = match replaced.filter(|lock| lock.is_at(&path)) {
            Some(lock) => (Some(lock), false),
            None => (Lock::take(&path, true)?, true),
        };
        let theirs = replaced.as_ref().and_then(Lock::certificates);
        // A run that went on from an older file has spent again what the newer one had.
        let ours = source.as_ref().map_or_else(|| certificates(state), Lock::certificates);
        file.finish(state)?;

        let path = path.display();
        match theirs.zip(ours) {
            Some((theirs, ours)) if theirs > ours => console::warn(format!(
                "{path} had counted {theirs} certificates, and is replaced from a state that had \
                 counted {ours}: the confidence does not cover those and this run's together; to \
                 go on from a state, pass it as --state"
            )),
            Some(_) if appeared => console::warn(format!(
                "another run saved {path} during this one, and its state is now replaced"
            )),
            _ => {}
        }
        Ok(())
    }
}

struct Lock(Handle);

impl Lock {
    /// `None` if there is no file to lock.
    fn take(path: &Path, exclusive: bool) -> Result<Option<Self>> {
        let unreadable = |error| Failure::unreadable(path, &error);
        let mut lock = None;
        // Another run may rename its state into place between the opening and the lock.
        for _ in 0..8 {
            if !path.is_file() || atomic::is_descriptor(path) {
                return Ok(None);
            }
            // A network file system wants write access for an exclusive lock.
            let file = File::options().read(true).write(exclusive).open(path);
            let file = file.or_else(|_| File::open(path)).map_err(unreadable)?;
            match if exclusive { file.try_lock() } else { file.try_lock_shared() } {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    return Err(Failure::io(format!(
                        "{} is in use by another run; wait for that to end, since two runs from \
                         one state could spend the same share of the confidence",
                        path.display()
                    )));
                }
                Err(TryLockError::Error(error)) => console::warn(format!(
                    "cannot lock {} ({error}); let no other run use it meanwhile",
                    path.display()
                )),
            }
            if lock.insert(Self(Handle::from_file(file).map_err(unreadable)?)).is_at(path) {
                break;
            }
        }
        Ok(lock)
    }

    fn is_at(&self, path: &Path) -> bool {
        path.is_file() && Handle::from_path(path).is_ok_and(|file| file == self.0)
    }

    fn certificates(&self) -> Option<u32> {
        let (mut file, mut start) = (self.0.as_file(), [0; 36]);
        file.rewind().and_then(|()| file.read_exact(&mut start)).ok()?;
        certificates(&start)
    }
}

/// Word 8 of a saved state, of whatever model: the certificates that its device has begun.
fn certificates(state: &[u8]) -> Option<u32> {
    let words = state.as_chunks().0;
    words.get(8).filter(|_| words[0] == *b"SDCS").map(|&word| u32::from_le_bytes(word))
}
