//! Times the decoder beside llvm-objdump 22, one core against one, on code that is in memory.
//!
//! `cargo bench --bench decoder -- PATH...`, where each path is a library or a folder.

#[allow(dead_code, reason = "the benchmark needs only the code")]
#[path = "../tests/oracle/decoder/code_objects.rs"]
mod code_objects;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use code_objects::CodeObject;
use isa_info::instruction::{Decoder, InstructionSet, Opcode, TextBuffer};

/// About how much of a path's code is timed.
const SAMPLE_BYTES: usize = 24 << 20;
const RUNS: usize = 5;

type Job = fn(Decoder) -> usize;

const JOBS: [(&str, Job); 5] = [
    ("opcodes", opcodes),
    ("operands", operands),
    ("registers", registers),
    ("text", text),
    ("styled text", styled_text),
];

fn main() {
    let paths: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if paths.is_empty() {
        return eprintln!("decoder: no path was given, so there is nothing to time");
    }
    println!(
        "| input | work | ns an instruction | times llvm-objdump |\n| --- | --- | --- | --- |"
    );
    for path in paths.iter().map(Path::new) {
        let objects = sample(path);
        let instructions: usize = objects.iter().map(|object| decoder(object).count()).sum();
        let peer = llvm_objdump(&objects);
        let row = |work: &str, time: Duration| {
            let each = time.as_secs_f64() * 1e9 / instructions as f64;
            let name = path.file_name().unwrap_or_default().display();
            println!("| {name} | {work} | {each:.1} | {:.0} |", peer.div_duration_f64(time));
        };
        row("llvm-objdump -d", peer);
        for (name, job) in JOBS {
            let run = || objects.iter().map(|object| job(decoder(object))).sum::<usize>();
            row(name, (0..RUNS).map(|_| timed(run)).min().expect("a run"));
        }
    }
}

/// Code objects from all over the path.
fn sample(path: &Path) -> Vec<CodeObject> {
    let mut objects = Vec::new();
    code_objects::for_each(path, |object| {
        objects.extend(InstructionSet::of(object.processor).map(|_| object));
    });
    assert!(!objects.is_empty(), "{} has no code", path.display());
    let bytes: usize = objects.iter().map(|object| object.code().len()).sum();
    objects.into_iter().step_by(bytes.div_ceil(SAMPLE_BYTES)).collect()
}

fn decoder(object: &CodeObject) -> Decoder<'_> {
    let set = InstructionSet::of(object.processor).expect("the sample has only known processors");
    Decoder::new(set, object.processor.default_wave_size(), 0, object.code())
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

/// One run for each processor, since llvm-objdump reads all its files as the first one's.
fn llvm_objdump(objects: &[CodeObject]) -> Duration {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for (index, object) in objects.iter().enumerate() {
        let path = folder.path().join(index.to_string());
        std::fs::write(&path, &object.bytes).expect("room for a copy");
        files.entry(object.processor).or_default().push(path);
    }
    let run = |files| {
        let status =
            Command::new("llvm-objdump-22").arg("-d").args(files).stdout(Stdio::null()).status();
        assert!(status.expect("llvm-objdump-22").success());
    };
    timed(|| files.into_values().for_each(run))
}

/// As a search for some instructions does.
fn opcodes(decoder: Decoder) -> usize {
    let is_wanted = black_box(&[false; Opcode::COUNT]);
    decoder.filter(|each| each.opcodes().any(|opcode| is_wanted[opcode.index()])).count()
}

fn operands(decoder: Decoder) -> usize {
    decoder.map(|each| each.operands().map(black_box).count()).sum()
}

fn registers(decoder: Decoder) -> usize {
    decoder.map(|each| each.registers().map(black_box).count()).sum()
}

/// As a listing does, but for writing it out.
fn text(decoder: Decoder) -> usize {
    let (mut listing, mut used) = ([0; 16384], 0);
    for instruction in decoder {
        if listing.len() - used < size_of::<TextBuffer>() {
            black_box(&listing);
            used = 0;
        }
        used += instruction.write_text(listing[used..].first_chunk_mut().expect("room"));
        listing[used] = b'\n';
        used += 1;
    }
    used
}

fn styled_text(decoder: Decoder) -> usize {
    let mut line = String::new();
    for instruction in decoder {
        line.clear();
        instruction.write_styled(&mut |_, piece: &str| line += piece);
        black_box(&line);
    }
    line.len()
}
