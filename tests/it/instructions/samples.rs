//! Words to decode: LLVM's example of each instruction, changes to those, and random ones.

use isa_info::instruction::{Decoder, Instruction, InstructionSet};
use isa_info::isa::{self, Processor, WaveSize};

const EXAMPLES: &str = include_str!("../../data/instruction-examples.tsv");
const SETS: &str = include_str!("../../../data/instructions/sets.txt");

/// More bytes than any instruction takes.
pub type Code = [u8; 24];

/// An instruction set in one wave size, under the name of one of its processors.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub processor: &'static str,
    pub set: InstructionSet,
    pub wave_size: WaveSize,
}

impl Target {
    pub fn new(processor: &'static Processor, wave_size: WaveSize) -> Self {
        let set = InstructionSet::of(processor).expect("a processor that LLVM knows");
        Self { processor: processor.name, set, wave_size }
    }

    /// In the processor's usual wave size.
    pub fn named(name: &str) -> Self {
        let processor = isa::by_name(name).expect("a processor");
        Self::new(processor, processor.default_wave_size())
    }

    /// Each set, in each of its wave sizes.
    pub fn all() -> Vec<Self> {
        let firsts = InstructionSet::all().map(|set| set.processors().next().unwrap());
        firsts
            .flat_map(|first| first.wave_sizes.iter().map(|&size| Self::new(first, size)))
            .collect()
    }

    pub fn decoder(self, code: &[u8]) -> Decoder<'_> {
        Decoder::new(self.set, self.wave_size, 0, code)
    }

    pub fn decode(self, code: &[u8]) -> Instruction {
        self.decoder(code).next().unwrap()
    }

    /// Those of its set, in any wave size.
    pub fn examples(self) -> Vec<Example> {
        let position = InstructionSet::all().position(|set| set == self.set).unwrap();
        let rows = SETS.lines().filter(|line| line.starts_with("gfx"));
        let names: Vec<Vec<_>> = rows.map(|row| row.split_whitespace().take(2).collect()).collect();
        let has_ours = |range: &str| {
            let (first, last) = range.split_once("..").unwrap_or((range, range));
            let starts_by_now = names[..=position].iter().any(|set| set.contains(&first));
            range == "all"
                || starts_by_now && names[position..].iter().any(|set| set.contains(&last))
        };
        let rows = EXAMPLES.lines().skip(2).map(|line| line.split('\t').collect::<Vec<_>>());
        rows.filter(|cells| cells[2].split(',').any(has_ours))
            .map(|cells| Example::new(&cells))
            .collect()
    }
}

/// A row of `tests/data/instruction-examples.tsv`.
pub struct Example {
    pub mnemonic: &'static str,
    pub lanes: u32,
    pub bytes: Vec<u8>,
    pub text: &'static str,
}

impl Example {
    fn new(cells: &[&'static str]) -> Self {
        let &[_, mnemonic, _, lanes, hex, text] = cells else { panic!("{cells:?}") };
        Self { mnemonic, lanes: lanes.parse().unwrap(), bytes: from_hex(hex), text }
    }
}

pub fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

/// A fixed sequence of numbers: SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    pub fn code(&mut self) -> Code {
        let words = [self.next(), self.next(), self.next()].map(u64::to_le_bytes);
        *words.as_flattened().first_chunk().unwrap()
    }

    /// `example` with other operands and modifiers, and something after it to serve as a literal.
    pub fn variation(&mut self, example: &[u8]) -> Code {
        // Those that an inline constant could stand for, in one type or another, and their neighbours.
        const LITERALS: [u32; 14] = [
            0,
            1,
            64,
            65,
            0xffff_fff0,
            0xffff_ffef,
            0xfff0,
            0x3c00,
            0x3f80,
            0x3c00_3c00,
            0x3f80_0000,
            0x3ff0_0000,
            0x3e22_f983,
            0x1_0001,
        ];
        // Where the encodings keep their sources.
        const SOURCES: [(usize, usize); 8] =
            [(0, 9), (0, 8), (8, 8), (32, 9), (41, 9), (50, 9), (56, 8), (48, 7)];

        let mut code = self.code();
        for word in code.as_chunks_mut().0 {
            if self.below(2) == 0 {
                *word = LITERALS[self.below(LITERALS.len())].to_le_bytes();
            }
        }
        code[..example.len()].copy_from_slice(example);
        let length = example.len() * 8;
        for _ in 0..=self.below(4) {
            let (start, width, value) = match self.below(8) {
                0..3 => (self.below(length), 1, self.next()),
                3..5 => (self.below(length), 1 + self.below(8), self.next()),
                kind => {
                    let (start, width) = SOURCES[self.below(SOURCES.len())];
                    (start, width, self.source(kind == 5))
                }
            };
            for bit in start..length.min(start + width) {
                let is_set = (value >> (bit - start) & 1) as u8;
                code[bit / 8] = code[bit / 8] & !(1 << (bit % 8)) | is_set << (bit % 8);
            }
        }
        code
    }

    /// A source's value that is not an ordinary register.
    fn source(&mut self, is_longer: bool) -> u64 {
        const LONGER: [usize; 8] = [255, 255, 255, 254, 249, 250, 233, 234];
        let (first, count) = [(100, 32), (188, 24), (228, 28), (240, 9), (496, 16)][self.below(5)];
        (if is_longer { LONGER[self.below(LONGER.len())] } else { first + self.below(count) })
            as u64
    }
}
