//! Where a code object keeps its notes and symbols, with or without section headers.

use object::elf::{self, Dyn64, FileHeader64, ProgramHeader64, SectionHeader64};
use object::{LittleEndian as LE, Pod};

use super::Sections;
use crate::bytes::{ReadError, Region, Result, damaged, le, lossy};

pub(super) type Header = FileHeader64<LE>;

/// A range of the file.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub offset: u64,
    pub size: u64,
}

pub(super) struct SymbolTable {
    pub symbols: Span,
    pub names: Span,
}

#[derive(Default)]
pub(super) struct Layout {
    pub notes: Vec<Span>,
    /// `.dynsym` before `.symtab`: it lies nearer the notes and holds fewer symbols.
    pub symbol_tables: Vec<SymbolTable>,
    sections: Vec<SectionHeader64<LE>>,
    loads: Vec<ProgramHeader64<LE>>,
}

pub(super) fn header(region: &Region) -> Result<Header> {
    let header = table::<Header>(region, 0, 1, "the ELF header")?[0];
    let ident = &header.e_ident;
    if ident.magic != elf::ELFMAG || header.e_machine.get(LE) != elf::EM_AMDGPU {
        return Err(ReadError::UnknownFormat);
    }
    if ident.class != elf::ELFCLASS64 || ident.data != elf::ELFDATA2LSB {
        return Err(damaged("a code object must be 64-bit and little-endian"));
    }
    Ok(header)
}

fn table<T: Pod>(region: &Region, offset: u64, count: u64, what: &'static str) -> Result<Vec<T>> {
    let bytes = region.read(offset, count.saturating_mul(size_of::<T>() as u64), what)?;
    Ok(object::slice_from_all_bytes(&bytes).map_err(|()| damaged(what))?.to_vec())
}

fn span_of(section: &SectionHeader64<LE>) -> Span {
    Span { offset: section.sh_offset.get(LE), size: section.sh_size.get(LE) }
}

impl Layout {
    pub fn read(region: &Region, header: &Header) -> Result<Self> {
        let layout = match header.e_shoff.get(LE) {
            0 => Self::from_segments(region, header)?,
            offset => Self::from_sections(region, offset, header.e_shnum.get(LE).into())?,
        };
        if layout.notes.iter().fold(0u64, |sum, note| sum.saturating_add(note.size)) > region.len()
        {
            return Err(damaged("its notes overlap or exceed the file"));
        }
        Ok(layout)
    }

    fn from_sections(region: &Region, offset: u64, count: u64) -> Result<Self> {
        let read = |count| table::<SectionHeader64<LE>>(region, offset, count, "the section table");
        // A count too large for the header stands in the first section.
        let sections = read(if count == 0 { read(1)?[0].sh_size.get(LE) } else { count })?;
        let of_type = |kind| sections.iter().filter(move |section| section.sh_type.get(LE) == kind);
        for span in of_type(elf::SHT_PROGBITS).map(span_of) {
            region.slice(span.offset, span.size, "a section")?;
        }
        let tables = of_type(elf::SHT_DYNSYM).take(1).chain(of_type(elf::SHT_SYMTAB).take(1)).map(
            |symbols| {
                let names = sections
                    .get(symbols.sh_link.get(LE) as usize)
                    .ok_or_else(|| damaged("a symbol table has no names"))?;
                Ok(SymbolTable { symbols: span_of(symbols), names: span_of(names) })
            },
        );
        let (notes, symbol_tables) =
            (of_type(elf::SHT_NOTE).map(span_of).collect(), tables.collect::<Result<_>>()?);
        Ok(Self { notes, symbol_tables, sections, loads: Vec::new() })
    }

    fn from_segments(region: &Region, header: &Header) -> Result<Self> {
        let (offset, count) = (header.e_phoff.get(LE), header.e_phnum.get(LE).into());
        let segments = table::<ProgramHeader64<LE>>(region, offset, count, "the segment table")?;
        let span = |segment: &ProgramHeader64<LE>| Span {
            offset: segment.p_offset.get(LE),
            size: segment.p_filesz.get(LE),
        };
        let of_type = |kind| segments.iter().filter(move |segment| segment.p_type.get(LE) == kind);
        for load in of_type(elf::PT_LOAD).map(span).filter(|load| load.size > 0) {
            region.slice(load.offset, load.size, "a segment")?;
        }
        // Linkers make a handful; the bound keeps address lookups cheap.
        let loads = of_type(elf::PT_LOAD).take(64).copied().collect();
        let mut layout =
            Self { notes: of_type(elf::PT_NOTE).map(span).collect(), loads, ..Self::default() };

        let no_symbols = || damaged("it has neither section headers nor dynamic symbols");
        let dynamic = of_type(elf::PT_DYNAMIC).map(span).next().ok_or_else(no_symbols)?;
        let entries =
            table::<Dyn64<LE>>(region, dynamic.offset, dynamic.size / 16, "the dynamic table")?;
        let value = |tag| {
            entries.iter().find(|entry| entry.d_tag.get(LE) == tag).map(|entry| entry.d_val.get(LE))
        };
        let place = |tag| layout.offset_of(0, value(tag)?);
        let symbols = place(elf::DT_SYMTAB).ok_or_else(no_symbols)?;
        let size = match place(elf::DT_HASH) {
            Some(hash) => {
                le::<4>(&region.read(hash, 8, "the hash table")?, 4).map(|count| count * 24)
            }
            // With only a GNU hash table, the symbols end where the next table starts.
            None => [elf::DT_GNU_HASH, elf::DT_STRTAB]
                .into_iter()
                .filter_map(|tag| place(tag)?.checked_sub(symbols))
                .min(),
        };
        let names = place(elf::DT_STRTAB)
            .zip(value(elf::DT_STRSZ))
            .map(|(offset, size)| Span { offset, size });
        let (size, names) = size.zip(names).ok_or_else(no_symbols)?;
        layout.symbol_tables.push(SymbolTable { symbols: Span { offset: symbols, size }, names });
        Ok(layout)
    }

    /// The file offset of a symbol's value. In a relocatable object every section's address is 0.
    pub fn offset_of(&self, section: usize, address: u64) -> Option<u64> {
        if let Some(section) = self.sections.get(section) {
            return section
                .sh_offset
                .get(LE)
                .checked_add(address.checked_sub(section.sh_addr.get(LE))?);
        }
        self.loads.iter().find_map(|load| {
            let within = address
                .checked_sub(load.p_vaddr.get(LE))
                .filter(|&within| within < load.p_filesz.get(LE))?;
            load.p_offset.get(LE).checked_add(within)
        })
    }

    pub fn sections(&self, region: &Region, header: &Header) -> Result<Option<Sections>> {
        let Some(names) = self.sections.get(usize::from(header.e_shstrndx.get(LE).0)).map(span_of)
        else {
            return Ok(None);
        };
        let names = region.read(names.offset, names.size, "the section names")?;
        let named = |start: &'static [u8]| {
            let names = &names;
            self.sections.iter().filter(move |section| {
                names
                    .get(section.sh_name.get(LE) as usize..)
                    .is_some_and(|name| name.starts_with(start))
            })
        };
        let bytes_in = |start| {
            named(start).fold(0u64, |sum, section| sum.saturating_add(section.sh_size.get(LE)))
        };
        let comment = named(b".comment\0").map(span_of).next();
        let comment = comment
            .map(|span| region.read(span.offset, span.size.min(4096), "the comment"))
            .transpose()?
            .unwrap_or_default();
        Ok(Some(Sections {
            producers: comment
                .split(|&byte| byte == 0)
                .filter(|line| !line.is_empty())
                .map(lossy)
                .collect(),
            code_bytes: bytes_in(b".text"),
            debug_bytes: bytes_in(b".debug"),
            metadata_bytes: bytes_in(b".note"),
        }))
    }
}
