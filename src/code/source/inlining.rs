//! The calls that were inlined into a unit's functions.

use std::ops::Range;

use foldhash::HashMap;
use gimli::{Abbreviation, AttributeValue, EntriesRaw, constants};

use super::lines::key;
use super::{Allowance, Fault, NONE, Origin, Part, Reader, Unit, UnitLines, Unseen, Words};

/// Deep templates reach about 50.
const MAX_DEPTH: usize = 256;

/// Gives the words their innermost calls, and adds those to `calls`.
pub(super) fn read<'a>(
    unit: Unit<'a>,
    lines: &mut UnitLines<'a, '_>,
    calls: &mut Vec<Origin>,
    words: &mut Words,
    unseen: &mut Unseen,
    allowance: &mut Allowance,
) -> Result<(), Fault> {
    let entries = unit.unit.entries_raw(None)?;
    let mut reader = EntryReader { unit, entries, allowance, code: Vec::new(), least_depth: 0 };
    let mut indexes = HashMap::default();
    // The calls around the next entry, each with its depth in the tree.
    let mut open_calls: Vec<(isize, u32)> = Vec::new();
    while !unseen.is_empty()
        && let Some(function_depth) = reader.next_function(words)?
    {
        reader.code.iter().for_each(|positions| unseen.see(positions));
        open_calls.clear();
        // A call comes before those inside it, so each can simply mark all of its code as its own.
        while let Some(Call { depth, least_depth, file, line }) =
            reader.next_call(function_depth)?
        {
            while open_calls.pop_if(|(open_depth, _)| *open_depth >= least_depth).is_some() {}
            if open_calls.len() == MAX_DEPTH {
                return Err(Fault::Limit("calls that are inlined more than 256 deep"));
            }
            let line = lines.index_of(file, line, reader.allowance)?;
            let origin = Origin { line, call: open_calls.last().map_or(NONE, |&(_, outer)| outer) };
            let call = *indexes.entry(key(origin.line, origin.call)).or_insert_with(|| {
                calls.push(origin);
                calls.len() as u32 - 1
            });
            open_calls.push((depth, call));
            for positions in reader.code.drain(..) {
                reader.allowance.spend(words.mark(positions, Part::Call, call))?;
            }
        }
    }
    Ok(())
}

struct Call {
    depth: isize,
    /// Of the entries since the call before. A block that is a call's sibling ends that call.
    least_depth: isize,
    file: u64,
    line: u64,
}

struct EntryReader<'a, 'limit> {
    unit: Unit<'a>,
    entries: EntriesRaw<'a, Reader<'a>>,
    allowance: &'limit mut Allowance,
    /// The positions of the function or call that was read last.
    code: Vec<Range<u64>>,
    /// The least depth of the entries that the last search went through.
    least_depth: isize,
}

impl<'a> EntryReader<'a, '_> {
    /// Goes into the next function that has some of `words`, and gives its depth.
    fn next_function(&mut self, words: &Words) -> Result<Option<isize>, Fault> {
        while let Some((depth, entry)) =
            self.next_entry(constants::DW_TAG_subprogram, isize::MIN)?
        {
            self.read_attributes(entry)?;
            // A linker moves what it has dropped to 0.
            if self.code.iter().any(|positions| positions.start != 0 && words.has_any_of(positions))
            {
                return Ok(Some(depth));
            }
        }
        Ok(None)
    }

    #[inline]
    fn next_call(&mut self, function_depth: isize) -> Result<Option<Call>, Fault> {
        let found = self.next_entry(constants::DW_TAG_inlined_subroutine, function_depth)?;
        let Some((depth, entry)) = found else { return Ok(None) };
        let (file, line) = self.read_attributes(entry)?;
        Ok(Some(Call { depth, least_depth: self.least_depth, file, line }))
    }

    /// Skips to the next entry with this tag, as long as entries are below `outer_depth`.
    #[inline]
    fn next_entry(
        &mut self,
        tag: gimli::DwTag,
        outer_depth: isize,
    ) -> Result<Option<(isize, &'a Abbreviation)>, Fault> {
        self.least_depth = isize::MAX;
        while !self.entries.is_empty() && self.entries.next_depth() > outer_depth {
            let depth = self.entries.next_depth();
            let Some(entry) = self.entries.read_abbreviation()? else { continue };
            self.least_depth = self.least_depth.min(depth);
            let attributes = entry.attributes();
            // An attribute can take no room.
            self.allowance.spend(attributes.len())?;
            if entry.tag() == tag {
                return Ok(Some((depth, entry)));
            }
            self.entries.skip_attributes(attributes)?;
        }
        Ok(None)
    }

    /// Sets `code`, and gives the file and line of the call, which a function leaves at 0.
    fn read_attributes(&mut self, entry: &Abbreviation) -> Result<(u64, u64), Fault> {
        let (mut file, mut line) = (0, 0);
        let (mut start, mut end) = (None, None);
        self.code.clear();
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
            self.code.extend(end.map(|end| start..end));
        }
        Ok((file, line))
    }

    fn read_ranges(&mut self, list: AttributeValue<Reader<'a>>) -> Result<(), Fault> {
        let Some(mut ranges) = self.unit.attr_ranges(list)? else { return Ok(()) };
        // In two steps, since entries that give no range take time too.
        while let Some(entry) = ranges.next_raw()? {
            self.allowance.spend(1)?;
            self.code.extend(ranges.convert_raw(entry)?.map(|range| range.begin..range.end));
        }
        Ok(())
    }
}
