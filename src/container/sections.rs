//! The section tables of host programs, libraries and objects.

use std::ops::Range;

use object::elf::{self, FileHeader32, FileHeader64};
use object::read::coff::CoffHeader;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, LittleEndian as LE, ReadCache, pe};

use super::search::HEADER_BYTES;
use super::{Format, bundle, vendor};
use crate::bytes::{Region, Result, c_string, damaged, le, lossy};

/// Section names are looked at up to this length, which is more than any that matters.
const MAX_NAME_BYTES: usize = 256;
/// What compilers note down for other tools. It is large, and can repeat a program's constants.
const NOTES_FOR_TOOLS: [&[u8]; 8] = [
    b".debug",
    b".zdebug",
    b".eh_frame",
    b".rmeta",
    b".rustc",
    b".llvmbc",
    b".llvm.lto",
    b".gnu.lto_",
];
const ELF_TABLES: [elf::SectionType; 5] =
    [elf::SHT_SYMTAB, elf::SHT_DYNSYM, elf::SHT_STRTAB, elf::SHT_RELA, elf::SHT_REL];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Sequence,
    /// One entry of a bundle, in an object with relocatable device code.
    Entry,
    KpackReference,
    /// What is named and not opened.
    Foreign(Format),
}

pub(super) struct Section {
    pub name: String,
    pub role: Role,
    /// Offset and size; `None` if the file leaves the bytes out.
    pub range: Option<(u64, u64)>,
}

/// What a section table says about a file.
#[derive(Default)]
pub(super) struct Layout {
    /// The sections that have to do with device code.
    pub sections: Vec<Section>,
    /// The offset and size of all that is not the program's data.
    not_data: Vec<(u64, u64)>,
    /// Where the last section or table ends.
    pub end: u64,
}

impl Layout {
    fn add(&mut self, name: &[u8], range: Option<(u64, u64)>, may_be_data: bool) {
        let role = role(name);
        self.end = range.map_or(0, |(offset, size)| offset.saturating_add(size)).max(self.end);
        if role.is_some() || !may_be_data || NOTES_FOR_TOOLS.iter().any(|it| name.starts_with(it)) {
            self.not_data.extend(range.filter(|&(_, size)| size > 0));
        }
        self.sections.extend(role.map(|role| Section { name: lossy(name), role, range }));
    }

    /// The parts of a file of `len` bytes in which a program may keep code as data, in order.
    /// What lies between and after the sections is among them.
    pub fn data(&self, len: u64) -> Vec<Range<u64>> {
        let mut not_data = self.not_data.clone();
        not_data.push((len, 0));
        not_data.sort_unstable();
        let (mut parts, mut start) = (Vec::new(), 0);
        for (offset, size) in not_data {
            if offset.min(len).saturating_sub(start) > HEADER_BYTES as u64 {
                parts.push(start..offset.min(len));
            }
            start = start.max(offset.saturating_add(size));
        }
        parts
    }
}

fn role(name: &[u8]) -> Option<Role> {
    Some(match name {
        // PE cuts names to eight bytes.
        b".hip_fatbin" | b".hip_fat" | b".llvm.offloading" | b".llvm.of" => Role::Sequence,
        b".rocm_kpack_ref" | b".kpackrf" => Role::KpackReference,
        b".nv_fatbin" | b".nv_fatb" | b"__nv_relfatbin" => Role::Foreign(Format::Nvidia),
        // PyInstaller's archive of a whole application.
        b"pydata" => Role::Foreign(Format::SelfExtracting),
        _ if name.starts_with(b".acl.") => Role::Foreign(Format::Aocx),
        _ => {
            let id = lossy(name.strip_prefix(bundle::MAGIC)?);
            vendor::foreign_format(&id).map_or(Role::Entry, Role::Foreign)
        }
    })
}

fn name_at(names: &[u8], offset: u32) -> Result<&[u8]> {
    let rest = names.get(offset as usize..).ok_or_else(|| damaged("a section has no name"))?;
    let rest = &rest[..rest.len().min(MAX_NAME_BYTES)];
    Ok(c_string(rest, 0).unwrap_or(rest))
}

/// `None` if the file has no section table.
pub(super) fn layout(file: &Region, format: Format) -> Result<Option<Layout>> {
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

fn elf_sections<Elf: FileHeader<Endian = Endianness>>(file: &Region) -> Result<Option<Layout>> {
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
    let mut found = Layout::default();
    found.add(b"", Some((table_offset, table_bytes)), false);
    for header in table {
        // Tools such as patchelf put the table before the last sections.
        if let Some((offset, size @ 1..)) =
            header.file_range(endian).filter(|_| header.sh_type(endian) != elf::SHT_NULL)
        {
            file.slice(offset, size, "a section")?;
        }
        let is_code = header.sh_flags(endian).contains(elf::SHF_EXECINSTR);
        let may_be_data = !is_code && !ELF_TABLES.contains(&header.sh_type(endian));
        found.add(name_at(&names, header.sh_name(endian))?, header.file_range(endian), may_be_data);
    }
    Ok(Some(found))
}

fn coff_sections<Coff: CoffHeader>(file: &Region, mut offset: u64) -> Result<Layout> {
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
    let mut found = Layout::default();
    for header in table {
        let name = match header.name_offset().map_err(damaged)? {
            Some(offset) if !is_image => name_at(&long_names, offset)?,
            _ => header.raw_name(),
        };
        let (offset, raw_size) =
            (header.pointer_to_raw_data.get(LE), header.size_of_raw_data.get(LE));
        let size = if is_image { raw_size.min(header.virtual_size.get(LE)) } else { raw_size };
        // Windows linkers can merge data into the code section.
        found.add(name, (offset > 0).then_some((offset.into(), size.into())), true);
        // An image pads its sections.
        found.end = found.end.max(u64::from(offset) + u64::from(raw_size));
    }
    Ok(found)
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

/// The parts of an ELF file that are loaded and not executable, going by its first bytes.
pub(super) fn data_segments(head: &[u8]) -> Vec<Range<u64>> {
    let header = FileHeader64::<LE>::parse(head);
    let segments = header.and_then(|header| header.program_headers(LE, head)).unwrap_or_default();
    let mut parts = Vec::new();
    for segment in segments {
        if segment.p_type(LE) == elf::PT_LOAD && !segment.p_flags(LE).contains(elf::PF_X) {
            let (offset, size) = segment.file_range(LE);
            parts.push(offset..offset.saturating_add(size));
        }
    }
    parts
}
