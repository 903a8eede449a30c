//! Versioned JSON.

use std::io::{self, Write};

use serde::Serialize;

/// The `schema_version` of every JSON output. Fields may be added without a new version.
pub const SCHEMA_VERSION: u32 = 1;

/// A JSON output: the fields of `T` after `schema_version`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Versioned<T> {
    /// The version of this format.
    schema_version: u32,
    #[serde(flatten)]
    body: T,
}

/// Writes `body`, which must serialise as a map, as one indented object.
pub fn write(out: &mut dyn Write, body: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Versioned { schema_version: SCHEMA_VERSION, body })?;
    writeln!(out)
}
