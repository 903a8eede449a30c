use std::io::Write;

use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory};
use clap_complete::Shell;

use crate::cli::args::Cli;
use crate::cli::console::Console;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info completions bash > ~/.local/share/bash-completion/completions/isa-info
  isa-info completions zsh > ~/.zfunc/_isa-info
  isa-info completions fish > ~/.config/fish/completions/isa-info.fish")]
pub struct Args {
    /// The shell to complete for
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// Offers the processors wherever one is named. The real parser takes more spellings than a list can.
fn with_processors(argument: Arg) -> Arg {
    let names_a_gpu =
        matches!(argument.get_id().as_str(), "names" | "target" | "device" | "require_target");
    let names = crate::isa::processors().iter().map(|processor| processor.name).chain(["native"]);
    if names_a_gpu { argument.value_parser(PossibleValuesParser::new(names)) } else { argument }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let mut cli = Cli::command();
    cli.build();
    let mut cli = cli.mut_subcommands(|command| command.mut_args(with_processors));
    // In memory first, since the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "isa-info", &mut script);
    Ok(console.out.write_all(&script)?)
}
