//! What LLVM's assembly and its pressure printer say.

use std::collections::BTreeMap;

/// Of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remark {
    pub loop_depth: u32,
    /// Whether it is a reload, if it spills or reloads VGPRs.
    pub spill: Option<bool>,
}

#[derive(Debug, Default)]
pub struct Commented {
    pub instructions: Vec<Remark>,
    /// Each loop header's first instruction, and its depth.
    pub headers: Vec<(usize, u32)>,
}

/// Without the padding before loops, each line of the assembly is one instruction of the code.
pub fn without_loop_alignment(assembly: &str) -> String {
    assembly.replace("\t.p2align\t6\n", "")
}

pub fn functions(assembly: &str) -> BTreeMap<String, Commented> {
    let mut all = BTreeMap::new();
    for function in assembly.split("; -- Begin function ").skip(1) {
        let (name, rest) = function.split_once('\n').unwrap();
        all.insert(name.into(), commented(rest.split_once("\t.section").unwrap().0));
    }
    all
}

fn commented(body: &str) -> Commented {
    let (mut function, mut loop_depth) = (Commented::default(), 0);
    // The comment on an `s_clause` is for so many instructions after it.
    let mut clause = (0, None);
    for line in body.lines() {
        let depth = || line.split_once("Depth=").unwrap().1.trim().parse().unwrap();
        if line.starts_with(".LBB") || line.starts_with("; %bb.") {
            loop_depth = 0;
        }
        if line.contains("in Loop: Header=") {
            loop_depth = depth();
        } else if line.contains("Loop Header: Depth=") {
            loop_depth = depth();
            function.headers.push((function.instructions.len(), loop_depth));
        }
        if !line.strip_prefix('\t').is_some_and(|rest| rest.starts_with(char::is_alphabetic)) {
            continue;
        }
        let mut spill = line.contains(" Folded ").then(|| line.contains("Reload"));
        if let Some(rest) = line.strip_prefix("\ts_clause 0x") {
            let length = usize::from_str_radix(rest.split_whitespace().next().unwrap(), 16);
            clause = (length.unwrap() + 1, spill.take());
        } else if clause.0 > 0 {
            (spill, clause.0) = (spill.or(clause.1), clause.0 - 1);
        }
        function.instructions.push(Remark { loop_depth, spill });
    }
    function
}

/// Each function's most VGPRs between two instructions, from `amdgpu-print-rp`.
pub fn peaks(printed: &str) -> BTreeMap<String, u32> {
    let mut all = BTreeMap::new();
    for function in printed.split("\nname: ").skip(1) {
        let (name, rest) = function.split_once('\n').unwrap();
        let vgprs = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [sgprs, vgprs] => sgprs.parse::<u32>().and(vgprs.parse()).ok(),
            _ => None,
        };
        all.insert(name.into(), rest.lines().filter_map(vgprs).max().unwrap());
    }
    all
}
