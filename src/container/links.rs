//! The ROCm libraries that a host program or library links to.

use std::collections::BTreeMap;

use memchr::memmem;
use object::read::elf::{FileHeader, ProgramHeader};
use object::read::pe::ImageNtHeaders;
use object::{LittleEndian as LE, ReadCache, elf, pe};

use super::search::Excerpt;
use super::{Format, Location};
use crate::bytes::{Region, c_string, le, lossy};
use crate::isa::RocmLibrary;

/// Longer than the name of any of ROCm's libraries, with the hashes that wheels add.
const MAX_NAME_BYTES: usize = 128;
/// Room for a thousand libraries. The entries after those are not looked at.
const MAX_TABLE_BYTES: u64 = 20 << 10;
const MAX_KEPT_PIECES: usize = 1024;
const DYNAMIC_ENTRY_BYTES: usize = 16;
const IMPORT_ENTRY_BYTES: usize = 20;
const DT_NEEDED: u64 = 1;
const DT_STRTAB: u64 = 5;
/// The tag `DT_GNU_HASH`, which marks a dynamic table.
const DYNAMIC_LANDMARK: &[u8] = b"\xf5\xfe\xff\x6f\0\0\0\0";

/// A linked host file, and what it needs of ROCm.
#[derive(Clone, Debug)]
pub(crate) struct Links {
    pub location: Location,
    /// Each library with its name as the file spells it; `None` if the list could not be read.
    pub needed: Option<Vec<(RocmLibrary, String)>>,
}

impl Links {
    /// `None` for a file that is not linked to anything, such as an object.
    pub(super) fn read(file: &Region, at: &Location) -> Option<Self> {
        let layout = Layout::read(file, at.format())?;
        let needed = layout.name_offsets(file).map(|offsets| {
            offsets.into_iter().filter_map(|offset| library_at(file, offset)).collect()
        });
        Some(Self { location: at.clone(), needed })
    }
}

fn library_at(file: &Region, offset: u64) -> Option<(RocmLibrary, String)> {
    let length = file.len().checked_sub(offset)?.min(MAX_NAME_BYTES as u64);
    library_in(&file.read(offset, length, "a library's name").ok()?)
}

fn library_in(bytes: &[u8]) -> Option<(RocmLibrary, String)> {
    let name = lossy(c_string(bytes, 0)?);
    // A library without a name of its own is linked to by its path.
    Some((RocmLibrary::named(name.rsplit('/').next()?)?, name))
}

/// Where a file keeps its list of libraries, and how its addresses map to offsets.
struct Layout {
    format: Format,
    /// The offset and size of the dynamic table or the import directory.
    table: (u64, u64),
    /// The address, size and offset of each segment or section.
    parts: Vec<(u64, u64, u64)>,
}

impl Layout {
    /// ROCm is for 64-bit hosts alone.
    fn read(file: &Region, format: Format) -> Option<Self> {
        let cache = ReadCache::new(file.reader());
        let mut layout = Self { format, table: (0, 0), parts: Vec::new() };
        let (offset, size) = if format == Format::Pe {
            let mut offset = pe::ImageDosHeader::parse(&cache).ok()?.nt_headers_offset().into();
            let (header, directories) = pe::ImageNtHeaders64::parse(&cache, &mut offset).ok()?;
            for section in header.sections(&cache, offset).ok()?.iter() {
                let (offset, size) = section.pe_file_range();
                let address = section.virtual_address.get(LE);
                layout.parts.push((address.into(), size.into(), offset.into()));
            }
            let (address, size) =
                directories.get(pe::IMAGE_DIRECTORY_ENTRY_IMPORT)?.address_range();
            (layout.offset_of(address.into())?, size.into())
        } else {
            let header = elf::FileHeader64::<LE>::parse(&cache).ok()?;
            let segments = header.program_headers(LE, &cache).ok()?;
            for load in segments.iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD) {
                layout.parts.push((load.p_vaddr(LE), load.p_filesz(LE), load.p_offset(LE)));
            }
            segments.iter().find(|segment| segment.p_type(LE) == elf::PT_DYNAMIC)?.file_range(LE)
        };
        layout.table = (offset, size.min(MAX_TABLE_BYTES));
        // A debug file keeps the segment, and none of its bytes.
        (size > 0).then_some(layout)
    }

    fn offset_of(&self, address: u64) -> Option<u64> {
        self.parts.iter().find_map(|&(start, size, offset)| {
            offset.checked_add(address.checked_sub(start).filter(|&inside| inside < size)?)
        })
    }

    /// Where the name of each needed library is.
    fn name_offsets(&self, file: &Region) -> Option<Vec<u64>> {
        let table = file.read(self.table.0, self.table.1, "the list of libraries").ok()?;
        if self.format == Format::Pe {
            let names = table.chunks(IMPORT_ENTRY_BYTES).map_while(|entry| le::<4>(entry, 12));
            return names.take_while(|&name| name != 0).map(|name| self.offset_of(name)).collect();
        }
        let entries = table.chunks(DYNAMIC_ENTRY_BYTES);
        let entries = entries.map_while(|entry| le::<8>(entry, 0).zip(le::<8>(entry, 8)));
        let entries = entries.take_while(|&(tag, _)| tag != 0);
        let (_, names) = entries.clone().find(|&(tag, _)| tag == DT_STRTAB)?;
        let names = self.offset_of(names)?;
        let needed = entries.filter(|&(tag, _)| tag == DT_NEEDED);
        needed.map(|(_, name)| names.checked_add(name)).collect()
    }
}

/// Keeps the parts of a passing file that [`Links::read`] will ask for.
pub(super) struct LinkKeeper {
    /// What the name of every library contains.
    ending: &'static [u8],
    /// The list of libraries, or else the segment table.
    wanted: Excerpt,
    /// Tools such as patchelf can move the segment table to behind the list.
    knows_layout: bool,
    pieces: BTreeMap<u64, Vec<u8>>,
}

impl LinkKeeper {
    pub fn new(head: &[u8], format: Format) -> Self {
        let layout = Layout::read(&Region::of_bytes(head.to_vec()), format);
        let segment_table = le::<8>(head, 32).zip(le::<2>(head, 56).map(|count| count * 56));
        Self {
            ending: if format == Format::Pe { b".dll\0" } else { b".so" },
            knows_layout: layout.is_some(),
            wanted: Excerpt::new(
                layout.map(|layout| layout.table).or(segment_table).unwrap_or_default(),
            ),
            pieces: BTreeMap::from([(0, head.to_vec())]),
        }
    }

    /// Takes the bytes in order. One call's may overlap the next one's.
    pub fn watch(&mut self, position: u64, bytes: &[u8]) {
        self.wanted.watch(position, bytes);
        for at in memmem::find_iter(bytes, self.ending) {
            let before = &bytes[at.saturating_sub(MAX_NAME_BYTES)..at];
            let start = at - before.iter().rev().take_while(|&&byte| byte != 0).count();
            let piece = &bytes[start..bytes.len().min(start + MAX_NAME_BYTES)];
            if library_in(piece).is_some() {
                self.keep(position + start as u64, piece);
            }
        }
        if !self.knows_layout {
            const REACH: usize = 4096;
            for at in memmem::find_iter(bytes, DYNAMIC_LANDMARK).take(8) {
                let start = at.saturating_sub(REACH);
                self.keep(position + start as u64, &bytes[start..bytes.len().min(at + REACH)]);
            }
        }
    }

    fn keep(&mut self, offset: u64, piece: &[u8]) {
        let is_longer = self.pieces.get(&offset).is_none_or(|kept| kept.len() < piece.len());
        if is_longer && self.pieces.len() < MAX_KEPT_PIECES {
            self.pieces.insert(offset, piece.to_vec());
        }
    }

    /// What was kept of a file of `size` bytes.
    pub fn into_region(self, size: u64) -> Region {
        let wanted = self.wanted.into_piece();
        Region::of_pieces(self.pieces.into_iter().chain([wanted]).collect(), size)
    }
}
