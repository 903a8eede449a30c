//! The source lines that instructions come from, out of a code object's DWARF.
//!
//! The line table gives the innermost line of each instruction, and the tree of inlined calls the
//! rest. Each is read in one pass into a list of [`Runs`].

mod files;
mod inlining;
mod lines;
mod runs;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use gimli::{DwarfSections, EndianSlice, LittleEndian, Section, SectionId};
use serde::Serialize;

use super::{Function, Program};
use crate::bytes::{ReadError, damaged};
use files::Files;
use runs::Runs;

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::UnitRef<'a, Reader<'a>>;

/// The sections that lines and inlined calls need. The others describe variables.
const SECTIONS: [SectionId; 9] = [
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
    SectionId::DebugStr,
    SectionId::DebugStrOffsets,
];

/// One line of a source file. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SourceLine {
    /// The path as the compiler saw it, joined to the folder that it ran in.
    pub file: Arc<str>,
    /// The line's number, from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A line, with its file as an index of [`SourceMap::files`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Line {
    pub file: u32,
    /// 0 for code that belongs to no line.
    pub number: u32,
}

/// An index of [`SourceMap::calls`]. The first stands for code that is not inlined.
pub(crate) type CallIndex = u32;

/// A call that was inlined.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InlinedCall {
    pub line: Line,
    /// The call that this one is inlined with. It comes earlier in the list.
    pub outer: CallIndex,
}

/// The source lines of some functions.
#[derive(Debug)]
pub struct SourceMap {
    pub(crate) files: Vec<Arc<str>>,
    pub(crate) calls: Vec<InlinedCall>,
    lines: Runs<Line>,
    inlining: Runs<CallIndex>,
}

impl Program {
    /// Reads the source lines of `functions`, all at once since it takes a pass over the debug
    /// information. `None` if the code object has no line table.
    pub fn source_map(&self, functions: &[&Function]) -> Result<Option<SourceMap>, ReadError> {
        let image = self.image();
        let sections = DwarfSections::load(|id| match SECTIONS.contains(&id) {
            true => image.debug_section(id.name()),
            false => Ok(Default::default()),
        })?;
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
        let map = SourceMap::read(&dwarf, &Wanted::new(functions), image.region().len());
        map.map_err(|error| match error {
            Fault::Dwarf(error) => damaged(format!("its debug information is not valid: {error}")),
            Fault::Limit(what) => ReadError::Limit(format!("its debug information has {what}")),
        })
    }
}

impl SourceMap {
    fn read(
        dwarf: &gimli::Dwarf<Reader<'_>>,
        wanted: &Wanted,
        file_size: u64,
    ) -> Result<Option<Self>, Fault> {
        let mut allowance = Allowance::for_file(file_size);
        let mut map = Self {
            files: Vec::new(),
            calls: vec![InlinedCall::default()],
            lines: Runs::default(),
            inlining: Runs::default(),
        };
        let mut has_line_table = false;
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            // Units may share their abbreviations and their line table, which are then read again.
            let abbreviations = dwarf.debug_abbrev.reader().len();
            allowance.spend(abbreviations.saturating_sub(header.debug_abbrev_offset().0) as u64)?;
            let unit = dwarf.unit(header)?;
            let unit = unit.unit_ref(dwarf);
            let Some(table) = &unit.line_program else { continue };
            has_line_table = true;
            allowance.spend(table.header().unit_length() as u64)?;
            let files = Files::of_unit(unit, table.header(), &mut map.files, &mut allowance)?;
            if lines::read(table.clone(), &files, wanted, &mut map.lines)? {
                inlining::read(unit, &files, wanted, &mut map, &mut allowance)?;
            }
        }
        map.lines.sort();
        map.inlining.sort();
        Ok(has_line_table.then_some(map))
    }

    /// The line of the instruction at `address`, and then the lines of the calls that it is inlined
    /// with, from the innermost to the one in `function` itself.
    ///
    /// `None` if the compiler gave it no line, or if this map was not made for `function`.
    pub fn at(&self, function: &Function, address: u64) -> Option<Vec<SourceLine>> {
        let position = function.position_of(address);
        let line = self.lines.at(position);
        if line.number == 0 {
            return None;
        }
        let frames = std::iter::once(line).chain(self.lines_of_calls(self.inlining.at(position)));
        let with_path = |line: Line| SourceLine {
            file: Arc::clone(&self.files[line.file as usize]),
            line: line.number,
        };
        Some(frames.map(with_path).collect())
    }

    /// The lines of `call` and of the calls around it, as far as they have any.
    pub(crate) fn lines_of_calls(&self, mut call: CallIndex) -> impl Iterator<Item = Line> {
        let next = move || {
            let InlinedCall { line, outer } = self.calls[call as usize];
            (std::mem::replace(&mut call, outer) != 0).then_some(line)
        };
        std::iter::from_fn(next).filter(|line| line.number != 0)
    }
}

/// The positions of the functions whose lines are asked for, in order.
struct Wanted(Vec<Range<u64>>);

impl Wanted {
    fn new(functions: &[&Function]) -> Self {
        let mut ranges: Vec<_> = functions.iter().map(|function| function.positions()).collect();
        ranges.sort_by_key(|range| range.start);
        Self(ranges)
    }

    fn overlaps(&self, positions: &Range<u64>) -> bool {
        let before_its_end = self.0.partition_point(|range| range.start < positions.end);
        let overlaps =
            self.0[..before_its_end].last().is_some_and(|range| range.end > positions.start);
        // A linker moves the debug information of code that it dropped to 0, where the ELF header is.
        overlaps && positions.start != 0
    }
}

enum Fault {
    Dwarf(gimli::Error),
    Limit(&'static str),
}

impl From<gimli::Error> for Fault {
    fn from(error: gimli::Error) -> Self {
        Self::Dwarf(error)
    }
}

/// The work that is left, in bytes. Parts of DWARF can refer to the same data again and again.
struct Allowance(u64);

impl Allowance {
    fn for_file(size: u64) -> Self {
        const TIMES_THE_FILE: u64 = 128;
        Self(size.saturating_mul(TIMES_THE_FILE))
    }

    #[inline]
    fn spend(&mut self, bytes: u64) -> Result<(), Fault> {
        self.0 = self.0.checked_sub(bytes).ok_or(Fault::Limit("too many parts that overlap"))?;
        Ok(())
    }
}
