#![no_main]

use isa_info::instruction::{Decoder, InstructionSet};
use isa_info::isa::WaveSize;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[own, other, wave, vgpr_msb], code)) = bytes.split_first_chunk() else { return };
    let sets: Vec<_> = InstructionSet::all().collect();
    let [set, other] = [own, other].map(|choice| sets[usize::from(choice) % sets.len()]);
    let wave_size = if wave % 2 == 0 { WaveSize::Wave32 } else { WaveSize::Wave64 };
    let mut decoder = Decoder::new(set, wave_size, u64::MAX - 7, code);
    decoder.set_vgpr_msb(vgpr_msb);
    assert!(decoder.without_padding().remaining().len() <= code.len());

    let mut covered = 0;
    for instruction in decoder {
        assert_eq!(instruction.bytes(), &code[covered..][..instruction.length()]);
        covered += instruction.length();

        let mut styled = String::new();
        instruction.write_styled(&mut |_, piece: &str| styled += piece);
        assert_eq!(styled, instruction.to_string());
        assert!(instruction.registers().count() >= instruction.reads().count());
        let _ = (instruction.flow(), instruction.branch_target(), instruction.mismatch_on(other));
        let _ = (instruction.memory(), instruction.matrix(), instruction.modifiers().count());
    }
    assert_eq!(covered, code.len());
    drop(set.find(&String::from_utf8_lossy(&code[..code.len().min(40)])));
});
