//! Paragraphs and tables for the terminal.

use std::io::Write;

use tabwriter::{Alignment, TabWriter};
use textwrap::WordSplitter;

pub fn wrap(paragraph: &str, indent: &str) -> String {
    let options = textwrap::Options::new(96).initial_indent(indent).subsequent_indent(indent);
    // A hyphen may be the sign of an exponent.
    textwrap::fill(paragraph, options.word_splitter(WordSplitter::NoHyphenation).break_words(false))
}

/// Columns aligned to the right, and after them each row's remark.
pub fn table<'a>(rows: impl IntoIterator<Item = (Vec<String>, &'a str)>, indent: &str) -> String {
    let mut table = TabWriter::new(Vec::new()).minwidth(0).alignment(Alignment::Right);
    for (cells, remark) in rows {
        writeln!(table, "{}\t{remark}", cells.join("\t")).expect("memory takes any text");
    }
    let table = table.into_inner().expect("memory takes any text");
    let line = |line: &str| format!("{indent}{}", line.trim_end());
    String::from_utf8_lossy(&table).lines().map(line).collect::<Vec<_>>().join("\n")
}
