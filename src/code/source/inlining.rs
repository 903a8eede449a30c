//! The calls that were inlined into a unit's functions.

use std::ops::Range;

use gimli::{Abbreviation, AttributeValue, EntriesRaw, constants};

use super::{Allowance, CallIndex, Fault, Files, InlinedCall, Reader, SourceMap, Unit, Wanted};

const WORD_BYTES: u64 = 4;
/// Deep templates reach about 50.
const MAX_DEPTH: usize = 256;

/// Adds the inlined calls of the wanted functions to `map`.
pub(super) fn read(
    unit: Unit<'_>,
    files: &Files,
    wanted: &Wanted,
    map: &mut SourceMap,
    allowance: &mut Allowance,
) -> Result<(), Fault> {
    let entries = unit.unit.entries_raw(None)?;
    let mut reader = CallReader {
        unit,
        entries,
        files,
        map,
        allowance,
        ranges: Vec::new(),
        innermost: Vec::new(),
    };
    while !reader.entries.is_empty() {
        let depth = reader.entries.next_depth();
        let Some(entry) = reader.next_entry()? else { continue };
        if entry.tag() != constants::DW_TAG_subprogram || !entry.has_children() {
            reader.entries.skip_attributes(entry.attributes())?;
            continue;
        }
        reader.read_attributes(entry)?;
        // A function for these GPUs is in one piece.
        if let [code] = &reader.ranges[..]
            && wanted.overlaps(code)
        {
            reader.read_function(code.clone(), depth)?;
        }
    }
    Ok(())
}

struct CallReader<'a, 'map> {
    unit: Unit<'a>,
    entries: EntriesRaw<'a, Reader<'a>>,
    files: &'map Files,
    map: &'map mut SourceMap,
    allowance: &'map mut Allowance,
    /// The code of the entry that was read last.
    ranges: Vec<Range<u64>>,
    /// For each word of the function that is being read, the innermost call that it belongs to.
    innermost: Vec<CallIndex>,
}

impl<'a> CallReader<'a, '_> {
    /// `None` at the end of a list of children.
    #[inline]
    fn next_entry(&mut self) -> Result<Option<&'a Abbreviation>, Fault> {
        let entry = self.entries.read_abbreviation()?;
        // An attribute can take no room.
        self.allowance.spend(entry.map_or(0, |entry| entry.attributes().len() as u64))?;
        Ok(entry)
    }

    /// Reads the entries below the function at `own_depth`. A call comes before those inside it,
    /// so each can simply mark all of its code as its own.
    fn read_function(&mut self, code: Range<u64>, own_depth: isize) -> Result<(), Fault> {
        self.allowance.spend(code.end - code.start)?;
        self.innermost.clear();
        self.innermost.resize((code.end - code.start).div_ceil(WORD_BYTES) as usize, 0);
        let mut open_calls: Vec<(isize, CallIndex)> = Vec::new();
        while self.entries.next_depth() > own_depth {
            let depth = self.entries.next_depth();
            let Some(entry) = self.next_entry()? else { continue };
            if entry.tag() != constants::DW_TAG_inlined_subroutine {
                self.entries.skip_attributes(entry.attributes())?;
                continue;
            }
            while open_calls.pop_if(|(open_depth, _)| *open_depth >= depth).is_some() {}
            if open_calls.len() == MAX_DEPTH {
                return Err(Fault::Limit("calls that are inlined more than 256 deep"));
            }
            let (file, line) = self.read_attributes(entry)?;
            let call = self.map.calls.len() as CallIndex;
            let outer = open_calls.last().map_or(0, |&(_, outer)| outer);
            self.map.calls.push(InlinedCall { line: self.files.line(file, line), outer });
            open_calls.push((depth, call));
            self.mark(&code, call)?;
        }

        let mut position = code.start;
        for run in self.innermost.chunk_by(|a, b| a == b) {
            self.map.inlining.push(position, run[0]);
            position = position.saturating_add(WORD_BYTES * run.len() as u64);
        }
        self.map.inlining.keep_piece(code.end);
        Ok(())
    }

    fn mark(&mut self, code: &Range<u64>, call: CallIndex) -> Result<(), Fault> {
        let word = |position: u64| {
            (position.clamp(code.start, code.end) - code.start).div_ceil(WORD_BYTES)
        };
        for range in &self.ranges {
            let (start, end) = (word(range.start), word(range.end));
            self.allowance.spend(end - start)?;
            self.innermost[start as usize..end as usize].fill(call);
        }
        Ok(())
    }

    /// Sets `ranges`, and gives the file and line of the call, which a function leaves at 0.
    fn read_attributes(&mut self, entry: &Abbreviation) -> Result<(u64, u64), Fault> {
        let (mut file, mut line) = (0, 0);
        let (mut start, mut end) = (None, None);
        self.ranges.clear();
        for &specification in entry.attributes() {
            let attribute = self.entries.read_attribute_inline(specification)?;
            match attribute.name() {
                constants::DW_AT_call_file => file = attribute.udata_value().unwrap_or(0),
                constants::DW_AT_call_line => line = attribute.udata_value().unwrap_or(0),
                constants::DW_AT_low_pc => start = self.unit.attr_address(attribute.raw_value())?,
                constants::DW_AT_high_pc => end = Some(attribute.raw_value()),
                constants::DW_AT_ranges => self.read_ranges(attribute.value())?,
                _ => {}
            }
        }
        if let (Some(start), Some(end)) = (start, end) {
            let end = match end.udata_value() {
                Some(length) => start.checked_add(length),
                None => self.unit.attr_address(end)?,
            };
            self.ranges.extend(end.filter(|&end| start < end).map(|end| start..end));
        }
        Ok((file, line))
    }

    fn read_ranges(&mut self, list: AttributeValue<Reader<'a>>) -> Result<(), Fault> {
        let Some(mut ranges) = self.unit.attr_ranges(list)? else { return Ok(()) };
        while let Some(range) = ranges.next()? {
            self.allowance.spend(1)?;
            self.ranges.push(range.begin..range.end);
        }
        Ok(())
    }
}
