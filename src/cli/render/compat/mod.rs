//! Load verdicts and the support matrix.

mod matrix;
mod sentences;
mod verdicts;

pub use matrix::{write_markdown, write_matrix};
pub use verdicts::write_verdicts;
