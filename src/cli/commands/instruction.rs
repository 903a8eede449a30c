//! `isa-info instruction`.

use super::show::named_gpus;
use crate::cli::args::Format;
use crate::cli::console::Console;
use crate::cli::render::instruction;
use crate::cli::render::processor::name_ranges;
use crate::instruction::search::InstructionList;
use crate::render::write_json;
use crate::text::listed;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info instruction 'v_mfma*fp8*'                who has them, shapes and cycles
  isa-info instruction global_load_dword            an old spelling works
  isa-info instruction 'v_wmma*' --target 'RX 9070'
  isa-info instruction '*' --target gfx942,gfx950   what each lacks")]
pub struct Args {
    /// Mnemonics, old spellings, or globs with * and ?
    #[arg(required = true, value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Search only these processors or products; with several, list what each lacks
    #[arg(long, short, value_name = "NAME")]
    target: Vec<String>,
    /// Give the operands however many instructions match
    #[arg(long)]
    details: bool,
    /// How to print the result
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let gpus = named_gpus(&args.target, console);
    let targets: Vec<_> = gpus.iter().map(|gpu| gpu.target.processor).collect();
    if targets.is_empty() && !args.target.is_empty() {
        return Ok(());
    }
    let list = InstructionList::search(&args.patterns, &targets);

    let mut problems = Vec::new();
    if !targets.is_empty() && !list.unknown_on.is_empty() {
        problems
            .push(format!("the instructions of {} are unknown", listed(&list.unknown_on, "and")));
    }
    if !list.processors.is_empty() {
        problems.extend(list.misses(name_ranges));
    }
    if list.instructions.is_empty() && problems.is_empty() {
        anyhow::bail!("the pattern is empty; '*' matches every instruction");
    }
    for problem in problems {
        if list.instructions.is_empty() {
            console.nothing_to_examine(problem);
        } else {
            console.warning(problem);
        }
    }

    let Console { out, look, .. } = console;
    match args.format {
        Format::Json => write_json(out, &list)?,
        Format::Human if list.instructions.is_empty() => {}
        Format::Human => {
            let view =
                instruction::View { has_targets: !targets.is_empty(), details: args.details };
            instruction::write(out, *look, &list, view)?
        }
    }
    Ok(())
}
