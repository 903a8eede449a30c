//! What LLVM's assembly and its pressure printer say.

use std::collections::BTreeMap;

/// Of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    /// The jumps that follow a conditional one. LLVM's block has both, though the second may be
    /// reached only on the way out of the loop.
    pub second_jumps: Vec<usize>,
    /// The members of clauses whose comment covers only some of them, and does not say which.
    pub undecided: Vec<usize>,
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
    let (mut clause, mut members, mut bytes_left) = (None, 0..0, 0);
    let mut previous = "";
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
            let first = function.instructions.len() + 1;
            (clause, members) = (spill.take(), first..first + length.unwrap() + 1);
            let stated = line.split_once("; ").and_then(|(_, comment)| comment.split_once("-byte"));
            bytes_left = stated.map_or(0, |(bytes, _)| bytes.parse().unwrap());
        } else if clause.is_some() && members.contains(&function.instructions.len()) {
            spill = clause;
            bytes_left -= bytes_moved(line);
            if bytes_left < 0 {
                function.undecided.extend(members.clone());
            }
        }
        if previous.starts_with("\ts_cbranch") && line.starts_with("\ts_branch") {
            function.second_jumps.push(function.instructions.len());
        }
        previous = line;
        function.instructions.push(Remark { loop_depth, spill });
    }
    function
}

fn bytes_moved(line: &str) -> i32 {
    let mnemonic = line.split_whitespace().next().unwrap();
    let widths = [("x2", 8), ("b64", 8), ("x3", 12), ("b96", 12), ("x4", 16), ("b128", 16)];
    widths.iter().find(|(suffix, _)| mnemonic.ends_with(suffix)).map_or(4, |&(_, bytes)| bytes)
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
