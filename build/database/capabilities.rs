//! `capabilities.csv`: the enum `Capability`, and each processor's capabilities.

use std::collections::BTreeMap;

use super::insert_once;
use super::rows::{Result, Row};
use super::shared::rows::variant;
use super::shared::sets::{SetMask, Sets, has};

const GROUPS: [&str; 6] = ["matrix", "numbers", "dot-products", "atomics", "memory", "other"];

struct Capability<'a> {
    name: &'a str,
    meaning: &'a str,
    record: String,
    sets: SetMask,
    unknown_sets: SetMask,
    /// `processors.csv` states it, as the value of its column `matrix`.
    is_in_matrix_column: bool,
}

pub struct Capabilities<'a>(Vec<Capability<'a>>);

impl<'a> Capabilities<'a> {
    pub fn read(rows: &'a [Row], sets: &Sets) -> Result<Self> {
        let mut seen = BTreeMap::new();
        let mut capabilities = Vec::new();
        for row in rows {
            insert_once(&mut seen, row.text("name")?, (), row)?;
            capabilities.push(Capability::read(row, sets)?);
        }
        Ok(Self(capabilities))
    }

    /// The fields of a processor with this instruction set and this value of `matrix`.
    pub fn fields(&self, set: Option<usize>, matrix: &str) -> String {
        let Some(set) = set else {
            return "capabilities: None, unknown_capabilities: &[]".into();
        };
        let (mut present, mut unknown) = (String::new(), String::new());
        for capability in &self.0 {
            let item = format!("Capability::{}, ", variant(capability.name));
            let is_in_column = capability.is_in_matrix_column && capability.name == matrix;
            if is_in_column || has(capability.sets, set) {
                present += &item;
            } else if has(capability.unknown_sets, set) {
                unknown += &item;
            }
        }
        format!("capabilities: Some(&[{present}]), unknown_capabilities: &[{unknown}]")
    }

    /// The enum, and a table with a record for each of its variants.
    pub fn source(&self) -> String {
        let (mut variants, mut records) = (String::new(), String::new());
        for Capability { name, meaning, record, .. } in &self.0 {
            variants += &format!("/// `{name}`: {meaning}.\n{},\n", variant(name));
            records += &format!("{record},\n");
        }
        format!(
            "/// Something that a processor's instructions can do; see [`Processor::supports`].\n\
             #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\n#[non_exhaustive]\n\
             pub enum Capability {{\n{variants}}}\n\
             static CAPABILITIES: &[CapabilityRow] = &[\n{records}];\n"
        )
    }
}

impl<'a> Capability<'a> {
    fn read(row: &'a Row, all_sets: &Sets) -> Result<Self> {
        let (name, meaning) = (row.text("name")?, row.text("meaning")?);
        let mask = |list| all_sets.mask(list).map_err(|message| row.error(message));
        let (mut sets, mut unknown_sets, mut is_in_matrix_column) = (0, 0, false);
        for word in row.words("sets")? {
            match word.strip_prefix('?') {
                Some(list) => unknown_sets |= mask(list)?,
                None if word == "matrix-column" => is_in_matrix_column = true,
                None => sets |= mask(word)?,
            }
        }
        let record = format!(
            "CapabilityRow {{ capability: Capability::{}, name: {name:?}, \
             group: CapabilityGroup::{}, meaning: {meaning:?} }}",
            variant(name),
            row.variant("group", &GROUPS)?,
        );
        Ok(Self { name, meaning, record, sets, unknown_sets, is_in_matrix_column })
    }
}
