//! cpio archives in the "new ASCII" format, and in RPM's shortened form of it.

use std::collections::HashMap;

use super::Location;
use super::member_links::MemberLinks;
use super::members::Members;
use super::rpm::FileList;
use super::walker::Walker;
use crate::bytes::{Cursor, ReadError, Result, damaged, lossy};

pub(super) const TYPE_MASK: u32 = 0o170_000;
pub(super) const REGULAR: u32 = 0o100_000;
pub(super) const SYMLINK: u32 = 0o120_000;

const HEADER_BYTES: usize = 110;
const SHORT_MAGIC: &[u8] = b"07070X";
const SHORT_HEADER_BYTES: usize = 16;
const MAX_NAME_BYTES: u64 = 4096;
const HEADER: &str = "a member's header";
const MEMBER: &str = "a cpio member";

pub(super) struct Entry {
    pub name: String,
    pub mode: u32,
    /// What the hard links to one file share. Only the last of them has the content.
    pub inode: Option<[u32; 3]>,
    /// The bytes that follow the header.
    pub size: u64,
}

fn hex(field: &[u8]) -> Result<u64> {
    let number = str::from_utf8(field).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
    number.ok_or_else(|| damaged("no cpio member starts where one must"))
}

/// Moves past the next header; `None` for the one that ends the archive.
fn next_entry(cursor: &mut Cursor<'_>, files: Option<&mut FileList<'_>>) -> Result<Option<Entry>> {
    let short = cursor.peek_exact(SHORT_HEADER_BYTES, HEADER)?;
    if short.starts_with(SHORT_MAGIC) {
        let number = hex(&short[6..14])? as usize;
        cursor.skip(SHORT_HEADER_BYTES as u64, HEADER)?;
        let entry = files.and_then(|files| files.take(number));
        return entry.map(Some).ok_or_else(|| damaged("no RPM header lists one of its members"));
    }
    let name_bytes = hex(&cursor.peek_exact(HEADER_BYTES, HEADER)?[94..102])?;
    if name_bytes > MAX_NAME_BYTES {
        return Err(ReadError::Limit("a cpio member's name exceeds 4 KiB".into()));
    }
    let len = (HEADER_BYTES + name_bytes as usize).next_multiple_of(4);
    // The cpio crate refuses a name that is not UTF-8.
    let header = cursor.peek_exact(len, HEADER)?;
    let ascii: Vec<u8> =
        header.iter().map(|&byte| if byte.is_ascii() { byte } else { b'?' }).collect();
    let reader = cpio::NewcReader::new(&ascii[..])?;
    let entry = reader.entry();
    let name = lossy(&header[HEADER_BYTES..][..entry.name().len()]);
    cursor.skip(len as u64, HEADER)?;
    let inode = (entry.nlink() > 1).then(|| [entry.dev_major(), entry.dev_minor(), entry.ino()]);
    let size = entry.file_size().into();
    Ok((!entry.is_trailer()).then(|| Entry { name, mode: entry.mode(), inode, size }))
}

impl Walker<'_> {
    pub(super) fn cpio(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: &Location,
        rpm_header: Option<&[u8]>,
    ) -> Result<()> {
        let mut members = Members::new(at);
        let result = self.cpio_members(cursor, at, rpm_header.map(FileList::new), &mut members);
        members.finish(self);
        result
    }

    fn cpio_members(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: &Location,
        mut files: Option<FileList<'_>>,
        members: &mut Members,
    ) -> Result<()> {
        let mut earlier_names: HashMap<_, Vec<String>> = HashMap::new();
        let mut symbolic = MemberLinks::default();
        while !self.is_stopped()
            && let Some(Entry { name, mode, inode, size }) = next_entry(cursor, files.as_mut())?
        {
            at.origin.budget.charge_part()?;
            let mut target = None;
            if mode & TYPE_MASK == SYMLINK {
                target = Some(lossy(cursor.peek(size.min(MAX_NAME_BYTES) as usize)?));
            }
            symbolic.add(at, &name, target.as_deref())?;
            match (mode & TYPE_MASK, inode) {
                (REGULAR, Some(inode)) if size == 0 => {
                    earlier_names.entry(inode).or_default().push(name)
                }
                (REGULAR, _) => {
                    let mut names =
                        inode.and_then(|inode| earlier_names.remove(&inode)).unwrap_or_default();
                    names.push(name);
                    cursor.nested(size, MEMBER, |data| members.file(self, &names, data))?;
                }
                _ => {
                    if let Some(target) = target {
                        members.symbolic_link(&name, &target);
                    }
                    cursor.skip(size, MEMBER)?;
                }
            }
            cursor.skip(size.wrapping_neg() % 4, MEMBER)?;
        }
        symbolic.settle(self, at)
    }
}
