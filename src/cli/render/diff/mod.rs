//! What changed between builds, as text or Markdown.

mod columns;
mod pair;

use std::io::{self, Write};

pub use columns::write_sweep;
pub use pair::write_comparison;

use super::{Look, Tone};
use crate::code_object::demangle;
use crate::grouping::grouped;
use crate::isa::Target;
use crate::text::{count, join, printable};

/// A terminal shows about this many rows.
const TERMINAL_ROWS: usize = 40;
/// With names cut to [`MARKDOWN_NAME`], this many stay within the 65,536 characters of a comment.
const MARKDOWN_ROWS: usize = 100;
const MARKDOWN_NAME: usize = 120;

/// Where text is going.
#[derive(Clone, Copy, Debug)]
pub enum Medium {
    /// A terminal or a pipe.
    Text(Look),
    /// A pull request.
    Markdown,
}

impl Medium {
    fn most_rows(self, shows_all: bool) -> usize {
        match self {
            Self::Text(Look { width: Some(_), .. }) if !shows_all => TERMINAL_ROWS,
            Self::Markdown if !shows_all => MARKDOWN_ROWS,
            _ => usize::MAX,
        }
    }

    /// A kernel's name, in what is left of a line after `used` columns.
    fn name(self, mangled: &str, used: usize) -> String {
        let (name, look) = (demangle(mangled), self.name_look());
        let short = look.width.map(|width| name.shortened(width.saturating_sub(used)));
        self.literal(&look.fit(short.as_deref().unwrap_or(name.name()), used))
    }

    /// The same with its parameters.
    fn signature(self, mangled: &str, used: usize) -> String {
        self.literal(&self.name_look().fit(demangle(mangled).signature(), used))
    }

    fn name_look(self) -> Look {
        match self {
            Self::Text(look) => look,
            Self::Markdown => Look { color: false, width: Some(MARKDOWN_NAME) },
        }
    }

    /// Text from a file or a user, which must stay text.
    fn literal(self, text: &str) -> String {
        match self {
            Self::Text(_) => printable(text).into(),
            Self::Markdown => super::markdown::code_in_cell(text),
        }
    }

    /// `text` in colour, or in Markdown bold if it is bad.
    fn mark(self, tone: Tone, text: String) -> String {
        match self {
            Self::Text(look) => look.paint(tone, text).to_string(),
            Self::Markdown if tone == Tone::Bad => format!("**{text}**"),
            Self::Markdown => text,
        }
    }

    fn write_hidden(self, out: &mut dyn Write, rows: usize) -> io::Result<()> {
        let how = if let Self::Text(_) = self { "--all or a pipe" } else { "`--all`" };
        match rows {
            0 => Ok(()),
            _ => writeln!(out, "{} hidden; {how} shows them.\n", count(rows, "row")),
        }
    }
}

fn markdown_row(
    out: &mut dyn Write,
    cells: impl IntoIterator<Item = impl std::fmt::Display>,
) -> io::Result<()> {
    writeln!(out, "{}", super::markdown::row(cells))
}

/// `gfx90a, gfx942 (x3)`: each target once, with the number of copies.
fn target_list(targets: impl IntoIterator<Item = Target>) -> String {
    let counted = grouped(targets, |&target| target).into_iter().map(|copies| match copies.len() {
        1 => copies[0].to_string(),
        number => format!("{} (x{number})", copies[0]),
    });
    join(counted, ", ")
}
