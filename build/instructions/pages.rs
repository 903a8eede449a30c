//! The text of an operand for each value of its field, so that printing one is a single copy.
//!
//! A page has only the values that are valid and mean the same on every set. The decoder takes the
//! others as its cue to look closer, and the printer to work the text out.

use std::collections::HashMap;

use super::names::Names;
use super::output::{Output, Pool};
use super::scalars::{Scalar, Scalars};

const PIECE_BYTES: usize = 16;
const FIRST_VECTOR: u32 = 256;
const VECTOR_REGISTERS: u32 = 256;
/// In a 4-byte instruction, the top bit of a 16-bit register's number picks its half.
const REGISTERS_WITH_HALVES: u32 = 128;

/// What the decoder learns from a value. These are the constants of `table::Concern`.
const NO_CONCERN: u8 = 0;
const LITERAL: u8 = 1;
const UNUSUAL: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Vectors {
    Vgprs,
    Agprs,
    LowHalves,
    HighHalves,
    HalvesByTopBit,
}

/// How a field's values become operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Page {
    pub field_bits: usize,
    pub scale: u32,
    pub base: u32,
    pub count: u32,
    pub vectors: Vectors,
    pub takes_constants: bool,
    /// LLVM prints the floats of 16-bit integer operands in hex.
    pub names_floats: bool,
}

pub struct Pages {
    common: Scalars,
    floats: Vec<String>,
    entries: Pool<([u8; PIECE_BYTES], u8)>,
    known: HashMap<Page, (usize, bool)>,
}

impl Pages {
    /// The start of a page that is empty for a field of no bits.
    pub const EMPTY: usize = 0;

    pub fn new(by_set: &[Scalars], names: &Names) -> Self {
        let common = std::array::from_fn(|value| {
            let is_common = by_set.iter().all(|scalars| scalars[value] == by_set[0][value]);
            if is_common { by_set[0][value] } else { Scalar::Invalid }
        });
        let mut entries = Pool::default();
        entries.index((piece(""), NO_CONCERN));
        Self { common, floats: names.common("float").to_vec(), entries, known: HashMap::new() }
    }

    /// Where the page starts, and whether the decoder need look at it.
    pub fn add(&mut self, page: Page) -> (usize, bool) {
        if let Some(&known) = self.known.get(&page) {
            return known;
        }
        let codes = (0..1 << page.field_bits).map(|value| value * page.scale + page.base);
        let entries: Vec<_> = codes.map(|code| self.entry(page, code)).collect();
        let has_concerns = entries.iter().any(|&(_, concern)| concern != NO_CONCERN);
        let added = (self.entries.start(entries), has_concerns);
        self.known.insert(page, added);
        added
    }

    fn entry(&self, page: Page, code: u32) -> ([u8; PIECE_BYTES], u8) {
        let text = match code.checked_sub(FIRST_VECTOR) {
            Some(number) => vector_text(page, number),
            None => self.scalar_text(page, code as usize),
        };
        let is_literal = self.common.get(code as usize) == Some(&Scalar::Literal);
        match text {
            Some(text) => (piece(&text), NO_CONCERN),
            None if is_literal && page.takes_constants => (piece(""), LITERAL),
            None => (piece(""), UNUSUAL),
        }
    }

    fn scalar_text(&self, page: Page, code: usize) -> Option<String> {
        let count = page.count as usize;
        match self.common[code] {
            Scalar::Sgpr => {
                let is_aligned = code % count.next_power_of_two().min(4) == 0;
                let fits = self.common[code + count - 1] == Scalar::Sgpr;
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
        let (pieces, concerns): (Vec<_>, Vec<_>) =
            self.entries.items.iter().map(|&(piece, concern)| (piece, [concern])).unzip();
        output.bytes("PIECES", &pieces);
        output.bytes("CONCERNS", &concerns);
    }
}

fn vector_text(page: Page, number: u32) -> Option<String> {
    let fits = number + page.count <= VECTOR_REGISTERS;
    fits.then(|| match page.vectors {
        Vectors::Vgprs => range("v", number, page.count),
        Vectors::Agprs => range("a", number, page.count),
        Vectors::LowHalves => format!("v{number}.l"),
        Vectors::HighHalves => format!("v{number}.h"),
        Vectors::HalvesByTopBit => match number.checked_sub(REGISTERS_WITH_HALVES) {
            Some(number) => format!("v{number}.h"),
            None => format!("v{number}.l"),
        },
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
