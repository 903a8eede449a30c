//! Whole functions, against what llc and llvm-objdump print for them.

use std::path::Path;
use std::process::Command;

use isa_info::instruction::{Instruction, TextKind};
use object::{Object, ObjectSection};

use super::llvm::{TRIPLE, features, run};
use super::samples::{Random, Target};

/// Loops, calls, division, doubles, atomics, LDS and scratch.
const SOURCE: &str = r"
    __attribute__((noinline)) double shape(double x, long n) { return x / n + __builtin_sqrt(x); }

    kernel void mixed(global float *out, global const double *in, global int *count, constant uchar *table,
                      local short *tile, int n, long wide) {
        int id = __builtin_amdgcn_workitem_id_x();
        float own[40];
        for (int i = 0; i < 40; i++) own[i] = in[i * id] * 1.7f + table[i + n];
        tile[id] = own[id % 40] / own[n % 40];
        __builtin_amdgcn_s_barrier();
        for (int i = 0; i < n; i++) {
            if (tile[i] > id) out[i] = shape(in[i], wide / (i + 1));
            else __sync_fetch_and_add(count + tile[i + 1], (id << 3) ^ 0x12345);
        }
        float4 four = ((global float4 *)out)[id];
        ((global float4 *)out)[id + 1] = __builtin_elementwise_fma(four, four.wzyx, -four) * (float)(ulong)wide;
    }";

fn succeeds(command: &mut Command, input: &str) -> String {
    let output = run(command, input);
    assert!(output.succeeded, "{command:?}: {}", output.stderr);
    output.stdout
}

fn decode_object(target: Target, path: &Path) -> Vec<Instruction> {
    let bytes = std::fs::read(path).unwrap();
    let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(&*bytes).unwrap();
    target.decoder(file.section_by_name(".text").unwrap().data().unwrap()).collect()
}

/// LLVM has no disassembler for these, but its compiler prints what it encodes.
#[test]
fn gfx6_and_gfx7_read_as_the_compiler_prints_them() {
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("mixed.o");
    for target in ["gfx600", "gfx700"].map(Target::named) {
        for level in ["-O0", "-O2"] {
            let clang = || {
                let mut command = Command::new("clang-22");
                command.args([
                    "-x",
                    "cl",
                    "-",
                    "-nogpulib",
                    "-target",
                    "amdgcn-mesa-mesa3d",
                    level,
                ]);
                command.arg(format!("-mcpu={}", target.processor));
                command
            };
            let listing = succeeds(clang().args(["-S", "-o", "-"]), SOURCE);
            succeeds(clang().args(["-c", "-o"]).arg(&object), SOURCE);

            let lines = listing.lines().filter_map(|line| line.strip_prefix('\t'));
            let lines = lines.map(|line| line.split(';').next().unwrap().trim());
            let expected: Vec<_> = lines
                .filter(|line| line.starts_with(char::is_alphabetic) && !line.contains('='))
                .collect();
            assert!(expected.len() > 300, "{listing}");

            // Between the functions lie padding and the kernel's header.
            let mut decoded = decode_object(target, &object).into_iter();
            let mut skipped = 0;
            for line in &expected {
                let position = decoded.position(|instruction| reads_as(&instruction, line));
                skipped +=
                    position.unwrap_or_else(|| panic!("{} lacks `{line}`", target.processor));
            }
            assert!(skipped <= 2 * 64, "{skipped} words are not in the listing");
        }
    }
}

/// The listing has labels and symbols where the object has numbers.
fn reads_as(instruction: &Instruction, line: &str) -> bool {
    let mut pieces = Vec::new();
    instruction.write_styled(&mut |kind, text: &str| pieces.push((kind, text.to_string())));
    let symbolic = line.contains(".LBB") || line.contains("@");
    let start: String = match pieces.split_last() {
        Some(((TextKind::BranchTarget(_) | TextKind::Number, _), rest)) if symbolic => {
            rest.iter().map(|(_, text)| &text[..]).collect()
        }
        _ => return instruction.to_string() == line,
    };
    line.starts_with(&start)
}

#[test]
fn high_vgprs_read_as_in_llvm_objdump() {
    let target = Target::named("gfx1250");
    let mut random = Random(3);
    let mut code = Vec::new();
    for example in target.examples() {
        let set_vgpr_msb = 0xbf86_0000 | random.below(256) as u32;
        code.extend([&set_vgpr_msb.to_le_bytes(), &example.bytes[..]].concat());
    }

    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("high.o");
    let source: String = code.iter().map(|byte| format!(".byte {byte}\n")).collect();
    let mut assembler = Command::new("llvm-mc-22");
    assembler
        .args(["-triple", TRIPLE, "-mcpu", target.processor, "-filetype=obj", "-o"])
        .arg(&object);
    succeeds(&mut assembler, &source);
    let mut objdump = Command::new("llvm-objdump-22");
    objdump.args(["-d", "-z"]).arg(format!("--mattr={}", features(target))).arg(&object);
    let listing = succeeds(&mut objdump, "");

    let theirs: Vec<_> =
        listing.lines().filter_map(|line| Some(line.rsplit_once("// ")?.0.trim())).collect();
    let ours: Vec<_> = target.decoder(&code).map(|instruction| instruction.to_string()).collect();
    assert!(ours.iter().filter(|text| text.contains("/*v")).count() > 1000);
    assert_eq!(ours.len(), theirs.len());
    let wrong: Vec<_> = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).collect();
    assert!(wrong.is_empty(), "{} differ: {:#?}", wrong.len(), &wrong[..wrong.len().min(20)]);
}
