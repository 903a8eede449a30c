//! Words that no compiler made: variations on each instruction's example, and random ones.

use isa_info::instruction::Instruction;

use super::llvm::{Answer, assemble, disassemble, generation};
use super::samples::{Code, Random, Target};

/// A word on which LLVM and we differ.
struct Difference {
    code: Code,
    ours: Instruction,
    /// Its length and text, unless LLVM refuses the word.
    theirs: Option<(usize, String)>,
}

type Assembled = Result<Vec<u8>, String>;

/// Fails unless we agree with LLVM on each word for which LLVM's answer is sound. Returns the share
/// of the words on which we agree, so that the exceptions cannot quietly become the rule.
fn agreement(target: Target, codes: &[Code]) -> f64 {
    let (mut agreed, mut differences) = (0, Vec::new());
    disassemble(target, codes, |code, answer| {
        let ours = target.decode(code);
        let theirs = match answer {
            Answer::Crashed => return,
            // A comment is LLVM's way of calling the word invalid.
            Answer::Instruction { text, .. } if text.contains("/*") => return,
            Answer::Instruction { length, text } => Some((length, text.to_string())),
            Answer::Refused => None,
        };
        if theirs == ours.opcode().map(|_| (ours.length(), ours.to_string())) {
            agreed += 1;
        } else {
            differences.push(Difference { code: *code, ours, theirs });
        }
    });

    let reassembled = |text: &dyn Fn(&Difference) -> Option<String>| {
        // The assembler must refuse this line, and quickly, as it does not with an unknown mnemonic.
        let lines: Vec<_> =
            differences.iter().map(|each| text(each).unwrap_or("s_nop".into())).collect();
        assemble(target, &lines.iter().map(String::as_str).collect::<Vec<_>>())
    };
    let ours = reassembled(&|each| each.ours.opcode().map(|_| each.ours.to_string()));
    let theirs = reassembled(&|each| each.theirs.clone().map(|(_, text)| text));
    let mut wrong = Vec::new();
    for ((difference, ours), theirs) in differences.iter().zip(&ours).zip(&theirs) {
        if !difference.is_refuted(ours, theirs) && !difference.is_known_exception(ours) {
            let Difference { code, ours, theirs } = difference;
            wrong.push(format!("{:02x?}\n  ours: {ours}\n  LLVM: {theirs:?}", &code[..12]));
        }
    }
    assert!(
        wrong.is_empty(),
        "{target:?}: {} words\n{}",
        wrong.len(),
        wrong[..wrong.len().min(10)].join("\n")
    );
    agreed as f64 / codes.len() as f64
}

impl Difference {
    /// Whether LLVM's own assembler shows that its disassembler is wrong.
    fn is_refuted(&self, ours: &Assembled, theirs: &Assembled) -> bool {
        let distance = |bytes: &[u8]| -> u32 {
            bytes.iter().zip(&self.code).map(|(one, other)| (one ^ other).count_ones()).sum()
        };
        match (&self.theirs, theirs) {
            (None, _) => ours.as_ref().is_ok_and(|bytes| bytes.len() == self.ours.length()),
            (Some(_), Err(_)) => true,
            (Some((length, _)), Ok(bytes)) => {
                let is_other_encoding = bytes.len() != *length || bytes[3] != self.code[3];
                is_other_encoding
                    || ours.as_ref().is_ok_and(|ours| distance(ours) < distance(bytes))
            }
        }
    }

    /// LLVM's faults that its assembler shares or cannot show, and where it is uneven.
    fn is_known_exception(&self, assembled: &Assembled) -> bool {
        let ours = self.ours.to_string();
        let Some((length, theirs)) = &self.theirs else {
            // It prints most misaligned registers and most spare bits of op_sel, but refuses a few.
            // And it has no class for three of the trap handler's registers.
            let is_misaligned = assembled.as_ref().is_err_and(|error| error.contains("aligned"));
            let has_halves =
                ours.contains("op_sel:") && (ours.contains(".l") || ours.contains(".h"));
            return is_misaligned || has_halves || ours.contains("load_b96 ttmp");
        };
        if self.ours.opcode().is_none() {
            // gfx11 has no such source, and only a 4-byte instruction can have a 64-bit literal.
            return theirs.contains("src_lds_direct") || theirs.contains("lit64(");
        }
        // A spare bit of op_sel makes LLVM drop the others too, and the halves that they pick.
        let without_halves: Vec<_> =
            ours.split(' ').filter(|word| !word.starts_with("op_sel:")).collect();
        let without_halves = without_halves.join(" ").replace(".l", "").replace(".h", "");
        // For SDWA's unused values, LLVM prints whatever lies beside its table.
        let has_unused_value = ours.contains("_sel:7") || ours.contains("dst_unused:3");
        *length == self.ours.length() && (without_halves == *theirs || has_unused_value)
    }
}

fn with_disassembler() -> impl Iterator<Item = Target> {
    Target::all().into_iter().filter(|&target| generation(target) >= 8)
}

fn variations(target: Target, each: usize) -> Vec<Code> {
    let mut random = Random(1);
    let mut codes = Vec::new();
    for example in target.examples() {
        codes.push(std::array::from_fn(|index| example.bytes.get(index).copied().unwrap_or(0)));
        codes.extend((0..each).map(|_| random.variation(&example.bytes)));
    }
    codes
}

#[test]
fn each_example_with_varied_operands_reads_as_in_llvm() {
    for target in with_disassembler() {
        let share = agreement(target, &variations(target, 40));
        assert!(share > 0.93, "{target:?}: {share}");
    }
}

#[test]
fn random_words_read_as_in_llvm() {
    let mut random = Random(2);
    for target in with_disassembler() {
        let codes: Vec<_> = (0..30_000).map(|_| random.code()).collect();
        let share = agreement(target, &codes);
        assert!(share > 0.85, "{target:?}: {share}");
    }
}

#[test]
fn named_immediates_read_as_in_llvm_for_all_values() {
    const NAMED: [&str; 9] = [
        "s_waitcnt",
        "s_waitcnt_depctr",
        "s_wait_alu",
        "s_delay_alu",
        "s_getreg_b32",
        "s_sendmsg",
        "s_version",
        "s_set_gpr_idx_mode",
        "ds_swizzle_b32",
    ];
    for name in ["gfx803", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1201", "gfx1250"] {
        let target = Target::named(name);
        let mut examples = target.examples();
        examples.retain(|example| NAMED.contains(&example.mnemonic));
        examples.dedup_by_key(|example| example.mnemonic);
        let mut codes = Vec::new();
        for example in examples {
            // Every low value, where the names are, and a third of the rest.
            for value in (0..0x1000).chain((0x1000..=u16::MAX).step_by(3)) {
                let mut code = Code::default();
                code[..example.bytes.len()].copy_from_slice(&example.bytes);
                code[..2].copy_from_slice(&value.to_le_bytes());
                codes.push(code);
            }
        }
        let share = agreement(target, &codes);
        assert!(share > 0.85, "{target:?}: {share}");
    }
}

#[test]
fn every_pair_of_dual_halves_reads_as_in_llvm() {
    for name in ["gfx1100", "gfx1201", "gfx1250"] {
        // With both opcodes in the first word's bits 25:17, or else in its bits 23:12.
        let pairs =
            (0..1 << 9).map(|opcodes| [0xc800_0101_u32 | opcodes << 17, 0x0402_0102, 0x1234]);
        let longer =
            (0..1 << 12).map(|opcodes| [0xcf00_0102 | opcodes << 12, 0x0000_0104, 0x0800_0006]);
        let code =
            |words: [u32; 3]| std::array::from_fn(|at| words[at / 4 % 3].to_le_bytes()[at % 4]);
        let codes: Vec<Code> = pairs.chain(longer).map(code).collect();
        let target = Target::named(name);
        assert!(codes.iter().filter(|code| target.decode(*code).halves().is_some()).count() > 150);
        assert_eq!(agreement(target, &codes), 1.0, "{name}");
    }
}

/// LLVM cannot disassemble these, so our text must assemble to words that have the same text.
#[test]
fn gfx6_and_gfx7_survive_a_round_trip_through_the_assembler() {
    for target in ["gfx600", "gfx700"].map(Target::named) {
        let mut instructions: Vec<_> =
            variations(target, 60).iter().map(|code| target.decode(code)).collect();
        instructions.retain(|instruction| instruction.opcode().is_some());
        let texts: Vec<_> = instructions.iter().map(Instruction::to_string).collect();
        let assembled = assemble(target, &texts.iter().map(String::as_str).collect::<Vec<_>>());

        let (mut same_bytes, mut confirmed) = (0, Vec::new());
        for ((instruction, text), bytes) in instructions.iter().zip(&texts).zip(assembled) {
            // It refuses what breaks a rule, such as two scalar sources in one vector instruction.
            let Ok(bytes) = bytes else { continue };
            let again = target.decode(&bytes);
            // It holds a literal as an inline constant, or an offset in the instruction, if it can.
            // Several masks of a swizzle can mean the same, and it exports whole pairs of halves.
            let is_respelt = again.length() < instruction.length()
                || text.contains("BITMASK_PERM")
                || text.contains(" compr");
            assert!(again.to_string() == *text || is_respelt, "{text} came back as {again}");
            same_bytes += usize::from(again.bytes() == instruction.bytes());
            confirmed.extend(again.opcode().filter(|_| again.bytes() == instruction.bytes()));
        }
        assert!(same_bytes * 10 > instructions.len() * 8, "{same_bytes} of {}", instructions.len());
        let missed: Vec<_> =
            target.set.opcodes().filter(|opcode| !confirmed.contains(opcode)).collect();
        assert_eq!(missed, []);
    }
}
