//! `matrix.txt`: the shape, types and cycles of matrix instructions.

use std::collections::HashMap;

use super::rows::{Folder, Result, Word, number, variant};
use super::sets::Sets;

/// `MatrixRecord`s as source, by mnemonic and set.
pub fn read(folder: Folder, sets: &Sets) -> Result<HashMap<(Word, usize), String>> {
    let mut records = HashMap::new();
    for row in folder.rows("matrix.txt")? {
        row.read(|[mnemonic, list, shape, blocks, a, b, c, d, density, cycles], _| {
            let [m, n, k] = shape.split('x').collect::<Vec<_>>()[..] else {
                return Err(format!("`{shape}` is no shape"));
            };
            let [a, b, c, d] = [a, b, c, d].map(|name| format!("ElementType::{}", variant(name)));
            let cycles = cycles.split(',').filter(|&cycles| cycles != "-").map(number);
            let cycles: Vec<u32> = cycles.collect::<Result<_>>()?;
            let record = format!(
                "MatrixRecord {{ operation: MatrixOperation {{ m: {m}, n: {n}, k: {k}, \
                 blocks: {blocks}, a: {a}, b: {b}, c: {c}, d: {d}, is_sparse: {}, cycles: {:?} }}, \
                 narrow_cycles: {:?} }}",
                density == "sparse",
                cycles.first(),
                cycles.get(1),
            );
            for set in sets.indexes(list)? {
                records.insert((mnemonic, set), record.clone());
            }
            Ok(())
        })?;
    }
    Ok(records)
}
