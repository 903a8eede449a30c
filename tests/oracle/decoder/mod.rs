//! The decoder and its text, against LLVM 22.

mod code_objects;
mod compiled;
mod corpus;
mod listing;
mod llvm;
mod matrix;
#[allow(dead_code, reason = "this suite uses only part of it")]
#[path = "../../it/instructions/samples.rs"]
mod samples;
mod words;
