//! One module per subcommand, each with its arguments and a `run`.

mod analyze;
mod baseline;
mod cmake;
mod compat;
mod completions;
mod devices;
mod diff;
mod disasm;
mod explain;
mod extract;
mod init;
mod inspect;
mod instruction;
mod kernels;
mod lint;
mod list;
mod man;
mod occupancy;
mod report;
mod schema;
mod show;

use crate::cli::console::Console;

// Building every subcommand's options would take longer than reading a small file.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show one processor's limits and capabilities, or several side by side
    Show(show::Args),
    /// List processors or products, by family or by what they can do
    List(list::Args),
    /// Say which processors have an instruction, with its operands and a matrix one's speed
    Instruction(instruction::Args),
    /// List every kernel's resources and occupancy
    Kernels(kernels::Args),
    /// Calculate how many waves fit, what limits them and what would help
    ///
    /// Counts mean what clang's -Rpass-analysis=kernel-resource-usage prints.
    Occupancy(occupancy::Args),
    /// Say where a kernel spills, what holds its registers and what slows its loops; or rank kernels
    Analyze(analyze::Args),
    /// Show what a file holds: containers, sizes, and each kernel's arguments and descriptor
    Inspect(inspect::Args),
    /// Print the machine code of kernels and of the functions that they call
    Disasm(disasm::Args),
    /// Write the code objects out, byte for byte, and print their paths
    Extract(extract::Args),
    /// Check a build against rules, budgets and a baseline
    Lint(lint::Args),
    /// Record today's figures, for lint and diff to compare later builds with
    Baseline(baseline::Args),
    /// Show what changed between builds, the worst first
    Diff(diff::Args),
    /// Print a lint rule's page, or list the rules
    Explain(explain::Args),
    /// Write a commented isa-info.toml to start from
    Init(init::Args),
    /// Print the CMake module that defines isa_info_lint()
    Cmake(cmake::Args),
    /// List and check this machine's GPUs, without ROCm
    Devices(devices::Args),
    /// Say whether a build loads on a GPU, and if not, why and what to do
    Compat(compat::Args),
    /// Write one HTML page about a build, which works offline
    Report(report::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the man page, or write one for every command
    Man(man::Args),
    /// Print the JSON Schema of a command's output, or of isa-info.toml
    Schema(schema::Args),
}

impl Command {
    pub fn run(self, console: &mut Console) -> anyhow::Result<()> {
        match self {
            Self::Show(args) => show::run(args, console),
            Self::List(args) => list::run(args, console),
            Self::Instruction(args) => instruction::run(args, console),
            Self::Kernels(args) => kernels::run(args, console),
            Self::Occupancy(args) => occupancy::run(args, console),
            Self::Analyze(args) => analyze::run(args, console),
            Self::Inspect(args) => inspect::run(args, console),
            Self::Disasm(args) => disasm::run(args, console),
            Self::Extract(args) => extract::run(args, console),
            Self::Lint(args) => lint::run(args, console),
            Self::Baseline(args) => baseline::run(args, console),
            Self::Diff(args) => diff::run(args, console),
            Self::Explain(args) => explain::run(args, console),
            Self::Init(args) => init::run(args, console),
            Self::Cmake(args) => cmake::run(args, console),
            Self::Compat(args) => compat::run(args, console),
            Self::Report(args) => report::run(args, console),
            Self::Completions(args) => completions::run(args, console),
            Self::Man(args) => man::run(args, console),
            Self::Schema(args) => schema::run(args, console),
            Self::Devices(args) => devices::run(args, console),
        }
    }
}
