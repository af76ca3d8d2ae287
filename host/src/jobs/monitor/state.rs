//! The files of `--state` and `--save`, locked so that no share of δ is spent twice.
//!
//! The lock is the system's own, on the file itself, so it ends with the run however that ends and
//! leaves nothing behind. A file that is not there yet holds no count to guard; should one appear
//! during the run, it is locked before it is replaced.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use same_file::Handle;
use sdecert_firmware::storage::{self, StoreError};

use crate::failure::{Failure, Result};
use crate::output::{self, console};

/// No model's saved state is longer, nor a dump of the slots that hold it.
const MAX_BYTES: u64 = 1 << 24;
const MAGIC: [u8; 4] = *b"SDCS";

/// The state that a file held, by itself or in a dump of flash slots.
pub struct Saved {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Saved {
    /// Through the lock if there is one, since on Windows that bars every other handle.
    fn read(path: &Path, lock: Option<&Lock>) -> Result<Self> {
        let mut saved = Self { path: path.into(), bytes: Vec::new() };
        let file = lock.map_or_else(|| File::open(path), |lock| lock.0.as_file().try_clone());
        let read = file.and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut saved.bytes));
        if read.map_err(|error| Failure::unreadable(path, &error))? as u64 > MAX_BYTES {
            return Err(saved.refused("this is too long to be saved state"));
        }
        if !saved.bytes.starts_with(&MAGIC) {
            saved.bytes = saved.in_dump()?;
        }
        Ok(saved)
    }

    /// For a run that spends nothing.
    pub fn read_unlocked(path: &Path) -> Result<Self> {
        Self::read(path, None)
    }

    fn in_dump(&self) -> Result<Vec<u8>> {
        let mut state = Vec::new();
        let why = match storage::read_dump(&self.bytes, |part| state.extend(part)) {
            Ok(true) => return Ok(state),
            Err(error @ (StoreError::Damaged | StoreError::NewerFormat)) => error.to_string(),
            _ => "this is not saved state, nor a dump of slots that hold one".to_owned(),
        };
        Err(Failure::input(format!(
            "{}: {why}; pass what --save wrote, or the raw bytes of exactly the store's flash region",
            self.path.display()
        )))
    }

    pub fn certificates(&self) -> Option<u32> {
        certificates(&self.bytes)
    }

    pub fn is_of_version_1(&self) -> bool {
        self.bytes.get(4..8) == Some(&1u32.to_le_bytes())
    }

    pub fn refused(&self, why: &str) -> Failure {
        Failure::input(format!("{}: {why}; `certify --save` makes a new one", self.path.display()))
    }
}

pub struct StateFiles {
    pub saved: Option<Saved>,
    due: Option<(PathBuf, output::File)>,
    replaced: Option<Lock>,
    /// On the file of `--state`, if that is another.
    source: Option<Lock>,
}

impl StateFiles {
    /// A run that saves has that file to itself, and its `state` too if it `certifies`.
    pub fn open(state: Option<&Path>, save: Option<&Path>, certifies: bool) -> Result<Self> {
        let (mut due, mut replaced, mut source) = (None, None, None);
        if let Some(save) = save {
            (due, replaced) =
                (Some((save.into(), output::File::create(save)?)), Lock::take(save, true)?);
            let other =
                state.filter(|state| !replaced.as_ref().is_some_and(|own| own.is_at(state)));
            source = other.map_or(Ok(None), |state| Lock::take(state, certifies))?;
        }
        let read =
            |state| Saved::read(state, source.iter().chain(&replaced).find(|l| l.is_at(state)));
        Ok(Self { saved: state.map(read).transpose()?, due, replaced, source })
    }

    /// Writes the `state` if one is due, and warns if a count of certificates is lost by that.
    pub fn save(self, state: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        let Self { due: Some((path, file)), replaced, source, .. } = self else { return Ok(()) };
        let state = &state()?;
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
            if !path.is_file() || output::is_descriptor(path) {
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
    words.get(8).filter(|_| words[0] == MAGIC).map(|&word| u32::from_le_bytes(word))
}
