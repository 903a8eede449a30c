//! Gets at the machine code of real files, for the decoder's tests and its benchmark.

use std::ops::{ControlFlow, Range};
use std::path::Path;

use isa_info::isa::Processor;
use isa_info::scan::{self, Input, Scanner};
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
    let inputs = if path.ends_with("mojo") { kept_as_data(path) } else { vec![path.into()] };
    let convert = |found: scan::Object| {
        let bytes = found.image().unwrap().bytes().unwrap().to_vec();
        CodeObject::new(found.code.target.id()?.processor, bytes)
    };
    Scanner::new().stream(inputs, convert, |object| {
        object.into_iter().for_each(&mut visit);
        ControlFlow::Continue(())
    });
}

/// The code objects that lie among the data of a folder's libraries.
fn kept_as_data(folder: &Path) -> Vec<Input> {
    // The magic number, 64 bits, little-endian, version 1, and AMD's HSA.
    const START: &[u8] = b"\x7fELF\x02\x01\x01\x40";
    let mut inputs = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let Ok(bytes) = std::fs::read(entry.unwrap().path()) else { continue };
        for start in memchr::memmem::find_iter(&bytes, START) {
            // The table of sections is the last thing in the file.
            let table = u64::from_le_bytes(*bytes[start + 0x28..].first_chunk().unwrap());
            let sections = u16::from_le_bytes(*bytes[start + 0x3c..].first_chunk().unwrap());
            let size = table as usize + 64 * usize::from(sections);
            inputs.push(Input::bytes("kernel", bytes[start..][..size].to_vec()));
        }
    }
    inputs
}
