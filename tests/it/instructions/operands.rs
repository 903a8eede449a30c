//! Operands, modifiers, and the registers that instructions read and write.

use isa_info::instruction::{Access, Instruction, Modifier, OperandRole, OperandValue};

use super::decode;

/// Each use as its register with `r`, `w`, `rw` or `partial`, but for the mode register.
fn uses(instruction: &Instruction) -> String {
    let letters = |access| match access {
        Access::Read => "r",
        Access::Write => "w",
        Access::ReadWrite => "rw",
        Access::PartialWrite => "partial",
    };
    let uses =
        instruction.registers().map(|(register, access)| format!("{register}={}", letters(access)));
    uses.filter(|each| each != "mode=r").collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (case, expected) in cases {
        assert_eq!(uses(&decode(case)), *expected, "{case}");
    }
}

#[test]
fn implicit_registers_count_and_are_as_wide_as_the_wave() {
    check(&[
        ("gfx90a be80206a s_and_saveexec_b64 s[0:1], vcc", "s[0:1]=w vcc=r exec=r exec=w scc=w"),
        (
            "gfx1030 be803c6a s_and_saveexec_b32 s0, vcc_lo",
            "s0=w vcc_lo=r scc=w exec_lo=r exec_lo=w",
        ),
        ("gfx90a bf860001 s_cbranch_vccz 1", "vcc=r"),
        ("gfx1030 bf860001 s_cbranch_vccz 1", "vcc_lo=r"),
        ("gfx1030/64 d4c20002 00010300 v_cmp_eq_u32_e64 s[2:3], v0, 1", "s[2:3]=w v0=r exec=r"),
        ("gfx1030 7da40081 v_cmpx_eq_u32_e32 1, v0", "v0=r exec_lo=r exec_lo=w"),
        (
            "gfx90a 38000501 v_addc_co_u32_e32 v0, vcc, v1, v2, vcc",
            "v0=w vcc=w v1=r v2=r vcc=r exec=r",
        ),
        (
            "gfx90a d1e20000 040e0501 v_div_fmas_f32 v0, v1, v2, v3",
            "v0=w v1=r v2=r v3=r exec=r vcc=r",
        ),
        (
            "gfx900 7c2002f9 00068000 v_cmp_class_f32_sdwa s[0:1], v0, v1 src0_sel:DWORD src1_sel:BYTE_0",
            "s[0:1]=w v0=r v1=r exec=r",
        ),
        (
            "gfx1100 d6fe7c00 02020702 v_mad_u64_u32 v[0:1], null, v2, v3, 0",
            "v[0:1]=w v2=r v3=r exec_lo=r",
        ),
        ("gfx90a be8000fd s_mov_b32 s0, src_scc", "s0=w scc=r"),
        ("gfx803 d86c0000 00000001 ds_read_b32 v0, v1", "v0=w v1=r exec=r m0=r"),
        ("gfx900 d86c0000 00000001 ds_read_b32 v0, v1", "v0=w v1=r exec=r"),
        ("gfx900 d86d0000 00000001 ds_read_b32 v0, v1 gds", "v0=w v1=r exec=r m0=r"),
        (
            "gfx90a e0511000 80010001 buffer_load_dword v1, s[4:7], 0 offen lds",
            "v1=r s[4:7]=r exec=r m0=r",
        ),
    ]);
}

#[test]
fn some_results_are_read_too() {
    check(&[
        ("gfx90a 76000501 v_fmac_f32_e32 v0, v1, v2", "v0=rw v1=r v2=r exec=r"),
        ("gfx90a 78000501 v_pk_fmac_f16_e32 v0, v1, v2", "v0=rw v1=r v2=r exec=r"),
        ("gfx90a 7e00a301 v_swap_b32 v0, v1", "v0=rw v1=rw exec=r"),
        ("gfx90a d28a0000 00010601 v_writelane_b32 v0, s1, 3", "v0=rw s1=r"),
        ("gfx90a be800201 s_cmov_b32 s0, s1", "s0=rw s1=r scc=r"),
        ("gfx90a be801a83 s_bitset1_b32 s0, 3", "s0=rw"),
        ("gfx90a b7000003 s_addk_i32 s0, 0x3", "s0=rw scc=w"),
        (
            "gfx942 d3e28000 04220900 v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[4:7], v8",
            "a[0:3]=rw v[0:1]=r v[4:7]=r v8=r exec=r",
        ),
        (
            "gfx90a e1080000 01010000 buffer_atomic_add v0, off, s[4:7], s1",
            "v0=r s[4:7]=r s1=r exec=r",
        ),
        (
            "gfx90a e1084000 01010000 buffer_atomic_add v0, off, s[4:7], s1 glc",
            "v0=rw s[4:7]=r s1=r exec=r",
        ),
        ("gfx942 dd088000 007f0200 global_atomic_add v[0:1], v2, off", "v[0:1]=r v2=r exec=r"),
        (
            "gfx942 dd098000 03000200 global_atomic_add v3, v0, v2, s[0:1] sc0",
            "v3=w v0=r v2=r s[0:1]=r exec=r",
        ),
        (
            "gfx1030 f0440100 00000001 image_atomic_add v0, v1, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D",
            "v0=r v1=r s[0:7]=r exec_lo=r",
        ),
    ]);
}

#[test]
fn partial_writes_are_told_from_whole_ones() {
    for (case, expected) in [
        ("gfx900 dc948000 007f0002 global_load_short_d16_hi v0, v[2:3], off", Access::PartialWrite),
        ("gfx900 d8ac0000 00000001 ds_read_u8_d16 v0, v1", Access::PartialWrite),
        ("gfx900 e0240000 80000000 buffer_load_format_d16_xy v0, off, s[0:3], 0", Access::Write),
        ("gfx906 d3a20000 040e0501 v_fma_mixhi_f16 v0, v1, v2, v3", Access::PartialWrite),
        ("gfx942 d2a20000 00020501 v_cvt_pk_fp8_f32 v0, v1, v2", Access::PartialWrite),
        (
            "gfx900 d2064000 040e0501 v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,0,1]",
            Access::PartialWrite,
        ),
        ("gfx900 d2060800 040e0501 v_fma_f16 v0, v1, v2, v3 op_sel:[1,0,0,0]", Access::Write),
        ("gfx1100 7e003981 v_mov_b16_e32 v0.l, v1.h", Access::PartialWrite),
        (
            "gfx900 7e0002f9 00061501 v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD",
            Access::PartialWrite,
        ),
        (
            "gfx900 7e0002f9 00060501 v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:DWORD",
            Access::Write,
        ),
        (
            "gfx900 7e0002fa ff011101 v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf",
            Access::PartialWrite,
        ),
        (
            "gfx900 7e0002fa fe091101 v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xe bound_ctrl:1",
            Access::PartialWrite,
        ),
        (
            "gfx900 7e0002fa ff091101 v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1",
            Access::Write,
        ),
        (
            "gfx906 760004fa ff011101 v_fmac_f32_dpp v0, v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf",
            Access::ReadWrite,
        ),
        ("gfx803 7e006d01 v_movreld_b32_e32 v0, v1", Access::PartialWrite),
    ] {
        let instruction = decode(case);
        assert_eq!(instruction.operands().next().unwrap().access, expected, "{case}");
        assert!(instruction.writes().next().unwrap().to_string().starts_with("v0"));
    }
}

#[test]
fn a_dual_instruction_has_both_halves() {
    let dual = decode(
        "gfx1100 c8120501 00020a04 v_dual_fmac_f32 v0, v1, v2 :: v_dual_cndmask_b32 v3, s4, v5",
    );
    assert_eq!(uses(&dual), "v0=rw v1=r v2=r v3=w s4=r v5=r exec_lo=r exec_lo=r vcc_lo=r");
    assert!(
        dual.opcodes().map(|each| each.mnemonic()).eq(["v_dual_fmac_f32", "v_dual_cndmask_b32"])
    );
    let [_, second] = dual.halves().unwrap();
    assert_eq!(second.to_string(), "v_dual_cndmask_b32 v3, s4, v5");
    assert_eq!(uses(&second), "v3=w s4=r v5=r exec_lo=r vcc_lo=r");
    assert!(second.halves().is_none());
}

#[test]
fn relative_indexing_hides_registers() {
    for (case, expected) in [
        ("gfx803 7e006f01 v_movrels_b32_e32 v0, v1", true),
        ("gfx942 bf110100 s_set_gpr_idx_on s0, gpr_idx(SRC0)", true),
        ("gfx900 f0000100 00000001 image_load v0, v1, s[0:7] dmask:0x1", true),
        ("gfx803 7e000301 v_mov_b32_e32 v0, v1", false),
    ] {
        assert_eq!(decode(case).hides_registers(), expected, "{case}");
    }
}

#[test]
fn a_constant_has_the_bits_of_its_operands_type() {
    use OperandValue::{Float, Immediate, Integer, Literal};
    for (case, expected) in [
        ("gfx90a be8001d0 s_mov_b64 s[0:1], -16", Integer(-16)),
        ("gfx90a 7e0044f7 v_rcp_f32_e32 v0, -4.0", Float((-4f32).to_bits().into())),
        ("gfx90a 7e004af0 v_rcp_f64_e32 v[0:1], 0.5", Float(0.5f64.to_bits())),
        ("gfx90a 7e007af2 v_rcp_f16_e32 v0, 1.0", Float(0x3c00)),
        ("gfx90a 7e0002ff 5f7ffffc v_mov_b32_e32 v0, 0x5f7ffffc", Literal(0x5f7f_fffc)),
        ("gfx90a 7e004aff 40240000 v_rcp_f64_e32 v[0:1], 0x40240000", Literal(10f64.to_bits())),
        (
            "gfx90a 30000501 41200000 v_madak_f32 v0, v1, v2, 0x41200000",
            Literal(10f32.to_bits().into()),
        ),
        (
            "gfx1250 be8001fe 00000002 00000001 s_mov_b64 s[0:1], 0x100000002",
            Literal(0x1_0000_0002),
        ),
        ("gfx90a b000fffe s_movk_i32 s0, 0xfffe", Immediate(-2)),
        ("gfx90a b400fffe s_cmpk_eq_u32 s0, 0xfffe", Immediate(0xfffe)),
    ] {
        assert_eq!(decode(case).operands().last().unwrap().value, expected, "{case}");
    }
    assert_eq!(Integer(-1).constant(), Some(u64::MAX));
}

#[test]
fn a_packed_accumulate_repeats_its_constant_from_gfx11_on() {
    use OperandValue::{Float, Literal};
    for (case, expected) in [
        ("gfx1030 792b10f2 v_pk_fmac_f16 v149, 1.0, v136", Float(0x3c00)),
        ("gfx1100 792b10f2 v_pk_fmac_f16 v149, 1.0, v136", Float(0x3c00_3c00)),
        ("gfx1030 792b10ff 00003c00 v_pk_fmac_f16 v149, lit(0x3c00), v136", Literal(0x3c00)),
        ("gfx1100 792b10ff 00003c00 v_pk_fmac_f16 v149, 0x3c00, v136", Literal(0x3c00)),
        ("gfx1100 792b10ff 00010001 v_pk_fmac_f16 v149, lit(0x10001), v136", Literal(0x1_0001)),
    ] {
        assert_eq!(decode(case).operands().nth(1).unwrap().value, expected, "{case}");
    }
}

#[test]
fn operands_have_roles_and_flags() {
    use OperandRole::*;
    let roles = |case| decode(case).operands().map(|operand| operand.role).collect::<Vec<_>>();
    assert_eq!(
        roles("gfx90a dc708000 00000100 global_store_dword v0, v1, s[0:1]"),
        [Address, Data, Base]
    );
    assert_eq!(
        roles("gfx90a dc504000 00010000 scratch_load_dword v0, off, s1"),
        [Destination, Absent, Base]
    );
    assert_eq!(
        roles("gfx90a e0501000 84000001 buffer_load_dword v0, v1, s[0:3], 4 offen"),
        [Data, Address, Resource, Offset]
    );
    assert_eq!(
        roles("gfx90a c0020001 00000010 s_load_dword s0, s[2:3], 0x10"),
        [Data, Base, Offset]
    );
    assert_eq!(roles("gfx90a b4000001 s_cmpk_eq_u32 s0, 0x1"), [Source, Source]);

    let flags = |case| {
        decode(case)
            .operands()
            .map(|each| [each.neg, each.abs, each.sext].map(u8::from))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        flags("gfx90a d1010200 20020501 v_add_f32_e64 v0, -v1, |v2|"),
        [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    );
    let extended = "gfx900 7e0002f9 00090601 v_mov_b32_sdwa v0, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1";
    assert_eq!(flags(extended), [[0, 0, 0], [0, 0, 1]]);
}

#[test]
fn modifiers_have_their_values_whether_or_not_they_print() {
    use Modifier::*;
    let has = |case, expected: &[(Modifier, Option<i32>)]| {
        let instruction = decode(case);
        let values: Vec<_> =
            expected.iter().map(|&(name, _)| (name, instruction.modifier(name))).collect();
        assert_eq!(values, expected, "{case}");
    };
    has(
        "gfx90a e0506fff 80000001 buffer_load_dword v0, v1, s[0:3], 0 idxen offset:4095 glc",
        &[
            (Idxen, Some(1)),
            (Offen, Some(0)),
            (Offset, Some(4095)),
            (Glc, Some(1)),
            (Lds, Some(0)),
            (Gds, None),
        ],
    );
    has(
        "gfx90a d81c0700 00020100 ds_write2_b32 v0, v1, v2 offset1:7",
        &[(Offset0, Some(0)), (Offset1, Some(7)), (Offset, None)],
    );
    has("gfx90a bf8c4f74 s_waitcnt vmcnt(20)", &[(Vmcnt, Some(20)), (Lgkmcnt, Some(15))]);
    has("gfx1100 bf8953f7 s_waitcnt vmcnt(20)", &[(Vmcnt, Some(20)), (Lgkmcnt, Some(63))]);
    has(
        "gfx900 d29ed000 00020501 v_add_i16 v0, v1, v2 op_sel:[0,1,1] clamp",
        &[(OpSel, Some(0b1010)), (Clamp, Some(1))],
    );
    has(
        "gfx900 d38a4000 18020501 v_pk_add_u16 v0, v1, v2",
        &[(OpSel, Some(0)), (OpSelHi, Some(0b11))],
    );
    has(
        "gfx950 d2340500 8c0e0501 v_bitop3_b32 v0, v1, v2, v3 bitop3:0x6c",
        &[(Bitop3, Some(0x6c))],
    );
    has(
        "gfx900 7e0002fa 3f00b101 v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] row_mask:0x3 bank_mask:0xf",
        &[(DppCtrl, Some(0b10_11_00_01)), (RowMask, Some(3)), (BoundCtrl, Some(0))],
    );
    has(
        "gfx900 280004f9 05030601 v_or_b32_sdwa v0, v1, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_3 src1_sel:WORD_1",
        &[(DstSel, Some(6)), (Src0Sel, Some(3)), (Src1Sel, Some(5))],
    );
}
