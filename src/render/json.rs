//! Versioned JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::scan::{Location, Summary};

/// The `schema_version` of every JSON output. Fields may be added without a new version.
pub const SCHEMA_VERSION: u32 = 1;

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

/// Writes `body`, which must serialise as a map, as one indented object.
pub fn write(out: &mut dyn Write, body: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Versioned { schema_version: SCHEMA_VERSION, body })?;
    writeln!(out)
}

/// What a scan could not examine, so that a program need not read standard error to know.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gaps {
    /// Parts that could not be read. If there are any, the results are incomplete.
    errors: Vec<Gap>,
    /// Code without figures: it is not compiled yet, or not for an AMD compute runtime.
    unexamined: Vec<Gap>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Gap {
    /// The input file.
    file: String,
    /// The path through its containers.
    location: String,
    message: String,
}

impl Gaps {
    /// The gaps of one scan.
    pub fn of(summary: &Summary) -> Self {
        let gap = |at: &Location, message| Gap {
            file: at.file().to_string(),
            location: at.to_string(),
            message,
        };
        Self {
            errors: summary
                .problems
                .iter()
                .map(|problem| gap(&problem.location, problem.cause.to_string()))
                .collect(),
            unexamined: summary
                .unexamined
                .iter()
                .map(|code| gap(&code.location, code.description()))
                .collect(),
        }
    }
}

/// Writes an object that starts with a list too long to hold, one element a line.
pub struct ListWriter {
    key: &'static str,
    has_begun: bool,
}

impl ListWriter {
    /// A writer for the list under `key`.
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

    /// Ends the list and writes the fields of `rest`, which must be a map that has some.
    pub fn finish(self, out: &mut dyn Write, rest: &impl Serialize) -> io::Result<()> {
        if !self.has_begun {
            self.begin(out)?;
        }
        writeln!(out, "\n],{}", &serde_json::to_string(rest)?[1..])
    }
}
