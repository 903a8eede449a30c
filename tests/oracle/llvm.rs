//! Kernels compiled just now, against what LLVM 22 says of them.

use std::fmt::Write;
use std::process::Command;

use isa_info::isa::{self, Agprs, Checked, Processor, WaveSize};
use isa_info::scan::{LaunchOptions, Scanner};

use crate::build::folder;
use crate::reference;
use crate::support::{Run, fixtures, isa_info, isa_info_in, rows};

const KERNELS: usize = 40;

/// Kernels with registers, LDS, sizes and wave limits from a fixed pseudo-random sequence.
fn module(processor: &Processor, mut seed: u32) -> String {
    let mut below = |limit: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) % limit
    };
    let mut ir = String::new();
    for index in 0..KERNELS {
        let size = [64, 96, 128, 192, 256, 512, 1024][below(7) as usize];
        // Within what a group of this size leaves each wave, so that the compiler does not object.
        let most = if size > 256 { 65536 / size } else { 256 };
        let most = most >> below(3);
        let mut registers =
            format!("~{{v{}}},~{{s{}}}", below(most), below(if size > 256 { 70 } else { 90 }));
        if processor.agprs != Agprs::None && size <= 256 && below(2) == 0 {
            write!(registers, ",~{{a{}}}", below(most)).unwrap();
        }
        let lds = below(2) * (below(processor.lds.max_per_workgroup) >> below(4));
        let (least, required) = match below(3) {
            0 => (size, format!("!reqd_work_group_size !{{i32 {size}, i32 1, i32 1}}")),
            _ => (1, String::new()),
        };
        let waves = if size <= 256 && below(6) == 0 {
            format!(r#""amdgpu-waves-per-eu"="1,{}""#, 2 + below(6))
        } else {
            String::new()
        };
        let store = if lds > 0 {
            format!("store volatile i8 0, ptr addrspace(3) @lds{index}")
        } else {
            String::new()
        };
        writeln!(
            ir,
            r#"@lds{index} = internal addrspace(3) global [{} x i8] poison
            define amdgpu_kernel void @k{index}() "amdgpu-flat-work-group-size"="{least},{size}" {waves} {required} {{
              call void asm sideeffect "", "{registers}"()
              {store}
              ret void
            }}"#,
            lds.max(1)
        )
        .unwrap();
    }
    ir
}

#[test]
fn the_code_object_alone_gives_llcs_figure_on_every_processor() {
    let processors: Vec<_> =
        isa::processors().iter().filter(|processor| processor.checked == Checked::Llc22).collect();
    assert_eq!(processors.len(), 53);
    for processor in processors {
        let other_modes = (processor.wave_sizes.len() > 1)
            .then_some(("+wavefrontsize64,+cumode", WaveSize::Wave64));
        for (features, wave_size) in
            [("", processor.default_wave_size())].into_iter().chain(other_modes)
        {
            let tree = folder(&[(
                "k.ll",
                module(processor, u32::from(processor.elf_machine) * wave_size.lanes()).as_bytes(),
            )]);
            let llc = |options: &[&str]| {
                let target = [
                    "-mtriple=amdgcn-amd-amdhsa",
                    &format!("-mcpu={processor}"),
                    &format!("-mattr={features}"),
                    "k.ll",
                ];
                Run::of(Command::new("llc-22").current_dir(&tree).args(target).args(options))
                    .exits(0)
                    .stdout
            };
            let assembly = llc(&["-o", "-"]);
            llc(&["-filetype=obj", "-o", "k.o"]);
            let expected: Vec<_> = assembly
                .lines()
                .filter_map(|line| line.strip_prefix("; Occupancy: "))
                .map(|waves| waves.parse().ok())
                .collect();
            assert_eq!(expected.len(), KERNELS);

            let inventory = Scanner::new().scan([tree.path().join("k.o")]);
            let records: Vec<_> = inventory.records(&LaunchOptions::default()).collect();
            assert_eq!(
                records.iter().map(|record| record.llvm_waves_per_simd).collect::<Vec<_>>(),
                expected,
                "{processor} {features}"
            );
            assert!(records.iter().all(|record| record.processor == Some(processor.name)
                && record.wave_size == Some(wave_size)));
        }
    }
}

#[test]
fn uncompiled_input_is_lowered_on_request() {
    let figures = |file: &str, fields: &[&str]| {
        let run =
            isa_info(&[file, "--compile", "--clang", "/usr/bin/clang-22", "--format", "json"])
                .exits(0)
                .says("clang version 22");
        rows(&run.json()["kernels"], fields)
    };
    let sample = reference("samples/vector_square_gfx908.ll");
    assert_eq!(
        figures(sample.to_str().unwrap(), &["target", "vgpr_count", "waves_per_simd"]),
        ["gfx908 10 10"]
    );
    for file in ["scale.ll", "scale.bc", "scale.s"] {
        assert_eq!(
            figures(file, &["target", "name", "lds_bytes"]),
            ["gfx942 scale 4096"],
            "{file}"
        );
    }
    for file in ["rdc.o", "rdc-new-driver.o", "bundled.s"] {
        assert_eq!(figures(file, &["vgpr_count"]), ["84", "84"], "{file}");
    }
}

#[test]
fn extracted_objects_are_those_that_llvm_unbundles() {
    let tree = folder(&[]);
    let bundle = fixtures().join("compressed-v3.hipfb");
    let options =
        ["--type=o", "--unbundle", "--targets=hipv4-amdgcn-amd-amdhsa--gfx90a", "--output=theirs"];
    Run::of(
        Command::new("clang-offload-bundler-22")
            .current_dir(&tree)
            .args(options)
            .arg("--input")
            .arg(&bundle),
    )
    .exits(0);
    let ours = isa_info(&[
        "extract",
        "compressed-v3.hipfb",
        "--target",
        "gfx90a",
        "-o",
        tree.path().to_str().unwrap(),
    ])
    .exits(0)
    .stdout;
    assert_eq!(
        std::fs::read(ours.trim_end()).unwrap(),
        std::fs::read(tree.path().join("theirs")).unwrap()
    );
}

#[test]
fn the_target_to_compile_for_reaches_every_command() {
    let ir = "target triple = \"amdgcn-amd-amdhsa\"\ndefine amdgpu_kernel void @k() { ret void }\n";
    let tree = folder(&[("k.ll", ir.as_bytes())]);
    for line in ["compat k.ll -d gfx942", "report k.ll -o -", "lint k.ll --require-target gfx942"] {
        let line = format!("{line} --compile --clang clang-22 --target gfx942");
        let mut command = crate::support::command();
        command.env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&tree);
        Run::of(command.args(line.split(' '))).exits(0);
    }
}

#[test]
fn what_was_compiled_on_request_is_refused_only_for_what_no_link_would_mend() {
    let ir = "target triple = \"amdgcn-amd-amdhsa\"\ndeclare void @__ockl_elsewhere()\n\
        define amdgpu_kernel void @k() { call void @__ockl_elsewhere() ret void }\n";
    let assembly = String::from_utf8(crate::build::fixture("scale.s")).unwrap();
    let (bare, _) = assembly.split_once(".amdgpu_metadata").unwrap();
    let tree = folder(&[("k.ll", ir.as_bytes()), ("bare.s", bare.as_bytes())]);
    let compat = |file: &str| {
        let line = format!("compat {file} -d gfx942 --compile --clang clang-22 --target gfx942");
        let mut command = crate::support::command();
        command.env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&tree);
        Run::of(command.args(line.split(' ')))
    };
    compat("k.ll").exits(0).prints("loads");
    compat("bare.s").exits(1).prints("no metadata note");
}

#[test]
fn gfx1250_counts_user_sgprs_in_six_bits() {
    let source = b".text\n.globl k\n.type k,@function\nk: s_endpgm\n.rodata\n.p2align 6\n\
        .amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 32\n\
        .amdhsa_user_sgpr_count 32\n.end_amdhsa_kernel\n";
    let tree = folder(&[("k.s", source)]);
    let arguments = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1250", "-c", "k.s"];
    Run::of(Command::new("clang-22").args(arguments).current_dir(&tree)).exits(0);
    isa_info_in(&tree, &["inspect", "k.o"]).exits(0).prints("32 user SGPRs");
}
