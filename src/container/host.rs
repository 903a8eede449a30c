//! The sections of host programs, libraries and objects that hold device code.

use object::elf::{self, FileHeader32, FileHeader64};
use object::read::coff::CoffHeader;
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, LittleEndian as LE, ReadCache, pe};

use super::limits::BUFFERED_BYTES;
use super::walker::{Label, Walker};
use super::{Format, Location, bundle};
use crate::bytes::{Cursor, ReadError, Region, Result, c_string, damaged, le, lossy};

/// Section names are looked at up to this length, which is more than any that matters.
const MAX_NAME_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Sequence,
    /// One entry of a bundle, in an object with relocatable device code.
    Entry,
    KpackReference,
    Foreign(Format),
}

pub(super) struct Section {
    pub name: String,
    pub role: Role,
    /// Offset and size; `None` if the file leaves the bytes out.
    pub range: Option<(u64, u64)>,
}

fn section(name: &[u8], range: Option<(u64, u64)>) -> Option<Section> {
    let role = match name {
        // PE cuts names to eight bytes.
        b".hip_fatbin" | b".hip_fat" | b".llvm.offloading" | b".llvm.of" => Role::Sequence,
        b".rocm_kpack_ref" | b".kpackrf" => Role::KpackReference,
        b".nv_fatbin" | b".nv_fatb" | b"__nv_relfatbin" => Role::Foreign(Format::Nvidia),
        _ if name.starts_with(b".acl.") => Role::Foreign(Format::Aocx),
        _ if name.starts_with(bundle::MAGIC) => Role::Entry,
        _ => return None,
    };
    Some(Section { name: lossy(name), role, range })
}

fn name_at(names: &[u8], offset: u32) -> Result<&[u8]> {
    let rest = names.get(offset as usize..).ok_or_else(|| damaged("a section has no name"))?;
    let rest = &rest[..rest.len().min(MAX_NAME_BYTES)];
    Ok(c_string(rest, 0).unwrap_or(rest))
}

/// The sections that matter; `None` if the file has no section table.
pub(super) fn sections(file: &Region, format: Format) -> Result<Option<Vec<Section>>> {
    let head = file.read(0, file.len().min(64), "the file header")?;
    match format {
        Format::Elf if head.get(4) == Some(&1) => elf_sections::<FileHeader32<Endianness>>(file),
        Format::Elf => elf_sections::<FileHeader64<Endianness>>(file),
        Format::Pe => {
            coff_sections::<pe::ImageFileHeader>(file, le::<4>(&head, 60).unwrap_or(0) + 4)
                .map(Some)
        }
        _ if head.starts_with(&[0, 0]) => {
            coff_sections::<pe::AnonObjectHeaderBigobj>(file, 0).map(Some)
        }
        _ => coff_sections::<pe::ImageFileHeader>(file, 0).map(Some),
    }
}

fn elf_sections<Elf: FileHeader<Endian = Endianness>>(
    file: &Region,
) -> Result<Option<Vec<Section>>> {
    file.slice(0, size_of::<Elf>() as u64, "the ELF header")?;
    let cache = ReadCache::new(file.reader());
    let header = Elf::parse(&cache).map_err(damaged)?;
    let endian = header.endian().map_err(damaged)?;
    let table_offset: u64 = header.e_shoff(endian).into();
    if table_offset == 0 {
        return Ok(None);
    }
    let table_bytes =
        u64::from(header.e_shnum(endian).max(1)) * u64::from(header.e_shentsize(endian));
    file.slice(table_offset, table_bytes, "the section table")?;
    let table = header.section_headers(endian, &cache).map_err(damaged)?;
    let names = table.get(header.section_strings_index(endian, &cache).map_err(damaged)?.0);
    let (offset, size) = names
        .and_then(|names| names.file_range(endian))
        .ok_or_else(|| damaged("its sections have no names"))?;
    let names = file.read(offset, size, "the section names")?;
    let mut found = Vec::new();
    for header in table {
        // Tools such as patchelf put the table before the last sections.
        if let Some((offset, size @ 1..)) =
            header.file_range(endian).filter(|_| header.sh_type(endian) != elf::SHT_NULL)
        {
            file.slice(offset, size, "a section")?;
        }
        found.extend(section(name_at(&names, header.sh_name(endian))?, header.file_range(endian)));
    }
    Ok(Some(found))
}

fn coff_sections<Coff: CoffHeader>(file: &Region, mut offset: u64) -> Result<Vec<Section>> {
    let cache = ReadCache::new(file.reader());
    let is_image = offset > 0;
    let header = Coff::parse(&cache, &mut offset).map_err(damaged)?;
    let table =
        file.read(offset, u64::from(header.number_of_sections()) * 40, "the section table")?;
    let table: &[pe::ImageSectionHeader] =
        object::slice_from_all_bytes(&table).map_err(|()| damaged("the section table"))?;
    let mut long_names = Default::default();
    if !is_image && header.pointer_to_symbol_table() > 0 {
        let symbol_bytes =
            u64::from(header.number_of_symbols()) * size_of::<Coff::SymbolBytes>() as u64;
        let start = u64::from(header.pointer_to_symbol_table()) + symbol_bytes;
        let size = le::<4>(&file.read(start, 4, "the string table")?, 0).unwrap_or(0);
        long_names = file.read(start, size, "the string table")?;
    }
    let mut found = Vec::new();
    for header in table {
        let name = match header.name_offset().map_err(damaged)? {
            Some(offset) if !is_image => name_at(&long_names, offset)?,
            _ => header.raw_name(),
        };
        let (offset, raw_size) =
            (header.pointer_to_raw_data.get(LE), header.size_of_raw_data.get(LE));
        let size = if is_image { raw_size.min(header.virtual_size.get(LE)) } else { raw_size };
        found.extend(section(name, (offset > 0).then_some((offset.into(), size.into()))));
    }
    Ok(found)
}

impl Walker<'_> {
    pub(super) fn host(&mut self, mut cursor: Cursor<'_>, at: &Location) -> Result<()> {
        if cursor.is_stream() {
            let head = cursor.peek(64)?;
            let is_linked = at.format() == Format::Pe
                || (at.format() == Format::Elf && le::<2>(head, 16) != Some(1));
            let size = match cursor.remaining() {
                Some(size) => size,
                None => cursor.peek(BUFFERED_BYTES as usize + 1)?.len() as u64,
            };
            if is_linked && size > BUFFERED_BYTES {
                return self.sweep_host(&mut cursor, at);
            }
        }
        let origin = cursor.offset();
        let file = cursor.into_region(at.max_piece_bytes())?;
        match sections(&file, at.format()) {
            Ok(Some(sections)) => self.host_sections(&file, origin, &sections, at),
            // Without a table to go by, the bundles that are whole can still be found.
            unusable => {
                self.sweep(&mut Cursor::of_region(file.clone(), origin), at, &mut |_, _| {})?;
                unusable.and_then(|_| check_segments(&file))
            }
        }
    }

    pub(super) fn host_sections(
        &mut self,
        file: &Region,
        origin: u64,
        sections: &[Section],
        at: &Location,
    ) -> Result<()> {
        let mut unread = file.len();
        let reference = sections.iter().position(|section| section.role == Role::KpackReference);
        let mut foreign = Vec::new();
        for (index, Section { name, role, range }) in sections.iter().enumerate() {
            at.origin.budget.charge_part()?;
            if let Role::Foreign(format) = *role {
                foreign.push(format);
                continue;
            }
            let Some((offset, size)) = *range else {
                foreign.extend(reference.is_none().then_some(Format::DebugFile));
                continue;
            };
            // What is there of a section that was cut off is still worth reading.
            let present = size.min(file.len().saturating_sub(offset));
            unread = unread.checked_sub(present).ok_or_else(|| damaged("its sections overlap"))?;
            let bytes = file.slice(offset, present, "a section")?;
            let inner = at.child(name, Format::Section, origin + offset, Some(size));
            let result = match role {
                Role::KpackReference if reference == Some(index) => self.split_library(&bytes, at),
                Role::Sequence => {
                    self.offload_sequence(&mut Cursor::of_region(bytes, origin + offset), &inner)
                }
                Role::Entry => {
                    let label = Label::entry(name[bundle::MAGIC.len()..].into());
                    self.descend(Cursor::of_region(bytes, origin + offset), at, label);
                    Ok(())
                }
                _ => Ok(()),
            };
            self.report(
                &inner,
                result.and(if present < size {
                    Err(ReadError::CutShort("the section"))
                } else {
                    Ok(())
                }),
            );
        }
        foreign.dedup();
        foreign.into_iter().for_each(|format| self.unexamined(at.with_format(format), None));
        Ok(())
    }
}

/// In a file without section headers, only the segments show whether it is whole.
pub(super) fn check_segments(file: &Region) -> Result<()> {
    let cache = ReadCache::new(file.reader());
    let Ok(header) = FileHeader64::<LE>::parse(&cache) else { return Ok(()) };
    let segments = header.program_headers(LE, &cache).map_err(damaged)?;
    segments.iter().try_for_each(|segment| {
        file.slice(segment.p_offset.get(LE), segment.p_filesz.get(LE), "a segment").map(drop)
    })
}
