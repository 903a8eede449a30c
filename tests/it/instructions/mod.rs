//! The instruction database and the decoder.

mod command;
mod database;
mod decoding;
mod flow;
mod memory;
mod mismatch;
mod operands;
mod samples;

use isa_info::instruction::Instruction;
use isa_info::isa::WaveSize;
use samples::Target;

/// Reads a case such as `gfx90a bf810000 s_endpgm`: a processor, with `/64` for wave64, the words
/// that LLVM's assembler gives for a text, and that text, which the words must decode to.
#[track_caller]
fn decode(case: &str) -> Instruction {
    let (target, code, text) = parse(case);
    let instruction = target.decode(&code);
    assert_eq!((instruction.to_string(), instruction.length()), (text, code.len()));
    instruction
}

fn parse(case: &str) -> (Target, Vec<u8>, String) {
    let parts: Vec<_> = case.split(' ').collect();
    let target = match parts[0].strip_suffix("/64") {
        Some(name) => Target { wave_size: WaveSize::Wave64, ..Target::named(name) },
        None => Target::named(parts[0]),
    };
    let words: Vec<_> =
        parts[1..].iter().map_while(|word| u32::from_str_radix(word, 16).ok()).collect();
    (
        target,
        words.iter().flat_map(|word| word.to_le_bytes()).collect(),
        parts[1 + words.len()..].join(" "),
    )
}
