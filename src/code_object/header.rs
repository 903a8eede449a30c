//! What a code object says about itself as a whole.

use object::read::elf::{FileHeader, NoteIterator};
use object::{LittleEndian as LE, elf};

use super::elf::{ElfFile, ElfHeader, Tables};
use super::{CodeObject, Contents};
use crate::bytes::{Result, damaged, le, lossy};
use crate::isa::{self, Target, TargetId};

const NT_AMD_HSA_ISA_VERSION: u32 = 3;
const MAX_COMMENT_BYTES: u64 = 4096;

impl CodeObject {
    /// A code object without kernels, if `head` is enough to tell its target.
    pub(crate) fn of_head(head: &[u8]) -> Option<Self> {
        let object = Self::of_header(object::from_bytes(head).ok()?.0);
        (object.elf_machine != 0).then_some(object)
    }

    /// A code object without kernels.
    pub(super) fn of_file(file: &ElfFile) -> Result<Self> {
        let mut object = Self { size: file.region.len(), ..Self::of_header(file.header()?) };
        if object.version == 2 && object.elf_machine == 0 {
            object.target = Target::new(target_of_isa_note(file)?, 0);
        }
        Ok(object)
    }

    fn of_header(header: &ElfHeader) -> Self {
        let flags = header.e_flags(LE).0;
        let version = header.e_ident.abi_version.saturating_add(2);
        let [sramecc, xnack] = match version {
            // These cannot say "any": a clear bit is off.
            2 | 3 => [9, 8].map(|bit| Some(flags >> bit & 1 == 1)),
            _ => [10, 8]
                .map(|shift| [None, None, Some(false), Some(true)][(flags >> shift & 3) as usize]),
        };
        let elf_machine = flags as u8;
        let id = isa::by_elf_machine(elf_machine).map(|chip| TargetId::new(chip, sramecc, xnack));
        Self {
            target: Target::new(id, elf_machine),
            elf_machine,
            version,
            generic_version: if version >= 6 { (flags >> 24) as u8 } else { 0 },
            relocatable: header.e_type(LE) == elf::ET_REL,
            size: 0,
            contents: None,
            kernels: Vec::new(),
            defect: None,
        }
    }
}

/// Calls `visit` with each note's owner, type and body.
pub(super) fn for_each_note<'a>(
    bytes: &'a [u8],
    mut visit: impl FnMut(&[u8], u32, &'a [u8]) -> Result<()>,
) -> Result<()> {
    for note in NoteIterator::<ElfHeader>::new(LE, 4, bytes).map_err(damaged)? {
        let note = note.map_err(damaged)?;
        visit(note.name(), note.n_type(LE).0, note.desc())?;
    }
    Ok(())
}

/// The oldest producers name the processor only in a note, and keep xnack in bit 0 of `e_flags`.
fn target_of_isa_note(file: &ElfFile) -> Result<Option<TargetId>> {
    let mut named: Option<TargetId> = None;
    for span in file.tables()?.notes() {
        for_each_note(file.bytes(span.offset, span.size, "a note")?, |owner, kind, body| {
            if let (b"AMD", NT_AMD_HSA_ISA_VERSION, [Some(major), Some(minor), Some(stepping)]) =
                (owner, kind, [4, 8, 12].map(|offset| le::<4>(body, offset)))
            {
                named = format!("AMD:AMDGPU:{major}:{minor}:{stepping}").parse().ok();
            }
            Ok(())
        })?;
    }
    let xnack = file.header()?.e_flags(LE).0 & 1 == 1;
    Ok(named.map(|id| TargetId::new(id.processor, Some(false), id.xnack.or(Some(xnack)))))
}

impl Contents {
    /// `None` for a file without section headers.
    pub(super) fn read(file: &ElfFile, tables: Tables<'_>) -> Result<Option<Self>> {
        let sections = tables.named_sections()?;
        let mut contents = Self::default();
        // The first stands for no section, and its size can be a count.
        for &(name, span) in sections.iter().skip(1) {
            if name == b".comment" && contents.producers.is_empty() {
                let text =
                    file.bytes(span.offset, span.size.min(MAX_COMMENT_BYTES), "a section")?;
                let lines = text.split(|&byte| byte == 0).filter(|line| !line.is_empty());
                contents.producers = lines.map(lossy).collect();
            } else if name.starts_with(b".text") {
                contents.code_bytes += span.size;
            } else if name.starts_with(b".debug") {
                contents.debug_bytes += span.size;
            } else if name.starts_with(b".note") {
                contents.metadata_bytes += span.size;
            }
        }
        Ok((!sections.is_empty()).then_some(contents))
    }
}
