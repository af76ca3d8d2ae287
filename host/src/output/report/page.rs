//! The page: the verdict first, then whatever was added, in order.

use super::series::MAX_CELLS;
use super::{Chart, Escaped};
use crate::failure::{Failure, Result};
use crate::output::quantity::{at_least, percent};

/// Charts are drawn more coarsely until the page is smaller than this.
const MAX_BYTES: usize = 1_900_000;

/// How a verdict should strike the reader.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Caution,
    Bad,
}

/// What a bar stands for.
#[derive(Debug, Clone, Copy)]
pub enum Share {
    /// A lower bound: it stands out, and is rounded down.
    AtLeast(f64),
    Counted(f64),
}

#[derive(Debug, Clone)]
enum Part {
    Html(String),
    Chart(Chart),
}

/// A report. Every text given to it stays text.
#[derive(Debug, Clone)]
pub struct Page {
    title: String,
    verdicts: String,
    parts: Vec<Part>,
}

impl Page {
    pub fn new(title: &str) -> Self {
        Self { title: title.to_owned(), verdicts: String::new(), parts: Vec::new() }
    }

    /// A finding in words. Verdicts stand above all else, whenever they are added.
    pub fn verdict(&mut self, tone: Tone, words: &str) {
        let class = format!("{tone:?}").to_lowercase();
        self.verdicts += &format!("<p class=\"verdict {class}\">{}</p>\n", Escaped(words));
    }

    pub fn heading(&mut self, words: &str) {
        self.html(element("h2", words));
    }

    pub fn paragraph(&mut self, words: &str) {
        self.html(element("p", words));
    }

    /// A row of large figures, each with its label.
    pub fn figures(&mut self, figures: &[(&str, String)]) {
        let card = |(label, figure): &(&str, String)| {
            format!("<div>{}{}</div>", element("dt", label), element("dd", figure))
        };
        self.html(format!("<dl>{}</dl>", figures.iter().map(card).collect::<String>()));
    }

    /// A table without rows is left out.
    pub fn table(&mut self, head: &[&str], rows: Vec<Vec<String>>) {
        if rows.is_empty() {
            return;
        }
        let head: String = head.iter().map(|name| element("th", name)).collect();
        let row = |cells: &Vec<String>| {
            format!(
                "<tr>{}</tr>\n",
                cells.iter().map(|cell| element("td", cell)).collect::<String>()
            )
        };
        let rows: String = rows.iter().map(row).collect();
        self.html(format!("<div class=\"wide\"><table><thead><tr>{head}</tr></thead><tbody>\n{rows}</tbody></table></div>"));
    }

    /// Bars for shares between 0 and 1.
    pub fn shares(&mut self, title: &str, shares: &[(&str, Share)]) {
        let bar = |&(label, share): &(&str, Share)| {
            let (class, share, figure) = match share {
                Share::AtLeast(share) | Share::Counted(share) if share.is_nan() => return None,
                Share::AtLeast(share) => ("bound", share, at_least(share)),
                Share::Counted(share) => ("count", share, percent(share)),
            };
            let bar = format!("<i class=\"{class}\" style=\"width:{}\"></i>", at_least(share));
            Some(format!("{}<div>{bar}</div><b>{figure}</b>\n", element("span", label)))
        };
        let bars: String = shares.iter().filter_map(bar).collect();
        self.html(format!(
            "<figure>{}<div class=\"shares\">\n{bars}</div></figure>",
            element("figcaption", title)
        ));
    }

    pub fn chart(&mut self, chart: Chart) {
        self.parts.push(Part::Chart(chart));
    }

    /// Verdicts that come before every other.
    pub fn warnings(&mut self, warnings: &[String]) {
        let later = std::mem::take(&mut self.verdicts);
        warnings
            .iter()
            .for_each(|warning| self.verdict(Tone::Bad, &format!("Warning: {warning}.")));
        self.verdicts += &later;
    }

    pub fn render(&self) -> Result<String> {
        let mut cells = MAX_CELLS;
        loop {
            let html = self.render_with(cells)?;
            if html.len() < MAX_BYTES || cells <= 64 {
                return Ok(html);
            }
            cells /= 2;
        }
    }

    fn render_with(&self, cells: usize) -> Result<String> {
        let render = |part: &Part| match part {
            Part::Html(html) => Ok(html.clone()),
            Part::Chart(chart) => chart
                .render(cells)
                .map_err(|error| Failure::io(format!("cannot draw a chart: {error}"))),
        };
        Ok(format!(
            include_str!("page.html"),
            title = Escaped(&self.title),
            style = include_str!("page.css"),
            verdicts = self.verdicts,
            parts = self.parts.iter().map(render).collect::<Result<String>>()?,
            version = env!("CARGO_PKG_VERSION"),
        ))
    }

    fn html(&mut self, html: String) {
        self.parts.push(Part::Html(html + "\n"));
    }
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", Escaped(text))
}
