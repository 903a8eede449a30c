use crate::lint::Rule;
use crate::render::lint::{write_page, write_rules};

use crate::cli::console::Console;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info explain
  isa-info explain vgpr-spill")]
pub struct Args {
    /// The rule's name
    rule: Option<Rule>,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    match args.rule {
        Some(rule) => write_page(&mut console.out, console.look, rule)?,
        None => write_rules(&mut console.out, console.look)?,
    }
    Ok(())
}
