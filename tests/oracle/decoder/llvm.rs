//! LLVM 22's disassembler and assembler, for many instructions at once.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use isa_info::isa;

use super::samples::{Target, from_hex};

pub const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// The generator's window on LLVM. Unlike llvm-mc, it outlives the words on which LLVM crashes.
static PROBE: LazyLock<PathBuf> = LazyLock::new(|| {
    let flags = run(Command::new("llvm-config-22").args(["--cxxflags", "--ldflags", "--libs"]), "");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tools/instructions/probe.cpp");
    let program =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("probe-{}", std::process::id()));
    let mut compiler = Command::new("clang++-22");
    compiler.arg("-O1").arg(source).args(flags.stdout.split_whitespace()).arg("-o").arg(&program);
    let compiled = run(&mut compiler, "");
    assert!(compiled.succeeded, "{}", compiled.stderr);
    let shared = program.with_file_name("probe");
    std::fs::rename(program, &shared).unwrap();
    shared
});

pub struct Output {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, input: &str) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    std::io::Seek::rewind(&mut file).unwrap();
    let output =
        command.stdin(file).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        succeeded: output.status.success(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn features(target: Target) -> String {
    // Without it, LLVM refuses 16-bit instructions that its own compiler emits.
    let true16 = if generation(target) >= 11 { ",+real-true16" } else { "" };
    format!("+wavefrontsize{}{true16}", target.wave_size.lanes())
}

pub fn generation(target: Target) -> u32 {
    isa::by_name(target.processor).unwrap().version.major
}

#[derive(Debug, PartialEq)]
pub enum Answer<'a> {
    Instruction { length: usize, text: &'a str },
    Refused,
    Crashed,
}

/// Calls `check` with each of `codes` and what LLVM makes of its first instruction.
pub fn disassemble<C: AsRef<[u8]> + Sync>(
    target: Target,
    codes: &[C],
    mut check: impl FnMut(&C, Answer),
) {
    let mut command = Command::new(&*PROBE);
    command
        .arg(target.processor)
        .arg(features(target))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut probe = command.spawn().unwrap();
    let mut questions = BufWriter::new(probe.stdin.take().unwrap());
    let mut answers = BufReader::new(probe.stdout.take().unwrap()).lines();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for code in codes {
                let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
                let hex: Vec<_> = code
                    .as_ref()
                    .iter()
                    .flat_map(|byte| [digit(byte >> 4), digit(byte & 15)])
                    .collect();
                // It fails only if the probe has died, which the reader reports.
                drop(questions.write_all(&[b"decode ", &hex[..], b"\n"].concat()));
            }
        });
        for code in codes {
            let line = answers.next().expect("the probe answers").unwrap();
            let answer = match line.split('\t').collect::<Vec<_>>()[..] {
                [bytes, _, _, text] => Answer::Instruction { length: bytes.len() / 2, text },
                ["refused"] => Answer::Refused,
                _ => Answer::Crashed,
            };
            check(code, answer);
        }
    });
    assert!(probe.wait().unwrap().success());
}

/// For each line, its bytes or the assembler's error.
pub fn assemble(target: Target, lines: &[&str]) -> Vec<Result<Vec<u8>, String>> {
    let mut command = Command::new("llvm-mc-22");
    command.args(["-triple", TRIPLE, "-mcpu", target.processor, "-show-encoding"]);
    let output = run(command.arg("-mattr").arg(features(target)), &lines.join("\n"));

    let mut errors = vec![None; lines.len()];
    for line in output.stderr.lines().rev() {
        if let ["<stdin>", number, _, " error", message] =
            line.splitn(5, ':').collect::<Vec<_>>()[..]
        {
            errors[number.parse::<usize>().unwrap() - 1] = Some(message.trim().to_string());
        }
    }
    let mut encodings = output.stdout.lines().filter_map(|line| line.split_once("encoding: ["));
    let mut next_encoding = || {
        let (_, list) =
            encodings.next().unwrap_or_else(|| panic!("llvm-mc gave up: {}", output.stderr));
        from_hex(&list.replace("0x", "").replace([',', ']'], ""))
    };
    errors.into_iter().map(|error| error.map_or_else(|| Ok(next_encoding()), Err)).collect()
}
