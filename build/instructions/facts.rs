//! `behaviour.txt` and `memory.txt`: what an instruction does.

use std::collections::HashMap;

use super::layout::PLAIN;
use super::output::{Output, Pool, record};
use super::rows::{Folder, Result, Word, variant};
use super::rules::Rules;
use super::sets::Sets;

const FILES: [Word; 2] = ["behaviour.txt", "memory.txt"];
const KEYS: &str = "class flow hides-registers fp8 absent space kind bytes stride unit lds";

#[derive(Clone, Copy)]
pub struct Behaviour {
    /// In `BEHAVIOURS`.
    pub index: usize,
    pub is_absent: bool,
}

pub struct Behaviours {
    rules: Rules,
    records: Pool<String>,
    by_rules: HashMap<Vec<usize>, Behaviour>,
}

impl Behaviours {
    pub fn read(folder: Folder, sets: &Sets) -> Result<Self> {
        let rules = Rules::read(folder, &FILES, sets)?;
        Ok(Self { rules, records: Pool::default(), by_rules: HashMap::new() })
    }

    pub fn of(&mut self, set: usize, encoding: Word, mnemonic: Word) -> Result<Behaviour> {
        let indexes = self.rules.about(set, encoding, PLAIN, mnemonic);
        if let Some(&known) = self.by_rules.get(&indexes) {
            return Ok(known);
        }
        let facts = Facts::new(indexes.iter().flat_map(|&index| &self.rules.all[index].words))?;
        let index = self.records.index(facts.source()?);
        let behaviour = Behaviour { index, is_absent: facts.0.contains_key("absent") };
        self.by_rules.insert(indexes, behaviour);
        Ok(behaviour)
    }

    pub fn write(&self, output: &mut Output) -> Result<()> {
        output.array("BEHAVIOURS", "Behaviour", &self.records.items);
        self.rules.check_that_all_matched()
    }
}

struct Facts(HashMap<Word, Word>);

impl Facts {
    /// Later words win.
    fn new<'a>(words: impl Iterator<Item = &'a Word>) -> Result<Self> {
        let mut facts = HashMap::new();
        for word in words {
            let (key, value) = word.split_once('=').unwrap_or((word, ""));
            if !KEYS.split(' ').any(|known| known == key) {
                return Err(format!("`{key}` is no fact that {FILES:?} can state"));
            }
            facts.insert(key, value);
        }
        Ok(Self(facts))
    }

    fn source(&self) -> Result<String> {
        Ok(record(
            "Behaviour",
            &[
                ("class", &self.variant("class", "InstructionClass")?),
                ("flow", &self.variant("flow", "Flow")?),
                ("hides_registers", &self.0.contains_key("hides-registers")),
                ("uses_fp8", &self.0.contains_key("fp8")),
                ("memory", &self.memory()?),
            ],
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
        let memory = record(
            "MemoryRecord",
            &[
                ("space", &self.variant("space", "AddressSpace")?),
                ("operation", &self.variant("kind", "MemoryOperation")?),
                ("bytes", &optional("bytes")),
                ("stride", &optional("stride")),
                ("unit", self.0.get("unit").unwrap_or(&"1")),
                ("bypasses_registers", &self.0.contains_key("lds")),
            ],
        );
        Ok(format!("Some({memory})"))
    }

    /// A fact's value, as a variant of the enum `name`.
    fn variant(&self, key: Word, name: &str) -> Result<String> {
        let missing = || format!("{FILES:?} give this instruction no `{key}`");
        self.0.get(key).map(|value| format!("{name}::{}", variant(value))).ok_or_else(missing)
    }
}
