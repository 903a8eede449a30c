//! Loops, spills, idioms and liveness, on kernels whose answers LLVM has given.

use std::collections::BTreeMap;

use isa_info::analysis::{KernelAnalysis, Mix, SpilledRegisters, Unknown};
use isa_info::code::Program;
use isa_info::scan::Input;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::analysis_cases::{analyses, cases};
use crate::build::kernel_with_code;
use crate::support::fixtures;

fn analysis_of(file: &str, kernel: &str) -> KernelAnalysis {
    let mut all = analyses(fixtures().join(file)).into_iter();
    all.find(|(record, _)| record.demangled().name() == kernel).unwrap().1
}

#[track_caller]
fn assert_adds_up(analysis: &KernelAnalysis) {
    let total = |mix: Mix| {
        let memory = mix.loads.total() + mix.stores.total() + mix.atomics + mix.scratch;
        mix.matrix + mix.vector + mix.scalar + mix.lds + memory + mix.other
    };
    let called: u32 = analysis.callees.iter().map(|it| it.instructions).sum();
    assert_eq!(total(analysis.mix), analysis.instructions + called);
    assert!(analysis.loops.iter().all(|it| total(it.mix) == it.instructions));
    let live: u32 = analysis.pressure.as_ref().unwrap().values.iter().map(|it| it.count).sum();
    assert_eq!(Some(live), analysis.peak_vgprs);
}

#[test]
fn the_cases_that_have_a_fixture() {
    let (mut files, mut checked) = (BTreeMap::new(), 0);
    for case in cases().iter().filter(|case| ["", "-gline-tables-only"].contains(&&*case.flags)) {
        let name = case.file.replace(".hip", &format!("-{}.co", case.target));
        let path = fixtures().join("analysis").join(&name);
        if path.exists() {
            case.check(files.entry(name).or_insert_with(|| analyses(&path)));
            checked += 1;
        }
    }
    assert!(checked > 130, "{checked}");
}

#[test]
fn only_a_build_without_optimisation_is_called_so() {
    for (file, expected) in [("loops-gfx90a-O0.co", true), ("targets-gfx942.co", false)] {
        for (record, analysis) in analyses(fixtures().join("analysis").join(file)) {
            assert_eq!(analysis.unoptimized, expected, "{}", record.name);
        }
    }
}

#[test]
fn the_mix_adds_up_and_no_peak_exceeds_the_count() {
    for file in ["spills-gfx90a.co", "spills-gfx1100.co", "findings-gfx942.co"] {
        for (record, analysis) in analyses(fixtures().join("analysis").join(file)) {
            assert_adds_up(&analysis);
            assert!(analysis.peak_vgprs <= record.vgpr_count, "{}", record.name);
        }
    }
}

#[test]
fn a_loop_has_the_line_of_its_statement() {
    let source = include_str!("../fixtures/src/analysis/loops.hip");
    let analysis = analysis_of("analysis/loops-gfx942.co", "nested");
    let lines = analysis.loops.iter().map(|it| it.site.source.as_ref().unwrap()[0].line);
    let statements: Vec<_> =
        lines.map(|line| source.lines().nth(line as usize - 1).unwrap()).collect();
    assert!(
        statements[0].contains("for (int i") && statements[1].contains("for (int j"),
        "{statements:?}"
    );
    assert_eq!(analysis.loops[1].parent, Some(0));
}

#[test]
fn the_values_at_the_peak_are_the_sums() {
    let source = include_str!("../fixtures/src/analysis/spills.hip");
    let pressure = analysis_of("analysis/spills-gfx1100.co", "spill_none").pressure.unwrap();
    let mut sums = 0;
    for value in &pressure.values {
        let read = value.next_read.as_ref().expect("a live value is read");
        let line =
            read.source.as_ref().map(|frames| source.lines().nth(frames[0].line as usize - 1));
        sums += if line.flatten().is_some_and(|text| text.contains("sum[j]")) {
            value.count
        } else {
            0
        };
    }
    assert!(sums >= 200, "{sums}");
}

#[test]
fn a_callee_counts_towards_its_kernel() {
    let called = analysis_of("analysis/findings-gfx942.co", "call_bad");
    assert_eq!(called.callees.iter().map(|it| it.loop_depth).collect::<Vec<_>>(), [1]);
    assert!(called.pressure.unwrap().lower_bound);

    let spilling = analysis_of("analysis/spills-gfx942.co", "spill_in_callee");
    let vgprs = spilling.spills.iter().filter(|it| it.registers == SpilledRegisters::Vgpr);
    assert!(vgprs.map(|it| &it.site.function).all(|name| name.contains("sums_apart")));
    assert!(spilling.peak_vgprs > Some(100));
}

#[test]
fn code_behind_a_pointer_is_unknown_and_no_guess() {
    let analysis = analysis_of("table.co", "dispatch");
    assert!(analysis.callees.is_empty() && analysis.unknowns.contains(&Unknown::HiddenCode));
    assert!(analysis.pressure.unwrap().lower_bound);
}

#[test]
fn a_file_without_lines_says_so() {
    let (_, analysis) = analyses(fixtures().join("v6.co")).remove(0);
    assert_eq!((analysis.entry.source, analysis.unknowns), (None, vec![Unknown::NoSourceLines]));
}

fn analysis_of_code(code: &[u8]) -> KernelAnalysis {
    analyses(Input::bytes("code.co", kernel_with_code(code))).remove(0).1
}

#[test]
fn any_order_of_instructions_adds_up() {
    let mut known = Vec::new();
    for file in ["findings-gfx942.co", "spills-gfx942.co"] {
        let inventory = isa_info::read(fixtures().join("analysis").join(file)).unwrap();
        let program = Program::of(&inventory.objects[0]).unwrap();
        for function in program.functions() {
            let body = program.read(function).unwrap();
            known.extend(body.instructions().take(150).map(|each| each.bytes().to_vec()));
        }
    }
    let word = |word: u32| word.to_le_bytes().to_vec();
    let branch = (2..10_u32, -60..60_i16).prop_map(move |(kind, distance)| {
        word(0xbf80_0000 | kind << 16 | u32::from(distance.cast_unsigned()))
    });
    let piece = prop_oneof![8 => prop::sample::select(known), 2 => branch, 1 => any::<u32>().prop_map(word)];
    let config = Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..Config::default()
    };
    let test = |pieces: Vec<Vec<u8>>| {
        assert_adds_up(&analysis_of_code(&pieces.concat()));
        Ok(())
    };
    TestRunner::new(config).run(&prop::collection::vec(piece, 1500), test).unwrap();
}

#[test]
fn a_cycle_with_two_entries_is_a_loop() {
    let (skip_one, nop, back_three) = (0xbf85_0001_u32, 0xbf80_0000, 0xbf85_fffd);
    let analysis =
        analysis_of_code(&[skip_one, nop, nop, back_three].map(u32::to_le_bytes).concat());
    let loops = analysis.loops.iter().map(|it| (it.depth, it.irreducible));
    assert_eq!(loops.collect::<Vec<_>>(), [(1, false), (2, true)]);
    assert_eq!(analysis.loops[1].instructions, 3);
}

#[test]
fn a_deep_nest_of_long_branches_is_followed() {
    const DEPTH: u32 = 1000;
    let (nop, skip_long_branch) = (0xbf80_0000, 0xbf84_0006);
    let mut words = vec![nop; DEPTH as usize];
    for header in (0..DEPTH).rev() {
        // s_getpc_b64, s_add_u32, s_addc_u32 and s_setpc_b64, on s[4:5].
        let distance = (4 * header).wrapping_sub(4 * (words.len() as u32 + 2));
        words.extend([
            skip_long_branch,
            0xbe84_1c00,
            0x8004_ff04,
            distance,
            0x8205_ff05,
            u32::MAX,
            0xbe80_1d04,
        ]);
    }
    let analysis = analysis_of_code(&Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)));
    assert_eq!(analysis.loops.iter().map(|it| it.depth).max(), Some(DEPTH + 1));
}
