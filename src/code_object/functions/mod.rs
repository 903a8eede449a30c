//! Where a code object's functions start and end.
//!
//! All sections of an unlinked object start at address 0, so an address does not say which code is
//! meant. A *position* does: it is the address in a linked object, and the file offset otherwise.

mod bounds;

use std::ops::Range;

use foldhash::HashMap;

use super::descriptor::DescriptorReader;
use super::elf::{ElfFile, Span, Symbol, SymbolKind, SymbolSource};
use super::{CodeObject, Descriptor, Image};
use crate::bytes::{Result, damaged, lossy};
use crate::instruction::InstructionSet;
use crate::isa::WaveSize;
use bounds::Bounds;

/// Names may share code, but not so much that the work outgrows the file.
const MAX_SHARING: u64 = 64;
/// Kernels start at multiples of this, so a shorter gap before one need not be code.
const KERNEL_ALIGNMENT: u64 = 256;

/// A kernel, or a function that kernels call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Its symbol. Where that was stripped, `sub_` and its address in hexadecimal.
    pub name: String,
    /// The address of its first instruction; in an unlinked object, the offset in its section.
    pub address: u64,
    /// Its length in bytes. If its symbol states none, it runs to the padding before the next
    /// function.
    pub size: u64,
    /// Its descriptor, if it is a kernel.
    pub descriptor: Option<Descriptor>,
    /// A kernel's wave size, or that of the kernels around another function. Where nothing says,
    /// its code is decoded for the processor's default.
    pub wave_size: Option<WaveSize>,
    /// Its place in the list of all functions.
    pub(crate) index: usize,
    pub(crate) position: u64,
    pub(crate) file_offset: u64,
}

impl Function {
    /// Whether it has a descriptor, so that it can be launched.
    pub fn is_kernel(&self) -> bool {
        self.descriptor.is_some()
    }

    /// Whether `address` lies in it.
    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.size
    }

    pub(crate) fn positions(&self) -> Range<u64> {
        self.position..self.position + self.size
    }

    pub(crate) fn position_of(&self, address: u64) -> u64 {
        self.position.wrapping_add(address.wrapping_sub(self.address))
    }

    pub(crate) fn address_of(&self, position: u64) -> u64 {
        self.address.wrapping_add(position.wrapping_sub(self.position))
    }
}

/// A name that hand-written code gives to a place in a function.
pub(crate) struct Label {
    pub position: u64,
    pub name: String,
}

impl Image {
    /// The functions and the labels, each in the order of their positions.
    pub(crate) fn functions(
        &self,
        object: &CodeObject,
        set: InstructionSet,
    ) -> Result<(Vec<Function>, Vec<Label>)> {
        let table = CodeSymbols::read(&self.file)?;
        let bounds = Bounds::new(&self.file.region, set);
        let mut extents = table.extents(&bounds)?;
        let unnamed = table.unnamed_extents(&extents, &bounds)?;
        extents.extend(unnamed);

        let offsets = extents.iter().filter_map(|extent| extent.descriptor_offset);
        let descriptors = DescriptorReader::new(&self.file.region, object, offsets)?;
        let mut functions = Vec::with_capacity(extents.len());
        for Extent { name, span, bytes, descriptor_offset, .. } in extents {
            let address = span.address + (bytes.start - span.offset);
            let descriptor = descriptors.read(descriptor_offset)?;
            functions.push(Function {
                name: name.map_or_else(|| format!("sub_{address:x}"), lossy),
                address,
                size: bytes.end - bytes.start,
                descriptor,
                wave_size: descriptor.and_then(|descriptor| descriptor.wave_size),
                index: 0,
                position: if object.relocatable { bytes.start } else { address },
                file_offset: bytes.start,
            });
        }
        functions.sort_by_key(|function| function.position);
        for (index, function) in functions.iter_mut().enumerate() {
            function.index = index;
        }
        Ok((functions, table.labels(object.relocatable)))
    }
}

/// Gives a size to the kernels whose symbols state none. It reads nothing if all do.
pub(super) fn measure_kernels(file: &ElfFile, object: &mut CodeObject) -> Result<()> {
    if object.kernels.iter().all(|kernel| kernel.code_bytes.is_some()) {
        return Ok(());
    }
    let Some(set) = object.target.processor().and_then(InstructionSet::of) else { return Ok(()) };
    let extents = CodeSymbols::read(file)?.extents(&Bounds::new(&file.region, set))?;
    let sizes: HashMap<_, _> =
        extents.iter().map(|it| (it.name, it.bytes.end - it.bytes.start)).collect();
    for kernel in object.kernels.iter_mut().filter(|kernel| kernel.code_bytes.is_none()) {
        kernel.code_bytes = sizes.get(&Some(kernel.symbol().as_bytes())).copied();
    }
    Ok(())
}

/// A function's place in the file.
struct Extent<'a> {
    name: Option<&'a [u8]>,
    span: Span,
    /// The offset of its symbol, which in code object v2 is that of the descriptor before it.
    symbol_offset: u64,
    bytes: Range<u64>,
    descriptor_offset: Option<u64>,
}

struct CodeSymbols<'a> {
    /// In the order of the file.
    functions: Vec<Symbol<'a>>,
    descriptor_offsets: HashMap<&'a [u8], Option<u64>>,
    labels: Vec<Symbol<'a>>,
    is_stripped: bool,
    file_size: u64,
}

impl<'a> CodeSymbols<'a> {
    fn read(file: &'a ElfFile) -> Result<Self> {
        let tables = file.tables()?;
        let mut table = tables.symbols(SymbolSource::Full)?;
        let is_stripped = table.len() == 0;
        if is_stripped {
            table = tables.symbols(SymbolSource::Dynamic)?;
        }
        let (mut functions, mut labels) = (Vec::new(), Vec::new());
        let mut descriptor_offsets = HashMap::default();
        table.for_each(|symbol| {
            if matches!(symbol.kind, SymbolKind::Descriptor | SymbolKind::KernelV2) {
                descriptor_offsets.insert(symbol.name, symbol.offset());
            }
            match symbol.kind {
                SymbolKind::Function | SymbolKind::KernelV2 => functions.push(symbol),
                SymbolKind::Label => labels.push(symbol),
                SymbolKind::Descriptor => {}
            }
        })?;
        // Assembly need not give a kernel's symbol a type.
        functions
            .extend(labels.extract_if(.., |label| descriptor_offsets.contains_key(label.name)));
        functions.sort_by_key(|symbol| (symbol.span, symbol.address, symbol.name));
        let file_size = file.region.len();
        Ok(Self { functions, descriptor_offsets, labels, is_stripped, file_size })
    }

    /// One for each kernel, and one for other code however many names it has.
    fn extents(&self, bounds: &Bounds<'_>) -> Result<Vec<Extent<'a>>> {
        let mut extents = Vec::with_capacity(self.functions.len());
        let mut allowance = MAX_SHARING.saturating_mul(self.file_size);
        let is_same_code =
            |a: &Symbol<'_>, b: &Symbol<'_>| (a.span, a.address) == (b.span, b.address);
        let mut places = self.functions.chunk_by(is_same_code).peekable();
        while let Some(names) = places.next() {
            let next = places.peek().map(|later| &later[0]);
            let before = extents.len();
            for kernel in names.iter().filter(|it| self.descriptor_offsets.contains_key(it.name)) {
                extents.push(self.extent(kernel, next, bounds, &mut allowance)?);
            }
            if extents.len() == before
                && let Some(longest) = names.iter().max_by_key(|symbol| symbol.size)
            {
                extents.push(self.extent(longest, next, bounds, &mut allowance)?);
            }
        }
        Ok(extents)
    }

    fn extent(
        &self,
        symbol: &Symbol<'a>,
        next: Option<&Symbol<'a>>,
        bounds: &Bounds<'_>,
        allowance: &mut u64,
    ) -> Result<Extent<'a>> {
        let outside = || damaged(format!("{} lies outside its section", lossy(symbol.name)));
        let span = symbol
            .span
            .filter(|span| span.address.max(span.offset).checked_add(span.size).is_some());
        let (span, symbol_offset) = span.zip(symbol.offset()).ok_or_else(outside)?;
        let section_end = span.offset + span.size;
        let end = match symbol.size {
            0 => next.filter(|next| next.span == symbol.span).and_then(Symbol::offset),
            size => Some(symbol_offset.saturating_add(size)),
        };
        let header = if symbol.kind == SymbolKind::KernelV2 { Descriptor::size(2) } else { 0 };
        let mut bytes = symbol_offset.saturating_add(header)..end.unwrap_or(section_end);
        if bytes.start > bytes.end || bytes.end > section_end {
            return Err(outside());
        }
        *allowance = allowance
            .checked_sub(bytes.end - bytes.start)
            .ok_or_else(|| damaged("its functions overlap"))?;
        if symbol.size == 0 {
            bytes.end = bounds.end_of_code(bytes.clone())?;
        }
        let descriptor_offset = self.descriptor_offsets.get(symbol.name).copied().flatten();
        Ok(Extent { name: Some(symbol.name), span, symbol_offset, bytes, descriptor_offset })
    }

    /// The code between the named functions, which is there once their callees' symbols are stripped.
    fn unnamed_extents(
        &self,
        named: &[Extent<'a>],
        bounds: &Bounds<'_>,
    ) -> Result<Vec<Extent<'a>>> {
        let mut unnamed = Vec::new();
        for section in named.chunk_by(|a, b| a.span == b.span) {
            let span = section[0].span;
            let section_end = span.offset + span.size;
            let taken = section.iter().map(|extent| extent.symbol_offset..extent.bytes.end);
            let mut start = span.offset;
            for next in taken.chain(std::iter::once(section_end..section_end)) {
                let length = next.start.saturating_sub(start);
                let may_be_code =
                    self.is_stripped || start == span.offset || length >= KERNEL_ALIGNMENT;
                if length > 0 && may_be_code {
                    for bytes in bounds.functions_in(start..next.start)? {
                        let symbol_offset = bytes.start;
                        unnamed.push(Extent {
                            name: None,
                            span,
                            symbol_offset,
                            bytes,
                            descriptor_offset: None,
                        });
                    }
                }
                start = start.max(next.end);
            }
        }
        Ok(unnamed)
    }

    fn labels(&self, is_unlinked: bool) -> Vec<Label> {
        let label = |symbol: &Symbol<'_>| {
            let position = if is_unlinked {
                symbol.offset()?
            } else {
                symbol.span.and(Some(symbol.address))?
            };
            (!symbol.name.is_empty()).then(|| Label { position, name: lossy(symbol.name) })
        };
        let mut labels: Vec<_> = self.labels.iter().filter_map(label).collect();
        labels.sort_by_key(|label| label.position);
        labels
    }
}
