//! Which processor has which instruction.

use std::collections::BTreeSet;

use isa_info::instruction::{Encoding, InstructionClass, InstructionSet, Opcode, Register};
use isa_info::isa::{self, Checked, ElementType, Matrix, WaveSize};

use super::decode;
use super::samples::Target;

fn set(name: &str) -> InstructionSet {
    Target::named(name).set
}

fn found(processor: &str, pattern: &str) -> Vec<&'static str> {
    set(processor).find(pattern).iter().map(|opcode| opcode.full_mnemonic()).collect()
}

fn mnemonics(processor: &str) -> BTreeSet<&'static str> {
    set(processor).opcodes().map(Opcode::mnemonic).collect()
}

#[test]
fn the_processors_of_llvm_22_have_a_set_and_the_others_are_unknown() {
    for processor in isa::processors() {
        let is_in_llvm = processor.checked == Checked::Llc22;
        assert_eq!(InstructionSet::of(processor).is_some(), is_in_llvm, "{processor}");
    }
    assert_eq!(InstructionSet::all().flat_map(InstructionSet::processors).count(), 53);
    assert_eq!(Opcode::all().map(Opcode::mnemonic).collect::<BTreeSet<_>>().len(), 2425);
}

#[test]
fn a_set_agrees_with_its_processors_on_wave_sizes_and_matrix_instructions() {
    for set in InstructionSet::all() {
        for processor in set.processors() {
            for size in [WaveSize::Wave32, WaveSize::Wave64] {
                let decoded_as = Target::new(processor, size).decode(&[0; 4]).wave_size();
                assert_eq!(decoded_as == size, processor.wave_sizes.contains(&size), "{processor}");
            }
            let has = |pattern| !set.find(pattern).is_empty();
            let expected = (processor.matrix == Matrix::Mfma, processor.matrix == Matrix::Wmma);
            assert_eq!((has("v_mfma_*"), has("v_wmma_*")), expected, "{processor}");
        }
    }
}

#[test]
fn generic_code_has_only_instructions_that_all_its_processors_have() {
    for generic in isa::processors().iter().filter(|each| each.is_generic) {
        let Some(common) = InstructionSet::of(generic) else { continue };
        for member in generic.members().filter_map(InstructionSet::of) {
            let lacking = common.opcodes().find(|opcode| member.find(opcode.mnemonic()).is_empty());
            assert_eq!(lacking, None, "{generic} {member:?}");
        }
    }
}

#[test]
fn processors_that_look_alike_differ_by_the_known_numbers_of_instructions() {
    for (from, to, gained, lost) in [
        ("gfx803", "gfx810", 0, 0),
        ("gfx900", "gfx906", 12, 3),
        ("gfx908", "gfx90a", 26, 105),
        ("gfx90a", "gfx942", 77, 61),
        ("gfx942", "gfx950", 99, 2),
        ("gfx1010", "gfx1012", 9, 0),
        ("gfx1012", "gfx1030", 9, 106),
        ("gfx1103", "gfx1150", 58, 0),
    ] {
        let (before, after) = (mnemonics(from), mnemonics(to));
        let counts = (after.difference(&before).count(), before.difference(&after).count());
        assert_eq!(counts, (gained, lost), "{from} to {to}");
        assert_ne!(set(from), set(to));
    }
    assert_eq!(set("gfx1030"), set("gfx1036"));
    assert_eq!(set("gfx1200"), set("gfx1201"));
}

#[test]
fn a_name_is_found_as_people_type_it() {
    assert_eq!(found("gfx90a", " V_Add_F32\n"), ["v_add_f32_e32", "v_add_f32_e64"]);
    assert_eq!(found("gfx90a", "v_add_f32_e64"), ["v_add_f32_e64"]);
    assert_eq!(found("gfx90a", "v_mov_b32_dpp"), ["v_mov_b32_e32"]);
    assert_eq!(found("gfx90a", "v_fma_f32_e64"), ["v_fma_f32"]);
    assert_eq!(found("gfx90a", "s_bitcmp?_b64"), ["s_bitcmp0_b64", "s_bitcmp1_b64"]);
    assert_eq!(found("gfx942", "v_mfma*fp8*").len(), 6);
    assert_eq!(found("gfx90a", "*").len(), set("gfx90a").opcodes().count());
    for nothing in ["", "v_add", "v_mfma*fp8*", "s_wait_alu", "é*"] {
        assert_eq!(found("gfx90a", nothing), [""; 0]);
    }
}

#[test]
fn an_old_spelling_finds_the_present_instruction_on_the_sets_that_take_it() {
    assert_eq!(found("gfx1100", "ds_read_b128"), ["ds_load_b128"]);
    assert_eq!(found("gfx1201", "s_add_u32"), ["s_add_co_u32"]);
    assert_eq!(found("gfx942", "v_mfma_f32_16x16x16f16"), ["v_mfma_f32_16x16x16_f16"]);
    assert_eq!(
        found("gfx1100", "global_load_dwordx?"),
        ["global_load_b128", "global_load_b64", "global_load_b96"]
    );
    assert_eq!(found("gfx908", "v_accvgpr_read"), ["v_accvgpr_read_b32"]);
    assert_eq!(found("gfx90a", "ds_load_b128"), [""; 0]);
    // gfx803 called the add with a carry by this name, which gfx900 gave to another instruction.
    assert_eq!(found("gfx900", "v_add_u32_e32"), ["v_add_u32_e32"]);
}

#[test]
fn gfx125_lacks_the_instructions_that_llvm_only_assembles_for_it() {
    assert_eq!(found("gfx1250", "*wmma*iu4"), [""; 0]);
    assert_eq!(found("gfx1250", "v_dual_dot2*"), [""; 0]);
    assert_eq!(found("gfx1201", "*wmma*iu4").len(), 4);
}

#[test]
fn an_opcode_tells_its_class_encoding_and_operands() {
    use InstructionClass::*;
    for (mnemonic, class, encoding) in [
        ("v_mfma_f32_16x16x16_f16", Matrix, Encoding::Vop3p),
        ("v_mfma_scale_f32_16x16x128_f8f6f4", Matrix, Encoding::Vop3px2),
        ("v_accvgpr_read_b32", Vector, Encoding::Vop3p),
        ("s_movk_i32", Scalar, Encoding::Sopk),
        ("ds_bpermute_b32", Lds, Encoding::Ds),
        ("scratch_store_dword", VectorMemory, Encoding::Scratch),
        ("s_load_dwordx2", ScalarMemory, Encoding::Smem),
        ("s_swappc_b64", Branch, Encoding::Sop1),
        ("s_waitcnt", Wait, Encoding::Sopp),
        ("s_barrier", Barrier, Encoding::Sopp),
        ("s_setprio", Control, Encoding::Sopp),
    ] {
        let opcode = set("gfx950").find(mnemonic)[0];
        assert_eq!((opcode.class(), opcode.encoding()), (class, encoding), "{mnemonic}");
    }
    let mfma = set("gfx942").find("v_mfma_f32_16x16x4_f32")[0];
    assert_eq!(mfma.operands(), "vdst: v[4]|a[4], src0: v|a, src1: v|a, src2: v[4]|a[4]|f32");
    assert_eq!(mfma.modifiers(), "cbsz abid blgp");
    let compare = set("gfx1100").find("v_cmp_lt_f16_e64")[0];
    assert_eq!(compare.operands(), "vdst: mask, src0: v.l|v.h|s|f16, src1: v.l|v.h|s|f16");
    assert!(Opcode::all().map(Opcode::index).eq(0..Opcode::COUNT));
}

#[test]
fn each_matrix_instruction_has_the_shape_that_its_name_and_its_result_show() {
    let mut checked = 0;
    for target in Target::all() {
        for opcode in target.set.opcodes() {
            assert_eq!(
                opcode.matrix().is_some(),
                opcode.class() == InstructionClass::Matrix,
                "{opcode}"
            );
        }
        for example in
            target.examples().iter().filter(|each| each.lanes == target.wave_size.lanes())
        {
            let instruction = target.decode(&example.bytes);
            let Some(matrix) = instruction.opcode().and_then(Opcode::matrix) else { continue };
            let shape = format!("_{}x{}x{}", matrix.m, matrix.n, matrix.k);
            assert!(example.mnemonic.contains(&shape), "{}", example.text);
            assert_eq!(matrix.is_sparse, example.mnemonic.starts_with("v_s"));

            // gfx11 gives a 16-bit element a whole register, and so does one instruction of gfx125.
            let is_unpacked = target.processor.starts_with("gfx11")
                || example.mnemonic.contains("swmmac_bf16f32");
            let element_bits = match matrix.d {
                ElementType::F64 => 64,
                ElementType::F16 | ElementType::Bf16 if !is_unpacked => 16,
                _ => 32,
            };
            let Some(Register::Range(result)) = instruction.writes().next() else { panic!() };
            let bits = u32::from(result.count) * 32 * example.lanes;
            assert_eq!(
                matrix.m * matrix.n * matrix.blocks * element_bits,
                bits,
                "{}",
                example.text
            );
            checked += 1;
        }
    }
    assert!(checked > 300, "{checked}");
}

#[test]
fn modifiers_choose_the_types_and_cycles_of_f8f6f4() {
    use ElementType::*;
    let gfx950 = isa::by_name("gfx950").unwrap();
    for (case, a, b, rate) in [
        (
            "gfx950 d3ad0000 04021904 v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[0:3]",
            Fp8,
            Fp8,
            8192,
        ),
        (
            "gfx950 d3ad0100 84021904 v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:15], v[0:3] cbsz:1 blgp:4",
            Bf8,
            Fp4,
            8192,
        ),
        (
            "gfx950 d3ae8200 84021904 v_mfma_f32_32x32x64_f8f6f4 a[0:15], v[4:9], v[12:15], a[0:15] cbsz:2 blgp:4",
            Fp6,
            Fp4,
            16384,
        ),
    ] {
        let matrix = decode(case).matrix().unwrap();
        assert_eq!(
            (matrix.a, matrix.b, matrix.operations_per_cu_clock(gfx950)),
            (a, b, Some(rate))
        );
    }
    let unknown = set("gfx1250").find("v_wmma_f32_16x16x32_f16")[0].matrix().unwrap();
    assert_eq!((unknown.operations(), unknown.cycles), (2 * 16 * 16 * 32, None));
}
