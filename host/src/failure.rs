//! Why a command stopped, and the exit status that says so.

use std::{fmt, io, process::ExitCode};

pub type Result<T> = std::result::Result<T, Failure>;

/// A message for the user that names the place and the cure.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// Bad usage or input: status 2.
    Input(String),
    /// The device or the operating system failed: status 3.
    Io(String),
}

impl Failure {
    pub fn input(message: impl fmt::Display) -> Self {
        Self::Input(message.to_string())
    }

    pub fn io(message: impl fmt::Display) -> Self {
        Self::Io(message.to_string())
    }

    /// A wrong path is the user's to mend; anything else is the system's.
    pub fn unreadable(path: &std::path::Path, error: &io::Error) -> Self {
        let message = format!("cannot read {}: {error}", path.display());
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::IsADirectory => Self::Input(message),
            _ => Self::Io(message),
        }
    }

    pub fn status(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::Input(_) => 2,
            Self::Io(_) => 3,
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Input(message) | Self::Io(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Failure {}

/// How a command that ran to its end came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Status 0.
    Done,
    /// An alarm was raised or is active, nothing was watched, or `verify` disagrees: status 1.
    Flagged,
}
