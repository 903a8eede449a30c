//! A code object's ELF tables, with or without section headers. Nothing is read until it is used.

use std::cell::Cell;
use std::collections::HashSet;
use std::ops::Range;

use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64, Sym64};
use object::read::elf::{
    Dyn, FileHeader, GnuHashTable, HashTable, ProgramHeader, SectionHeader, SectionTable, Sym,
    SymbolTable,
};
use object::{LittleEndian as LE, ReadCache, ReadRef, SectionIndex, StringTable, SymbolIndex};

use crate::bytes::{
    MAX_PIECE_BYTES, ReadError, Region, RegionReader, Result, c_string, damaged, lossy,
};

pub(super) type ElfHeader = FileHeader64<LE>;

/// A kernel of code object v2, whose code follows its descriptor.
const STT_AMDGPU_HSA_KERNEL: u8 = 10;
/// Linkers make a handful; the bound keeps address lookups cheap.
const MAX_LOADS: usize = 64;

/// A region as `object` reads it: in place if it is in memory, and otherwise piece by piece.
pub(super) struct ElfFile {
    pub region: Region,
    pieces: ReadCache<RegionReader>,
    /// The offset and size of the last read that failed, since `object` keeps no cause.
    failed: Cell<Option<(u64, u64)>>,
}

impl<'a> ReadRef<'a> for &'a ElfFile {
    fn len(self) -> std::result::Result<u64, ()> {
        Ok(self.region.len())
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> std::result::Result<&'a [u8], ()> {
        let bytes = match self.region.in_memory(offset, size) {
            Some(bytes) => Ok(bytes),
            None if size > MAX_PIECE_BYTES => Err(()),
            None => self.pieces.read_bytes_at(offset, size),
        };
        bytes.inspect_err(|()| self.failed.set(Some((offset, size))))
    }

    fn read_bytes_at_until(self, range: Range<u64>, end: u8) -> std::result::Result<&'a [u8], ()> {
        self.pieces.read_bytes_at_until(range, end)
    }
}

impl ElfFile {
    pub fn new(region: Region) -> Self {
        Self { pieces: ReadCache::new(region.reader()), region, failed: Cell::new(None) }
    }

    /// `result`, with the real cause if it was a read of `what` that failed.
    pub fn checked<T, E>(
        &self,
        what: &'static str,
        result: std::result::Result<T, E>,
    ) -> Result<T> {
        result.map_err(|_| {
            let again = self.failed.take().map(|(at, size)| self.region.read(at, size, what));
            again.and_then(Result::err).unwrap_or_else(|| damaged(format!("{what} is not valid")))
        })
    }

    pub fn bytes(&self, offset: u64, size: u64, what: &'static str) -> Result<&[u8]> {
        self.checked(what, self.read_bytes_at(offset, size))
    }

    pub fn header(&self) -> Result<&ElfHeader> {
        let header: &ElfHeader = self.checked("the ELF header", self.read_at(0))?;
        if header.e_ident.magic != elf::ELFMAG || header.e_machine(LE) != elf::EM_AMDGPU {
            return Err(ReadError::UnknownFormat);
        }
        if !header.is_class_64() || !header.is_little_endian() {
            return Err(damaged("a code object must be 64-bit and little-endian"));
        }
        Ok(header)
    }

    /// The section table, or else the segments. Every part that they list lies inside the file.
    pub fn tables(&self) -> Result<Tables<'_>> {
        let header = self.header()?;
        let sections = self.checked("the section table", header.section_headers(LE, self))?;
        let segments = match sections {
            [] => self.checked("the segment table", header.program_headers(LE, self))?,
            _ => &[],
        };
        let tables = Tables { file: self, sections, segments };
        for load in tables.loads().filter(|load| load.size > 0) {
            self.region.slice(load.offset, load.size, "a segment")?;
        }
        let mut unclaimed = self.region.len();
        let parts = sections.iter().filter(|section| section.sh_type(LE) != elf::SHT_NULL);
        for span in parts.map(Span::of_section).chain(tables.segments_of_type(elf::PT_NOTE)) {
            self.region.slice(span.offset, span.size, "a section")?;
            unclaimed =
                unclaimed.checked_sub(span.size).ok_or_else(|| damaged("its sections overlap"))?;
        }
        Ok(tables)
    }
}

/// The bytes of a section or segment. In a relocatable object every address is 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    pub offset: u64,
    pub size: u64,
    pub address: u64,
}

impl Span {
    pub fn of_section(section: &SectionHeader64<LE>) -> Self {
        let (offset, size) = section.file_range(LE).unwrap_or_default();
        Self { offset, size, address: section.sh_addr(LE) }
    }

    fn of_segment(segment: &ProgramHeader64<LE>) -> Self {
        let (offset, size) = segment.file_range(LE);
        Self { offset, size, address: segment.p_vaddr(LE) }
    }

    pub fn offset_of(self, address: u64) -> Option<u64> {
        self.offset.checked_add(address.checked_sub(self.address)?)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    file: &'a ElfFile,
    pub sections: &'a [SectionHeader64<LE>],
    /// Empty where there are sections.
    segments: &'a [ProgramHeader64<LE>],
}

/// The two tables that a code object can have.
#[derive(Clone, Copy)]
pub(super) enum SymbolSource {
    /// `.dynsym`, which lies near the notes and holds little but the kernels.
    Dynamic,
    /// `.symtab`, which has the other functions too.
    Full,
}

impl<'a> Tables<'a> {
    fn sections_of_type(self, kind: elf::SectionType) -> impl Iterator<Item = Span> {
        self.sections.iter().filter(move |each| each.sh_type(LE) == kind).map(Span::of_section)
    }

    fn segments_of_type(self, kind: elf::ProgramType) -> impl Iterator<Item = Span> {
        self.segments.iter().filter(move |each| each.p_type(LE) == kind).map(Span::of_segment)
    }

    fn loads(self) -> impl Iterator<Item = Span> {
        let first = &self.segments[..self.segments.len().min(MAX_LOADS)];
        Self { segments: first, ..self }.segments_of_type(elf::PT_LOAD)
    }

    fn load_at(self, address: u64) -> Option<Span> {
        self.loads().find(|load| address.checked_sub(load.address).is_some_and(|n| n < load.size))
    }

    pub fn notes(self) -> impl Iterator<Item = Span> {
        self.sections_of_type(elf::SHT_NOTE).chain(self.segments_of_type(elf::PT_NOTE))
    }

    /// Each section with its name; none if the file has no section headers.
    pub fn named_sections(self) -> Result<Vec<(&'a [u8], Span)>> {
        /// More than any name that is looked for, so that long ones cost nothing.
        const MAX_NAME_BYTES: usize = 256;
        let index = self.file.header()?.section_strings_index(LE, self.file);
        let Ok(index) = index else { return Ok(Vec::new()) };
        let names = self.strings(index, "the section names")?;
        let named = |section: &SectionHeader64<LE>| {
            let rest = names.get(section.sh_name(LE) as usize..).unwrap_or_default();
            let rest = &rest[..rest.len().min(MAX_NAME_BYTES)];
            (c_string(rest, 0).unwrap_or(rest), Span::of_section(section))
        };
        Ok(self.sections.iter().map(named).collect())
    }

    fn strings(self, index: SectionIndex, what: &'static str) -> Result<&'a [u8]> {
        let Some(section) = self.sections.get(index.0) else { return Ok(&[]) };
        self.file.checked(what, section.data(LE, self.file))
    }

    /// The names of a table's symbols, which are empty if the file lacks that table.
    pub fn symbol_names(self, source: SymbolSource) -> Result<&'a [u8]> {
        match self.symbol_section(source) {
            Some((_, table)) => self.strings(table.link(LE), "the symbol names"),
            None => Ok(self.symbols(source)?.names),
        }
    }

    fn symbol_section(self, source: SymbolSource) -> Option<(usize, &'a SectionHeader64<LE>)> {
        let kind = match source {
            SymbolSource::Dynamic => elf::SHT_DYNSYM,
            SymbolSource::Full => elf::SHT_SYMTAB,
        };
        self.sections.iter().enumerate().find(|(_, section)| section.sh_type(LE) == kind)
    }

    /// A table's symbols, which are none if the file lacks that table.
    pub fn symbols(self, source: SymbolSource) -> Result<Symbols<'a>> {
        let none = Symbols { tables: self, list: &[], names: &[], table: SymbolTable::default() };
        if let (SymbolSource::Dynamic, []) = (source, self.sections) {
            let (list, names) = self.symbols_of_segments()?;
            return Ok(Symbols { list, names, ..none });
        }
        let Some((index, section)) = self.symbol_section(source) else { return Ok(none) };
        let sections = SectionTable::new(self.sections, StringTable::default());
        let table = SymbolTable::parse(LE, self.file, &sections, SectionIndex(index), section);
        let table = self.file.checked("the symbol table", table)?;
        Ok(Symbols { list: table.symbols(), names: self.symbol_names(source)?, table, ..none })
    }

    /// The indexes of the dynamic symbols that relocations name.
    fn relocated_symbols(self) -> Result<HashSet<usize>> {
        let mut indexes = HashSet::new();
        let dynamic = self.symbol_section(SymbolSource::Dynamic).map(|(index, _)| index);
        for section in self.sections {
            if let Some((list, table)) =
                self.file.checked("the relocations", section.rela(LE, self.file))?
                && Some(table.0) == dynamic
            {
                indexes.extend(list.iter().map(|rela| rela.r_sym(LE, false) as usize));
            }
        }
        Ok(indexes)
    }

    fn symbols_of_segments(self) -> Result<(&'a [Sym64<LE>], &'a [u8])> {
        let (file, what) = (self.file, "the dynamic table");
        let mut entries = &[][..];
        if let Some(segment) = self.segments.iter().find(|s| s.p_type(LE) == elf::PT_DYNAMIC) {
            entries = file.checked(what, segment.dynamic(LE, file))?.unwrap_or_default();
        }
        let bytes_from = |tag| {
            let address = entries.iter().find(|entry| entry.d_tag(LE) == tag)?.d_val(LE);
            let load = self.load_at(address)?;
            let bytes = file.bytes(load.offset, load.size, what).ok()?;
            bytes.get((address - load.address) as usize..)
        };
        let found = || {
            let count = match bytes_from(elf::DT_HASH) {
                Some(hash) => HashTable::<ElfHeader>::parse(LE, hash).ok()?.symbol_table_length(),
                None => {
                    let hash = GnuHashTable::<ElfHeader>::parse(LE, bytes_from(elf::DT_GNU_HASH)?);
                    hash.ok()?.symbol_table_length(LE).unwrap_or(0)
                }
            };
            let list = object::slice_from_bytes(bytes_from(elf::DT_SYMTAB)?, count as usize);
            Some((list.ok()?.0, bytes_from(elf::DT_STRTAB)?))
        };
        found().ok_or_else(|| damaged("it has neither section headers nor dynamic symbols"))
    }
}

pub(super) struct Symbols<'a> {
    tables: Tables<'a>,
    pub list: &'a [Sym64<LE>],
    pub names: &'a [u8],
    /// For section numbers too large for a symbol's own field.
    table: SymbolTable<'a, ElfHeader, &'a ElfFile>,
}

/// A symbol that has to do with code.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    /// Without a descriptor's `.kd`.
    pub name: &'a [u8],
    pub kind: SymbolKind,
    pub address: u64,
    /// Hand-written assembly leaves it 0.
    pub size: u64,
    /// The section or segment that holds it.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SymbolKind {
    Function,
    Descriptor,
    /// A descriptor with the code after it.
    KernelV2,
    /// A name without a type, as hand-written assembly gives the targets of its branches.
    Label,
}

impl<'a> Symbols<'a> {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Calls `visit` with each function, descriptor and label that the file defines.
    pub fn for_each(&self, mut visit: impl FnMut(Symbol<'a>)) -> Result<()> {
        // Names may share their ends, but not so much that the work outgrows the file.
        let mut allowance = 16 * self.names.len() + size_of_val(self.list);
        for (index, symbol) in self.list.iter().enumerate() {
            let kind = match symbol.st_type() {
                _ if symbol.is_undefined(LE) => continue,
                elf::STT_FUNC => SymbolKind::Function,
                elf::STT_OBJECT => SymbolKind::Descriptor,
                elf::STT_NOTYPE => SymbolKind::Label,
                other if other.0 == STT_AMDGPU_HSA_KERNEL => SymbolKind::KernelV2,
                _ => continue,
            };
            let mut name = c_string(self.names, symbol.st_name(LE).into())
                .ok_or_else(|| damaged("a symbol has no name"))?;
            allowance = allowance
                .checked_sub(name.len())
                .ok_or_else(|| damaged("its symbol names overlap"))?;
            if kind == SymbolKind::Descriptor {
                let Some(kernel) = name.strip_suffix(b".kd") else { continue };
                name = kernel;
            }
            let (address, size) = (symbol.st_value(LE), symbol.st_size(LE));
            visit(Symbol { name, kind, address, size, span: self.span_of(index, symbol) });
        }
        Ok(())
    }

    /// The symbols that it leaves undefined and that a runtime has to find: variables, and those
    /// that a relocation names. A mere `.globl` in assembly harms nothing.
    pub fn unresolved(&self) -> Result<Vec<String>> {
        /// More than any message names.
        const MAX_SYMBOLS: usize = 1024;
        const MAX_NAME_BYTES: usize = 4096;
        let mut undefined = Vec::new();
        for (index, symbol) in self.list.iter().enumerate() {
            if symbol.is_undefined(LE) && symbol.st_name(LE) != 0 {
                undefined.push((index, symbol));
            }
        }
        if !undefined.is_empty() && !self.tables.sections.is_empty() {
            let relocated = self.tables.relocated_symbols()?;
            undefined.retain(|(index, symbol)| {
                symbol.st_type() == elf::STT_OBJECT || relocated.contains(index)
            });
        }
        let name = |(_, symbol): (usize, &Sym64<LE>)| {
            let rest = self.names.get(symbol.st_name(LE) as usize..).unwrap_or_default();
            let rest = &rest[..rest.len().min(MAX_NAME_BYTES)];
            lossy(c_string(rest, 0).unwrap_or(rest))
        };
        Ok(undefined.into_iter().take(MAX_SYMBOLS).map(name).collect())
    }

    fn span_of(&self, index: usize, symbol: &Sym64<LE>) -> Option<Span> {
        if self.tables.sections.is_empty() {
            return self.tables.load_at(symbol.st_value(LE));
        }
        self.section_of(index, symbol).map(Span::of_section)
    }

    pub fn section_of(&self, index: usize, symbol: &Sym64<LE>) -> Option<&'a SectionHeader64<LE>> {
        let section = self.table.symbol_section(LE, symbol, SymbolIndex(index)).ok()??;
        self.tables.sections.get(section.0)
    }
}

impl Symbol<'_> {
    pub fn offset(&self) -> Option<u64> {
        self.span?.offset_of(self.address)
    }
}
