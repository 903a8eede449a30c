//! A place in the source, which findings hold also where the crate reads no machine code.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

/// One line of a source file. It displays as `file:line`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SourceLine {
    /// The path as the compiler saw it, joined to the folder that it ran in.
    pub file: Arc<str>,
    /// The line's number, from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
