//! `sets.txt`, and the lists of sets that the other files have.

use super::output::{Output, record};
use super::rows::{Folder, Result, Word, number};

/// One bit for each set.
pub type SetMask = u32;

pub struct Set {
    name: Word,
    generation: Word,
    /// The usual wave size first.
    pub lanes: Vec<u32>,
    traits: Vec<Word>,
    processors: Vec<Word>,
}

pub struct Sets(pub Vec<Set>);

impl Sets {
    pub fn read(folder: Folder) -> Result<Self> {
        let mut sets = Vec::new();
        for row in folder.rows("sets.txt")? {
            sets.push(row.read(|[name, generation, lanes, traits], processors| {
                let lanes = lanes.split(',').map(number).collect::<Result<_>>()?;
                let traits = traits.split(',').collect();
                Ok(Set { name, generation, lanes, traits, processors: processors.to_vec() })
            })?);
        }
        Ok(Self(sets))
    }

    /// The sets of a list such as `gfx8..gfx9,gfx1030`.
    pub fn mask(&self, list: &str) -> Result<SetMask> {
        if list == "all" {
            return Ok((1 << self.0.len()) - 1);
        }
        let mut mask = 0;
        for part in list.split(',') {
            let (from, to) = part.split_once("..").unwrap_or((part, part));
            let first = self.0.iter().position(|set| from == set.name || from == set.generation);
            let last = self.0.iter().rposition(|set| to == set.name || to == set.generation);
            match (first, last) {
                (Some(first), Some(last)) if first <= last => mask |= (2 << last) - (1 << first),
                _ => return Err(format!("`{part}` names no instruction set")),
            }
        }
        Ok(mask)
    }

    /// The indexes of the sets of a list.
    pub fn indexes(&self, list: &str) -> Result<Vec<usize>> {
        let mask = self.mask(list)?;
        Ok((0..self.0.len()).filter(|&set| has(mask, set)).collect())
    }

    /// Takes, for each set, the source of the fields that other modules provide.
    pub fn write(
        &self,
        routes: &[String],
        names: &[String],
        scalars: &[usize],
        output: &mut Output,
    ) {
        let mut records = Vec::new();
        let mut by_processor = phf_codegen::Map::new();
        for (index, set) in self.0.iter().enumerate() {
            let has_trait = |name| set.traits.contains(&name);
            records.push(record(
                "SetRecord",
                &[
                    ("name", &output.text(set.name)),
                    ("wave_sizes", &set.wave_sizes()),
                    ("routes", &routes[index]),
                    ("names", &names[index]),
                    ("scalars", &scalars[index]),
                    ("packs_d16", &has_trait("packed-d16")),
                    ("needs_even_vgprs", &has_trait("even-vgprs")),
                    ("vgprs", &if has_trait("1024-vgprs") { 1024 } else { 256 }),
                ],
            ));
            for processor in &set.processors {
                by_processor.entry(*processor, index.to_string());
            }
        }
        output.array("SETS", "SetRecord", &records);
        let map = by_processor.build();
        output.item(&format!("pub static SET_OF: phf::Map<&str, u8> = {map};"));
    }
}

impl Set {
    /// The wave sizes that code for 32 and for 64 lanes is read in.
    pub fn lanes_for_each_size(&self) -> [u32; 2] {
        [32, 64].map(|lanes| if self.lanes.contains(&lanes) { lanes } else { self.lanes[0] })
    }

    fn wave_sizes(&self) -> String {
        let [narrow, wide] = self.lanes_for_each_size();
        format!("[WaveSize::Wave{narrow}, WaveSize::Wave{wide}]")
    }
}

pub fn has(mask: SetMask, set: usize) -> bool {
    mask >> set & 1 == 1
}
