//! Whether the real chip has the instructions of the code that an override picks.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

use crate::code_object::demangle;
use crate::container::{Code, Header};
use crate::isa::Processor;
use crate::loader::{Destination, Match};
use crate::scan::{Location, Object};
use crate::text::{count, first_few};

/// Kernels' names in a message are cut to this.
const NAME_WIDTH: usize = 60;

/// An instruction that the real chip would not run as it was meant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WrongInstruction {
    /// Its name in the code; for a dual instruction, both with ` :: ` between them.
    pub mnemonic: String,
    /// What becomes of it.
    pub problem: InstructionProblem,
    /// For `other_instruction`, what the chip takes it for.
    pub read_as: Option<&'static str>,
    /// How often it is in the code.
    pub occurrences: u64,
    /// The mangled name of the first kernel that runs it.
    pub first_kernel: Arc<str>,
    /// Whether the chip has an instruction of this name.
    #[serde(skip)]
    pub(super) has_other_form: bool,
}

/// What becomes of an instruction on the real chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InstructionProblem {
    /// The chip does not have it.
    Missing,
    /// The chip takes its bits for another instruction.
    OtherInstruction,
    /// Its operands or modifiers mean something else.
    OtherOperands,
    /// FP8 and BF8 are other number formats.
    OtherNumberFormat,
}

/// What the instructions of some code come to on one chip. The default is that all are right.
#[derive(Clone, Debug, Default)]
pub(super) struct InstructionCheck {
    wrong: BTreeMap<(String, InstructionProblem, Option<&'static str>), WrongInstruction>,
    /// The mangled names of the kernels that run a wrong instruction.
    pub kernels: BTreeSet<Arc<str>>,
    /// Why some of the code could not be checked.
    pub gap: Option<String>,
}

impl InstructionCheck {
    pub fn unchecked(why: impl ToString) -> Self {
        Self { gap: Some(why.to_string()), ..Self::default() }
    }

    /// The answer for all code of `own`, where it takes no decoding.
    fn without_decoding(own: &Processor, chip: &Processor) -> Option<Self> {
        if chip.has_instructions_of(own) {
            return Some(Self::default());
        }
        let unknown = [chip, own].into_iter().find(|it| it.instruction_set.is_none());
        match unknown {
            Some(it) => Some(Self::unchecked(format!("the instructions of {it} are unknown"))),
            None if cfg!(feature = "code") => None,
            None => Some(Self::unchecked("isa-info was built without its feature `code`")),
        }
    }

    pub fn add(&mut self, wrong: &WrongInstruction) {
        let key = (wrong.mnemonic.clone(), wrong.problem, wrong.read_as);
        let total =
            self.wrong.entry(key).or_insert(WrongInstruction { occurrences: 0, ..wrong.clone() });
        total.occurrences += wrong.occurrences;
    }

    fn merge(&mut self, other: &Self) {
        other.wrong.values().for_each(|wrong| self.add(wrong));
        self.kernels.extend(other.kernels.iter().cloned());
        self.gap = self.gap.take().or_else(|| other.gap.clone());
    }

    pub fn is_safe(&self) -> bool {
        self.wrong.is_empty() && self.gap.is_none()
    }

    /// The commonest first.
    pub fn wrong_instructions(&self) -> Vec<WrongInstruction> {
        let mut all: Vec<_> = self.wrong.values().cloned().collect();
        all.sort_by_key(|wrong| std::cmp::Reverse(wrong.occurrences));
        all
    }

    /// What `chip` would get wrong, if anything: `gfx1100 lacks s_mul_f32`.
    pub fn instructions_text(&self, chip: impl std::fmt::Display) -> Option<String> {
        use InstructionProblem::{Missing, OtherInstruction, OtherNumberFormat, OtherOperands};
        let all = self.wrong_instructions();
        let mut parts = Vec::new();
        for (problem, verb) in [
            (Missing, "lacks"),
            (OtherInstruction, "takes"),
            (OtherOperands, "reads other operands for"),
            (OtherNumberFormat, "has another FP8 format in"),
        ] {
            let name = |wrong: &WrongInstruction| match wrong.read_as {
                Some(other) => format!("{} for {other}", wrong.mnemonic),
                None if problem == Missing && wrong.has_other_form => {
                    format!("this form of {}", wrong.mnemonic)
                }
                None => wrong.mnemonic.clone(),
            };
            let names: Vec<_> = all.iter().filter(|it| it.problem == problem).map(name).collect();
            if !names.is_empty() {
                parts.push(format!("{verb} {}", first_few(&names, "instruction")));
            }
        }
        (!parts.is_empty()).then(|| format!("{chip} {}", parts.join("; it ")))
    }

    /// `2 kernels would go wrong: gemm<float>, scale`.
    pub fn kernels_text(&self) -> String {
        /// Template instances have long names.
        const NAMED: usize = 3;
        let names = self
            .kernels
            .iter()
            .take(NAMED)
            .map(|it| demangle(it).shortened(NAME_WIDTH).to_string());
        let more = if self.kernels.len() > NAMED { ", ..." } else { "" };
        let kernels = count(self.kernels.len(), "kernel");
        format!("{kernels} would go wrong: {}{more}", Vec::from_iter(names).join(", "))
    }
}

/// The checks that took decoding, by code object and chip.
#[derive(Default)]
pub(super) struct InstructionChecks(HashMap<(Location, &'static Processor), Arc<InstructionCheck>>);

impl InstructionChecks {
    /// Decodes `object` once for each instruction set among `chips` that may not have all it uses.
    pub fn of(object: &Object, chips: impl IntoIterator<Item = &'static Processor>) -> Self {
        let mut checks = Self::default();
        let Some(own) = object.code.target.processor() else { return checks };
        let mut by_set = HashMap::new();
        for chip in chips.into_iter().filter(|chip| needs_decoding(own, chip)) {
            let check = by_set
                .entry(chip.instruction_set)
                .or_insert_with(|| Arc::new(decode(object, chip)));
            checks.0.insert((object.location.clone(), chip), Arc::clone(check));
        }
        checks
    }

    /// For input that can be read only once: on every chip that may come to run `object`.
    pub fn of_any_use(object: &Object, destinations: &[Destination]) -> Self {
        let own = object.code.target.processor();
        Self::of(object, destinations.iter().filter_map(|to| to.may_run(own?)))
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The code objects among `picked` that have yet to be decoded for `chip`.
    pub fn undecoded<'a>(
        &self,
        chip: &'static Processor,
        picked: &[(Match, &'a Header)],
    ) -> impl Iterator<Item = &'a Header> {
        machine_code(picked)
            .filter(move |(entry, own)| {
                needs_decoding(own, chip) && !self.0.contains_key(&(entry.location.clone(), chip))
            })
            .map(|(entry, _)| entry)
    }

    /// The check on `chip` of all that was picked.
    pub fn on(&self, chip: &'static Processor, picked: &[(Match, &Header)]) -> InstructionCheck {
        let mut total = InstructionCheck::default();
        for (entry, own) in machine_code(picked) {
            if let Some(check) = InstructionCheck::without_decoding(own, chip) {
                total.merge(&check);
            } else if let Some(check) = self.0.get(&(entry.location.clone(), chip)) {
                total.merge(check);
            } else {
                total.merge(&InstructionCheck::unchecked("some of it could not be read"));
            }
        }
        total
    }
}

fn needs_decoding(own: &Processor, chip: &Processor) -> bool {
    InstructionCheck::without_decoding(own, chip).is_none()
}

/// The entries that hold machine code, each with its processor. SPIR-V is compiled at load.
fn machine_code<'a>(
    picked: &[(Match, &'a Header)],
) -> impl Iterator<Item = (&'a Header, &'static Processor)> {
    let is_machine_code = |entry: &&Header| matches!(entry.code, Code::Machine { .. });
    let entries = picked.iter().map(|&(_, entry)| entry).filter(is_machine_code);
    entries.filter_map(|entry| Some((entry, entry.target?.processor)))
}

#[cfg(feature = "code")]
use super::decoding::decode;

#[cfg(not(feature = "code"))]
fn decode(_: &Object, _: &Processor) -> InstructionCheck {
    unreachable!("nothing needs decoding without the decoder")
}
