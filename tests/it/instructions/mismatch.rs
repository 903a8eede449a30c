//! Instructions on processors that they were not compiled for.

use isa_info::instruction::{InstructionSet, Mismatch};
use isa_info::isa;

use super::decode;
use super::samples::{Random, Target};

fn verdict(case: &str, processor: &str) -> String {
    match decode(case).mismatch_on(Target::named(processor).set) {
        None => "same".into(),
        Some(Mismatch::OtherInstruction(opcode)) => opcode.mnemonic().into(),
        Some(other) => format!("{other:?}"),
    }
}

#[test]
fn an_instruction_is_the_same_missing_or_changed() {
    for (case, processor, expected) in [
        ("gfx906 02000501 v_add_f32_e32 v0, v1, v2", "gfx950", "same"),
        ("gfx1012 1a000501 v_dot4c_i32_i8 v0, v1, v2", "gfx1010", "Missing"),
        ("gfx1151 a0000201 s_add_f32 s0, s1, s2", "gfx1100", "Missing"),
        (
            "gfx1150 d6550001 040800fa ff011101 v_add3_u32_e64_dpp v1, v1, s0, v2 row_shr:1 row_mask:0xf bank_mask:0xf",
            "gfx1100",
            "Missing",
        ),
        (
            "gfx1150 d6550001 000a00fa ff011101 v_add3_u32_e64_dpp v1, v1, v0, s2 row_shr:1 row_mask:0xf bank_mask:0xf",
            "gfx1100",
            "same",
        ),
        (
            "gfx1251 040008fa ff015102 v_add_f64_dpp v[0:1], v[2:3], v[4:5] row_share:1 row_mask:0xf bank_mask:0xf",
            "gfx1250",
            "Missing",
        ),
        (
            "gfx1201 cc454000 1c021308 v_wmma_i32_16x16x16_iu4 v[0:7], v8, v9, v[0:7]",
            "gfx1250",
            "Missing",
        ),
        (
            "gfx1100 ca180101 00020902 v_dual_mov_b32 v0, v1 :: v_dual_dot2acc_f32_f16 v3, v2, v4",
            "gfx1250",
            "Missing",
        ),
        ("gfx908 d2800001 00020d04 v_add_f64 v[1:2], v[4:5], v[6:7]", "gfx90a", "Missing"),
        ("gfx90a dc508000 00ff0000 global_load_dword a0, v[0:1], off", "gfx908", "Missing"),
        ("gfx900 d3a00000 040e0501 v_mad_mix_f32 v0, v1, v2, v3", "gfx906", "v_fma_mix_f32"),
        ("gfx90a 30000501 41200000 v_madak_f32 v0, v1, v2, 0x41200000", "gfx942", "v_fmaak_f32"),
        (
            "gfx803 e02c0000 80000000 buffer_load_format_d16_xyzw v[0:3], off, s[0:3], 0",
            "gfx810",
            "OtherOperands",
        ),
        (
            "gfx803 f0000f00 80000004 image_load v[0:3], v4, s[0:7] dmask:0xf d16",
            "gfx810",
            "OtherOperands",
        ),
        (
            "gfx90a dc528000 007f0000 global_load_dword v0, v[0:1], off slc",
            "gfx942",
            "OtherOperands",
        ),
        (
            "gfx1100 cc404000 1c022108 v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]",
            "gfx1201",
            "OtherOperands",
        ),
        ("gfx942 d2a20000 00020501 v_cvt_pk_fp8_f32 v0, v1, v2", "gfx950", "OtherNumberFormat"),
        (
            "gfx950 d3f18000 02020500 v_mfma_f32_16x16x32_bf8_fp8 a[0:3], v[0:1], v[2:3], 0",
            "gfx942",
            "OtherNumberFormat",
        ),
    ] {
        assert_eq!(verdict(case, processor), expected, "{case}");
    }
}

#[test]
fn a_new_name_is_no_change() {
    for (case, processor) in [
        ("gfx90a d3c08000 04020300 v_mfma_f32_32x32x1f32 a[0:31], v0, v1, a[0:31]", "gfx942"),
        ("gfx942 d3c08000 04020300 v_mfma_f32_32x32x1_2b_f32 a[0:31], v0, v1, a[0:31]", "gfx90a"),
        ("gfx803 32000501 v_add_u32_e32 v0, vcc, v1, v2", "gfx900"),
        ("gfx900 32000501 v_add_co_u32_e32 v0, vcc, v1, v2", "gfx803"),
        ("gfx1030 d8d80000 00000001 ds_read_b32 v0, v1", "gfx1100"),
    ] {
        assert_eq!(verdict(case, processor), "same", "{case}");
    }
}

#[test]
fn what_has_no_mismatch_has_the_same_operands_there() {
    let (targets, mut random, mut same) = (Target::all(), Random(13), 0);
    let operands = |text: String| text.split_once(' ').map(|(_, rest)| rest.to_owned());
    for pair in targets.windows(2) {
        for (own, other) in [(pair[0], pair[1]), (pair[1], pair[0])] {
            let other = Target { wave_size: own.wave_size, ..other };
            for example in own.examples() {
                let code = random.variation(&example.bytes);
                let (here, there) = (own.decode(&code), other.decode(&code));
                if here.opcodes().count() == 1 && here.mismatch_on(other.set).is_none() {
                    assert!(
                        there.opcode().is_some_and(|it| other.set.contains(it))
                            || own.set == other.set
                    );
                    assert_eq!(operands(here.to_string()), operands(there.to_string()));
                    same += 1;
                }
            }
        }
    }
    assert!(same > 10_000, "{same}");
}

/// `compat` relies on this when it decodes nothing of code with a generic target's set.
#[test]
fn generic_code_means_the_same_on_each_of_its_processors() {
    let mut random = Random(7);
    for generic in isa::processors()
        .iter()
        .filter(|each| each.is_generic && InstructionSet::of(each).is_some())
    {
        let target = Target::new(generic, generic.default_wave_size());
        let mut members: Vec<_> = generic.members().filter_map(InstructionSet::of).collect();
        members.dedup();
        for example in target.examples() {
            let varied = random.variation(&example.bytes);
            for instruction in [&example.bytes[..], &varied].map(|code| target.decode(code)) {
                for &member in &members {
                    let mismatch = instruction.mismatch_on(member);
                    assert_eq!(mismatch, None, "{generic} on {member:?}: {instruction}");
                }
            }
        }
    }
}
