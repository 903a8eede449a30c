use std::path::PathBuf;

use anyhow::Context;

use crate::cli::console::Console;
use crate::cli::render::Tone;
use crate::cli::request_args::{RequestArgs, inputs};
use crate::diff::Snapshot;
use crate::text::count;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info baseline build/ -o kernels.baseline
  isa-info lint build/ --baseline kernels.baseline
  isa-info diff kernels.baseline build/")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write or refresh; - is standard output [default: the config's baseline]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    request: RequestArgs,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let request = args.request.request(console)?;
    let output = args.output.as_deref().or(request.config.baseline.as_deref());
    let output =
        output.context("name the file to write with -o FILE, or as `baseline` in isa-info.toml")?;
    let snapshot = Snapshot::scan(&request, inputs(&args.paths));
    let summary = &snapshot.summary;
    console.report_scan(summary);
    if !summary.problems.is_empty() {
        console.note("no baseline was written, as it would lack what could not be read");
    } else if summary.kernels == 0 {
        console.report_nothing(summary.nothing());
    } else if output.as_os_str() == "-" {
        snapshot.write(&mut console.out)?;
    } else {
        snapshot.save(output)?;
        let kernels = count(summary.kernels, "kernel");
        console.message(Tone::Good, "recorded", format!("{kernels} in {}", output.display()));
    }
    Ok(())
}
