use std::path::PathBuf;

use crate::cli::console::Console;
use crate::cli::output::Spared;

const MODULE: &str = include_str!("../../../cmake/IsaInfo.cmake");

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info cmake > cmake/IsaInfo.cmake

Then, in CMakeLists.txt:
  include(cmake/IsaInfo.cmake)
  isa_info_lint(my_target)")]
pub struct Args {
    /// The file to write; - is standard output, as is the default
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    match args.output.filter(|path| path.as_os_str() != "-") {
        Some(path) => Spared::default().write(&path, MODULE)?,
        None => console.out.write_all(MODULE.as_bytes())?,
    }
    Ok(())
}
