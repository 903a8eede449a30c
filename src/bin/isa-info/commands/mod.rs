//! One module per subcommand, each with its arguments and a `run`.

mod devices;
mod kernels;
mod list;
mod occupancy;
mod show;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    Show(show::Args),
    List(list::Args),
    Kernels(kernels::Args),
    Occupancy(occupancy::Args),
    Devices(devices::Args),
}

impl Command {
    pub fn run(self, console: &mut Console) -> anyhow::Result<()> {
        match self {
            Self::Show(args) => show::run(args, console),
            Self::List(args) => list::run(args, console),
            Self::Kernels(args) => kernels::run(args, console),
            Self::Occupancy(args) => occupancy::run(args, console),
            Self::Devices(args) => devices::run(args, console),
        }
    }
}
