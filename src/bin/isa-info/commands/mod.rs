//! One module per subcommand, each with its arguments and a `run`.

mod baseline;
mod cmake;
mod compat;
mod completions;
mod devices;
mod diff;
mod explain;
mod extract;
mod init;
mod inspect;
mod kernels;
mod lint;
mod list;
mod man;
mod occupancy;
mod report;
mod schema;
mod show;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    Show(show::Args),
    List(list::Args),
    Kernels(kernels::Args),
    Occupancy(occupancy::Args),
    Inspect(inspect::Args),
    Extract(extract::Args),
    Lint(lint::Args),
    Baseline(baseline::Args),
    Diff(diff::Args),
    Explain(explain::Args),
    Init(init::Args),
    Cmake(cmake::Args),
    Devices(devices::Args),
    Compat(compat::Args),
    Report(report::Args),
    Completions(completions::Args),
    Man(man::Args),
    Schema(schema::Args),
}

impl Command {
    pub fn run(self, console: &mut Console) -> anyhow::Result<()> {
        match self {
            Self::Show(args) => show::run(args, console),
            Self::List(args) => list::run(args, console),
            Self::Kernels(args) => kernels::run(args, console),
            Self::Occupancy(args) => occupancy::run(args, console),
            Self::Inspect(args) => inspect::run(args, console),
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
