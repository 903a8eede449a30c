//! Just enough of LLVM's bitstream to say what a module is for.

use crate::bytes::{Result, damaged};

const ENTER_SUBBLOCK: u64 = 1;
const UNABBREVIATED_RECORD: u64 = 3;
const MODULE_BLOCK: u64 = 8;
const ATTRIBUTE_GROUP_BLOCK: u64 = 10;
const TRIPLE_RECORD: u64 = 2;
const SECTION_NAME_RECORD: u64 = 5;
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

impl Bits<'_> {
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

    fn next(&mut self, width: u64) -> Option<Entry> {
        Some(match self.fixed(width)? {
            ENTER_SUBBLOCK => {
                let (id, width) =
                    (self.variable(8)?, self.variable(4).filter(|width| (2..=32).contains(width))?);
                self.position = self.position.next_multiple_of(32);
                let end = self.fixed(32)? * 32 + self.position;
                (end <= self.bytes.len() as u64 * 8).then_some(Entry::Block(Block {
                    id,
                    width,
                    end,
                }))?
            }
            UNABBREVIATED_RECORD => {
                let (code, count) = (
                    self.variable(6)?,
                    self.variable(6).filter(|&count| count <= MAX_RECORD_VALUES)?,
                );
                Entry::Record(
                    code,
                    (0..count)
                        .map(|_| self.variable(6).map(|value| char::from(value as u8)))
                        .collect::<Option<_>>()?,
                )
            }
            _ => Entry::Other,
        })
    }
}
