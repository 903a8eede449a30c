use std::path::PathBuf;

use crate::cli::console::Console;
use crate::cli::output::Spared;
use crate::lint::{Config, Required};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info init
  isa-info init --require-target 'gfx90a;gfx942'
  isa-info init -o -                        print it")]
pub struct Args {
    /// The file to write, or its folder; - is standard output
    #[arg(long, short, value_name = "FILE", default_value = Config::FILE_NAME)]
    output: PathBuf,
    /// GPUs on which the build must load
    #[arg(long, value_name = "LIST", alias = "require-targets")]
    require_target: Vec<String>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let text = Config::template(&Required::parse(&args.require_target)?.names());
    let mut path = args.output;
    if path.as_os_str() == "-" {
        return Ok(console.out.write_all(text.as_bytes())?);
    } else if path.is_dir() {
        path.push(Config::FILE_NAME);
    }
    let is_free = path.symlink_metadata().is_err();
    anyhow::ensure!(is_free || args.force, "{} exists; --force replaces it", path.display());
    Spared::default().write(&path, &text)?;
    console.note(format!("wrote {}; next, run isa-info lint on your build", path.display()));
    Ok(())
}
