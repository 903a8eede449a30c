//! What memory instructions move.

use isa_info::instruction::{
    Access, AddressSpace, InstructionClass, MemoryOperation, Modifier, OperandRole, Register,
};

use super::decode;
use super::samples::Target;

#[test]
fn an_access_has_its_space_size_and_offsets() {
    use AddressSpace::*;
    use MemoryOperation::*;
    for (case, expected) in [
        (
            "gfx90a dc5c9ff0 007f0004 global_load_dwordx4 v[0:3], v[4:5], off offset:-16",
            (Global, Load, Some(16), -16, None),
        ),
        (
            "gfx90a dc6c0000 00000200 flat_store_short_d16_hi v[0:1], v2",
            (Flat, Store, Some(2), 0, None),
        ),
        (
            "gfx1100 dc850003 00010000 scratch_load_d16_hi_u8 v0, off, s1 offset:3",
            (Scratch, Load, Some(1), 3, None),
        ),
        (
            "gfx90a e0700004 88000000 buffer_store_dword v0, off, s[0:3], 8 offset:4",
            (Buffer, Store, Some(4), 12, None),
        ),
        (
            "gfx90a e0000000 80000000 buffer_load_format_x v0, off, s[0:3], 0",
            (Buffer, Load, None, 0, None),
        ),
        (
            "gfx90a dd848000 007f0400 global_atomic_cmpswap_x2 v[0:1], v[4:7], off",
            (Global, Atomic, Some(8), 0, None),
        ),
        ("gfx942 d8300000 00000100 ds_pk_add_bf16 v0, v1", (Lds, Atomic, Some(4), 0, None)),
        (
            "gfx90a d89e0201 00040200 ds_write2st64_b64 v0, v[2:3], v[4:5] offset0:1 offset1:2",
            (Lds, Store, Some(8), 512, Some(1024)),
        ),
        (
            "gfx1100 d8dc2100 00000002 ds_load_2addr_b32 v[0:1], v2 offset1:33",
            (Lds, Load, Some(4), 0, Some(132)),
        ),
        (
            "gfx950 d9c60008 00000002 ds_read_b64_tr_b16 v[0:1], v2 offset:8",
            (Lds, Load, Some(8), 8, None),
        ),
        ("gfx900 d8010000 00000100 ds_add_u32 v0, v1 gds", (Gds, Atomic, Some(4), 0, None)),
        (
            "gfx90a c00e0004 00000020 s_load_dwordx8 s[0:7], s[8:9], 0x20",
            (Global, Load, Some(32), 32, None),
        ),
        (
            "gfx1030 f4000004 02000020 s_load_dword s0, s[8:9], s1 offset:0x20",
            (Global, Load, Some(4), 32, None),
        ),
        // Before gfx8, a scalar load's offset counts words.
        ("gfx600 c0000909 s_load_dword s0, s[8:9], 0x9", (Global, Load, Some(4), 36, None)),
        (
            "gfx700 c20008ff 00001000 s_buffer_load_dword s0, s[8:11], 0x1000",
            (Buffer, Load, Some(4), 0x4000, None),
        ),
    ] {
        let access = decode(case).memory().unwrap();
        let found =
            (access.space, access.operation, access.bytes, access.offset, access.second_offset);
        assert_eq!((found, access.bypasses_registers), (expected, false), "{case}");
    }
    for case in [
        "gfx90a dc50a000 007f0000 global_load_dword v[0:1], off lds",
        "gfx950 ddf48000 007f0000 global_load_lds_dwordx4 v[0:1], off",
        "gfx1250 ee18007c 00000000 00000002 global_load_async_to_lds_b32 v0, v[2:3], off",
    ] {
        assert!(decode(case).memory().unwrap().bypasses_registers, "{case}");
    }
}

#[test]
fn every_access_is_as_wide_as_its_data_and_goes_the_same_way() {
    const MOVE_NOTHING: [&str; 16] = [
        "permute",
        "swizzle",
        "ds_nop",
        "gws",
        "inv",
        "_wb",
        "prefetch",
        "dcache",
        "atc_probe",
        "time",
        "waveid",
        "get_lod",
        "resinfo",
        "tensor_save",
        "tensor_stop",
        "gl0",
    ];
    let mut checked = 0;
    for target in ["gfx700", "gfx900", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]
        .map(Target::named)
    {
        for example in
            target.examples().iter().filter(|each| each.lanes == target.wave_size.lanes())
        {
            use InstructionClass::{Lds, ScalarMemory, VectorMemory};
            let instruction = target.decode(&example.bytes);
            let is_memory = matches!(instruction.class(), Some(Lds | ScalarMemory | VectorMemory));
            let moves_nothing = MOVE_NOTHING.iter().any(|part| example.mnemonic.contains(part));
            assert_eq!(
                instruction.memory().is_some(),
                is_memory && !moves_nothing,
                "{}",
                example.text
            );

            let Some(access) = instruction.memory().filter(|each| !each.bypasses_registers) else {
                continue;
            };
            let is_data = |role| matches!(role, OperandRole::Data | OperandRole::Destination);
            let Some(data) = instruction.operands().find(|operand| is_data(operand.role)) else {
                continue;
            };
            match access.operation {
                MemoryOperation::Load => assert_ne!(data.access, Access::Read, "{}", example.text),
                MemoryOperation::Store => assert_eq!(data.access, Access::Read, "{}", example.text),
                MemoryOperation::Atomic => {}
            }

            let (Some(Register::Range(range)), Some(bytes)) = (data.value.register(), access.bytes)
            else {
                continue;
            };
            // A result holds both addresses' values, and a comparison's data two values.
            let holds_two = match data.role {
                OperandRole::Destination => access.second_offset.is_some(),
                _ => example.mnemonic.contains("cmpswap"),
            };
            let registers = bytes.div_ceil(4) * (1 + u32::from(holds_two))
                + u32::from(instruction.has(Modifier::Tfe));
            assert_eq!(u32::from(range.count), registers, "{}", example.text);
            checked += 1;
        }
    }
    assert!(checked > 2000, "{checked}");
}
