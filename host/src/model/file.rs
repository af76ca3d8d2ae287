//! The text of a model file, however an editor saved it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::diagnostic::Diagnostic;
use crate::failure::{Failure, Result};

/// The most bytes of text in a model file, as UTF-8.
pub const MAX_BYTES: usize = 64 * 1024;
/// What that much text can take on disk: UTF-16 with a byte order mark.
const MAX_STORED_BYTES: usize = 2 * MAX_BYTES + 2;

pub fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_STORED_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::unreadable(path, &error))?;
    if bytes.len() > MAX_STORED_BYTES {
        return Err(Failure::Input(too_large().render(&path.display().to_string(), "")));
    }
    if cfg!(not(feature = "cli")) && str::from_utf8(&bytes).is_err() {
        let help = "save it as UTF-8; only the command reads other encodings";
        let error = Diagnostic::in_file("this model file is not UTF-8", help);
        return Err(Failure::Input(error.render(&path.display().to_string(), "")));
    }
    Ok(decode(&bytes))
}

pub fn too_large() -> Diagnostic {
    Diagnostic::in_file(
        format!("a model file may have at most {} KiB", MAX_BYTES / 1024),
        "if this is a log, name the model first and the log after it",
    )
}

/// The text, with every line end as a line feed.
pub fn decode(bytes: &[u8]) -> String {
    #[cfg(feature = "cli")]
    let text = crate::text::decode(bytes);
    #[cfg(not(feature = "cli"))]
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    text.replace("\r\n", "\n").replace('\r', "\n")
}
