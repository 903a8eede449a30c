//! Makes the `MatrixRecord`s.

use std::collections::HashMap;

use super::output::{Output, Pool};
use super::rows::{Folder, Result, Word, variant};
use super::sets::Sets;
use super::shared::matrix::{self, MatrixRow};

#[derive(Default)]
pub struct Matrices {
    records: Pool<String>,
    /// By mnemonic and set.
    indexes: HashMap<(Word, usize), usize>,
}

impl Matrices {
    pub fn read(folder: Folder, sets: &Sets) -> Result<Self> {
        let mut matrices = Self::default();
        for row in matrix::read(folder, sets)? {
            let index = matrices.records.index(source(&row));
            matrices.indexes.extend(row.sets.iter().map(|&set| ((row.mnemonic, set), index)));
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

fn source(row: &MatrixRow) -> String {
    let MatrixRow { shape: [m, n, k], blocks, is_sparse, cycles, narrow_cycles, .. } = row;
    let [a, b, c, d] = row.types.map(|name| format!("ElementType::{}", variant(name)));
    format!(
        "MatrixRecord {{ operation: MatrixOperation {{ m: {m}, n: {n}, k: {k}, blocks: {blocks}, \
         a: {a}, b: {b}, c: {c}, d: {d}, is_sparse: {is_sparse}, cycles: {cycles:?} }}, \
         narrow_cycles: {narrow_cycles:?} }}"
    )
}
