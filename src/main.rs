//! The `isa-info` command.

fn main() -> std::process::ExitCode {
    isa_info::cli::run(std::env::args_os().collect()).into()
}
