//! `behaviour.txt` and `memory.txt`: what an instruction does.

use std::collections::HashMap;

use super::rows::{Result, Word, variant};
use super::rules::Rules;

pub const FILES: [Word; 2] = ["behaviour.txt", "memory.txt"];
const KEYS: [&str; 11] = [
    "class",
    "flow",
    "hides-registers",
    "fp8",
    "absent",
    "space",
    "kind",
    "bytes",
    "stride",
    "unit",
    "lds",
];

pub struct Facts(HashMap<Word, Word>);

impl Facts {
    /// What the rules with these indexes say, where later ones win.
    pub fn new(rules: &Rules, indexes: &[usize]) -> Result<Self> {
        let mut facts = HashMap::new();
        for word in indexes.iter().flat_map(|&index| &rules.all[index].words) {
            let (key, value) = word.split_once('=').unwrap_or((word, ""));
            if !KEYS.contains(&key) {
                return Err(format!("`{key}` is no fact that {FILES:?} can state"));
            }
            facts.insert(key, value);
        }
        Ok(Self(facts))
    }

    pub fn is_absent(&self) -> bool {
        self.0.contains_key("absent")
    }

    /// A `Behaviour`, as source.
    pub fn source(&self) -> Result<String> {
        Ok(format!(
            "Behaviour {{ class: InstructionClass::{}, flow: Flow::{}, hides_registers: {}, \
             fp8: {}, memory: {} }}",
            self.variant("class")?,
            self.variant("flow")?,
            self.0.contains_key("hides-registers"),
            self.variant("fp8").map_or("None".into(), |format| format!("Some(Fp8::{format})")),
            self.memory()?,
        ))
    }

    fn memory(&self) -> Result<String> {
        if matches!(self.0.get("kind"), None | Some(&"none")) {
            return Ok("None".into());
        }
        let optional = |key| match self.0.get(key) {
            None | Some(&"unknown") => "None".into(),
            Some(number) => format!("Some({number})"),
        };
        Ok(format!(
            "Some(MemoryRecord {{ space: AddressSpace::{}, operation: MemoryOperation::{}, \
             bytes: {}, stride: {}, unit: {}, bypasses_registers: {} }})",
            self.variant("space")?,
            self.variant("kind")?,
            optional("bytes"),
            optional("stride"),
            self.0.get("unit").unwrap_or(&"1"),
            self.0.contains_key("lds"),
        ))
    }

    fn variant(&self, key: Word) -> Result<String> {
        let missing = || format!("{FILES:?} give this instruction no `{key}`");
        self.0.get(key).map(|value| variant(value)).ok_or_else(missing)
    }
}
