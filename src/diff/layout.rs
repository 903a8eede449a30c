//! The text of a baseline, laid out so that branches merge: a section for each set of binaries,
//! and an empty line between kernels.

use std::fmt::{self, Write};
use std::sync::Arc;

use foldhash::HashMap;

use super::Entry;
use super::baseline::{ANONYMOUS, END, MAGIC, SECTION, VERSION};
use super::line::{self, escape};
use crate::grouping::{IndexMap, grouped};
use crate::symptoms::CodeSummary;

const OWN_COMMENT: &str =
    "# Written by isa-info. To accept a change, build or lint with ISA_INFO_ACCEPT=1.";
const COMMENT_OF_FORMAT_1: &str =
    "# Written by `isa-info baseline`. Run that again to accept a change.";
/// These separate a label from a member, or stand for no binary.
const RESERVED: &[u8] = b"()?";

/// Where a copy of a kernel is: a binary's label, and the object if that is a static archive.
pub(super) type Address<'a> = (&'a str, Option<&'a Arc<str>>);

/// A kernel to write, with those of its copies that come from one source.
pub(super) struct Row<'a> {
    pub entry: &'a Entry,
    /// The line's own start, for a kernel that is not recorded now.
    pub start: Option<&'a str>,
    pub code: Option<&'a CodeSummary>,
    pub unknown_keys: &'a str,
    pub addresses: Vec<Address<'a>>,
}

impl Row<'_> {
    /// Beside the figures, what gives a kernel a line of its own.
    fn rest(&self) -> (u8, u8, &str) {
        (self.entry.origin.code_object_version, self.entry.origin.elf_machine, self.unknown_keys)
    }
}

/// Libraries come first, so that a section stays in its place when a program joins it.
fn rank<'a>(&(label, member): &Address<'a>) -> (u8, &'a str, Option<&'a Arc<str>>) {
    let kind = match label.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "so" | "dll" | "pyd" => 0,
        "a" | "lib" => 1,
        _ if label.is_empty() => 3,
        _ => 2,
    };
    (kind, label, member)
}

/// The text does not depend on the order of `rows`.
pub(super) fn text<'a>(
    rows: Vec<Row<'a>>,
    comments: impl IntoIterator<Item = &'a String>,
) -> Result<String, fmt::Error> {
    // Names share long beginnings, so each is compared once and not for every row.
    let mut by_name = grouped(&rows, |row| row.entry.stable_name());
    by_name.sort_by_key(|rows| rows[0].entry.stable_name());
    let order = |a: &Row<'_>, b: &Row<'_>| {
        let by_target = a.entry.target().cmp(&b.entry.target());
        by_target.then_with(|| a.entry.cmp_facts(b.entry)).then_with(|| a.rest().cmp(&b.rest()))
    };
    for rows in &mut by_name {
        rows.sort_by(|a, b| order(a, b).then(a.start.is_some().cmp(&b.start.is_some())));
    }
    let mut sections = IndexMap::<Vec<Address<'_>>, Vec<&[&Row<'_>]>>::default();
    for namesakes in
        by_name.iter().flat_map(|all| all.chunk_by(|a, b| a.entry.target() == b.entry.target()))
    {
        let lines: Vec<_> = namesakes.chunk_by(|a, b| order(a, b).is_eq()).collect();
        for (addresses, copies) in addresses_of(&lines).into_iter().zip(lines) {
            sections.entry(addresses).or_default().push(copies);
        }
    }
    sections.sort_by(|a, _, b, _| a.iter().map(rank).cmp(b.iter().map(rank)));

    let mut text = format!("{MAGIC} {VERSION}\n{OWN_COMMENT}\n");
    for comment in
        comments.into_iter().filter(|it| *it != OWN_COMMENT && *it != COMMENT_OF_FORMAT_1)
    {
        writeln!(text, "{comment}")?;
    }
    for (addresses, rows) in sections {
        write!(text, "\n{SECTION}")?;
        addresses.into_iter().try_for_each(|address| write_address(&mut text, address))?;
        text.push('\n');
        for targets in rows.chunk_by(|a, b| a[0].entry.stable_name() == b[0].entry.stable_name()) {
            text.push('\n');
            for copies in targets {
                let (row, code) = (&copies[0], code_of(copies));
                line::format(row.entry, row.start, code.as_ref(), row.unknown_keys, &mut text)?;
                text.push('\n');
            }
        }
    }
    writeln!(text, "\n{END}")?;
    Ok(text)
}

/// Copies with equal figures can differ in their callees. Their line excuses each of those that
/// are recorded now, which come first.
fn code_of(copies: &[&Row<'_>]) -> Option<CodeSummary> {
    let mut read = copies.iter().filter_map(|row| Some((row.start.is_some(), row.code?)));
    let (is_kept, first) = read.next()?;
    let mut worst = first.clone();
    read.filter(|other| other.0 == is_kept).for_each(|(_, code)| worst.worsen(code));
    Some(worst)
}

/// For each line of one name and target, where its copies are. A binary is named once, unless
/// it has several of these lines: their copies then pair one by one.
fn addresses_of<'a>(lines: &[&[&Row<'a>]]) -> Vec<Vec<Address<'a>>> {
    let all =
        |rows: &&[&Row<'a>]| Vec::from_iter(rows.iter().flat_map(|row| &row.addresses).copied());
    let mut lists: Vec<_> = lines.iter().map(all).collect();
    let mut only_line = HashMap::default();
    for (line, list) in lists.iter().enumerate().filter(|_| lines.len() > 1) {
        for (label, _) in list {
            let known = only_line.entry(*label).or_insert(Some(line));
            *known = known.filter(|&other| other == line);
        }
    }
    // Each copy that format 1 recorded may be another binary's.
    let is_listed_once = |label: &str| !label.is_empty() && only_line.get(label) != Some(&None);
    for list in &mut lists {
        list.iter_mut()
            .filter(|(label, _)| is_listed_once(label))
            .for_each(|(_, member)| *member = None);
        list.sort_by_key(rank);
        list.dedup_by(|a, b| a == b && is_listed_once(a.0));
    }
    lists
}

fn write_address(text: &mut String, (label, member): Address<'_>) -> fmt::Result {
    text.push(' ');
    match label {
        "" => text.push_str(ANONYMOUS),
        _ => escape(label, RESERVED, text)?,
    }
    if let Some(member) = member {
        text.push('(');
        escape(member, RESERVED, text)?;
        text.push(')');
    }
    Ok(())
}
