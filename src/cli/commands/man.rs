use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use clap_mangen::Man;

use crate::cli::args::Cli;
use crate::cli::console::Console;
use crate::cli::output::Spared;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info man | man -l -
  isa-info man -o ~/.local/share/man/man1")]
pub struct Args {
    /// The folder to write all pages to
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let Some(folder) = args.output else { return Ok(Man::new(cli).render(&mut console.out)?) };
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    for page in cli.get_subcommands().chain([&cli]).cloned().map(Man::new) {
        let path = folder.join(page.get_filename());
        Spared::default().check(&path)?;
        crate::atomic_file::write(path, |out| page.render(out))?;
    }
    Ok(())
}
