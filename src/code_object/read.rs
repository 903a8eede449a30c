//! Joins a code object's header, metadata, symbols and descriptors, reading no more than those.

use std::cell::RefCell;

use foldhash::{HashMap, HashMapExt};
use object::LittleEndian as LE;
use object::elf::{self, Sym64};
use object::read::elf::{NoteIterator, Sym};

use super::elf::{Header, Layout, SymbolTable};
use super::kernel::Listed;
use super::{CodeObject, Depth, Descriptor, Kernel, Pattern, metadata, metadata_v2};
use crate::bytes::{ReadError, Region, Result, c_string, damaged, le, lossy};
use crate::isa::{self, TargetId};

const NT_AMD_HSA_ISA_VERSION: u32 = 3;
const NT_AMD_HSA_METADATA: u32 = 10;
const NT_AMDGPU_METADATA: u32 = 32;
const STT_AMDGPU_HSA_KERNEL: u8 = 10;
/// Descriptors this close together are fetched in one read.
const DESCRIPTOR_READ_BYTES: u64 = 256 << 10;

/// What a caller wants of the code objects.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub depth: Depth,
    pub targets: Vec<TargetId>,
    pub patterns: Vec<Pattern>,
}

impl Selection {
    pub fn wants(&self, target: Option<TargetId>) -> bool {
        self.targets.is_empty()
            || target
                .is_some_and(|target| self.targets.iter().any(|wanted| wanted.overlaps(target)))
    }

    /// The target's label, if this ELF header is enough to tell that it is not wanted.
    pub fn rules_out(&self, head: &[u8]) -> Option<String> {
        let object = from_header(object::from_bytes::<Header>(head).ok()?.0);
        (object.elf_machine != 0 && !self.wants(object.target)).then(|| object.target_label())
    }

    fn wants_kernel(&self, name: &str) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(|pattern| pattern.matches(name))
    }
}

#[derive(Default)]
struct Buffers {
    notes: Vec<Vec<u8>>,
    symbols: Vec<u8>,
    names: Vec<u8>,
    descriptors: Vec<u8>,
}

thread_local! {
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}

/// The code object, and the first fault that left one of its kernels incomplete. An object whose
/// target is not selected has no kernels.
pub(crate) fn read(
    region: &Region,
    selection: &Selection,
) -> Result<(CodeObject, Option<ReadError>)> {
    let header = super::elf::header(region)?;
    let mut object = CodeObject { size: region.len(), ..from_header(&header) };
    if object.version == 2 && object.elf_machine == 0 {
        object.target = target_from_isa_note(region, &header)?;
    }
    if !selection.wants(object.target) {
        return Ok((object, None));
    }
    // Even for the header alone, since this is what shows that the file is whole.
    let layout = Layout::read(region, &header)?;
    if selection.depth == Depth::Details {
        object.sections = layout.sections(region, &header)?;
    }
    let mut fault = None;
    if selection.depth >= Depth::Kernels {
        let reader = KernelReader { region, layout: &layout, object: &object, selection };
        (object.kernels, fault) = BUFFERS.with_borrow_mut(|buffers| reader.kernels(buffers))?;
    }
    Ok((object, fault))
}

fn from_header(header: &Header) -> CodeObject {
    let flags = header.e_flags.get(LE).0;
    let version = header.e_ident.abi_version.saturating_add(2);
    let [sramecc, xnack] = match version {
        // These cannot say "any": a clear bit is off.
        2 | 3 => [9, 8].map(|bit| Some(flags >> bit & 1 == 1)),
        _ => [10, 8]
            .map(|shift| [None, None, Some(false), Some(true)][(flags >> shift & 3) as usize]),
    };
    CodeObject {
        target: isa::by_elf_machine(flags as u8)
            .map(|processor| TargetId::new(processor, sramecc, xnack)),
        elf_machine: flags as u8,
        version,
        generic_version: if version >= 6 { (flags >> 24) as u8 } else { 0 },
        relocatable: header.e_type.get(LE) == elf::ET_REL,
        size: 0,
        sections: None,
        kernels: Vec::new(),
    }
}

fn for_each_note<'a>(
    bytes: &'a [u8],
    mut visit: impl FnMut(&[u8], u32, &'a [u8]) -> Result<()>,
) -> Result<()> {
    for note in NoteIterator::<Header>::new(LE, 4, bytes).map_err(damaged)? {
        let note = note.map_err(damaged)?;
        visit(note.name(), note.n_type(LE).0, note.desc())?;
    }
    Ok(())
}

/// The oldest producers name the processor only in a note, and keep xnack in bit 0 of `e_flags`.
fn target_from_isa_note(region: &Region, header: &Header) -> Result<Option<TargetId>> {
    let mut named: Option<TargetId> = None;
    for span in Layout::read(region, header)?.notes {
        for_each_note(&region.read(span.offset, span.size, "a note")?, |owner, kind, body| {
            if let (b"AMD", NT_AMD_HSA_ISA_VERSION, [Some(major), Some(minor), Some(stepping)]) =
                (owner, kind, [4, 8, 12].map(|offset| le::<4>(body, offset)))
            {
                named = format!("AMD:AMDGPU:{major}:{minor}:{stepping}").parse().ok();
            }
            Ok(())
        })?;
    }
    let xnack = header.e_flags.get(LE).0 & 1 == 1;
    Ok(named
        .map(|target| TargetId::new(target.processor, Some(false), target.xnack.or(Some(xnack)))))
}

/// What the symbol table has under a kernel's name.
#[derive(Clone, Copy, Default)]
struct Symbols {
    descriptor: Option<u64>,
    code_bytes: Option<u64>,
    is_listed: bool,
}

struct KernelReader<'a> {
    region: &'a Region,
    layout: &'a Layout,
    object: &'a CodeObject,
    selection: &'a Selection,
}

impl KernelReader<'_> {
    fn kernels(&self, buffers: &mut Buffers) -> Result<(Vec<Kernel>, Option<ReadError>)> {
        let Buffers { notes, symbols, names, descriptors } = buffers;
        let (patterns, tables) = (&self.selection.patterns, &self.layout.symbol_tables);
        let mut listed = None;
        let mut placed = Vec::new();
        let mut notes = Some(notes);
        for table in tables.iter().map(Some).chain(tables.is_empty().then_some(None)) {
            let names = table.map(|table| {
                self.region.read_with(
                    table.names.offset,
                    table.names.size,
                    "the symbol names",
                    names,
                )
            });
            let names = names.transpose()?.unwrap_or_default();
            if let Some(notes) = notes.take() {
                // The names are a fraction of the notes' size, and can rule a pattern out.
                if names.len() > 1
                    && !patterns.is_empty()
                    && !patterns.iter().any(|pattern| pattern.may_be_in(names))
                {
                    break;
                }
                listed = Some(self.listed(notes)?);
            }
            let found = table
                .map(|table| self.symbols(table, symbols, names))
                .transpose()?
                .unwrap_or_default();
            placed = self.place(listed.get_or_insert_default(), found);
            if placed.iter().all(|symbols| symbols.descriptor.is_some()) {
                break;
            }
        }
        let kernels = listed.into_iter().flatten().map(|listed| listed.kernel).zip(placed);
        self.with_descriptors(
            kernels.filter(|(kernel, _)| self.selection.wants_kernel(&kernel.name)).collect(),
            descriptors,
        )
    }

    /// The kernels of all metadata notes; a linker keeps one note for each of its inputs.
    fn listed<'b>(&'b self, buffers: &'b mut Vec<Vec<u8>>) -> Result<Vec<Listed<'b>>> {
        let with_details = self.selection.depth == Depth::Details;
        buffers.resize_with(self.layout.notes.len().max(1), Vec::new);
        let mut listed = Vec::new();
        for (span, buffer) in self.layout.notes.iter().zip(buffers) {
            for_each_note(
                self.region.read_with(span.offset, span.size, "a note", buffer)?,
                |owner, kind, body| {
                    let kernels = match (owner, kind) {
                        (b"AMDGPU", NT_AMDGPU_METADATA) => metadata::kernels(body, with_details)?,
                        (b"AMD", NT_AMD_HSA_METADATA) => metadata_v2::kernels(body, with_details)?,
                        _ => return Ok(()),
                    };
                    if listed.is_empty() {
                        listed = kernels
                    } else {
                        listed.extend(kernels)
                    }
                    Ok(())
                },
            )?;
        }
        Ok(listed)
    }

    fn symbols<'n>(
        &self,
        table: &SymbolTable,
        buffer: &mut Vec<u8>,
        names: &'n [u8],
    ) -> Result<HashMap<&'n [u8], Symbols>> {
        let bytes = self.region.read_with(
            table.symbols.offset,
            table.symbols.size / 24 * 24,
            "the symbol table",
            buffer,
        )?;
        let symbols: &[Sym64<LE>] =
            object::slice_from_all_bytes(bytes).map_err(|()| damaged("the symbol table"))?;
        let mut found = HashMap::<_, Symbols>::with_capacity(symbols.len() / 2);
        // Names may share their ends, but not so much that the work outgrows the file.
        let mut allowance = 16 * names.len() + bytes.len();
        for symbol in symbols.iter().filter(|symbol| !symbol.is_undefined(LE)) {
            let kind = symbol.st_type();
            if kind != elf::STT_FUNC && kind != elf::STT_OBJECT && kind.0 != STT_AMDGPU_HSA_KERNEL {
                continue;
            }
            let name = c_string(names, symbol.st_name(LE).into())
                .ok_or_else(|| damaged("a symbol has no name"))?;
            allowance = allowance
                .checked_sub(name.len())
                .ok_or_else(|| damaged("its symbol names overlap"))?;
            let offset =
                || self.layout.offset_of(symbol.st_shndx(LE).0.into(), symbol.st_value(LE));
            // Hand-written assembly leaves the size 0.
            let size_after =
                |header| symbol.st_size(LE).checked_sub(header).filter(|&size| size > 0);
            if kind == elf::STT_FUNC {
                found.entry(name).or_default().code_bytes = size_after(0);
            } else if kind != elf::STT_OBJECT {
                let code_bytes = size_after(Descriptor::size(2));
                found.insert(name, Symbols { descriptor: offset(), code_bytes, is_listed: false });
            } else if let Some(name) = name.strip_suffix(b".kd") {
                found.entry(name).or_default().descriptor = offset();
            }
        }
        Ok(found)
    }

    /// The symbols of each listed kernel. A descriptor without metadata adds a kernel to the list.
    fn place(
        &self,
        listed: &mut Vec<Listed<'_>>,
        mut found: HashMap<&[u8], Symbols>,
    ) -> Vec<Symbols> {
        let mut placed = Vec::with_capacity(listed.len());
        for Listed { kernel, symbol } in listed.iter() {
            let name = symbol.map_or(kernel.name.as_bytes(), |symbol| {
                symbol.strip_suffix(b".kd").unwrap_or(symbol)
            });
            placed.push(found.get_mut(name).map_or_else(Symbols::default, |symbols| {
                symbols.is_listed = true;
                *symbols
            }));
        }
        let mut unlisted: Vec<_> = found
            .into_iter()
            .filter(|(_, found)| found.descriptor.is_some() && !found.is_listed)
            .collect();
        unlisted.sort_by_key(|&(name, found)| (found.descriptor, name));
        for (name, symbols) in unlisted {
            let details = (self.selection.depth == Depth::Details).then(Box::default);
            listed.push(Listed {
                kernel: Kernel { name: lossy(name).into(), details, ..Kernel::default() },
                symbol: None,
            });
            placed.push(symbols);
        }
        placed
    }

    fn with_descriptors(
        &self,
        kernels: Vec<(Kernel, Symbols)>,
        buffer: &mut Vec<u8>,
    ) -> Result<(Vec<Kernel>, Option<ReadError>)> {
        let (version, processor) =
            (self.object.version, self.object.target.map(|target| target.processor));
        let size = Descriptor::size(version);
        let offsets = || kernels.iter().filter_map(|(_, symbols)| symbols.descriptor);
        let start = offsets().min().unwrap_or(0);
        let span = offsets().max().map_or(0, |last| (last - start).saturating_add(size));
        let span = if span <= DESCRIPTOR_READ_BYTES.max(2 * size * kernels.len() as u64) {
            span
        } else {
            0
        };
        let together = self.region.read_with(start, span, "a kernel descriptor", buffer)?;

        let mut fault = None;
        let mut complete = Vec::with_capacity(kernels.len());
        for (mut kernel, symbols) in kernels {
            kernel.code_bytes = symbols.code_bytes;
            let bytes = match symbols.descriptor {
                Some(offset) if span > 0 => together[(offset - start) as usize..].into(),
                Some(offset) => self.region.read(offset, size, "a kernel descriptor")?,
                None => Default::default(),
            };
            match Descriptor::decode(&bytes, version, processor) {
                Some(descriptor) => descriptor.apply_to(&mut kernel, version),
                None => drop(fault.get_or_insert_with(|| {
                    damaged(format!("kernel {} has no descriptor", kernel.name))
                })),
            }
            complete.push(kernel);
        }
        Ok((complete, fault))
    }
}
