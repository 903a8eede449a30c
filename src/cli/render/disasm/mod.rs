//! Machine code as text, for people and as JSON.
//!
//! A scan's workers open each code object as a [`Subject`]. Its functions are then written a few at
//! a time by the threads of a [`Relay`], since a listing is ten times as large as its code.

mod branches;
mod json;
mod listing;
mod margin;
mod marks;
mod page;
mod relay;
mod source;
mod subject;

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

pub use json::{FunctionHead, FunctionList, FunctionRecord, InstructionLine};
pub use marks::MarkKind;
use page::{Buffer, Page};
use relay::{Piece, Relay};
pub use subject::{Extras, SourceDetail, Subject};

use super::Look;
use crate::Request;
use crate::analysis::Analyzer;
use crate::instruction::TextCache;
use crate::render::json::ListWriter;
use crate::scan::{Input, Problem, ReadError, Summary};

/// About how much code one thread takes at a time.
const PART_BYTES: u64 = 128 << 10;

#[derive(Clone, Copy)]
pub enum Style {
    Listing { look: Look, with_encoding: bool },
    Json,
    JsonLines,
}

/// Some functions of a subject, by their places in its list.
struct Part {
    subject: Arc<Subject>,
    functions: Range<usize>,
}

impl Style {
    /// Writes nothing if it fails.
    fn write_function<'a>(
        self,
        page: &mut Page<'_>,
        subject: &'a Subject,
        index: usize,
        analyzer: &mut Option<Analyzer<'a>>,
    ) -> Result<(), ReadError> {
        let body = subject.program.read(subject.function(index))?;
        let code = branches::Decoded::of(&body)?;
        match self {
            Self::Listing { look, with_encoding } => {
                let mut margins: Vec<Box<dyn margin::Margin>> = Vec::new();
                if with_encoding {
                    margins.push(Box::new(margin::Encoding::of(&code.instructions)));
                }
                if let Some(marking) = &subject.marking {
                    let analyzer = analyzer.get_or_insert_with(|| Analyzer::new(&subject.program));
                    margins.push(Box::new(marking.of(code.function, analyzer)?));
                }
                listing::write(page, look, subject, &code, &mut margins)
            }
            Self::Json => json::write_function(page, subject, &code),
            Self::JsonLines => json::write_lines(page, subject, &code),
        }
        Ok(())
    }
}

impl Subject {
    /// The listing of the function at `index`, without colour.
    pub fn listing(&self, index: usize) -> Result<String, Problem> {
        self.text(Style::Listing { look: Look::default(), with_encoding: false }, index)
    }

    /// The [`FunctionRecord`] of the function at `index`, as JSON.
    pub fn json(&self, index: usize) -> Result<String, Problem> {
        self.text(Style::Json, index)
    }

    fn text(&self, style: Style, index: usize) -> Result<String, Problem> {
        let mut text = Vec::new();
        let mut gather = |buffer: &mut Buffer, used: usize| text.extend_from_slice(&buffer[..used]);
        let mut texts = TextCache::default();
        let mut page = Page::new(page::new_buffer(), &mut texts, &mut gather);
        style
            .write_function(&mut page, self, index, &mut None)
            .map_err(|cause| self.problem(cause))?;
        page.finish();
        // Without what parts it from its neighbours.
        Ok(String::from_utf8_lossy(&text).trim_matches([',', '\n']).into())
    }
}

/// Writes the code that `request` selects. Gives the scan's summary, with what could not be listed
/// among its problems, and the number of functions.
pub fn write(
    out: &mut dyn Write,
    style: Style,
    request: &Request,
    inputs: Vec<Input>,
    extras: &Extras,
) -> (Summary, io::Result<usize>) {
    let write_part = |part: Part, page: &mut Page<'_>| {
        let mut analyzer = None;
        let failed = part.functions.filter_map(|index| {
            style.write_function(page, &part.subject, index, &mut analyzer).err()
        });
        failed.last().map(|cause| part.subject.problem(cause))
    };
    let (mut list, mut unlisted) = (ListWriter::new("functions"), Vec::new());
    let mut write_piece = |piece: Piece<'_, Option<Problem>>| match (piece, style) {
        (Piece::Text(text), Style::Json) => list.write_part(out, text),
        (Piece::Text(text), Style::Listing { .. } | Style::JsonLines) => out.write_all(text),
        (Piece::Done(problem), _) => {
            unlisted.extend(problem);
            Ok(())
        }
    };

    let (mut functions, mut unopened) = (0, Vec::new());
    let threads = || request.reading.threads();
    let (mut summary, written) = Relay::run(&threads, &write_part, &mut write_piece, |relay| {
        let open = |object| Subject::open(&object, request, extras);
        let (summary, written) =
            Subject::scanner(request, extras).try_stream(inputs, open, |(subject, problems)| {
                unopened.extend(problems);
                let Some(subject) = subject.map(Arc::new) else { return Ok(()) };
                functions += subject.len();
                parts(&subject).try_for_each(|(part, bytes)| relay.submit(part, bytes))
            });
        (summary, written.and_then(|()| relay.finish()))
    });
    summary.problems.extend(unopened.into_iter().chain(unlisted));
    let written = written.and_then(|()| match style {
        Style::Json => list.finish(out, &summary),
        Style::Listing { .. } | Style::JsonLines => Ok(()),
    });
    (summary, written.map(|()| functions))
}

/// Each with the bytes of its code.
fn parts(subject: &Arc<Subject>) -> impl Iterator<Item = (Part, u64)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, mut bytes) = (end, 0);
        while end < subject.len() && bytes < PART_BYTES {
            bytes += subject.function(end).size;
            end += 1;
        }
        (start < end).then(|| (Part { subject: Arc::clone(subject), functions: start..end }, bytes))
    })
}
