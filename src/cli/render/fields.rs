//! Labelled values: sentences about one thing, or figures of several side by side.

use std::io::{self, Write};

use super::{Align, Cell, Look, Table, Tone};

pub(super) const INDENT: usize = 2;
/// Fixed, so that separate lists line up.
const LABEL: usize = 13;
/// Where the texts of [`write_sentences`] start.
pub(super) const TEXT_COLUMN: usize = INDENT + LABEL;

/// Writes each text beside its label, and leaves out those that are `None`. On a terminal, long
/// texts wrap between words.
pub(super) fn write_sentences(
    out: &mut dyn Write,
    look: Look,
    fields: &[(&str, Option<String>)],
) -> io::Result<()> {
    for (label, text) in fields {
        let Some(text) = text else { continue };
        write!(out, "{:INDENT$}{:LABEL$}", "", look.paint(Tone::Strong, label))?;
        write_wrapped(out, look, TEXT_COLUMN, TEXT_COLUMN, text)?;
    }
    Ok(())
}

/// Ends a line of which `used` columns are written. On a terminal, `text` wraps between words to
/// lines that start after `indent`.
pub(super) fn write_wrapped(
    out: &mut dyn Write,
    look: Look,
    mut used: usize,
    indent: usize,
    text: &str,
) -> io::Result<()> {
    let mut space = "";
    for word in text.split(' ') {
        if !space.is_empty() && look.width.is_some_and(|width| used + 1 + word.len() > width) {
            write!(out, "\n{:indent$}", "")?;
            (used, space) = (indent, "");
        }
        write!(out, "{space}{word}")?;
        used += space.len() + word.len();
        space = " ";
    }
    writeln!(out)
}

/// A table with a column for each item, in which the rows that differ are marked.
pub(super) struct Comparison<'a, T> {
    items: &'a [T],
    headings: Vec<String>,
    rows: Vec<(String, Vec<Option<String>>)>,
}

impl<'a, T> Comparison<'a, T> {
    pub fn new(items: &'a [T], heading: impl Fn(&T) -> String) -> Self {
        Self { items, headings: items.iter().map(heading).collect(), rows: Vec::new() }
    }

    /// Adds a row that applies to every item.
    pub fn row<V: ToString>(&mut self, label: &str, value: impl Fn(&T) -> V) {
        self.optional_row(label, |item| Some(value(item)));
    }

    /// Adds a row, unless it applies to no item.
    pub fn optional_row<V: ToString>(&mut self, label: &str, value: impl Fn(&T) -> Option<V>) {
        let values: Vec<_> = self.items.iter().map(|item| Some(value(item)?.to_string())).collect();
        if values.iter().any(Option::is_some) {
            self.rows.push((label.into(), values));
        }
    }

    /// Writes the table, in several parts if a terminal is too narrow for it.
    pub fn write(&self, out: &mut dyn Write, look: Look) -> io::Result<()> {
        let labels = self.rows.iter().map(|(label, _)| label.len() + 2).max().unwrap_or(0);
        let texts = self.rows.iter().flat_map(|(_, values)| values.iter().flatten());
        let widest = texts.chain(&self.headings).map(String::len).max().unwrap_or(0);
        let per_part = look
            .width
            .map_or(usize::MAX, |width| width.saturating_sub(labels) / (widest + 2))
            .max(1);
        let differs = |values: &[Option<String>]| values.iter().any(|value| *value != values[0]);
        for start in (0..self.items.len()).step_by(per_part) {
            let headings = self.headings[start..].iter().take(per_part).map(String::as_str);
            let mut table = Table::new([""].into_iter().chain(headings).map(|h| (h, Align::Left)));
            for (label, values) in &self.rows {
                let (mark, tone) =
                    if differs(values) { ('*', Tone::Accent) } else { (' ', Tone::Plain) };
                let cells = values[start..]
                    .iter()
                    .map(|value| Cell::new(tone, value.as_deref().unwrap_or("-")));
                table.row([Cell::plain(format!("{mark} {label}"))].into_iter().chain(cells));
            }
            table.write(out, look)?;
            writeln!(out)?;
        }
        let any_differs = self.rows.iter().any(|(_, values)| differs(values));
        let legend = if any_differs { "* differs" } else { "No figure differs." };
        writeln!(out, "{}", look.paint(Tone::Faint, legend))
    }
}
