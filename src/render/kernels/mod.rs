//! Kernel records in every format, written as they come.

mod explain;
mod machine;
mod row;
mod terminal;

use std::io::{self, Write};

pub use explain::explain;
pub use machine::KernelList;
pub use terminal::Screen;

use super::Look;
use super::json::{Gaps, ListWriter};
use crate::scan::{KernelRecord, Summary};
use row::{Legend, Rows};

/// Code objects that are held back so that the target column can be as wide as it needs to be.
const LOOKAHEAD: usize = 32;

/// A format that is written without holding the records.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    /// A table with a line for each kernel, which ends in the kernel's file if asked.
    Table {
        /// Whether to use colour.
        look: Look,
        /// Whether to name each kernel's file.
        with_files: bool,
        /// Whether to show the work-groups that fill the GPU.
        with_fill: bool,
    },
    /// One object, with the records under `kernels`.
    Json,
    /// One record a line.
    JsonLines,
    /// A heading and a row for each record.
    Csv,
}

/// Formatted records. Making one is most of the work, so it can be done on any thread.
pub struct Chunk(Content);

enum Content {
    Bytes(Vec<u8>),
    Rows(Rows),
}

impl Style {
    /// Formats some records, with room for about as many as `expected`.
    pub fn chunk(
        self,
        records: impl Iterator<Item = KernelRecord>,
        expected: usize,
    ) -> io::Result<Chunk> {
        Ok(Chunk(match self {
            Self::Table { look, with_files, with_fill } => {
                Content::Rows(Rows::new(records, look, with_files, with_fill))
            }
            Self::Json => Content::Bytes(machine::json(records, expected, b",\n")),
            Self::JsonLines => Content::Bytes(machine::json(records, expected, b"\n")),
            Self::Csv => Content::Bytes(machine::csv(records, expected)?),
        }))
    }
}

/// Writes chunks in the order given, between the format's beginning and end.
pub struct Writer {
    style: Style,
    has_begun: bool,
    list: ListWriter,
    held: Vec<Rows>,
    target_width: usize,
    legend: Legend,
}

impl Writer {
    /// A writer for chunks of `style`.
    pub fn new(style: Style) -> Self {
        Self {
            style,
            has_begun: false,
            list: ListWriter::new("kernels"),
            held: Vec::new(),
            target_width: 0,
            legend: Legend::default(),
        }
    }

    /// Writes, or holds back, one chunk.
    pub fn write(&mut self, out: &mut dyn Write, chunk: Chunk) -> io::Result<()> {
        match chunk.0 {
            Content::Bytes(bytes) if bytes.is_empty() => Ok(()),
            Content::Bytes(bytes) => match self.style {
                Style::Json => self.list.write(out, &bytes),
                Style::JsonLines => out.write_all(&bytes).and_then(|()| writeln!(out)),
                _ => self.begin(out).and_then(|()| out.write_all(&bytes)),
            },
            Content::Rows(rows) if rows.is_empty() => Ok(()),
            Content::Rows(rows) => {
                self.target_width = self.target_width.max(rows.target_width());
                self.legend.merge(rows.legend);
                self.held.push(rows);
                if self.has_begun || self.held.len() >= LOOKAHEAD {
                    self.release(out)
                } else {
                    Ok(())
                }
            }
        }
    }

    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            return Ok(());
        }
        match self.style {
            Style::Table { look, with_files, with_fill } => {
                row::write_heading(out, look, self.target_width, with_files, with_fill)
            }
            Style::Json | Style::JsonLines => Ok(()),
            Style::Csv => machine::begin_csv(out),
        }
    }

    fn release(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.begin(out)?;
        self.held.drain(..).try_for_each(|rows| rows.write(out, self.target_width))
    }

    /// Writes the end, which in JSON tells what the scan could not examine.
    pub fn finish(mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        match self.style {
            Style::Table { .. } if self.target_width == 0 => Ok(()),
            Style::Table { look, .. } => {
                self.release(out).and_then(|()| self.legend.write(out, look, true))
            }
            Style::Json => self.list.finish(out, &Gaps::of(summary)),
            Style::JsonLines | Style::Csv => self.begin(out),
        }
    }
}
