//! `matrix.txt`: the shape, types and cycles of matrix instructions.

use std::collections::HashMap;

use super::output::{Output, Pool};
use super::rows::{Folder, Result, Word, number, variant};
use super::sets::Sets;

#[derive(Default)]
pub struct Matrices {
    records: Pool<String>,
    /// By mnemonic and set.
    indexes: HashMap<(Word, usize), usize>,
}

impl Matrices {
    pub fn read(folder: Folder, sets: &Sets) -> Result<Self> {
        let mut matrices = Self::default();
        for row in folder.rows("matrix.txt")? {
            row.read(|[mnemonic, list], columns| {
                let index = matrices.records.index(source(columns)?);
                matrices
                    .indexes
                    .extend(sets.indexes(list)?.iter().map(|&set| ((mnemonic, set), index)));
                Ok(())
            })?;
        }
        Ok(matrices)
    }

    pub fn index(&self, mnemonic: Word, set: usize) -> Option<usize> {
        self.indexes.get(&(mnemonic, set)).copied()
    }

    pub fn write(&self, output: &mut Output) {
        output.array("MATRICES", "MatrixRecord", &self.records.items);
    }
}

fn source(columns: &[Word]) -> Result<String> {
    let &[shape, blocks, a, b, c, d, density, cycles] = columns else {
        return Err("expected 10 columns".into());
    };
    let [m, n, k] = shape.split('x').collect::<Vec<_>>()[..] else {
        return Err(format!("`{shape}` is no shape"));
    };
    let [a, b, c, d] = [a, b, c, d].map(|name| format!("ElementType::{}", variant(name)));
    let cycles = cycles.split(',').filter(|&cycles| cycles != "-").map(number);
    let cycles: Vec<u32> = cycles.collect::<Result<_>>()?;
    Ok(format!(
        "MatrixRecord {{ operation: MatrixOperation {{ m: {m}, n: {n}, k: {k}, blocks: {blocks}, \
         a: {a}, b: {b}, c: {c}, d: {d}, is_sparse: {}, cycles: {:?} }}, narrow_cycles: {:?} }}",
        density == "sparse",
        cycles.first(),
        cycles.get(1),
    ))
}
