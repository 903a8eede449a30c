//! Lengths and text, on valid code and on anything else.

use std::collections::HashSet;

use isa_info::instruction::{Decoder, Instruction, InstructionSet, TextBuffer, TextKind};

use super::samples::{Random, Target};
use super::{decode, parse};

fn texts(decoder: Decoder) -> Vec<String> {
    decoder.map(|instruction| instruction.to_string()).collect()
}

fn pieces(instruction: &Instruction) -> Vec<(TextKind, String)> {
    let mut pieces = Vec::new();
    instruction.write_styled(&mut |kind, text: &str| pieces.push((kind, text.to_string())));
    pieces
}

#[test]
fn every_opcode_has_an_example_that_reads_as_in_llvm() {
    for target in Target::all() {
        let mut seen = HashSet::new();
        for example in
            target.examples().iter().filter(|each| each.lanes == target.wave_size.lanes())
        {
            // At the code's end, the decoder is careful; with more to come, it is quick.
            for code in [example.bytes.clone(), [&example.bytes[..], &[0xff; 20]].concat()] {
                let instruction = target.decode(&code);
                assert_eq!(instruction.to_string(), example.text, "{target:?}");
                assert_eq!(instruction.bytes(), example.bytes, "{}", example.text);
                assert!(instruction.opcodes().any(|opcode| opcode.mnemonic() == example.mnemonic));
                seen.extend(instruction.opcodes());
            }
        }
        if target.wave_size == target.set.processors().next().unwrap().default_wave_size() {
            assert_eq!(target.set.opcodes().find(|opcode| !seen.contains(opcode)), None);
        }
    }
}

/// Asks everything that can be asked, and checks what must hold of the answers.
fn question(target: Target, instruction: &Instruction, other: InstructionSet) {
    let text = instruction.to_string();
    assert_eq!(pieces(instruction).into_iter().map(|(_, piece)| piece).collect::<String>(), text);
    assert_eq!(text.starts_with('.'), instruction.opcode().is_none(), "{text}");
    assert!(
        instruction.registers().count()
            >= instruction.reads().count().max(instruction.writes().count())
    );
    for operand in instruction.operands().filter(|_| instruction.vgpr_msb() == 0) {
        assert!(
            operand.value.register().is_none_or(|name| text.contains(&name.to_string())),
            "{text}"
        );
    }
    assert!(instruction.modifiers().all(|(name, value)| instruction.modifier(name) == Some(value)));
    let _ = (
        instruction.flow(),
        instruction.branch_target(),
        instruction.memory(),
        instruction.matrix(),
    );
    let _ = instruction.mismatch_on(other);

    // What follows an instruction has no bearing on it.
    let mut alone = target.decoder(instruction.bytes());
    alone.set_vgpr_msb(instruction.vgpr_msb());
    assert_eq!(texts(alone), [text]);
}

#[test]
fn any_bytes_decode_to_items_that_cover_them_exactly() {
    let mut random = Random(4);
    let sets: Vec<_> = InstructionSet::all().collect();
    for target in Target::all() {
        let examples = target.examples();
        let mut code = Vec::new();
        for _ in 0..200 {
            let example = &examples[random.below(examples.len())];
            code.extend(random.variation(&example.bytes));
            code.extend(&random.code()[..8]);
        }
        code.truncate(code.len() - random.below(4));

        let start = u64::MAX - 99;
        let mut covered = 0;
        for instruction in Decoder::new(target.set, target.wave_size, start, &code) {
            assert_eq!(instruction.address(), start.wrapping_add(covered as u64));
            assert_eq!(instruction.bytes(), &code[covered..][..instruction.length()]);
            covered += instruction.length();
            question(target, &instruction, sets[random.below(sets.len())]);
        }
        assert_eq!(covered, code.len());
    }
}

#[test]
fn decoding_and_printing_allocate_nothing() {
    let mut random = Random(5);
    for target in ["gfx700", "gfx950", "gfx1030", "gfx1250"].map(Target::named) {
        let code: Vec<_> = target
            .examples()
            .iter()
            .step_by(3)
            .flat_map(|each| random.variation(&each.bytes))
            .collect();
        let mut buffer = [0; size_of::<TextBuffer>()];
        let mut total = 0;
        let allocations = allocation_counter::measure(|| {
            for instruction in target.decoder(&code).without_padding() {
                total += instruction.write_text(&mut buffer) + instruction.registers().count();
                instruction.write_styled(&mut |_, text: &str| total += text.len());
                let _ = (
                    instruction.flow(),
                    instruction.memory(),
                    instruction.mismatch_on(Target::named("gfx90a").set),
                );
            }
        });
        assert!(total > code.len());
        assert_eq!(allocations.count_total, 0);
    }
    assert!(size_of::<Instruction>() <= 40);
}

#[test]
fn invalid_words_and_cut_off_instructions_are_data() {
    let (target, mut code, _) =
        parse("gfx90a ffffffff bf810000 7e0002ff 12345678 d1cb0000 04090100");
    assert_eq!(
        texts(target.decoder(&code)),
        [".long 0xffffffff", "s_endpgm", "v_mov_b32_e32 v0, 0x12345678", "v_fma_f32 v0, v0, 0, v2"]
    );
    code.truncate(14);
    assert_eq!(texts(target.decoder(&code[8..])), [".long 0x7e0002ff", ".byte 0x78, 0x56"]);
    assert_eq!(texts(target.decoder(&[])), [""; 0]);

    for invalid in [
        // A literal in VOP3 before gfx10, a reserved source, and registers beyond v255.
        "gfx950 d1cb0000 040900ff 12345678",
        "gfx90a 7e0002d1",
        "gfx90a dc5c8000 fe7f0000",
        // A literal as a buffer's offset, and a dual instruction in wave64.
        "gfx950 e0500000 ff000000 12345678",
        "gfx1100/64 ca100101 02040102",
    ] {
        let (target, code, _) = parse(invalid);
        assert_eq!(target.decode(&[&code[..], &[0; 20]].concat()).opcode(), None, "{invalid}");
    }
}

#[test]
fn text_has_the_forms_and_names_that_llvm_prints() {
    for case in [
        "gfx600 c0420109 s_load_dwordx2 s[4:5], s[0:1], 0x9",
        "gfx700 c00200ff 00001234 s_load_dword s4, s[0:1], 0x1234",
        "gfx700 e0308008 80010102 buffer_load_dword v1, v[2:3], s[4:7], 0 addr64 offset:8",
        "gfx803 3e0206f9 26123502 v_add_f16_sdwa v1, -v2, |v3| clamp dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:DWORD",
        "gfx900 7d9204f9 86080001 v_cmp_lt_u32_sdwa vcc, sext(v1), s2 src0_sel:BYTE_0 src1_sel:DWORD",
        "gfx900 7e0002fa cf094301 v_mov_b32_dpp v0, v1 row_bcast:31 row_mask:0xc bank_mask:0xf bound_ctrl:1",
        "gfx900 d1cc0200 7be004f0 v_fma_f64 v[0:1], neg(0.5), -|s[2:3]|, 0.15915494309189532 div:2",
        "gfx900 bf8c8073 s_waitcnt vmcnt(35) lgkmcnt(0)",
        "gfx900 bf900122 s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)",
        "gfx900 bf110902 s_set_gpr_idx_on s2, gpr_idx(SRC0,DST)",
        "gfx900 ebd88000 80010000 tbuffer_load_format_xy v[0:1], off, s[4:7], 0 format:[BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_FLOAT]",
        "gfx900 c4001c03 00000001 exp mrt0 v1, v1, off, off done compr vm",
        "gfx942 da7a401f 01000002 ds_swizzle_b32 a1, v2 offset:swizzle(SWAP,16)",
        "gfx942 b8801814 s_getreg_b32 s0, hwreg(HW_REG_XCC_ID, 0, 4)",
        "gfx942 d3b14000 48000902 v_pk_mul_f32 v[0:1], v[2:3], s[4:5] op_sel_hi:[1,0] neg_lo:[0,1]",
        "gfx942 8000ff00 00000000 s_add_u32 s0, s0, lit(0x0)",
        "gfx950 d2340200 d40e0501 v_bitop3_b32 v0, v1, v2, v3 bitop3:0x96",
        "gfx950 d3ac0000 00022b14 d3ad8c00 44021104 v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[4:7], v[8:13], a[0:3], v20, v21 op_sel_hi:[0,0,0] cbsz:4 blgp:2",
        "gfx1030 f4000002 fa000000 s_load_dword s0, s[4:5], null",
        "gfx1030 7e0002ea 05397701 v_mov_b32_dpp v0, v1 dpp8:[7,6,5,4,3,2,1,0] fi:1",
        "gfx1030 f0010712 00020004 00000209 image_load v[0:3], [v4, v9, v2], s[8:15] dmask:0x7 dim:SQ_RSRC_IMG_3D tfe",
        "gfx1100 bf8704b1 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(SALU_CYCLE_1)",
        "gfx1100 65030702 v_add_f16_e32 v1.h, v2.l, v3.h",
        "gfx1100 c8900501 000200ff 3dcccccd v_dual_fmamk_f32 v0, v1, 0x3dcccccd, v2 :: v_dual_mov_b32 v3, 0x3dcccccd",
        "gfx1100/64 40000501 v_add_co_ci_u32_e32 v0, vcc, v1, v2, vcc",
        "gfx1201 ee158002 01180000 fff00001 global_atomic_add_f32 v0, v1, v2, s[2:3] offset:-4096 th:TH_ATOMIC_RETURN scope:SCOPE_DEV",
        "gfx1201 bf88ff9c s_wait_alu depctr_sa_sdst(0) depctr_va_vcc(0)",
        "gfx1250 7e003afe 89abcdef 01234567 v_mov_b64_e32 v[0:1], 0x123456789abcdef",
    ] {
        decode(case);
    }
}

#[test]
fn a_sink_is_told_the_kind_of_each_piece() {
    use TextKind::*;
    let has = |case, expected: &[(TextKind, &str)]| {
        let mut pieces = pieces(&decode(case));
        pieces.retain(|(kind, _)| *kind != Punctuation);
        assert_eq!(
            pieces.iter().map(|(kind, text)| (*kind, &text[..])).collect::<Vec<_>>(),
            expected
        );
    };
    has(
        "gfx90a d1018100 2001e001 v_add_f32_e64 v0, -|s1|, 0.5 clamp",
        &[
            (Mnemonic, "v_add_f32_e64"),
            (Register, "v0"),
            (Register, "s1"),
            (Number, "0.5"),
            (Modifier, "clamp"),
        ],
    );
    has(
        "gfx90a d8ec0400 00000002 ds_read_b64 v[0:1], v2 offset:1024",
        &[
            (Mnemonic, "ds_read_b64"),
            (Register, "v[0:1]"),
            (Register, "v2"),
            (Modifier, "offset:1024"),
        ],
    );
    has(
        "gfx90a befc00ff 00001234 s_mov_b32 m0, 0x1234",
        &[(Mnemonic, "s_mov_b32"), (Register, "m0"), (Number, "0x1234")],
    );
    has("gfx90a bf8c0f70 s_waitcnt vmcnt(0)", &[(Mnemonic, "s_waitcnt"), (Modifier, "vmcnt(0)")]);
    has("gfx90a bf820002 s_branch 2", &[(Mnemonic, "s_branch"), (BranchTarget(12), "2")]);
}

#[test]
fn the_top_bits_of_vgpr_numbers_hold_until_a_jump() {
    // s_set_vgpr_msb 0x41, and a move before and after s_cbranch_scc0 and s_branch.
    let (target, code, _) = parse("gfx1250 bf860041 7e020302 bfa10001 7e020302 bfa00001 7e020302");
    let moves: Vec<_> = target.decoder(&code).skip(1).step_by(2).collect();
    assert_eq!(moves[0].to_string(), "v_mov_b32_e32 v1 /*v257*/, v2 /*v258*/");
    let results: Vec<_> =
        moves.iter().flat_map(|each| each.writes()).map(|each| each.to_string()).collect();
    assert_eq!(results, ["v257", "v257", "v1"]);

    let mut decoder = target.decoder(&code[4..]);
    decoder.set_vgpr_msb(0xc0);
    assert_eq!(decoder.next().unwrap().to_string(), "v_mov_b32_e32 v1 /*v769*/, v2");
    assert_eq!((decoder.vgpr_msb(), decoder.address()), (0xc0, 4));
}

#[test]
fn a_function_ends_before_its_padding() {
    for (case, bytes) in [
        ("gfx90a bf810000 bf800000 bf800000 00000000", 4),
        ("gfx1100 bfb00000 bf9f0000 bf9f0000", 4),
        // Padding within a function is part of it, and so is an s_nop that waits longer.
        ("gfx90a bf820001 bf800000 00000000 bf810000 00000000", 16),
        ("gfx90a bf810000 bf800007 00000000", 8),
        // The last instruction ends in a word of zeros: a literal, and the half of a load.
        ("gfx90a be8000ff 00000000 00000000", 8),
        ("gfx90a bf800000 c0020000 00000000 bf800000", 12),
        ("gfx90a 00000000 00000000", 0),
        ("gfx90a", 0),
    ] {
        let (target, code, _) = parse(case);
        assert_eq!(target.decoder(&code).without_padding().remaining().len(), bytes, "{case}");
    }
}
