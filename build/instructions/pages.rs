//! What each value of an operand's field gives, so that checking or printing it is one look-up.
//!
//! A page has an entry for each code: the 256 scalars, and then the 256 vector registers.

use std::collections::HashMap;

use super::names::Names;
use super::output::{Output, Pool};
use super::scalars::{Scalar, Scalars};

pub const FIRST_VECTOR: u32 = 256;
const CODES: u32 = 512;
const PIECE_BYTES: usize = 16;

/// The values of `table::Concern`.
const NO_CONCERN: u8 = 0;
const LITERAL: u8 = 1;
const DOUBTFUL: u8 = 2;
const INVALID: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Vectors {
    Vgprs,
    Agprs,
    LowHalves,
    HighHalves,
}

/// How codes become operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Page {
    pub count: u32,
    /// The bits of a code that are a vector register's number.
    pub vector_mask: u32,
    pub vectors: Vectors,
    pub takes_constants: bool,
    /// LLVM prints the floats of a few types in hex.
    pub names_floats: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Entry {
    /// With the comma before it. It is empty unless all sets have the same.
    text: String,
    /// For each table of scalars.
    concerns: Vec<u8>,
}

pub struct Pages {
    scalars: Vec<Scalars>,
    floats: Vec<String>,
    entries: Pool<Entry>,
    starts: HashMap<Page, usize>,
}

impl Pages {
    /// An entry without a text, and that of `off`.
    pub const EMPTY: usize = 0;
    pub const OFF: usize = 1;

    pub fn new(scalars: &[Scalars], names: &Names) -> Self {
        let mut entries = Pool::default();
        for text in ["", ", off"] {
            entries.index(Entry { text: text.into(), concerns: vec![NO_CONCERN; scalars.len()] });
        }
        let floats = names.common("float").to_vec();
        Self { scalars: scalars.to_vec(), floats, entries, starts: HashMap::new() }
    }

    /// The index of the page's first entry.
    pub fn start(&mut self, page: Page) -> usize {
        if !self.starts.contains_key(&page) {
            let entries = (0..CODES).map(|code| self.entry(page, code)).collect();
            self.starts.insert(page, self.entries.start(entries));
        }
        self.starts[&page]
    }

    /// Whether the decoder has to look at a field that reaches these entries.
    pub fn has_concerns(&self, entries: std::ops::Range<usize>) -> bool {
        let mut concerns = self.entries.items[entries].iter().flat_map(|entry| &entry.concerns);
        concerns.any(|&concern| concern != NO_CONCERN)
    }

    fn entry(&self, page: Page, code: u32) -> Entry {
        let mut texts = Vec::new();
        let mut concerns = Vec::new();
        for scalars in &self.scalars {
            let text = match code.checked_sub(FIRST_VECTOR) {
                Some(number) => vector_text(page, number & page.vector_mask),
                None => self.scalar_text(page, scalars, code as usize),
            };
            concerns.push(match (&text, scalars.get(code as usize)) {
                (Some(_), _) => NO_CONCERN,
                (None, Some(Scalar::Literal)) if page.takes_constants => LITERAL,
                (None, Some(Scalar::Invalid)) => INVALID,
                (None, _) => DOUBTFUL,
            });
            texts.push(text.map(|text| format!(", {text}")));
        }
        texts.dedup();
        let text = match &texts[..] {
            [Some(text)] if text.len() < PIECE_BYTES => text.clone(),
            _ => String::new(),
        };
        Entry { text, concerns }
    }

    fn scalar_text(&self, page: Page, scalars: &Scalars, code: usize) -> Option<String> {
        let count = page.count as usize;
        match scalars[code] {
            Scalar::Sgpr => {
                let is_aligned = code.is_multiple_of(count.next_power_of_two().min(4));
                let fits = scalars[code + count - 1] == Scalar::Sgpr;
                (is_aligned && fits).then(|| range("s", code as u32, page.count))
            }
            Scalar::Special { single, .. } if count == 1 => Some(single.into()),
            Scalar::Special { pair, .. } if count == 2 => pair.map(String::from),
            Scalar::Integer(value) if page.takes_constants => Some(value.to_string()),
            Scalar::Float(index) if page.takes_constants && page.names_floats => {
                Some(self.floats[index].clone())
            }
            _ => None,
        }
    }

    pub fn write(&self, output: &mut Output) {
        let entries = &self.entries.items;
        output.bytes("PIECES", &entries.iter().map(|entry| piece(&entry.text)).collect::<Vec<_>>());

        // With a power of two for its size, an index needs a mask and no bounds check.
        let size = entries.len().next_power_of_two();
        let mut concerns = Vec::new();
        for table in 0..self.scalars.len() {
            concerns.extend(entries.iter().map(|entry| [entry.concerns[table]]));
            concerns.resize(size * (table + 1), [NO_CONCERN]);
        }
        output.bytes("CONCERNS", &concerns);
        output.item(&format!("const CONCERN_ENTRIES: usize = {size};"));
    }
}

fn vector_text(page: Page, number: u32) -> Option<String> {
    let fits = FIRST_VECTOR + number + page.count <= CODES;
    fits.then(|| match page.vectors {
        Vectors::Vgprs => range("v", number, page.count),
        Vectors::Agprs => range("a", number, page.count),
        Vectors::LowHalves => format!("v{number}.l"),
        Vectors::HighHalves => format!("v{number}.h"),
    })
}

fn range(file: &str, first: u32, count: u32) -> String {
    match count {
        1 => format!("{file}{first}"),
        _ => format!("{file}[{first}:{}]", first + count - 1),
    }
}

/// The text, with its length in the last byte.
pub fn piece(text: &str) -> [u8; PIECE_BYTES] {
    let mut piece = [0; PIECE_BYTES];
    piece[..PIECE_BYTES - 1][..text.len()].copy_from_slice(text.as_bytes());
    piece[PIECE_BYTES - 1] = text.len() as u8;
    piece
}
