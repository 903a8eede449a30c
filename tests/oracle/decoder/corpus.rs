//! The machine code of real ROCm libraries.

use foldhash::{HashMap, HashSet};
use isa_info::instruction::InstructionSet;

use super::code_objects::{self, CodeObject};
use super::llvm::{Answer, disassemble};
use super::samples::Target;
use crate::corpus;

fn target_of(object: &CodeObject) -> Target {
    Target::new(object.processor, object.processor.default_wave_size())
}

/// Each set with at least how many code objects it has.
const SETS: [(&str, usize); 8] = [
    ("aiter", 2613),
    ("cupy7", 27),
    ("jax", 108),
    ("llama", 420),
    ("mojo", 4502),
    ("rocrand", 7),
    ("rocsparse", 777),
    ("snowllm", 79),
];

#[test]
fn every_distinct_instruction_reads_as_in_llvm() {
    let mut distinct: HashMap<InstructionSet, (Target, HashSet<Vec<u8>>)> = HashMap::default();
    for (set, code_objects) in SETS {
        let mut count = 0;
        code_objects::for_each(&corpus(set), |object| {
            let (target, code) = (target_of(&object), object.code());
            let (_, seen) = distinct.entry(target.set).or_insert((target, HashSet::default()));
            for instruction in target.decoder(code) {
                let bytes = &code[instruction.address() as usize..][..instruction.length()];
                if !seen.contains(bytes) {
                    seen.insert(bytes.to_vec());
                }
            }
            count += 1;
        });
        assert!(count >= code_objects, "{set} has {count} code objects");
    }

    let (mut total, mut wrong) = (0, Vec::new());
    for (target, codes) in distinct.into_values() {
        total += codes.len();
        disassemble(target, &Vec::from_iter(codes), |code, answer| {
            let ours = target.decode(code).to_string();
            if answer != (Answer::Instruction { length: code.len(), text: &ours }) {
                wrong.push(format!(
                    "{} {code:02x?}\n  ours: {ours}\n  LLVM: {answer:?}",
                    target.processor
                ));
            }
        });
    }
    assert!(total > 8_000_000, "{total}");
    assert!(
        wrong.is_empty(),
        "{} differ\n{}",
        wrong.len(),
        wrong[..wrong.len().min(20)].join("\n")
    );
}

/// Where a symbol has a size, that is what leaving out the padding must give.
#[test]
fn functions_end_where_their_symbols_say() {
    let (mut sized, mut wrong) = (0, Vec::new());
    for set in ["aiter", "cupy7", "jax", "llama", "rocrand"] {
        code_objects::for_each(&corpus(set), |object| {
            let (target, code) = (target_of(&object), object.code());
            let ends = object.functions.iter().skip(1).map(|&(start, _)| start).chain([code.len()]);
            for (&(start, size), end) in object.functions.iter().zip(ends) {
                let function = target.decoder(&code[start..end]).without_padding();
                sized += usize::from(size > 0);
                if size > 0 && function.remaining().len() != size {
                    let found = function.remaining().len();
                    wrong.push(format!(
                        "{set} {start:#x}: {found}, not {size}: {:?}",
                        function.last()
                    ));
                }
            }
        });
    }
    assert!(sized > 30_000, "{sized}");
    assert!(
        wrong.is_empty(),
        "{} of {sized}\n{}",
        wrong.len(),
        wrong[..wrong.len().min(20)].join("\n")
    );
}
