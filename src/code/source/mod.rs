//! The source lines that instructions come from, out of a code object's DWARF.
//!
//! The line table gives the innermost line of each instruction, and the tree of inlined calls the
//! rest. Each is read in one pass, and marks the words of code that it covers.

mod inlining;
mod limits;
mod line_table;
mod lines;
mod unseen;
mod words;

use std::collections::BTreeSet;

use gimli::{DwarfSections, EndianSlice, LittleEndian, Section, SectionId};

use super::{Function, Program};
use crate::bytes::ReadError;
use crate::code_object::SourceLine;
use limits::{Allowance, Fault};
use lines::UnitLines;
use unseen::Unseen;
use words::{Part, Words};

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::UnitRef<'a, Reader<'a>>;

/// The sections that lines need.
const LINE_SECTIONS: [SectionId; 7] = [
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugStr,
    SectionId::DebugStrOffsets,
];

/// Those that inlined calls need as well. The others describe variables.
const CALL_SECTIONS: [SectionId; 2] = [SectionId::DebugRanges, SectionId::DebugRngLists];

/// Where a word of code comes from, or an inlined call. [`NONE`] stands for no line, and for code
/// that is not inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    /// An index of [`SourceMap::lines`].
    pub line: u32,
    /// The call that it is inlined with, as an index of [`SourceMap::calls`].
    pub call: u32,
}

/// The index of the first element of both lists, which means nothing.
pub(crate) const NONE: u32 = 0;

/// The source lines of some functions.
#[derive(Debug)]
pub struct SourceMap {
    pub(crate) lines: Vec<SourceLine>,
    /// Each comes after the call that it is inlined with.
    pub(crate) calls: Vec<Origin>,
    words: Words,
}

impl Program {
    /// Reads the source lines of `functions`, all at once since it takes a pass over the debug
    /// information. `None` if the code object has no line table.
    pub fn source_map(&self, functions: &[&Function]) -> Result<Option<SourceMap>, ReadError> {
        self.read_sources(functions, true)
    }

    /// The same for the functions at these places in [`Self::functions`], which may repeat. For
    /// none, nothing is read.
    pub(crate) fn source_map_at(
        &self,
        indexes: impl IntoIterator<Item = usize>,
    ) -> Result<Option<SourceMap>, ReadError> {
        let indexes = BTreeSet::from_iter(indexes);
        let functions = Vec::from_iter(indexes.into_iter().map(|index| &self.functions()[index]));
        if functions.is_empty() { Ok(None) } else { self.source_map(&functions) }
    }

    /// As [`Self::source_map`], with only the innermost lines, in less than half the time.
    pub(crate) fn line_map(&self, functions: &[&Function]) -> Result<Option<SourceMap>, ReadError> {
        self.read_sources(functions, false)
    }

    fn read_sources(
        &self,
        functions: &[&Function],
        with_calls: bool,
    ) -> Result<Option<SourceMap>, ReadError> {
        let image = self.image();
        if !image.has_section(SectionId::DebugLine.name())? {
            return Ok(None);
        }
        let is_needed =
            |id| LINE_SECTIONS.contains(&id) || with_calls && CALL_SECTIONS.contains(&id);
        let sections = DwarfSections::load(|id| match is_needed(id) {
            true => image.debug_section(id.name()),
            false => Ok(Default::default()),
        })?;
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
        Ok(SourceMap::read(
            &dwarf,
            functions,
            with_calls,
            Allowance::for_file(image.region().len()),
        )?)
    }
}

impl SourceMap {
    fn read(
        dwarf: &gimli::Dwarf<Reader<'_>>,
        functions: &[&Function],
        with_calls: bool,
        mut allowance: Allowance,
    ) -> Result<Option<Self>, Fault> {
        let (lines, calls) = (vec![SourceLine::default()], vec![Origin::default()]);
        let mut map = Self { lines, calls, words: Words::of(functions, with_calls) };
        let mut has_line_table = false;
        let mut without_lines = Unseen::of(functions);
        let mut without_calls = without_lines.clone();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            // Units may share their abbreviations and their line table, which are then read again.
            let abbreviations = dwarf.debug_abbrev.reader().len();
            allowance.spend(abbreviations.saturating_sub(header.debug_abbrev_offset().0))?;
            let unit = dwarf.unit(header)?;
            let unit = unit.unit_ref(dwarf);
            let Some(table) = &unit.unit.line_program else { continue };
            has_line_table = true;
            allowance.spend(table.header().unit_length())?;

            let mut lines = UnitLines::new(unit, table.header(), &mut map.lines);
            let (words, allowance) = (&mut map.words, &mut allowance);
            if line_table::read(table.header(), &mut lines, words, &mut without_lines, allowance)?
                && with_calls
            {
                inlining::read(
                    unit,
                    &mut lines,
                    &mut map.calls,
                    words,
                    &mut without_calls,
                    allowance,
                )?;
            }
            if without_lines.is_empty() {
                break;
            }
        }
        Ok(has_line_table.then_some(map))
    }

    /// The line of the instruction at `address`, and then the lines of the calls that it is inlined
    /// with, from the innermost to the one in `function` itself.
    ///
    /// `None` if the compiler gave it no line, or if this map was not made for `function`.
    pub fn at(&self, function: &Function, address: u64) -> Option<Vec<SourceLine>> {
        let origin = self.origins(function).at(address);
        let lines = self.frames(origin).map(|line| self.lines[line as usize].clone());
        (origin.line != NONE).then(|| lines.collect())
    }

    /// For asking about many of a function's instructions.
    pub(crate) fn origins(&self, function: &Function) -> Origins<'_> {
        let (lines, calls) = self.words.of_function(function);
        Origins { start: function.address, lines, calls }
    }

    /// The line of `origin` and those of the calls around it, as far as they have any.
    pub(crate) fn frames(&self, origin: Origin) -> impl Iterator<Item = u32> {
        let outer = |inner: &Origin| (inner.call != NONE).then(|| self.calls[inner.call as usize]);
        std::iter::successors(Some(origin), outer)
            .map(|each| each.line)
            .filter(|&line| line != NONE)
    }
}

/// Where the instructions of one function come from.
#[derive(Clone, Copy)]
pub(crate) struct Origins<'a> {
    start: u64,
    lines: &'a [u32],
    calls: &'a [u32],
}

impl Origins<'_> {
    /// What has no line has no call either.
    #[inline]
    pub fn at(&self, address: u64) -> Origin {
        let word = address.wrapping_sub(self.start) / words::WORD_BYTES;
        let [line, call] =
            [self.lines, self.calls].map(|all| all.get(word as usize).copied().unwrap_or(NONE));
        Origin { line, call: if line == NONE { NONE } else { call } }
    }
}
