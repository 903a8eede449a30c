//! Where waves go.

use isa_info::instruction::{Decoder, Flow, InstructionClass};

use super::samples::Target;
use super::{decode, parse};

#[test]
fn each_kind_of_branch_has_its_flow_and_its_target() {
    for (case, flow, target) in [
        ("gfx90a bf800000 s_nop 0", Flow::Next, None),
        ("gfx90a bf820003 s_branch 3", Flow::Jump, Some(0x1010)),
        ("gfx600 bf89fffd s_cbranch_execnz 65533", Flow::ConditionalJump, Some(0xff8)),
        ("gfx1030 be00ffff s_subvector_loop_end s0, 65535", Flow::ConditionalJump, Some(0x1000)),
        ("gfx90a be801d04 s_setpc_b64 s[4:5]", Flow::IndirectJump, None),
        ("gfx90a be801d1e s_setpc_b64 s[30:31]", Flow::Return, None),
        ("gfx1250 be80481e s_set_pc_i64 s[30:31]", Flow::Return, None),
        ("gfx90a be801f00 s_rfe_b64 s[0:1]", Flow::Return, None),
        ("gfx90a be9e1e04 s_swappc_b64 s[30:31], s[4:5]", Flow::Call, None),
        ("gfx1250 be9e4904 s_swap_pc_i64 s[30:31], s[4:5]", Flow::Call, None),
        ("gfx90a ba9e0010 s_call_b64 s[30:31], 16", Flow::Call, Some(0x1044)),
        ("gfx1250 be804bff 00000100 s_add_pc_i64 0x100", Flow::Jump, Some(0x1108)),
        (
            "gfx1250 be804bfe ffffff00 ffffffff s_add_pc_i64 0xffffffffffffff00",
            Flow::Jump,
            Some(0xf0c),
        ),
        ("gfx1250 be804bc8 s_add_pc_i64 -8", Flow::Jump, Some(0xffc)),
        ("gfx1250 be804b00 s_add_pc_i64 s[0:1]", Flow::IndirectJump, None),
        ("gfx1100 bfb00000 s_endpgm", Flow::End, None),
        ("gfx90a bf920002 s_trap 2", Flow::Trap, None),
    ] {
        let set = decode(case).set();
        let (Target { wave_size, .. }, code, _) = parse(case);
        let instruction = Decoder::new(set, wave_size, 0x1000, &code).next().unwrap();
        assert_eq!((instruction.flow(), instruction.branch_target()), (flow, target), "{case}");
    }
    assert_eq!(Target::named("gfx90a").decode(&[0xff; 4]).flow(), Flow::Unknown);
}

#[test]
fn only_branches_and_traps_leave_the_straight_line() {
    for target in ["gfx700", "gfx900", "gfx1030", "gfx1250"].map(Target::named) {
        for example in
            target.examples().iter().filter(|each| each.lanes == target.wave_size.lanes())
        {
            let instruction = target.decode(&example.bytes);
            let is_branch = instruction.class() == Some(InstructionClass::Branch);
            let stays = matches!(instruction.flow(), Flow::Next | Flow::Trap);
            assert_ne!(is_branch, stays, "{}", example.text);
            let needs_target = matches!(instruction.flow(), Flow::Jump | Flow::ConditionalJump);
            assert!(instruction.branch_target().is_some() || !needs_target, "{}", example.text);
            let is_named_so =
                ["branch", "pc_", "_call"].iter().any(|part| example.mnemonic.contains(part));
            let only_reads_pc =
                example.mnemonic.contains("get") || example.mnemonic.contains("prefetch");
            assert!(is_branch || !is_named_so || only_reads_pc, "{}", example.text);
        }
    }
}
