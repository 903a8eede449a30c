use std::io::Write;

use crate::render::json::Versioned;
use crate::render::{advice, compat, diff, inspect, kernels, lint, processor};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use crate::cli::console::Console;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info schema kernels
  isa-info schema config > isa-info.schema.json")]
pub struct Args {
    /// What to describe
    #[arg(ignore_case = true)]
    name: Subject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    Show,
    List,
    Kernels,
    /// One line of `kernels --format jsonl`
    KernelRecord,
    Occupancy,
    Inspect,
    Lint,
    Diff,
    Devices,
    Compat,
    /// `compat --all`
    CompatAll,
    Config,
}

fn of_output<T: JsonSchema>() -> Schema {
    SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>()
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let schema = match args.name {
        Subject::Show | Subject::List => of_output::<Versioned<processor::ProcessorList>>(),
        Subject::Kernels => of_output::<Versioned<kernels::KernelList>>(),
        Subject::KernelRecord => of_output::<crate::scan::KernelRecord>(),
        Subject::Occupancy => of_output::<Versioned<advice::Calculations>>(),
        Subject::Inspect => of_output::<Versioned<inspect::Inspection>>(),
        Subject::Lint => of_output::<Versioned<lint::LintOutput>>(),
        Subject::Diff => of_output::<Versioned<diff::Report>>(),
        Subject::Devices => of_output::<Versioned<crate::device::Report>>(),
        Subject::Compat => of_output::<Versioned<compat::VerdictList>>(),
        Subject::CompatAll => of_output::<Versioned<compat::SupportMatrix>>(),
        Subject::Config => schemars::schema_for!(crate::lint::Config),
    };
    Ok(writeln!(console.out, "{:#}", schema.as_value())?)
}
