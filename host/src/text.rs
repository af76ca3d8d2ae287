//! Bytes to text, for logs, model files and results.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::{Failure, Result};

/// The first `limit` bytes of a file; `-` is standard input.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match path == "-" {
        true => io::stdin().take(limit).read_to_end(&mut bytes),
        false => File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)),
    };
    read.map(|_| bytes).map_err(|error| Failure::unreadable(path, &error))
}

/// The text of a whole file.
pub fn decode(file: &[u8]) -> String {
    let mut bytes = Vec::with_capacity(file.len());
    transcoder(file).build(file).read_to_end(&mut bytes).expect("a slice can be read");
    String::from_utf8(bytes).unwrap_or_else(|error| utf_8_or_latin_1(error.as_bytes()).into_owned())
}

/// `source` without its byte-order mark, and with UTF-16 as UTF-8. Other bytes pass as they are.
pub fn stream<R: Read>(mut source: R) -> io::Result<impl Read + use<R>> {
    let mut head = Vec::new();
    source.by_ref().take(8).read_to_end(&mut head)?;
    Ok(transcoder(&head).build(Cursor::new(head).chain(source)))
}

/// A piece of a [`stream`] as text.
pub fn utf_8_or_latin_1(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::from)
}

/// With no mark, text is UTF-16 if its `head` holds two printable ASCII characters of 16 bits.
fn transcoder(head: &[u8]) -> DecodeReaderBytesBuilder {
    let [little, big] = [u16::from_le_bytes, u16::from_be_bytes].map(|unit| {
        head.as_chunks().0.iter().filter(|&&pair| matches!(unit(pair), 9 | 32..=126)).count()
    });
    let unmarked = (little.max(big) >= 2).then_some(if little > big { UTF_16LE } else { UTF_16BE });
    // Noise on a serial line can begin like a mark.
    let is_noise = matches!(head, [0xff, 0xfe, _, 0xa0..=0xff, ..] | [0xfe, 0xff, 0xa0..=0xff, ..]);
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(unmarked).bom_sniffing(!is_noise).strip_bom(!is_noise);
    builder.bom_override(true).utf8_passthru(true);
    builder
}
