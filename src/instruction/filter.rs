//! Patterns that pick instructions out of code.

use std::sync::{Arc, OnceLock};

use super::renames::Renames;
use super::search::{named_by, no_such_instruction, words};
use super::{Instruction, InstructionSet, Modifier, Opcode};

/// A pattern names no instruction of any processor.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct UnknownInstruction {
    message: String,
}

/// The instructions that some patterns name.
#[derive(Clone, Debug, Default)]
pub(crate) struct InstructionFilter {
    pub patterns: Vec<String>,
    /// For each set, once it is asked for.
    matchers: Arc<[(InstructionSet, OnceLock<Matcher>)]>,
}

/// The same for one set.
#[derive(Debug)]
pub(crate) struct Matcher {
    /// For each opcode, the bits of the [`Form`]s that are wanted.
    forms: Vec<u8>,
}

/// What the suffixes `_dpp` and `_sdwa` stand for, which an opcode does not tell.
#[derive(Clone, Copy)]
enum Form {
    Plain = 1,
    Dpp = 2,
    Sdwa = 4,
}

const ANY_FORM: u8 = u8::MAX;

impl InstructionFilter {
    pub fn new(patterns: &[String]) -> Result<Self, UnknownInstruction> {
        let mut words: Vec<_> = words(patterns).map(str::to_ascii_lowercase).collect();
        // A blank pattern is a mistake, and must not keep every kernel.
        if words.is_empty() {
            words.extend(patterns.first().cloned());
        }
        let (patterns, every_set) = (words, Vec::from_iter(InstructionSet::all()));
        for pattern in &patterns {
            if spellings(pattern).all(|it| InstructionSet::find_in(&every_set, &it).is_empty()) {
                return Err(UnknownInstruction {
                    message: no_such_instruction(pattern, &every_set),
                });
            }
        }
        let matchers = InstructionSet::all().map(|set| (set, OnceLock::new())).collect();
        Ok(Self { patterns, matchers })
    }

    /// `None` if `set` has none of the instructions.
    pub fn matcher(&self, set: InstructionSet) -> Option<&Matcher> {
        let (_, matcher) = self.matchers.iter().find(|(own, _)| *own == set)?;
        let matcher = matcher.get_or_init(|| Matcher::new(&self.patterns, set));
        (!matcher.forms.is_empty()).then_some(matcher)
    }
}

impl Matcher {
    fn new(patterns: &[String], set: InstructionSet) -> Self {
        let (mut forms, renames) = (Vec::new(), Renames::new());
        for pattern in patterns {
            let wanted = match pattern.rsplit_once('_') {
                Some((_, "dpp")) => Form::Dpp as u8,
                Some((_, "sdwa")) => Form::Sdwa as u8,
                Some((_, "e32" | "e64")) => Form::Plain as u8,
                _ => ANY_FORM,
            };
            let mut named: Vec<_> =
                spellings(pattern).flat_map(|it| named_by(&it, &[set], &renames)).collect();
            if wanted == ANY_FORM {
                named.extend(named.clone().into_iter().flat_map(|opcode| dual_forms(opcode, set)));
            }
            for opcode in named {
                forms.resize(Opcode::COUNT, 0);
                forms[opcode.index()] |= wanted;
            }
        }
        Self { forms }
    }

    #[inline]
    pub fn matches(&self, instruction: &Instruction) -> bool {
        instruction.opcodes().any(|opcode| match self.forms[opcode.index()] {
            0 => false,
            ANY_FORM => true,
            wanted => wanted & Form::of(instruction) as u8 != 0,
        })
    }
}

impl Form {
    fn of(instruction: &Instruction) -> Self {
        if instruction.has_dpp() {
            Self::Dpp
        } else if instruction.modifier(Modifier::Src0Sel).is_some() {
            Self::Sdwa
        } else {
            Self::Plain
        }
    }
}

/// From gfx11 on, a listing writes `_e64_dpp` for some of what `_dpp` asks for.
fn spellings(pattern: &str) -> impl Iterator<Item = String> {
    let long = pattern.strip_suffix("_dpp").map(|stem| format!("{stem}_e64_dpp"));
    [pattern.to_string()].into_iter().chain(long)
}

/// The same operation as half of a dual instruction, which only the scheduler decides.
fn dual_forms(opcode: Opcode, set: InstructionSet) -> Vec<Opcode> {
    let operation = opcode.mnemonic().strip_prefix("v_");
    operation.map_or(Vec::new(), |operation| set.find(&format!("v_dual_{operation}")))
}
