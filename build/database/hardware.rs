//! What each processor can do and how fast: joins its capabilities, caches and rates.

use std::collections::BTreeMap;

use super::capabilities::Capabilities;
use super::rates::Rates;
use super::rows::{Result, Row};
use super::shared::matrix;
use super::shared::rows::Folder;
use super::shared::sets::Sets;
use super::{caches, insert_once};

/// The rows of the files that it takes.
pub struct Tables<'a> {
    pub isa: &'a [Row],
    /// Of `processors.csv`, by name.
    pub more: &'a BTreeMap<&'a str, &'a Row>,
    pub capabilities: &'a [Row],
    pub caches: &'a [Row],
    pub vector_rates: &'a [Row],
}

pub struct Hardware {
    /// The enum `Capability` and its table.
    pub source: String,
    /// For each row of `isa.def`, its fields and its rates.
    processors: Vec<(String, Rates)>,
}

impl Hardware {
    pub fn read(tables: &Tables, instructions: Folder) -> Result<Self> {
        let sets = Sets::read(instructions)?;
        let matrices = matrix::read(instructions, &sets)?;
        let capabilities = Capabilities::read(tables.capabilities, &sets)?;
        let caches = tables.by_processor(tables.caches)?;
        let vector_rates = tables.by_processor(tables.vector_rates)?;

        let mut processors = Vec::new();
        for isa in tables.isa {
            let name = isa.text("PROCESSOR")?;
            let more =
                tables.more.get(name).ok_or_else(|| isa.error("no row in processors.csv"))?;
            let set = sets.of(name);
            // A generic target runs at the speed of whichever chip it is on.
            let rates = if more.words("traits")?.contains(&"generic") {
                Rates::default()
            } else {
                let is_own =
                    |row: &&matrix::MatrixRow| set.is_some_and(|it| row.sets.contains(&it));
                let own: Vec<_> = matrices.iter().filter(is_own).collect();
                Rates::new(vector_rates.get(name).copied(), &own, isa.positive("EUS_PER_CU")?)?
            };
            let fields = [
                format!("instruction_set: {set:?}"),
                capabilities.fields(set, more.text("matrix")?),
                caches::field(caches.get(name).copied())?,
                rates.field(),
            ];
            processors.push((fields.join(", "), rates));
        }
        Ok(Self { source: capabilities.source(), processors })
    }

    /// Fields of the processor with this index.
    pub fn fields(&self, processor: usize) -> &str {
        &self.processors[processor].0
    }

    /// Fields of one of its products.
    pub fn product_fields(&self, processor: usize, product: &Row) -> Result<String> {
        let speed = self.processors[processor].1.product_fields(product)?;
        Ok(format!("{speed}, {}", caches::product_fields(product)?))
    }
}

impl<'a> Tables<'a> {
    /// Each row under every name in its column `processors`.
    fn by_processor(&self, rows: &'a [Row]) -> Result<BTreeMap<&'a str, &'a Row>> {
        let mut by_name = BTreeMap::new();
        for row in rows {
            for name in row.words("processors")? {
                row.require(self.more.contains_key(name), &format!("{name} is not in isa.def"))?;
                insert_once(&mut by_name, name, row, row)?;
            }
        }
        Ok(by_name)
    }
}
