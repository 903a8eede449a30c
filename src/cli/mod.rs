//! The `isa-info` command, which the binary and the Python wheel both run. It is no part of the
//! library's API, and may change in any release.

mod args;
mod commands;
mod console;
mod extractor;
pub mod frontend;
mod hints;
mod inspect;
mod output;
mod progress;
mod render;
mod request_args;

use std::ffi::OsString;
use std::io;

use console::Console;

/// Returns the exit code. `arguments` start with the program's name.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let cli = args::parse(arguments);
    let mut console = Console::new(cli.color);
    let result = cli.command.run(&mut console).and_then(|()| Ok(console.out.flush()?));
    if let Err(error) = result {
        let is_closed_pipe = error
            .downcast_ref::<io::Error>()
            .is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe);
        if !is_closed_pipe {
            console.error(hints::for_command(&error));
        }
    }
    console.status().exit_code()
}
