//! The `isa-info` command. The Python wheel compiles the same modules: see `python/src/lib.rs`.

mod args;
mod commands;
mod console;
mod program;
mod progress;
mod scan_args;

use std::process::ExitCode;

fn main() -> ExitCode {
    program::run(std::env::args_os().collect()).into()
}
