//! Joins a code object's metadata, symbols and descriptors into kernels, reading no more than those.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::descriptor::DescriptorReader;
use super::elf::{ElfFile, SymbolKind, SymbolSource, Symbols, Tables};
use super::header::for_each_note;
use super::{
    CodeObject, Contents, Defect, Depth, Descriptor, Kernel, Selection, metadata, metadata_v2,
};
use crate::bytes::{ReadError, Region, Result, lossy};

const NT_AMD_HSA_METADATA: u32 = 10;
const NT_AMDGPU_METADATA: u32 = 32;
/// A thread keeps a buffer up to this size for the next code object.
const KEPT_BUFFER_BYTES: usize = 8 << 20;

thread_local! {
    /// Notes are most of what a scan reads, and a new buffer for each would have to be zeroed.
    static NOTE_BUFFER: RefCell<Vec<u8>> = RefCell::default();
}

/// The code object, and the first fault that left one of its kernels incomplete. An object whose
/// target is not selected has no kernels.
pub(crate) fn read(
    region: &Region,
    selection: &Selection,
    depth: Depth,
) -> Result<(CodeObject, Option<ReadError>)> {
    let file = ElfFile::new(region.clone());
    let mut object = CodeObject::of_file(&file)?;
    // Even for the header alone, since this is what shows that the file is whole.
    let tables = file.tables()?;
    let wants_kernels = depth != Depth::Headers && selection.wants(object.target.id());
    let is_judged = selection.judges(object.target.id());
    if !wants_kernels && !is_judged {
        return Ok((object, None));
    }
    let with_details = wants_kernels && depth == Depth::Details;
    if with_details {
        object.contents = Contents::read(&file, tables)?;
    }
    let reader = KernelReader { file: &file, tables, selection, with_details, is_judged };
    let listed = NOTE_BUFFER.with_borrow_mut(|buffer| {
        let listed = reader.kernels_with_symbols(buffer);
        if buffer.len() > KEPT_BUFFER_BYTES {
            *buffer = Vec::new();
        }
        listed
    });
    let (listed, defect) = match listed {
        Err(fault) if !wants_kernels => return Ok((object, Some(fault))),
        other => other?,
    };
    object.defect = defect.map(Arc::new);
    if !wants_kernels {
        return Ok((object, None));
    }
    let fault = reader.add_descriptors(listed, &mut object)?;
    #[cfg(feature = "code")]
    let fault = fault.or_else(|| super::functions::measure_kernels(&file, &mut object).err());
    Ok((object, fault))
}

/// What the symbol table has under a kernel's name.
#[derive(Clone, Copy, Default)]
struct KernelSymbols {
    /// `objcopy` can leave a descriptor's symbol with a section number that leads nowhere.
    has_descriptor: bool,
    descriptor_offset: Option<u64>,
    code_bytes: Option<u64>,
    is_listed: bool,
}

/// Kernels, and beside each its symbols.
type Listed = (Vec<Kernel>, Vec<KernelSymbols>);

struct KernelReader<'a> {
    file: &'a ElfFile,
    tables: Tables<'a>,
    selection: &'a Selection,
    with_details: bool,
    is_judged: bool,
}

impl KernelReader<'_> {
    fn kernels_with_symbols(&self, buffer: &mut Vec<u8>) -> Result<(Listed, Option<Defect>)> {
        let (mut listed, mut found) = (Vec::new(), Vec::new());
        let mut may_have_metadata = false;
        for span in self.tables.notes() {
            let notes = self.file.region.read_with(span.offset, span.size, "a note", buffer)?;
            // The symbols are far smaller, but a kernel's name need not be that of its symbol.
            may_have_metadata |= match self.may_match(notes) {
                true => self.add_metadata(notes, &mut listed)?,
                false => true,
            };
        }
        if listed.is_empty() && !self.symbols_may_match()? {
            return Ok(((listed, found), None));
        }
        found.resize(listed.len(), KernelSymbols::default());
        let mut defect = None;
        for source in [SymbolSource::Dynamic, SymbolSource::Full] {
            let symbols = self.tables.symbols(source)?;
            if symbols.len() == 0 {
                continue;
            }
            let by_name = by_name(&symbols)?;
            let lacks_metadata =
                !may_have_metadata && by_name.values().any(|symbols| symbols.has_descriptor);
            found = self.symbols_of(&mut listed, by_name);
            if matches!(source, SymbolSource::Dynamic) {
                let undefined = symbols.unresolved()?;
                defect = match undefined.is_empty() {
                    false => Some(Defect::UndefinedSymbols(undefined)),
                    true => not_found(&listed, &found, |exported| exported.has_descriptor),
                };
            }
            defect = defect.or(lacks_metadata.then_some(Defect::NoMetadata));
            if found.iter().all(|symbols| symbols.descriptor_offset.is_some()) {
                break;
            }
        }
        let defect =
            defect.or_else(|| not_found(&listed, &found, |own| own.descriptor_offset.is_some()));
        Ok(((listed, found), defect))
    }

    /// False only if no name in `bytes` can match a pattern.
    fn may_match(&self, bytes: &[u8]) -> bool {
        let patterns = &self.selection.patterns;
        self.is_judged
            || patterns.is_empty()
            || patterns.iter().any(|pattern| pattern.may_be_in(bytes))
    }

    fn symbols_may_match(&self) -> Result<bool> {
        let mut names = self.tables.symbol_names(SymbolSource::Dynamic)?;
        if names.is_empty() {
            names = self.tables.symbol_names(SymbolSource::Full)?;
        }
        Ok(self.may_match(names))
    }

    /// Says whether there is a metadata note. A linker keeps one for each of its inputs.
    fn add_metadata(&self, notes: &[u8], listed: &mut Vec<Kernel>) -> Result<bool> {
        let mut has_metadata = false;
        for_each_note(notes, |owner, kind, body| {
            let kernels = match (owner, kind) {
                (b"AMDGPU", NT_AMDGPU_METADATA) => metadata::kernels(body, self.with_details)?,
                (b"AMD", NT_AMD_HSA_METADATA) => metadata_v2::kernels(body, self.with_details)?,
                _ => return Ok(()),
            };
            has_metadata = true;
            if listed.is_empty() {
                *listed = kernels
            } else {
                listed.extend(kernels)
            }
            Ok(())
        })?;
        Ok(has_metadata)
    }

    /// The symbols of each listed kernel. A descriptor without metadata adds a kernel to the list.
    fn symbols_of(&self, listed: &mut Vec<Kernel>, mut by_name: ByName<'_>) -> Vec<KernelSymbols> {
        let mut found = vec![KernelSymbols::default(); listed.len()];
        for (kernel, found) in listed.iter().zip(&mut found) {
            if let Some(symbols) = by_name.get_mut(kernel.symbol().as_bytes()) {
                symbols.is_listed = true;
                *found = *symbols;
            }
        }
        by_name.retain(|_, symbols| symbols.descriptor_offset.is_some() && !symbols.is_listed);
        let mut unlisted = Vec::from_iter(by_name);
        unlisted.sort_by_key(|&(name, symbols)| (symbols.descriptor_offset, name));
        for (name, symbols) in unlisted {
            let details = self.with_details.then(Box::default);
            listed.push(Kernel { name: lossy(name).into(), details, ..Kernel::default() });
            found.push(symbols);
        }
        found
    }

    /// Completes the selected kernels and gives them to `object`. Returns the first fault.
    fn add_descriptors(
        &self,
        mut listed: Listed,
        object: &mut CodeObject,
    ) -> Result<Option<ReadError>> {
        if !self.selection.patterns.is_empty() {
            let pairs = listed.0.into_iter().zip(listed.1);
            listed = pairs.filter(|(kernel, _)| self.selection.wants_kernel(&kernel.name)).unzip();
        }
        let (mut kernels, found) = listed;
        let offsets = found.iter().map(|symbols| symbols.descriptor_offset);
        let descriptors = DescriptorReader::new(&self.file.region, object, offsets.flatten())?;

        let mut fault = None;
        for (kernel, symbols) in kernels.iter_mut().zip(found) {
            kernel.code_bytes = symbols.code_bytes;
            if let Some(descriptor) = descriptors.read(symbols.descriptor_offset)? {
                descriptor.apply_to(kernel, object.version);
            } else if fault.is_none() {
                fault = Some(ReadError::NoDescriptor(Arc::clone(&kernel.name)));
            }
        }
        object.kernels = kernels;
        Ok(fault)
    }
}

/// The defect, if there are kernels whose symbols do not pass `leads_to_it`.
fn not_found(
    kernels: &[Kernel],
    found: &[KernelSymbols],
    leads_to_it: fn(&KernelSymbols) -> bool,
) -> Option<Defect> {
    let mut names = Vec::new();
    for (kernel, symbols) in kernels.iter().zip(found) {
        if !leads_to_it(symbols) || kernel.symbol_lacks_suffix {
            names.push(Arc::clone(&kernel.name));
        }
    }
    (!names.is_empty()).then_some(Defect::KernelsNotFound(names))
}

type ByName<'a> = HashMap<&'a [u8], KernelSymbols>;

fn by_name<'a>(symbols: &Symbols<'a>) -> Result<ByName<'a>> {
    let mut by_name = HashMap::<_, KernelSymbols>::with_capacity(symbols.len() / 2);
    symbols.for_each(|symbol| {
        let found = by_name.entry(symbol.name).or_default();
        found.has_descriptor |= symbol.kind != SymbolKind::Function;
        let size_after = |header| symbol.size.checked_sub(header).filter(|&size| size > 0);
        match symbol.kind {
            SymbolKind::Function => found.code_bytes = size_after(0),
            SymbolKind::Descriptor => found.descriptor_offset = symbol.offset(),
            SymbolKind::Label => {}
            SymbolKind::KernelV2 => {
                found.code_bytes = size_after(Descriptor::size(2));
                found.descriptor_offset = symbol.offset();
            }
        }
    })?;
    Ok(by_name)
}
