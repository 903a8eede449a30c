//! Gets at the machine code of real files, for the decoder's tests and its benchmark.

use std::ops::{ControlFlow, Range};
use std::path::Path;

use isa_info::isa::Processor;
use isa_info::scan::{self, Scanner};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};

pub struct CodeObject {
    pub processor: &'static Processor,
    pub bytes: Vec<u8>,
    text: Range<usize>,
    /// Each one's offset in the code and its size, in the order of their offsets.
    pub functions: Vec<(usize, usize)>,
}

impl CodeObject {
    fn new(processor: &'static Processor, bytes: Vec<u8>) -> Option<Self> {
        let file = ElfFile64::<LittleEndian>::parse(&*bytes).ok()?;
        let section = file.section_by_name(".text")?;
        let (start, size) = section.file_range()?;
        let mut functions = Vec::new();
        for symbol in file.symbols() {
            if symbol.kind() == SymbolKind::Text && symbol.is_definition() {
                let offset = symbol.address() - section.address();
                functions.push((offset as usize, symbol.size() as usize));
            }
        }
        functions.sort();
        functions.dedup_by_key(|&mut (offset, _)| offset);
        let text = start as usize..(start + size) as usize;
        Some(Self { processor, bytes, text, functions })
    }

    /// Its `.text`.
    pub fn code(&self) -> &[u8] {
        &self.bytes[self.text.clone()]
    }
}

/// Calls `visit` with each code object under `path` that has code.
pub fn for_each(path: &Path, mut visit: impl FnMut(CodeObject)) {
    let convert = |found: scan::Object| {
        let bytes = found.image().unwrap().bytes().unwrap().to_vec();
        CodeObject::new(found.code.target.id()?.processor, bytes)
    };
    Scanner::new().stream([path], convert, |object| {
        object.into_iter().for_each(&mut visit);
        ControlFlow::Continue(())
    });
}
