//! Kernel records in every format, written as they come.

mod explain;
mod fields;
mod row;
mod terminal;

use std::io::{self, Write};

pub use explain::explain;
pub use fields::KernelList;
pub use row::Layout;
use row::{Legend, Rows};
pub use terminal::Screen;

use crate::render::json::ListWriter;
use crate::scan::{KernelRecord, Summary};

/// Code objects that are held back so that the target column can be as wide as it needs to be.
const LOOKAHEAD: usize = 32;

/// A format that is written without holding the records.
#[derive(Clone, Copy)]
pub enum Style {
    Table(Layout),
    Json,
    JsonLines,
    Csv,
}

/// Formatted records. Making one is most of the work, so it can be done on any thread.
pub enum Chunk {
    Bytes(Vec<u8>),
    Rows(Rows),
}

impl Style {
    /// `turn` counts the chunks.
    pub fn chunk(
        self,
        records: impl Iterator<Item = KernelRecord>,
        turn: usize,
    ) -> io::Result<Chunk> {
        Ok(match self {
            Self::Table(layout) => Chunk::Rows(Rows::new(records.collect(), layout, turn % 2 == 1)),
            Self::Json => Chunk::Bytes(fields::json(records, b",\n")),
            Self::JsonLines => Chunk::Bytes(fields::json(records, b"\n")),
            Self::Csv => Chunk::Bytes(fields::csv(records)?),
        })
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
        match chunk {
            Chunk::Bytes(bytes) if bytes.is_empty() => Ok(()),
            Chunk::Bytes(bytes) => match self.style {
                Style::Json => self.list.write(out, &bytes),
                Style::JsonLines => out.write_all(&bytes).and_then(|()| writeln!(out)),
                _ => self.begin(out).and_then(|()| out.write_all(&bytes)),
            },
            Chunk::Rows(rows) if rows.is_empty() => Ok(()),
            Chunk::Rows(rows) => {
                self.target_width = self.target_width.max(rows.target_width());
                self.legend.merge(rows.legend);
                self.held.push(rows);
                let is_width_settled = self.has_begun || self.held.len() >= LOOKAHEAD;
                if is_width_settled { self.release(out) } else { Ok(()) }
            }
        }
    }

    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            return Ok(());
        }
        match self.style {
            Style::Table(layout) => row::write_heading(out, layout, self.target_width),
            Style::Json | Style::JsonLines => Ok(()),
            Style::Csv => fields::begin_csv(out),
        }
    }

    fn release(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.begin(out)?;
        self.held.drain(..).try_for_each(|rows| rows.write(out, self.target_width))
    }

    /// Writes the end, which in JSON tells what the scan could not examine.
    pub fn finish(mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        match self.style {
            Style::Table(_) if self.target_width == 0 => Ok(()),
            Style::Table(Layout { look, .. }) => {
                self.release(out).and_then(|()| self.legend.write(out, look, true))
            }
            Style::Json => self.list.finish(out, summary),
            Style::JsonLines | Style::Csv => self.begin(out),
        }
    }
}
