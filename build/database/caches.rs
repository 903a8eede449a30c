//! The caches of processors and of products.

use super::rows::{Result, Row};

/// Each field of `Caches`, and its column of `caches.csv`.
const COLUMNS: [(&str, &str); 11] = [
    ("vector_kib", "vector_kib"),
    ("graphics_l1_kib", "graphics_l1_kib"),
    ("scalar_kib", "scalar_kib"),
    ("instruction_kib", "instruction_kib"),
    ("shared_by_cus", "shared_by"),
    ("vector_line_bytes", "vector_line"),
    ("graphics_l1_line_bytes", "graphics_l1_line"),
    ("scalar_line_bytes", "scalar_line"),
    ("instruction_line_bytes", "instruction_line"),
    ("l2_line_bytes", "l2_line"),
    ("llc_line_bytes", "llc_line"),
];

/// The field of a processor with this row of `caches.csv`, or with none.
pub fn field(row: Option<&Row>) -> Result<String> {
    let mut fields = String::new();
    for (field, column) in COLUMNS {
        let value = row.map(|row| size(row, column)).transpose()?.flatten();
        fields += &format!("{field}: {value:?}, ");
    }
    Ok(format!("caches: Caches {{ {fields}}}"))
}

pub fn product_fields(product: &Row) -> Result<String> {
    Ok(format!("l2_kib: {:?}, llc_mib: {:?}", size(product, "l2_kib")?, size(product, "llc_mib")?))
}

/// An empty cell is unknown, and 0 is a cache that is not there.
fn size(row: &Row, column: &str) -> Result<Option<u32>> {
    row.optional_text(column)?.map(|value| row.parse(column, value)).transpose()
}
