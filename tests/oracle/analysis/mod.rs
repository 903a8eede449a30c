//! The analyses of machine code against LLVM 22, and on real libraries.

mod comments;
mod random_kernels;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;

use isa_info::analysis::{Analyzer, KernelAnalysis, SpilledRegisters};
use isa_info::code::Program;
use isa_info::scan::{Object, Scanner};

use crate::analysis_cases::{analyses, cases};
use crate::support::{Run, fixtures};
use comments::{Commented, Remark};
use random_kernels::Generator;

const KERNELS: usize = 24;

fn run(folder: &Path, program: &str, arguments: &str) -> Run {
    Run::of(Command::new(program).current_dir(folder).args(arguments.split_whitespace())).exits(0)
}

fn compile(folder: &Path, target: &str, arguments: &str) {
    let hip = "-x hip -nogpuinc -nogpulib --cuda-device-only --no-gpu-bundle-output -O3 -w";
    let mut clang = Command::new("clang-22");
    clang.current_dir(folder).arg("-I").arg(fixtures().join("src/analysis"));
    Run::of(clang.args(format!("{hip} --offload-arch={target} {arguments}").split_whitespace()))
        .exits(0);
}

#[test]
fn every_case_has_its_answer() {
    let (folder, mut builds) = (tempfile::tempdir().unwrap(), BTreeMap::new());
    for case in cases() {
        let key = (case.file.clone(), case.target.clone(), case.flags.clone());
        case.check(builds.entry(key).or_insert_with(|| {
            let source = fixtures().join("src/analysis").join(&case.file);
            fs::copy(source, folder.path().join("k.hip")).unwrap();
            compile(folder.path(), &case.target, &format!("{} k.hip -o k.co", case.flags));
            analyses(&folder.path().join("k.co"))
        }));
    }
}

#[test]
fn random_kernels_agree_with_llvm() {
    let (mut compared, mut close, mut spills, mut loops) = (0, 0, 0, 0);
    for (seed, target) in (1..).zip(["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"])
    {
        let temporary = tempfile::tempdir().unwrap();
        let folder = temporary.path();
        fs::write(folder.join("k.hip"), Generator::source(seed, KERNELS)).unwrap();
        compile(folder, target, "-gline-tables-only -S -emit-llvm k.hip -o k.ll");
        let assembly = comments::without_loop_alignment(
            &run(folder, "llc-22", &format!("-mcpu={target} k.ll -o -")).stdout,
        );
        fs::write(folder.join("k.s"), &assembly).unwrap();
        run(folder, "clang-22", &format!("-target amdgcn-amd-amdhsa -mcpu={target} k.s -o k.co"));

        let (functions, peaks) = (comments::functions(&assembly), llvm_peaks(folder, target));
        let kernels = analyses(&folder.join("k.co"));
        assert_eq!(kernels.len(), KERNELS);
        for (record, analysis) in &kernels {
            let addresses = addresses(&folder.join("k.co"), &record.name);
            check_comments(analysis, &functions[&*record.name], &addresses, target);
            (spills, loops) = (spills + analysis.spills.len(), loops + analysis.loops.len());
            // LLVM's figure is from before allocation, and so has what was spilled in it.
            if record.vgpr_spills == Some(0) {
                compared += 1;
                close +=
                    usize::from(analysis.peak_vgprs.unwrap().abs_diff(peaks[&*record.name]) <= 2);
            }
            assert!(analysis.peak_vgprs <= record.vgpr_count);
        }
        check_lines(folder, kernels.iter().map(|(_, analysis)| analysis));
    }
    println!("{loops} loops, {spills} spills and reloads; {close} of {compared} peaks within 2");
    assert!(loops > 300 && spills > 3000 && compared > 100 && close * 100 >= compared * 95);
}

fn llvm_peaks(folder: &Path, target: &str) -> BTreeMap<String, u32> {
    let scheduled =
        run(folder, "llc-22", &format!("-mcpu={target} -stop-after=machine-scheduler k.ll -o -"))
            .stdout;
    // Its own parser refuses this in wave32.
    fs::write(folder.join("k.mir"), scheduled.replace("implicit $vcc_lo", "implicit $vcc"))
        .unwrap();
    let arguments = format!("-mcpu={target} -run-pass=amdgpu-print-rp -filetype=null k.mir");
    comments::peaks(&run(folder, "llc-22", &arguments).stderr)
}

fn addresses(path: &Path, name: &str) -> Vec<u64> {
    let program = Program::of(&isa_info::read(path).unwrap().objects[0]).unwrap();
    let function = program.functions().iter().find(|it| it.name == name).unwrap();
    program.read(function).unwrap().instructions().map(|it| it.address()).collect()
}

fn check_comments(analysis: &KernelAnalysis, llvm: &Commented, addresses: &[u64], target: &str) {
    let context = format!("{} on {target}", analysis.entry.function);
    assert_eq!(addresses.len(), llvm.instructions.len(), "{context}");

    let mut headers: Vec<_> = analysis.loops.iter().map(|it| (it.site.address, it.depth)).collect();
    headers.sort_unstable();
    let expected = llvm.headers.iter().map(|&(index, depth)| (addresses[index], depth));
    assert_eq!(headers, expected.collect::<Vec<_>>(), "{context}");
    for depth in 1..5 {
        let found = analysis.loops.iter().filter(|it| it.depth == depth).map(|it| it.instructions);
        let most = llvm.instructions.iter().filter(|it| it.loop_depth >= depth).count();
        let either =
            llvm.second_jumps.iter().filter(|&&it| llvm.instructions[it].loop_depth >= depth);
        assert!(
            (most - either.count()..=most).contains(&(found.sum::<u32>() as usize)),
            "{context}"
        );
    }

    let found =
        analysis.spills.iter().filter(|it| it.registers == SpilledRegisters::Vgpr && it.confirmed);
    let found = found
        .map(|it| (it.site.address, Remark { loop_depth: it.loop_depth, spill: Some(it.reload) }));
    let expected = addresses.iter().copied().zip(llvm.instructions.iter().copied());
    let expected = expected.filter(|(_, remark)| remark.spill.is_some());
    let (found, expected): (BTreeSet<_>, BTreeSet<_>) = (found.collect(), expected.collect());
    let is_decided = |address| llvm.undecided.iter().all(|&index| addresses[index] != address);
    let wrong: Vec<_> =
        found.symmetric_difference(&expected).filter(|it| is_decided(it.0)).collect();
    assert!(wrong.is_empty(), "{context}: {wrong:x?}");
}

fn check_lines<'a>(folder: &Path, analyses: impl Iterator<Item = &'a KernelAnalysis>) {
    let mut sites = Vec::new();
    for analysis in analyses {
        sites.extend(analysis.spills.iter().map(|it| &it.site));
        let values = &analysis.pressure.as_ref().unwrap().values;
        sites.extend(values.iter().flat_map(|it| it.written.iter().chain(&it.next_read)));
    }
    let addresses = crate::support::words(sites.iter().map(|site| site.address));
    let output =
        run(folder, "llvm-symbolizer-22", &format!("--output-style=JSON -e k.co {addresses}"));
    let output = output.json();
    assert_eq!(output.as_array().unwrap().len(), sites.len());
    for (site, symbolized) in sites.iter().zip(output.as_array().unwrap()) {
        let frames = symbolized["Symbol"].as_array().unwrap();
        let frames = frames
            .iter()
            .map(|it| (it["FileName"].as_str().unwrap(), it["Line"].as_u64().unwrap()));
        let mut expected: Vec<_> = frames.collect();
        let has_line = expected[0].1 != 0;
        expected.retain(|&(_, line)| has_line && line != 0);
        let found = site.source.iter().flatten().map(|it| (&*it.file, it.line.into()));
        assert_eq!(found.collect::<Vec<_>>(), expected, "{:#x}", site.address);
    }
}

#[test]
fn no_peak_of_the_corpus_exceeds_its_kernels_count() {
    for set in ["aiter", "cupy7", "jax", "llama", "mojo", "rocrand", "rocsparse", "snowllm"] {
        let (mut kernels, mut too_high) = (0, Vec::new());
        let summary =
            Scanner::new().stream([crate::corpus(set)], peaks_above_count, |(all, names)| {
                kernels += all;
                too_high.extend(names);
                ControlFlow::Continue(())
            });
        assert!(kernels > 0 && summary.problems.is_empty(), "{set}");
        assert!(too_high.is_empty(), "{set}: {} of {kernels}: {too_high:#?}", too_high.len());
    }
}

/// The number of kernels, and those whose peak is unknown or too high.
fn peaks_above_count(object: Object) -> (usize, Vec<String>) {
    let program = Program::of(&object).unwrap();
    let (mut analyzer, mut names) = (Analyzer::new(&program), Vec::new());
    for kernel in &object.code.kernels {
        let mut analysis = analyzer.survey(kernel).unwrap();
        analyzer.add_pressure(&mut analysis).unwrap();
        // Hand-written metadata can state too few, and the hardware goes by the descriptor.
        let (peak, count) = (analysis.peak_vgprs, kernel.vgpr_count.min(kernel.allocated_vgprs));
        if peak.is_none() || peak > count {
            names.push(format!("{} on {}: {peak:?} of {count:?}", kernel.name, object.code.target));
        }
    }
    (object.code.kernels.len(), names)
}
