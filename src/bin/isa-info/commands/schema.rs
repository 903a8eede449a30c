use crate::console::Console;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &mut Console) -> anyhow::Result<()> {
    anyhow::bail!("not implemented")
}
