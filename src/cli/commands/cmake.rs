use std::path::PathBuf;

use crate::atomic_file;
use crate::cli::console::Console;

const MODULE: &str = include_str!("../../../cmake/IsaInfo.cmake");

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info cmake > cmake/IsaInfo.cmake

Then, in CMakeLists.txt:
  include(cmake/IsaInfo.cmake)
  isa_info_lint(my_target)")]
pub struct Args {
    /// Write it to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    match args.output {
        Some(path) => atomic_file::write(path, |out| out.write_all(MODULE.as_bytes()))?,
        None => console.out.write_all(MODULE.as_bytes())?,
    }
    Ok(())
}
