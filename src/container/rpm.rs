//! RPM packages: two headers, and then a cpio archive that is usually compressed.

use std::collections::HashMap;

use super::Location;
use super::cpio::{Entry, REGULAR, SYMLINK, TYPE_MASK};
use super::limits::MAX_TABLE_BYTES;
use super::walker::{Label, Walker};
use crate::bytes::{Cursor, ReadError, Result, big_endian, c_string, damaged, lossy};
use crate::text;

const LEAD_BYTES: u64 = 96;
const HEADER_MAGIC: &[u8] = b"\x8e\xad\xe8\x01";
/// A header's own first fields, and each row of its index.
const ROW_BYTES: usize = 16;
const HEADER: &str = "the package's header";
const MAX_NAME_BYTES: usize = 4096;

const TAG_SIZES: u64 = 1028;
const TAG_MODES: u64 = 1030;
const TAG_FLAGS: u64 = 1037;
const TAG_INODES: u64 = 1096;
const TAG_FOLDER_INDEXES: u64 = 1116;
const TAG_BASE_NAMES: u64 = 1117;
const TAG_FOLDERS: u64 = 1118;
const TAG_LONG_SIZES: u64 = 5008;
/// The file is listed, and not in the payload.
const FLAG_GHOST: u64 = 1 << 6;

/// The header at `cursor`, which does not move.
fn header<'c>(cursor: &'c mut Cursor<'_>) -> Result<&'c [u8]> {
    let start = cursor.peek_exact(ROW_BYTES, HEADER)?;
    if !start.starts_with(HEADER_MAGIC) {
        return Err(damaged("the package has no header where one must be"));
    }
    let size = (1 + big_endian(&start[8..12])) * ROW_BYTES as u64 + big_endian(&start[12..]);
    if size > MAX_TABLE_BYTES {
        let most = text::bytes(MAX_TABLE_BYTES);
        return Err(ReadError::Limit(format!("{HEADER} is larger than {most}")));
    }
    cursor.peek_exact(size as usize, HEADER)
}

/// The files that a header lists. The payloads of RPM 6, and of any package with a file over
/// 4 GiB, name a file only by its number here.
pub(super) struct FileList<'h> {
    index: &'h [u8],
    data: &'h [u8],
    base_names: Vec<&'h [u8]>,
    folders: Vec<&'h [u8]>,
    /// How many names of each inode the payload has yet to bring.
    names_left: HashMap<u64, u32>,
}

impl<'h> FileList<'h> {
    pub fn new(header: &'h [u8]) -> Self {
        let rows = big_endian(&header[8..12]) as usize;
        let (index, data) = header[ROW_BYTES..].split_at(rows * ROW_BYTES);
        // Only a few tags are looked up, each among at most a few hundred.
        let index = &index[..index.len().min(4096 * ROW_BYTES)];
        let mut list = Self {
            index,
            data,
            base_names: Vec::new(),
            folders: Vec::new(),
            names_left: HashMap::new(),
        };
        (list.base_names, list.folders) = (list.strings(TAG_BASE_NAMES), list.strings(TAG_FOLDERS));
        let (inodes, flags) = (list.tag(TAG_INODES).0, list.tag(TAG_FLAGS).0);
        for (inode, flags) in inodes.chunks(4).zip(flags.chunks(4)).take(list.base_names.len()) {
            if big_endian(flags) & FLAG_GHOST == 0 {
                *list.names_left.entry(big_endian(inode)).or_default() += 1;
            }
        }
        list
    }

    /// The data from a tag's first value on, and the number of its values.
    fn tag(&self, tag: u64) -> (&'h [u8], usize) {
        let row = self.index.chunks(ROW_BYTES).find(|row| big_endian(&row[..4]) == tag);
        let values = |row: &[u8]| {
            Some((
                self.data.get(big_endian(&row[8..12]) as usize..)?,
                big_endian(&row[12..]) as usize,
            ))
        };
        row.and_then(values).unwrap_or_default()
    }

    fn strings(&self, tag: u64) -> Vec<&'h [u8]> {
        /// A real file takes over 100 bytes of a header.
        const MAX_FILES: usize = MAX_TABLE_BYTES as usize / 64;
        let (mut rest, count) = self.tag(tag);
        let mut strings = Vec::new();
        while let Some(text) = c_string(rest, 0).filter(|_| strings.len() < count.min(MAX_FILES)) {
            strings.push(&text[..text.len().min(MAX_NAME_BYTES)]);
            rest = &rest[text.len() + 1..];
        }
        strings
    }

    fn number(&self, tag: u64, width: usize, file: usize) -> Option<u64> {
        let (values, count) = self.tag(tag);
        values.chunks_exact(width).nth(file).filter(|_| file < count).map(big_endian)
    }

    /// The file with this number, as the next of the payload.
    pub fn take(&mut self, file: usize) -> Option<Entry> {
        let folder = self.folders.get(self.number(TAG_FOLDER_INDEXES, 4, file)? as usize)?;
        let name = lossy(&[folder, *self.base_names.get(file)?].concat());
        // As the other kind of payload spells it.
        let name = if name.starts_with('/') { format!(".{name}") } else { name };
        let size = self.number(TAG_LONG_SIZES, 8, file).or(self.number(TAG_SIZES, 4, file))?;
        let (mode, inode) =
            (self.number(TAG_MODES, 2, file)? as u32, self.number(TAG_INODES, 4, file)?);
        let left = self.names_left.entry(inode).or_default();
        *left = left.saturating_sub(1);
        let size = match mode & TYPE_MASK {
            REGULAR if *left > 0 => 0,
            REGULAR | SYMLINK => size,
            _ => 0,
        };
        Some(Entry { name, mode, inode: Some([0, 0, inode as u32]), size })
    }
}

impl Walker<'_> {
    pub(super) fn rpm(&mut self, mut cursor: Cursor<'_>, at: &Location) -> Result<()> {
        cursor.skip(LEAD_BYTES, "the package's lead")?;
        let signatures = header(&mut cursor)?.len() as u64;
        cursor.skip(signatures.next_multiple_of(8), HEADER)?;
        let rpm_header = header(&mut cursor)?.to_vec();
        cursor.skip(rpm_header.len() as u64, HEADER)?;
        let label = Label { is_expected: true, rpm_header: Some(rpm_header), ..Label::default() };
        let (size, offset) = (cursor.remaining(), cursor.offset());
        self.descend(Cursor::of_stream(&mut cursor, size, offset), at, label);
        Ok(())
    }
}
