//! The text of a model file, however an editor saved it.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::mistake::Mistake;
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
    Ok(decode(&bytes))
}

pub fn too_large() -> Mistake {
    Mistake::in_file(
        format!("a model file may have at most {} KiB", MAX_BYTES / 1024),
        "if this is a log, name the model first and the log after it",
    )
}

/// UTF-8, UTF-16 or Windows' Latin-1, with any line ends, as UTF-8 with line feeds.
pub fn decode(bytes: &[u8]) -> String {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| match bytes {
        [0, 1..=255, ..] => (UTF_16BE, 0),
        [1..=255, 0, ..] => (UTF_16LE, 0),
        _ if str::from_utf8(bytes).is_ok() => (UTF_8, 0),
        _ => (WINDOWS_1252, 0),
    });
    let text: Cow<str> = encoding.decode_without_bom_handling(&bytes[mark..]).0;
    text.replace("\r\n", "\n").replace('\r', "\n")
}
