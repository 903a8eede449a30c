//! Columns of text, aligned with spaces.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{Look, Tone};
use crate::text::printable;

const GAP: usize = 2;

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For words.
    Left,
    /// For numbers.
    Right,
}

/// The text of one cell, made safe for a terminal.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    text: String,
    tone: Tone,
}

impl Cell {
    /// A cell in the colour of `tone`.
    pub fn new(tone: Tone, text: impl ToString) -> Self {
        Self { text: printable(&text.to_string()).into_owned(), tone }
    }

    /// A cell without colour.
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
        let (headings, aligns): (Vec<_>, _) = columns
            .into_iter()
            .map(|(heading, align)| (Cell::new(Tone::Strong, heading), align))
            .unzip();
        let rows = if headings.iter().all(|cell| cell.text.is_empty()) {
            Vec::new()
        } else {
            vec![headings]
        };
        Self { aligns, rows, indent: 0 }
    }

    /// Moves the table to the right.
    pub fn indent(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    /// Adds a row. It may have fewer cells than there are columns.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().take(self.aligns.len()).collect());
    }

    /// Writes the table.
    pub fn write(&self, out: &mut dyn Write, look: Look) -> io::Result<()> {
        let width_of = |column| {
            self.rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell: &Cell| cell.text.width())
                .max()
        };
        let widths: Vec<_> =
            (0..self.aligns.len()).map(|column| width_of(column).unwrap_or(0)).collect();
        for row in &self.rows {
            // Spaces wait for the next text, so that no line ends in any.
            let (mut spaces, mut start) = (self.indent, self.indent);
            for (column, cell) in row.iter().enumerate() {
                let is_last = column + 1 == widths.len();
                let text =
                    if is_last { look.fit(&cell.text, start) } else { cell.text.as_str().into() };
                let slack = widths[column] - text.width();
                let before = if self.aligns[column] == Align::Right { slack } else { 0 };
                spaces += before;
                if !text.is_empty() {
                    write!(out, "{}{}", " ".repeat(spaces), look.paint(cell.tone, text))?;
                    spaces = 0;
                }
                spaces += slack - before + GAP;
                start += widths[column] + GAP;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
