//! Paragraphs and tables for the terminal.

use std::io::Write;

use tabwriter::{Alignment, TabWriter};
use textwrap::WordSplitter;
use textwrap::core::display_width;

const WIDTH: usize = 80;

pub fn wrap(paragraph: &str) -> String {
    fill(paragraph, "")
}

/// With all lines but the first indented.
pub fn hang(paragraph: &str) -> String {
    fill(paragraph, "  ")
}

fn fill(paragraph: &str, indent: &str) -> String {
    let options = textwrap::Options::new(WIDTH).subsequent_indent(indent);
    // A hyphen may be the sign of an exponent.
    textwrap::fill(paragraph, options.word_splitter(WordSplitter::NoHyphenation).break_words(false))
}

/// Columns aligned to the left, and indented. Those that do not fit follow in a further table,
/// after the first once more.
pub fn columns(mut rows: Vec<Vec<String>>) -> String {
    let first = |count| {
        let cells = rows.iter().map(|row| (row.iter().take(count).cloned().collect(), ""));
        align(cells, Alignment::Left, "  ")
    };
    let all = rows.first().map_or(0, Vec::len);
    let fits = |&count: &usize| first(count).lines().all(|line| display_width(line) <= WIDTH);
    // Where not even two fit, nothing is gained by parting them.
    let count = (2..=all).rfind(fits).unwrap_or(all);
    let table = first(count);
    if count == all {
        return table;
    }
    rows.iter_mut().for_each(|row| drop(row.drain(1..count)));
    format!("{table}\n\n{}", columns(rows))
}

/// Columns aligned to the right, and after them each row's remark.
pub fn table<'a>(rows: impl IntoIterator<Item = (Vec<String>, &'a str)>, indent: &str) -> String {
    align(rows, Alignment::Right, indent)
}

fn align<'a>(
    rows: impl IntoIterator<Item = (Vec<String>, &'a str)>,
    alignment: Alignment,
    indent: &str,
) -> String {
    let mut table = TabWriter::new(Vec::new()).minwidth(0).alignment(alignment);
    for (cells, remark) in rows {
        writeln!(table, "{}\t{remark}", cells.join("\t")).expect("memory takes any text");
    }
    let table = table.into_inner().expect("memory takes any text");
    let line = |line: &str| format!("{indent}{}", line.trim_end());
    String::from_utf8_lossy(&table).lines().map(line).collect::<Vec<_>>().join("\n")
}
