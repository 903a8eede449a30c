//! `sets.txt`, and the lists of sets that the other files have.

use super::rows::{Folder, Result, Word, number};

/// One bit for each set.
pub type SetMask = u32;

pub struct Set {
    pub name: Word,
    generation: Word,
    /// The usual wave size first.
    pub lanes: Vec<u32>,
    pub traits: Vec<Word>,
    pub processors: Vec<Word>,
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

    /// The index of a processor's set.
    pub fn of(&self, processor: &str) -> Option<usize> {
        self.0.iter().position(|set| set.processors.contains(&processor))
    }
}

impl Set {
    /// The wave sizes that code for 32 and for 64 lanes is read in.
    pub fn lanes_for_each_size(&self) -> [u32; 2] {
        [32, 64].map(|lanes| if self.lanes.contains(&lanes) { lanes } else { self.lanes[0] })
    }
}

pub fn has(mask: SetMask, set: usize) -> bool {
    mask >> set & 1 == 1
}
