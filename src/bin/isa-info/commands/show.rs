use isa_info::render::json;

use crate::console::Console;

/// Show one processor's limits, or several side by side
#[derive(clap::Args)]
pub struct Args {
    /// Processors, target IDs or products
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let processors: Vec<_> =
        isa_info::gpus(&args.names.join(" "))?.iter().map(|gpu| gpu.target.processor).collect();
    Ok(json::write(&mut console.out, &serde_json::json!({ "processors": processors }))?)
}
