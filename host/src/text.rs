//! Bytes to text, for logs, model files and results.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::{Failure, Result};

pub type Encoding = &'static encoding_rs::Encoding;

pub fn encoding(label: &str) -> std::result::Result<Encoding, String> {
    encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        format!("{label:?} is no label of an encoding; use one such as \"gbk\", \"shift_jis\" or \"windows-1251\"")
    })
}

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
    transcoder(file, None).build(file).read_to_end(&mut bytes).expect("a slice can be read");
    String::from_utf8(bytes).unwrap_or_else(|error| utf_8_or_latin_1(error.as_bytes()).into_owned())
}

/// `source` without its byte-order mark, and with UTF-16 or the `declared` encoding as UTF-8.
/// A mark overrules what is declared. Other bytes pass as they are.
pub fn stream<R: Read>(
    mut source: R,
    declared: Option<Encoding>,
) -> io::Result<impl Read + use<R>> {
    let mut head = Vec::new();
    source.by_ref().take(8).read_to_end(&mut head)?;
    Ok(transcoder(&head, declared).build(Cursor::new(head).chain(source)))
}

/// A piece of a [`stream`] as text.
pub fn utf_8_or_latin_1(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::from)
}

/// With no mark, text is UTF-16 if its `head` holds two printable ASCII characters of 16 bits.
fn transcoder(head: &[u8], declared: Option<Encoding>) -> DecodeReaderBytesBuilder {
    let [little, big] = [u16::from_le_bytes, u16::from_be_bytes].map(|unit| {
        head.as_chunks().0.iter().filter(|&&pair| matches!(unit(pair), 9 | 32..=126)).count()
    });
    let unmarked = (little.max(big) >= 2).then_some(if little > big { UTF_16LE } else { UTF_16BE });
    // Noise on a serial line can begin like a mark.
    let is_noise = matches!(head, [0xff, 0xfe, _, 0xa0..=0xff, ..] | [0xfe, 0xff, 0xa0..=0xff, ..]);
    // The builder lets only the marks of UTF-16 overrule an encoding, if UTF-8 is to pass through.
    let declared = declared.filter(|_| !head.starts_with("\u{feff}".as_bytes()));
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(declared.or(unmarked)).bom_sniffing(!is_noise).strip_bom(!is_noise);
    builder.bom_override(true).utf8_passthru(true);
    builder
}

/// A TOML string on one line, which is safe in a comment and on a terminal too.
pub fn toml_string(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c != '\'' && c.escape_debug().len() > 1 => format!("\\U{:08X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

pub fn toml_key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { name.to_owned() } else { toml_string(name) }
}
