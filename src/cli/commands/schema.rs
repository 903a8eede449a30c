use std::io::Write;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{explain, extract};
use crate::cli::console::Console;
use crate::cli::render::{advice, analyze, disasm, inspect, kernels, processor};
use crate::instruction::search::InstructionList;
use crate::render::json::Versioned;
use crate::{compat, device, diff, lint, scan};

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
    /// `list --products`
    ListProducts,
    /// `list --capabilities`
    ListCapabilities,
    Instruction,
    Kernels,
    /// One line of `kernels --format jsonl`
    KernelRecord,
    Occupancy,
    Analyze,
    /// One line of `analyze --format jsonl`
    AnalyzedKernel,
    Inspect,
    Disasm,
    /// One line of `disasm --format jsonl`
    DisasmLine,
    Extract,
    Lint,
    Baseline,
    Explain,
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
        Subject::ListProducts => of_output::<Versioned<processor::ProductList>>(),
        Subject::ListCapabilities => of_output::<Versioned<processor::CapabilityList>>(),
        Subject::Instruction => of_output::<Versioned<InstructionList>>(),
        Subject::Kernels => of_output::<Versioned<kernels::KernelList>>(),
        Subject::KernelRecord => of_output::<scan::KernelRecord>(),
        Subject::Occupancy => of_output::<Versioned<advice::Calculations>>(),
        Subject::Analyze => of_output::<Versioned<analyze::AnalyzedKernelList>>(),
        Subject::AnalyzedKernel => of_output::<crate::analyze::AnalyzedKernel>(),
        Subject::Inspect => of_output::<Versioned<inspect::Inspection>>(),
        Subject::Disasm => of_output::<Versioned<disasm::FunctionList>>(),
        Subject::DisasmLine => of_output::<disasm::InstructionLine>(),
        Subject::Extract => of_output::<Versioned<extract::Extraction>>(),
        Subject::Explain => of_output::<Versioned<explain::RuleList>>(),
        Subject::Lint => of_output::<Versioned<lint::LintReport>>(),
        Subject::Baseline => of_output::<Versioned<diff::BaselineUpdate>>(),
        Subject::Diff => of_output::<Versioned<diff::DiffReport>>(),
        Subject::Devices => of_output::<Versioned<device::DeviceReport>>(),
        Subject::Compat => of_output::<Versioned<compat::CompatReport>>(),
        Subject::CompatAll => of_output::<Versioned<compat::SupportMatrix>>(),
        Subject::Config => schemars::schema_for!(crate::config::File),
    };
    Ok(writeln!(console.out, "{:#}", schema.as_value())?)
}
