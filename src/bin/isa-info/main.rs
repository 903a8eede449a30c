//! The `isa-info` command: parses the arguments, runs a subcommand and picks the exit code.

mod args;
mod commands;
mod console;
mod progress;
mod scan_args;

use std::io;
use std::process::ExitCode;

use console::Console;

fn main() -> ExitCode {
    let cli = args::parse(std::env::args_os().collect());
    let mut console = Console::new(cli.color);
    let result = cli.command.run(&mut console).and_then(|()| Ok(console.out.flush()?));
    if let Err(error) = result {
        let is_closed_pipe = error
            .downcast_ref::<io::Error>()
            .is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe);
        if !is_closed_pipe {
            console.error(format!("{error:#}"));
        }
    }
    console.status().exit_code().into()
}
