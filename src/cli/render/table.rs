//! Columns of text, aligned with spaces.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::look::LEAST_WIDTH;
use super::{Look, Tone};
use crate::text::printable;

const GAP: usize = 2;

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// The text of one cell, made safe for a terminal.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    text: String,
    tone: Tone,
}

impl Cell {
    pub fn new(tone: Tone, text: impl ToString) -> Self {
        Self { text: printable(&text.to_string()).into_owned(), tone }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::new(Tone::Plain, text)
    }

    /// The value, or `-` for an unknown.
    pub fn optional(value: Option<impl ToString>) -> Self {
        value.map_or_else(|| Self::new(Tone::Faint, "-"), Self::plain)
    }
}

/// A table whose columns are as wide as their cells. On a terminal the last column is cut to fit.
#[derive(Clone, Debug)]
pub struct Table {
    aligns: Vec<Align>,
    rows: Vec<Vec<Cell>>,
    indent: usize,
}

impl Table {
    /// A table with these headings. If all are empty, it has no heading row.
    pub fn new<S: ToString>(columns: impl IntoIterator<Item = (S, Align)>) -> Self {
        let cell = |(heading, align)| (Cell::new(Tone::Strong, heading), align);
        let (headings, aligns): (Vec<_>, _) = columns.into_iter().map(cell).unzip();
        let has_headings = headings.iter().any(|cell| !cell.text.is_empty());
        let rows = Vec::from_iter(has_headings.then_some(headings));
        Self { aligns, rows, indent: 0 }
    }

    pub fn indent(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    /// Adds a row. It may have fewer cells than there are columns.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().take(self.aligns.len()).collect());
    }

    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.aligns.len()];
        for (column, cell) in self.rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths[column] = cell.text.width().max(widths[column]);
        }
        widths
    }

    /// The columns that the table takes if nothing is cut.
    pub(super) fn width(&self) -> usize {
        (self.indent + self.widths().iter().map(|width| width + GAP).sum::<usize>())
            .saturating_sub(GAP)
    }

    /// Drops the columns with these headings, in turn, for as long as it is too wide for a terminal.
    pub(super) fn narrow(&mut self, look: Look, dispensable: &[&str]) {
        for heading in dispensable {
            let cut = self.widths().last().map_or(0, |last| last.saturating_sub(LEAST_WIDTH));
            if look.width.is_none_or(|columns| self.width() - cut <= columns) {
                return;
            }
            if let Some(column) = self.rows[0].iter().position(|cell| cell.text == *heading) {
                self.aligns.remove(column);
                for row in self.rows.iter_mut().filter(|row| column < row.len()) {
                    row.remove(column);
                }
            }
        }
    }

    /// The lines, with the spaces that make them all as wide as the table.
    pub(super) fn padded_lines(&self, look: Look) -> impl Iterator<Item = String> {
        let widths = self.widths();
        self.rows.iter().map(move |row| {
            let (mut line, mut start) = (" ".repeat(self.indent), self.indent);
            for (column, cell) in row.iter().enumerate() {
                let is_last = column + 1 == widths.len();
                let text =
                    if is_last { look.fit(&cell.text, start) } else { cell.text.as_str().into() };
                let slack = widths[column].saturating_sub(text.width());
                let before = if self.aligns[column] == Align::Right { slack } else { 0 };
                let tone = if text.is_empty() { Tone::Plain } else { cell.tone };
                line.extend([" ".repeat(before), look.paint(tone, text).to_string()]);
                line.push_str(&" ".repeat(slack - before + if is_last { 0 } else { GAP }));
                start += widths[column] + GAP;
            }
            line
        })
    }

    pub fn write(&self, out: &mut dyn Write, look: Look) -> io::Result<()> {
        self.padded_lines(look).try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}
