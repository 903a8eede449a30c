//! A code object's machine code and sections.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;

use super::elf::{ElfFile, Span, Symbol, SymbolKind, SymbolSource};
use super::{CodeObject, Descriptor};
use crate::bytes::{ReadError, Region, damaged};

/// A view of one code object, which reads each part when it is first asked for.
///
/// ```
/// let inventory = isa_info::read("tests/fixtures/v6.co")?;
/// let image = inventory.objects[0].image()?;
/// let functions = image.functions()?;
/// assert_eq!(functions[0].name, "scale");
/// assert_eq!(functions[0].address, image.section(".text")?.unwrap().address);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Image {
    file: ElfFile,
}

/// A kernel, or a function that kernels call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function<'image> {
    /// Its symbol, which for a kernel is [`super::Kernel::symbol`].
    pub name: Cow<'image, str>,
    /// The address of its first instruction; in a relocatable object, the offset in its section.
    pub address: u64,
    /// Its machine code.
    pub code: &'image [u8],
    /// Whether its symbol states a size. If not, `code` runs to the next function or the end of
    /// the section, padding included.
    pub has_size: bool,
    /// Its descriptor, if it is a kernel.
    pub descriptor: Option<Descriptor>,
}

/// One section's content.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Section<'image> {
    /// Where it is loaded; 0 if it is not.
    pub address: u64,
    /// Its bytes.
    pub data: &'image [u8],
}

type ByName<'a> = HashMap<&'a [u8], Symbol<'a>>;

impl Image {
    pub(crate) fn new(region: Region) -> Self {
        Self { file: ElfFile::new(region) }
    }

    /// The whole ELF file.
    pub fn bytes(&self) -> Result<&[u8], ReadError> {
        self.file.bytes(0, self.file.region.len(), "the code object")
    }

    /// The first section with this name, such as `.debug_line`.
    pub fn section(&self, name: &str) -> Result<Option<Section<'_>>, ReadError> {
        let sections = self.file.tables()?.named_sections()?;
        let Some((_, span)) = sections.iter().find(|(own, _)| *own == name.as_bytes()) else {
            return Ok(None);
        };
        Ok(Some(Section { address: span.address, data: self.data(*span)? }))
    }

    /// Every function, in the order of the file.
    pub fn functions(&self) -> Result<Vec<Function<'_>>, ReadError> {
        let header = CodeObject::of_file(&self.file)?;
        let (symbols, descriptors) = self.code_symbols()?;
        let mut functions = Vec::with_capacity(symbols.len());
        for (index, symbol) in symbols.iter().enumerate() {
            // The symbols are sorted, and another name for the same code does not end it.
            let later = &symbols[index..];
            let next =
                later.get(later.partition_point(|other| position(other) == position(symbol)));
            let next = next.filter(|next| next.span == symbol.span);
            let size = match symbol.size {
                0 => next.map(|next| next.address - symbol.address),
                size => Some(size),
            };
            let code_start =
                if symbol.kind == SymbolKind::KernelV2 { Descriptor::size(2) } else { 0 };
            let bytes = self.bytes_from(symbol)?;
            let code = bytes.get(code_start as usize..size.map_or(bytes.len(), |end| end as usize));
            let descriptor = match descriptors.get(symbol.name) {
                Some(descriptor) => Descriptor::decode(self.bytes_from(descriptor)?, &header),
                None => None,
            };
            functions.push(Function {
                name: String::from_utf8_lossy(symbol.name),
                address: symbol.address.wrapping_add(code_start),
                code: code.ok_or_else(|| damaged("a function reaches past its section"))?,
                has_size: symbol.size > 0,
                descriptor,
            });
        }
        Ok(functions)
    }

    /// The functions' symbols in the order of the file, and the descriptors' by kernel.
    fn code_symbols(&self) -> Result<(Vec<Symbol<'_>>, ByName<'_>), ReadError> {
        let tables = self.file.tables()?;
        let mut table = tables.symbols(SymbolSource::Full)?;
        if table.len() == 0 {
            table = tables.symbols(SymbolSource::Dynamic)?;
        }
        let (mut functions, mut descriptors) = (Vec::new(), HashMap::default());
        table.for_each(|symbol| {
            if symbol.kind != SymbolKind::Descriptor {
                functions.push(symbol);
            }
            if symbol.kind != SymbolKind::Function {
                descriptors.insert(symbol.name, symbol);
            }
        })?;
        functions.sort_by_key(position);
        Ok((functions, descriptors))
    }

    /// From `symbol` to the end of its section.
    fn bytes_from(&self, symbol: &Symbol<'_>) -> Result<&[u8], ReadError> {
        let outside = || damaged("a symbol lies outside its section");
        let span = symbol.span.ok_or_else(outside)?;
        let start = symbol.address.checked_sub(span.address).ok_or_else(outside)?;
        self.data(span)?.get(start as usize..).ok_or_else(outside)
    }

    fn data(&self, span: Span) -> Result<&[u8], ReadError> {
        self.file.bytes(span.offset, span.size, "a section")
    }
}

fn position(symbol: &Symbol<'_>) -> (Option<Span>, u64) {
    (symbol.span, symbol.address)
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Image").field(&self.file.region).finish()
    }
}
