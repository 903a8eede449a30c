//! Just enough of LLVM's bitstream to say what a module is for, and which functions it defines.

use crate::bytes::{Result, damaged};

const END_BLOCK: u64 = 0;
const ENTER_SUBBLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED_RECORD: u64 = 3;
const MODULE_BLOCK: u64 = 8;
const ATTRIBUTE_GROUP_BLOCK: u64 = 10;
const STRING_TABLE_BLOCK: u64 = 23;
const TRIPLE_RECORD: u64 = 2;
const SECTION_NAME_RECORD: u64 = 5;
const FUNCTION_RECORD: u64 = 8;
const KERNEL_CONVENTION: u64 = 91;
/// Attribute groups list the target's features, and stay far below this.
const MAX_RECORD_VALUES: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Summary {
    pub triple: String,
    pub processor: Option<String>,
    pub has_device_section: bool,
}

pub(super) fn summary(bytes: &[u8]) -> Result<Summary> {
    read(&mut Bits { bytes, position: 32 })
        .ok_or_else(|| damaged("the bitcode is cut or unreadable"))
}

fn read(bits: &mut Bits<'_>) -> Option<Summary> {
    let module = loop {
        match bits.next(2)? {
            Entry::Block(block) if block.id == MODULE_BLOCK => break block,
            Entry::Block(block) => bits.position = block.end,
            _ => return None,
        }
    };
    let mut summary = Summary::default();
    // All of interest precedes the first abbreviation.
    loop {
        match bits.next(module.width)? {
            Entry::Block(block) => {
                while block.id == ATTRIBUTE_GROUP_BLOCK
                    && let Entry::Record(_, text) = bits.next(block.width)?
                {
                    let processor = text
                        .split_once("target-cpu\0")
                        .and_then(|(_, rest)| rest.split('\0').next());
                    summary.processor = summary.processor.or(processor.map(Into::into));
                }
                bits.position = bits.position.max(block.end);
            }
            Entry::Record(TRIPLE_RECORD, triple) => summary.triple = triple,
            Entry::Record(SECTION_NAME_RECORD, name) => {
                summary.has_device_section |= matches!(&*name, ".hip_fatbin" | ".llvm.offloading");
            }
            Entry::Record(..) => {}
            Entry::Other => return Some(summary),
        }
    }
}

pub(super) struct Function<'a> {
    pub name: &'a [u8],
    pub is_kernel: bool,
}

/// The functions that the module defines; `None` if it cannot be read that far.
pub(super) fn functions(bytes: &[u8]) -> Option<Vec<Function<'_>>> {
    let mut bits = Bits { bytes, position: 32 };
    let mut definitions = Vec::new();
    let names = loop {
        let Entry::Block(block) = bits.next(2)? else { return None };
        let mut names = None;
        match block.id {
            MODULE_BLOCK => bits.for_each_record(&block, |values, _| {
                if let [FUNCTION_RECORD, start, size, _, convention, 0, ..] = *values {
                    definitions.push((start, size, convention));
                }
            })?,
            STRING_TABLE_BLOCK => bits.for_each_record(&block, |_, blob| names = Some(blob))?,
            _ => {}
        }
        bits.position = bits.position.max(block.end);
        if let Some(names) = names {
            break names;
        }
    };
    // Names that overlap could add up to far more than the file.
    let mut room = bytes.len() as u64;
    let function = |(start, size, convention): (u64, u64, u64)| {
        room = room.checked_sub(size)?;
        let name = names.get(usize::try_from(start).ok()?..)?.get(..size as usize)?;
        Some(Function { name, is_kernel: convention == KERNEL_CONVENTION })
    };
    definitions.into_iter().map(function).collect()
}

/// How an abbreviation says that one value of a record is written.
#[derive(Clone, Copy)]
enum Operand {
    Literal,
    Fixed(u64),
    Variable(u64),
    /// Of the operand that follows.
    Array,
    Blob,
}

struct Block {
    id: u64,
    width: u64,
    end: u64,
}

enum Entry {
    Block(Block),
    /// A record's code, and its values as characters.
    Record(u64, String),
    Other,
}

struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl<'a> Bits<'a> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        (0..width).try_fold(0, |value, index| {
            let bit = self.bytes.get((self.position / 8) as usize)? >> (self.position % 8) & 1;
            self.position += 1;
            Some(value | u64::from(bit) << index)
        })
    }

    /// A number in chunks of `width` bits, each with a top bit that says whether more follow.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let (mut value, more) = (0, 1 << (width - 1));
        for shift in (0..64).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return Some(value);
            }
        }
        None
    }

    fn block(&mut self) -> Option<Block> {
        let (id, width) =
            (self.variable(8)?, self.variable(4).filter(|width| (2..=32).contains(width))?);
        self.position = self.position.next_multiple_of(32);
        let end = self.fixed(32)? * 32 + self.position;
        (end <= self.bytes.len() as u64 * 8).then_some(Block { id, width, end })
    }

    /// The code of a record without an abbreviation, and then its values.
    fn plain_record(&mut self) -> Option<Vec<u64>> {
        let code = self.variable(6);
        let count = self.variable(6).filter(|&count| count <= MAX_RECORD_VALUES)?;
        [code].into_iter().chain((0..count).map(|_| self.variable(6))).collect()
    }

    fn next(&mut self, width: u64) -> Option<Entry> {
        Some(match self.fixed(width)? {
            ENTER_SUBBLOCK => Entry::Block(self.block()?),
            UNABBREVIATED_RECORD => {
                let values = self.plain_record()?;
                Entry::Record(
                    values[0],
                    values[1..].iter().map(|&it| char::from(it as u8)).collect(),
                )
            }
            _ => Entry::Other,
        })
    }

    /// Calls `visit` with the values of each plain record in `block`, and with each blob. All else
    /// is passed over.
    fn for_each_record(
        &mut self,
        block: &Block,
        mut visit: impl FnMut(&[u64], &'a [u8]),
    ) -> Option<()> {
        let mut abbreviations = Vec::new();
        loop {
            match self.fixed(block.width)? {
                END_BLOCK => return Some(()),
                ENTER_SUBBLOCK => self.position = self.block()?.end,
                DEFINE_ABBREVIATION => abbreviations.push(self.abbreviation()?),
                UNABBREVIATED_RECORD => visit(&self.plain_record()?, &[]),
                id => {
                    let operands = abbreviations.get((id - UNABBREVIATED_RECORD - 1) as usize)?;
                    visit(&[], self.blob_of_record(operands)?);
                }
            }
        }
    }

    fn abbreviation(&mut self) -> Option<Vec<Operand>> {
        const MOST_OPERANDS: u64 = 64;
        const CHARACTER_BITS: u64 = 6;
        let count = self.variable(5).filter(|&count| count <= MOST_OPERANDS)?;
        let operand = |_| {
            if self.fixed(1)? == 1 {
                return self.variable(8).map(|_| Operand::Literal);
            }
            match self.fixed(3)? {
                1 => self.variable(5).filter(|&width| width <= 64).map(Operand::Fixed),
                2 => {
                    self.variable(5).filter(|width| (2..=32).contains(width)).map(Operand::Variable)
                }
                3 => Some(Operand::Array),
                4 => Some(Operand::Fixed(CHARACTER_BITS)),
                5 => Some(Operand::Blob),
                _ => None,
            }
        };
        (0..count).map(operand).collect()
    }

    /// Passes over an abbreviated record. Its blob is empty if it has none.
    fn blob_of_record(&mut self, operands: &[Operand]) -> Option<&'a [u8]> {
        let (mut blob, mut repeats) = (&[][..], 1);
        for &operand in operands {
            match operand {
                Operand::Literal => {}
                Operand::Fixed(width) => self.position += width * repeats,
                Operand::Variable(width) => {
                    (0..repeats).try_for_each(|_| self.variable(width).map(drop))?
                }
                Operand::Array => {
                    repeats = self.variable(6).filter(|&it| it <= MAX_RECORD_VALUES)?
                }
                Operand::Blob => {
                    let size = usize::try_from(self.variable(6)?).ok()?;
                    self.position = self.position.next_multiple_of(32);
                    blob = self.bytes.get((self.position / 8) as usize..)?.get(..size)?;
                    self.position = (self.position + size as u64 * 8).next_multiple_of(32);
                }
            }
        }
        Some(blob)
    }
}
