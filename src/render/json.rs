//! Versioned JSON.

use std::io::{self, Write};

use serde::Serialize;

/// The `schema_version` of every JSON output. Fields may be added without a new version.
const SCHEMA_VERSION: u32 = 1;

/// A JSON output: the fields of `T` after `schema_version`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "{T}Output"))]
pub struct Versioned<T> {
    /// The version of this format.
    schema_version: u32,
    #[serde(flatten)]
    body: T,
}

/// Writes a report as the command does: one indented object that starts with `schema_version`.
pub fn write_json(out: &mut dyn Write, body: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Versioned { schema_version: SCHEMA_VERSION, body })?;
    writeln!(out)
}

/// Writes an object that starts with a list too long to hold, one element a line.
pub struct ListWriter {
    key: &'static str,
    has_begun: bool,
}

impl ListWriter {
    pub fn new(key: &'static str) -> Self {
        Self { key, has_begun: false }
    }

    fn begin(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{{\"schema_version\":{SCHEMA_VERSION},\"{}\":[", self.key)
    }

    /// Writes the JSON of one element, or of several with commas between them.
    pub fn write(&mut self, out: &mut dyn Write, elements: &[u8]) -> io::Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            out.write_all(b",")
        } else {
            self.begin(out)
        }?;
        out.write_all(b"\n")?;
        out.write_all(elements)
    }

    /// Writes any part of a text in which each element has a comma before it.
    pub fn write_part(&mut self, out: &mut dyn Write, text: &[u8]) -> io::Result<()> {
        if std::mem::replace(&mut self.has_begun, true) {
            return out.write_all(text);
        }
        self.begin(out)?;
        out.write_all(text.strip_prefix(b",").unwrap_or(text))
    }

    /// Ends the list and writes the fields of `rest`, which must be a map that has some.
    pub fn finish(self, out: &mut dyn Write, rest: &impl Serialize) -> io::Result<()> {
        if !self.has_begun {
            self.begin(out)?;
        }
        writeln!(out, "\n],{}", &serde_json::to_string(rest)?[1..])
    }
}
