//! What a linker or a loader has still to write into a code object.

use std::ops::Range;

use object::LittleEndian as LE;
use object::elf::{self, SectionHeader64};
use object::read::elf::{Rela, SectionHeader, Sym};

use super::Image;
use super::elf::{Span, SymbolSource, Symbols};
use crate::bytes::{Result, c_string, damaged, lossy};

/// One place that is to be written, and with what.
#[derive(Clone, Copy)]
pub(crate) struct Relocation {
    /// A [position](super::functions), or for debug information the offset in its section.
    pub place: u64,
    pub kind: RelocationKind,
    pub referent: Referent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RelocationKind {
    /// The referent, in so many bytes.
    Absolute(usize),
    /// The distance to the referent, or the low half of that.
    Distance,
    /// The same to the referent's entry in the global offset table.
    DistanceToEntry,
    Other,
}

impl RelocationKind {
    /// The numbers are those of LLVM's AMDGPU usage guide.
    fn of(number: u32) -> Self {
        const ABS64: u32 = 3;
        const REL32: u32 = 4;
        const REL64: u32 = 5;
        const ABS32: u32 = 6;
        const GOTPCREL: u32 = 7;
        const GOTPCREL32_LO: u32 = 8;
        const REL32_LO: u32 = 10;
        const RELATIVE64: u32 = 13;
        match number {
            ABS32 => Self::Absolute(4),
            ABS64 | RELATIVE64 => Self::Absolute(8),
            REL32 | REL64 | REL32_LO => Self::Distance,
            GOTPCREL | GOTPCREL32_LO => Self::DistanceToEntry,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Referent {
    /// A position, or an offset in a section that is not loaded.
    Defined(u64),
    /// A symbol of another file, by the offset of its name.
    Undefined(u32),
}

/// The relocations through which code finds other code.
#[derive(Default)]
pub(crate) struct Links {
    /// Those in the code of an unlinked object, by place.
    in_code: Vec<Relocation>,
    /// Those in the global offset table of a linked one, by place. Other data can change while
    /// the program runs.
    in_offset_table: Vec<Relocation>,
    symbol_names: Vec<u8>,
}

impl Links {
    /// The relocation of the instruction at these positions.
    pub fn in_code(&self, positions: Range<u64>) -> Option<&Relocation> {
        first_in(&self.in_code, positions)
    }

    /// What the entry of the global offset table at `position` will point at.
    pub fn entry_at(&self, position: u64) -> Option<Referent> {
        Some(first_in(&self.in_offset_table, position..position.saturating_add(1))?.referent)
    }

    pub fn symbol_name(&self, offset: u32) -> Option<String> {
        c_string(&self.symbol_names, offset.into()).map(lossy)
    }
}

fn first_in(relocations: &[Relocation], places: Range<u64>) -> Option<&Relocation> {
    let index = relocations.partition_point(|relocation| relocation.place < places.start);
    relocations.get(index).filter(|relocation| relocation.place < places.end)
}

impl Image {
    pub(super) fn is_unlinked(&self) -> Result<bool> {
        Ok(self.file.header()?.e_type.get(LE) == elf::ET_REL)
    }

    pub(crate) fn links(&self) -> Result<Links> {
        let tables = self.file.tables()?;
        let mut links = Links::default();
        if self.is_unlinked()? {
            let is_code =
                |section: &SectionHeader64<LE>| section.sh_flags(LE).contains(elf::SHF_EXECINSTR);
            links.in_code =
                self.relocations(|index| tables.sections.get(index).is_some_and(is_code))?;
            links.symbol_names = tables.symbol_names(SymbolSource::Full)?.into();
        } else if let Some((_, table)) =
            tables.named_sections()?.iter().find(|(name, _)| name == b".got")
        {
            // The loader's relocations belong to no section.
            links.in_offset_table = self.relocations(|index| index == 0)?;
            links
                .in_offset_table
                .retain(|each| each.place.wrapping_sub(table.address) < table.size);
            links.symbol_names = tables.symbol_names(SymbolSource::Dynamic)?.into();
        }
        Ok(links)
    }

    /// The relocations of the sections whose indexes are wanted, by place.
    pub(super) fn relocations(&self, is_wanted: impl Fn(usize) -> bool) -> Result<Vec<Relocation>> {
        let (tables, is_unlinked) = (self.file.tables()?, self.is_unlinked()?);
        let symbols =
            tables.symbols(if is_unlinked { SymbolSource::Full } else { SymbolSource::Dynamic })?;
        let mut relocations = Vec::new();
        for section in tables.sections.iter().filter(|section| is_wanted(section.info_link(LE).0)) {
            let entries =
                self.file.checked("a table of relocations", section.rela(LE, &self.file))?;
            let relocated = tables.sections.get(section.info_link(LE).0);
            for entry in entries.map_or(&[][..], |(entries, _)| entries) {
                let kind = RelocationKind::of(entry.r_type(LE, false).0);
                let symbol = referent(&symbols, entry.r_sym(LE, false) as usize, is_unlinked)?;
                relocations.push(Relocation {
                    place: position(relocated, entry.r_offset(LE), is_unlinked),
                    kind,
                    referent: match symbol {
                        // This addend belongs to the distance, and not to what the entry holds.
                        Referent::Defined(_) if kind == RelocationKind::DistanceToEntry => symbol,
                        Referent::Defined(at) => {
                            Referent::Defined(at.wrapping_add_signed(entry.r_addend(LE)))
                        }
                        Referent::Undefined(_) => symbol,
                    },
                });
            }
        }
        relocations.sort_by_key(|relocation| relocation.place);
        Ok(relocations)
    }
}

fn referent(symbols: &Symbols<'_>, index: usize, is_unlinked: bool) -> Result<Referent> {
    if index == 0 {
        return Ok(Referent::Defined(0));
    }
    let symbol = symbols.list.get(index).ok_or_else(|| damaged("a relocation has no symbol"))?;
    if symbol.is_undefined(LE) {
        return Ok(Referent::Undefined(symbol.st_name(LE)));
    }
    Ok(Referent::Defined(position(
        symbols.section_of(index, symbol),
        symbol.st_value(LE),
        is_unlinked,
    )))
}

/// What a symbol's value or a relocation's offset in `section` stands for.
fn position(section: Option<&SectionHeader64<LE>>, value: u64, is_unlinked: bool) -> u64 {
    match section {
        Some(section) if is_unlinked && section.sh_flags(LE).contains(elf::SHF_ALLOC) => {
            Span::of_section(section).offset.wrapping_add(value)
        }
        _ => value,
    }
}
