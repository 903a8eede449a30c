//! What `disasm` and `--uses` print, against llvm-objdump and llvm-symbolizer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::code_objects::{self, CodeObject};
use super::llvm::{features, run};
use super::samples::Target;
use crate::corpus;
use crate::support::{fixtures, isa_info};

/// Each set, and of how many of its code objects one is taken.
const SAMPLES: [(&str, usize); 8] = [
    ("aiter", 97),
    ("cupy7", 13),
    ("jax", 11),
    ("llama", 37),
    ("mojo", 199),
    ("rocrand", 6),
    ("rocsparse", 113),
    ("snowllm", 13),
];

/// Calls `visit` with each `step`th code object under `path`, and a file that holds it.
fn for_some(path: &Path, step: usize, mut visit: impl FnMut(&CodeObject, &str)) {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut seen) = (folder.path().join("k.co"), 0);
    code_objects::for_each(path, |object| {
        if seen % step == 0 {
            std::fs::write(&file, &object.bytes).unwrap();
            visit(&object, file.to_str().unwrap());
        }
        seen += 1;
    });
    assert!(seen > 0, "{}", path.display());
}

fn json_lines(arguments: &[&str]) -> Vec<Value> {
    let run = isa_info(&[arguments, &["--format", "jsonl"]].concat());
    assert!(matches!(run.code, 0 | 3), "{}", run.stderr);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

struct Listed {
    /// The nearest function symbol or label before it.
    symbol: String,
    text: String,
    bytes: u64,
}

/// By address.
fn llvm_objdump(object: &CodeObject, file: &str) -> BTreeMap<u64, Listed> {
    // It does not look at descriptors for the wave size.
    let stated = json_lines(&["kernels", file]).first().map(|kernel| kernel["wave_size"] == 64);
    let wave_size = match stated {
        Some(true) => isa_info::isa::WaveSize::Wave64,
        Some(false) | None => object.processor.default_wave_size(),
    };
    let features = features(Target::new(object.processor, wave_size));
    let output = run(
        Command::new("llvm-objdump-22").args(["-d", "-z", &format!("--mattr={features}"), file]),
        "",
    );
    assert!(output.succeeded, "{}", output.stderr);

    let (mut listed, mut symbol) = (BTreeMap::new(), "");
    for line in output.stdout.lines() {
        if let Some((_, name)) = line.strip_suffix(">:").and_then(|line| line.split_once(" <")) {
            symbol = name;
        } else if let Some((text, comment)) = line.split_once("// ")
            && let Some((address, words)) = comment.split_once(": ")
        {
            let is_word = |word: &&str| u32::from_str_radix(word, 16).is_ok();
            let bytes = 4 * words.split(' ').take_while(is_word).count() as u64;
            let instruction = Listed { symbol: symbol.into(), text: text.trim().into(), bytes };
            listed.insert(u64::from_str_radix(address, 16).unwrap(), instruction);
        }
    }
    listed
}

/// Gives the number of instructions.
fn compare_text(object: &CodeObject, file: &str, set: &str) -> usize {
    let mut theirs = llvm_objdump(object, file);
    let symbols: BTreeMap<_, _> = theirs.iter().map(|(&at, it)| (at, it.symbol.clone())).collect();
    let ours = json_lines(&["disasm", file, "--no-source"]);
    for line in &ours {
        let listed = theirs.remove(&line["address"].as_u64().unwrap());
        let listed = listed.unwrap_or_else(|| panic!("{set}: LLVM has nothing at {line}"));
        assert_eq!(line["bytes"], listed.bytes, "{set}: {line}");
        if line["text"] != listed.text {
            // Where a branch goes to a label, LLVM prints that in place of the offset.
            let (start, _) = line["text"].as_str().unwrap().rsplit_once(' ').unwrap();
            let label = line["branch_target"].as_u64().map(|target| &symbols[&target]);
            assert_eq!(
                label.map(|label| format!("{start} {label}")),
                Some(listed.text),
                "{set}: {line}"
            );
        }
    }
    // The second reads a word of zeros.
    let padding = ["s_nop 0", "v_cndmask_b32_e32 v0, s0, v0, vcc", "s_code_end", "v_illegal"];
    for (address, Listed { text, .. }) in theirs {
        assert!(padding.contains(&&*text), "{set}: `{text}` at {address:#x} is left out");
    }
    ours.len()
}

#[test]
fn json_lines_read_as_in_llvm_objdump() {
    for name in [
        "calls.co",
        "calls-stripped.co",
        "handwritten.co",
        "library.so",
        "wave64-cu-mode.co",
        "generic.co",
    ] {
        for_some(&fixtures().join(name), 1, |object, file| {
            assert!(compare_text(object, file, name) > 0)
        });
    }
    for (set, step) in SAMPLES {
        let mut instructions = 0;
        for_some(&corpus(set), step, |object, file| {
            instructions += compare_text(object, file, set)
        });
        assert!(instructions > 5000, "{set} has {instructions} instructions");
    }
}

#[test]
fn uses_finds_the_kernels_in_which_llvm_objdump_has_the_instruction() {
    let (mut users, mut others) = (0, 0);
    for_some(&corpus("llama"), 61, |object, file| {
        let listed = llvm_objdump(object, file);
        let having = |start: &str| -> BTreeSet<_> {
            listed
                .values()
                .filter(|it| it.text.contains(start))
                .map(|it| it.symbol.clone())
                .collect()
        };
        let names = |options: &[&str]| -> BTreeSet<String> {
            let kernels = json_lines(&[&["kernels", file], options].concat());
            kernels.iter().map(|kernel| kernel["name"].as_str().unwrap().into()).collect()
        };
        let (all, callers) = (names(&[]), having("s_swappc"));
        for start in ["v_mfma", "v_wmma", "s_barrier", "v_exp_f32", "v_dual_mul_f32", "v_fma_f64"] {
            let (ours, theirs) = (names(&["--uses", &format!("{start}*")]), &having(start) & &all);
            assert!(theirs.is_subset(&ours) && (&ours - &theirs).is_subset(&callers), "{start}");
            (users, others) = (users + ours.len(), others + all.len() - ours.len());
        }
    });
    assert!(users > 50 && others > 50, "{users} {others}");
}

#[test]
fn source_lines_are_those_of_llvm_symbolizer() {
    let (mut inlined, mut lineless) = (0, 0);
    let mut compare = |_: &CodeObject, file: &str| {
        let ours: Vec<_> = json_lines(&["disasm", file]).into_iter().step_by(7).collect();
        let addresses: String = ours.iter().map(|line| format!("{}\n", line["address"])).collect();
        let mut symbolizer = Command::new("llvm-symbolizer-22");
        symbolizer.args(["--output-style=JSON", "--functions=none", "--obj", file]);
        let answers = run(&mut symbolizer, &addresses).stdout;
        assert_eq!(answers.lines().count(), ours.len());
        for (line, answer) in ours.iter().zip(answers.lines()) {
            let answer: Value = serde_json::from_str(answer).unwrap();
            let frames = answer["Symbol"].as_array().unwrap();
            let mut expected = Value::Null;
            if frames[0]["Line"] != 0 {
                let frames = frames.iter().filter(|frame| frame["Line"] != 0);
                expected = frames
                    .map(|it| serde_json::json!({"file": it["FileName"], "line": it["Line"]}))
                    .collect();
            }
            assert_eq!(line["source"], expected, "{line}");
            inlined += usize::from(expected.get(2).is_some());
            lineless += usize::from(expected.is_null());
        }
    };
    for_some(&fixtures().join("calls.co"), 1, &mut compare);
    for_some(&corpus("rocsparse"), 163, &mut compare);
    for_some(&corpus("aiter"), 499, &mut compare);
    assert!(inlined > 1000 && lineless > 100, "{inlined} {lineless}");
}
