//! What other instruction sets call an instruction.

use std::collections::BTreeMap;

use super::table::{Meaning, SPELLINGS, Spelling};
use super::{InstructionClass, InstructionSet, Opcode};

/// A former name of an instruction.
#[derive(Clone, Copy)]
struct FormerName {
    name: &'static str,
    /// Whether the assembler still takes it.
    can_be_written: bool,
}

/// The former names of each mnemonic that has some.
pub(super) struct Renames(BTreeMap<&'static str, Vec<FormerName>>);

impl Renames {
    pub fn new() -> Self {
        let mut by_mnemonic = BTreeMap::<_, Vec<_>>::new();
        for spelling in &SPELLINGS {
            let name = spelling.name.as_str();
            for meaning in spelling.meanings().iter().filter(|&it| mnemonic_of(it) != name) {
                let former = FormerName { name, can_be_written: meaning.can_be_written };
                by_mnemonic.entry(mnemonic_of(meaning)).or_default().push(former);
            }
        }
        Self(by_mnemonic)
    }

    /// The other name that `set` has for `opcode`, which is of other sets.
    pub fn on(&self, set: InstructionSet, opcode: Opcode) -> Option<&'static str> {
        let mnemonic = opcode.mnemonic();
        let is_earlier = !set.is_after_any_of(opcode.record().sets);
        let mut names = Vec::from_iter(later_names(mnemonic));
        for former in self.0.get(mnemonic).into_iter().flatten() {
            if former.can_be_written {
                // One that was renamed twice has a name in between.
                names.extend([former.name].into_iter().chain(later_names(former.name)));
            } else if is_earlier {
                // On later sets the name belongs to another instruction.
                names.push(former.name);
            }
        }
        // gfx9 gave the names of the adds with a carry to those without.
        let is_alike = |other: Opcode| set.contains(other) && has_carry(other) == has_carry(opcode);
        names.into_iter().find(|&name| name != mnemonic && opcodes_called(name).any(is_alike))
    }
}

fn meanings(name: &str) -> &'static [Meaning] {
    Spelling::find(name).map_or(&[], Spelling::meanings)
}

fn mnemonic_of(meaning: &Meaning) -> &'static str {
    Opcode::new(meaning.opcodes.range().start as u16).mnemonic()
}

/// The mnemonics that `name` stands for on some set.
fn later_names(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    meanings(name).iter().map(mnemonic_of)
}

/// The opcodes of all sets with exactly this mnemonic.
fn opcodes_called(mnemonic: &'static str) -> impl Iterator<Item = Opcode> {
    let own = meanings(mnemonic).iter().filter(move |&meaning| mnemonic_of(meaning) == mnemonic);
    own.flat_map(|meaning| meaning.opcodes.range()).map(|index| Opcode::new(index as u16))
}

fn has_carry(opcode: Opcode) -> bool {
    let second = opcode.operands().split(", ").nth(1).unwrap_or_default();
    opcode.class() == InstructionClass::Vector && (second == "vcc" || second.starts_with("sdst"))
}
