//! Which processors have the instructions that some patterns name.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::renames::Renames;
use super::{InstructionSet, MatrixOperation, Opcode};
use crate::isa::{self, ElementType, Processor, serialize_names};
use crate::text::{join, listed};

const MAX_SUGGESTIONS: usize = 4;

/// The instructions that some patterns name, on some processors.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct InstructionList {
    /// In the order of their mnemonics.
    pub(crate) instructions: Vec<InstructionRecord>,
    /// The processors that were searched: the targets, or else all that have a table.
    #[serde(serialize_with = "serialize_names")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub(crate) processors: Vec<&'static Processor>,
    /// Those that could not be searched, since their instructions are unknown.
    #[serde(serialize_with = "serialize_names")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub(crate) unknown_on: Vec<&'static Processor>,
    /// The patterns that name no instruction of the searched processors.
    pub(crate) unmatched: Vec<String>,
}

/// One instruction, in all its encodings.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct InstructionRecord {
    /// Its name, without `_e32` or `_e64`.
    pub mnemonic: &'static str,
    /// The processors that have it under this name.
    #[serde(serialize_with = "serialize_names")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub processors: Vec<&'static Processor>,
    /// What the other processors that have it call it.
    pub other_names: Vec<OtherName>,
    /// The processors that have it under no name.
    #[serde(serialize_with = "serialize_names")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub missing_on: Vec<&'static Processor>,
    /// One for each encoding, and more where processors differ.
    pub forms: Vec<InstructionForm>,
}

/// An instruction's name on other processors.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct OtherName {
    /// The name.
    pub mnemonic: &'static str,
    /// The processors that use it.
    #[serde(serialize_with = "serialize_names")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub processors: Vec<&'static Processor>,
}

/// An instruction in one encoding, on the processors where all of this is the same.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct InstructionForm {
    /// The processors.
    #[serde(serialize_with = "serialize_names")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub processors: Vec<&'static Processor>,
    /// The layout of its bits, such as `VOP3`.
    pub encoding: &'static str,
    /// The kind of work, such as `matrix` or `vector-memory`.
    pub kind: &'static str,
    /// Each operand's field and what it can be, in the default wave size.
    pub operands: &'static str,
    /// The modifiers that it takes.
    pub modifiers: Vec<&'static str>,
    /// `fp8-fnuz` or `fp8-ocp`, if it takes or gives FP8 or BF8.
    pub fp8_format: Option<&'static str>,
    /// What it computes, if it is a matrix instruction.
    pub matrix: Option<MatrixForm>,
}

/// What a matrix instruction computes, and how fast.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct MatrixForm {
    #[serde(flatten)]
    pub operation: MatrixOperation,
    /// The multiplications and additions in each clock of a CU that runs nothing else.
    pub operations_per_cu_clock: Option<u32>,
    /// The cycles when modifiers make both inputs FP6 or FP4.
    pub narrow_cycles: Option<u32>,
    /// The operations per CU and clock in that case.
    pub narrow_operations_per_cu_clock: Option<u32>,
}

impl InstructionList {
    /// Searches `targets`, or every processor if there are none. A pattern is a mnemonic, an old
    /// spelling or a glob, or several with commas or spaces between them.
    pub fn search(patterns: &[String], targets: &[&'static Processor]) -> Self {
        let mut asked: Vec<&'static Processor> = Vec::new();
        for target in targets {
            if !asked.contains(target) {
                asked.push(target);
            }
        }
        if asked.is_empty() {
            asked.extend(isa::processors());
        }
        let (mut searched, mut unknown_on) = (Vec::new(), Vec::new());
        for processor in asked {
            match InstructionSet::of(processor) {
                Some(set) => searched.push((processor, set)),
                None => unknown_on.push(processor),
            }
        }

        let sets: Vec<_> = InstructionSet::all()
            .filter(|set| searched.iter().any(|(_, its)| its == set))
            .collect();
        let renames = Renames::new();
        let (mut opcodes, mut unmatched) = (BTreeSet::new(), Vec::new());
        for pattern in words(patterns) {
            let found = named_by(pattern, &sets, &renames);
            if found.is_empty() {
                unmatched.push(pattern.to_string());
            }
            opcodes.extend(found);
        }

        let opcodes = Vec::from_iter(opcodes);
        let by_mnemonic = opcodes.chunk_by(|one, next| one.mnemonic() == next.mnemonic());
        Self {
            instructions: by_mnemonic.map(|same| record(same, &searched, &renames)).collect(),
            processors: searched.iter().map(|&(processor, _)| processor).collect(),
            unknown_on,
            unmatched,
        }
    }

    /// For each pattern that matched nothing, a message with who has it or what comes close.
    pub(crate) fn misses(&self, name_list: fn(&[&'static Processor]) -> String) -> Vec<String> {
        let every_set: Vec<_> = InstructionSet::all().collect();
        let message = |pattern: &String| {
            let found = InstructionSet::find_in(&every_set, pattern);
            let has_one = |processor: &&Processor| {
                InstructionSet::of(processor)
                    .is_some_and(|set| found.iter().any(|&it| set.contains(it)))
            };
            let owners: Vec<_> = isa::processors().iter().filter(has_one).collect();
            if !owners.is_empty() {
                let (targets, owners) = (join(&self.processors, ", "), name_list(&owners));
                return format!("{pattern} is not on {targets}, only on {owners}");
            }
            no_such_instruction(pattern, &every_set)
        };
        self.unmatched.iter().map(message).collect()
    }
}

pub(super) fn no_such_instruction(pattern: &str, every_set: &[InstructionSet]) -> String {
    match listed(suggestions(pattern, every_set), "or") {
        close if close.is_empty() => format!("no instruction is called {pattern:?}"),
        close => format!("no instruction is called {pattern:?}; did you mean {close}?"),
    }
}

pub(super) fn words(patterns: &[String]) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let words = patterns.iter().flat_map(move |pattern| pattern.split(is_separator));
    words.map(isa::unquoted).filter(|word| !word.is_empty())
}

/// The instructions of `sets` that `pattern` names. If there are none, or if it is a glob, also what
/// `sets` have in place of those that it names only elsewhere.
pub(super) fn named_by(pattern: &str, sets: &[InstructionSet], renames: &Renames) -> Vec<Opcode> {
    let mut found = InstructionSet::find_in(sets, pattern);
    if !found.is_empty() && !pattern.contains(['*', '?']) {
        return found;
    }
    let here: BTreeSet<_> = found.iter().map(|opcode| opcode.mnemonic()).collect();
    let anywhere = InstructionSet::find_in(&Vec::from_iter(InstructionSet::all()), pattern);
    for opcode in anywhere.into_iter().filter(|opcode| !here.contains(opcode.mnemonic())) {
        for &set in sets {
            found.extend(renames.on(set, opcode).into_iter().flat_map(|name| set.find(name)));
        }
    }
    found
}

/// A glob for the mnemonics that hold `pattern`, or else the nearest mnemonics.
fn suggestions(pattern: &str, every_set: &[InstructionSet]) -> Vec<String> {
    let pattern = pattern.to_ascii_lowercase();
    let stem = pattern.trim_matches('*');
    for glob in [format!("{stem}*"), format!("*{stem}*")] {
        if !InstructionSet::find_in(every_set, &glob).is_empty() {
            return vec![format!("'{glob}'")];
        }
    }
    let mut by_distance = BTreeMap::<_, BTreeSet<_>>::new();
    for mnemonic in Opcode::all().map(Opcode::mnemonic) {
        if mnemonic.len().abs_diff(pattern.len()) <= 2 {
            by_distance
                .entry(strsim::osa_distance(&pattern, mnemonic))
                .or_default()
                .insert(mnemonic);
        }
    }
    let nearest = by_distance.range(..=2).next().into_iter().flat_map(|(_, mnemonics)| mnemonics);
    nearest.take(MAX_SUGGESTIONS).map(ToString::to_string).collect()
}

/// The record for the opcodes of one mnemonic.
fn record(
    opcodes: &[Opcode],
    searched: &[(&'static Processor, InstructionSet)],
    renames: &Renames,
) -> InstructionRecord {
    let mnemonic = opcodes[0].mnemonic();
    let mut record = InstructionRecord {
        mnemonic,
        processors: Vec::new(),
        other_names: Vec::new(),
        missing_on: Vec::new(),
        forms: Vec::new(),
    };
    for &(processor, set) in searched {
        if opcodes.iter().any(|&opcode| set.contains(opcode)) {
            record.processors.push(processor);
            continue;
        }
        match renames.on(set, nearest(opcodes, set)) {
            None => record.missing_on.push(processor),
            Some(name) => match record.other_names.iter_mut().find(|it| it.mnemonic == name) {
                Some(other) => other.processors.push(processor),
                None => record
                    .other_names
                    .push(OtherName { mnemonic: name, processors: vec![processor] }),
            },
        }
    }
    for &opcode in opcodes {
        let first = record.forms.len();
        for &(processor, _) in searched.iter().filter(|(_, set)| set.contains(opcode)) {
            let format = fp8_format(opcode, processor);
            match record.forms[first..].iter_mut().find(|form| form.fp8_format == format) {
                Some(form) => form.processors.push(processor),
                None => record.forms.push(form(opcode, processor)),
            }
        }
    }
    record
}

/// Of the opcodes of one mnemonic, that of the set which is closest to `set` in age.
fn nearest(opcodes: &[Opcode], set: InstructionSet) -> Opcode {
    let nearest = opcodes.iter().min_by_key(|opcode| set.distance_to(opcode.record().sets));
    *nearest.expect("a mnemonic has an opcode")
}

fn fp8_format(opcode: Opcode, processor: &Processor) -> Option<&'static str> {
    opcode.behaviour().uses_fp8.then(|| processor.fp8_format()).flatten().map(|it| it.name())
}

fn form(opcode: Opcode, processor: &'static Processor) -> InstructionForm {
    let matrix = opcode.record().matrix().map(|record| {
        let narrow = MatrixOperation {
            a: ElementType::Fp4,
            b: ElementType::Fp4,
            cycles: record.narrow_cycles,
            ..record.operation
        };
        MatrixForm {
            operation: record.operation,
            operations_per_cu_clock: record.operation.operations_per_cu_clock(processor),
            narrow_cycles: narrow.cycles,
            narrow_operations_per_cu_clock: narrow.operations_per_cu_clock(processor),
        }
    });
    InstructionForm {
        processors: vec![processor],
        encoding: opcode.encoding().into(),
        kind: opcode.class().into(),
        operands: opcode.operands(),
        modifiers: opcode.modifiers().split_whitespace().collect(),
        fp8_format: fp8_format(opcode, processor),
        matrix,
    }
}
