//! `matrix.txt`: the shape, types and cycles of matrix instructions.

use super::rows::{Folder, Result, Word, number};
use super::sets::Sets;

pub struct MatrixRow {
    pub mnemonic: Word,
    pub sets: Vec<usize>,
    /// M, N and K.
    pub shape: [u32; 3],
    pub blocks: u32,
    /// Of A, B, C and D.
    pub types: [Word; 4],
    pub is_sparse: bool,
    pub cycles: Option<u32>,
    /// When both inputs are FP6 or FP4.
    pub narrow_cycles: Option<u32>,
}

pub fn read(folder: Folder, sets: &Sets) -> Result<Vec<MatrixRow>> {
    let mut rows = Vec::new();
    for row in folder.rows("matrix.txt")? {
        rows.push(row.read(
            |[mnemonic, list, shape, blocks, a, b, c, d, density, cycles], _| {
                let sizes: Vec<u32> = shape.split('x').map(number).collect::<Result<_>>()?;
                let cycles = cycles.split(',').filter(|&cycles| cycles != "-").map(number);
                let cycles: Vec<u32> = cycles.collect::<Result<_>>()?;
                Ok(MatrixRow {
                    mnemonic,
                    sets: sets.indexes(list)?,
                    shape: sizes.try_into().map_err(|_| format!("`{shape}` is no shape"))?,
                    blocks: number(blocks)?,
                    types: [a, b, c, d],
                    is_sparse: density == "sparse",
                    cycles: cycles.first().copied(),
                    narrow_cycles: cycles.get(1).copied(),
                })
            },
        )?);
    }
    Ok(rows)
}
