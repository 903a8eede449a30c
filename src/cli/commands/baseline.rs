use std::path::PathBuf;

use crate::diff::Snapshot;
use crate::lint::Config;
use crate::render::Tone;
use crate::text::count;
use anyhow::Context;

use crate::cli::console::Console;
use crate::cli::scan_args::{ScanArgs, inputs, report_gaps};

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
    /// The config with the launch parameters [default: the nearest isa-info.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    scan: ScanArgs,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let config = Config::locate(args.config.as_deref())?;
    let output = args.output.as_deref().or(config.baseline());
    let output =
        output.context("name the file to write with -o FILE, or as `baseline` in isa-info.toml")?;
    let (snapshot, summary) =
        Snapshot::scan(&args.scan.scanner(console)?, inputs(&args.paths), |target, kernel| {
            config.launch(&kernel.name, target, args.scan.launch())
        });
    report_gaps(&summary, console);
    if !summary.problems.is_empty() {
        console.note("no baseline was written, as it would lack what could not be read");
    } else if summary.kernels == 0 {
        args.scan.report_nothing(&summary, &args.paths, console);
    } else if output.as_os_str() == "-" {
        snapshot.write(&mut console.out)?;
    } else {
        snapshot.save(output)?;
        let kernels = count(summary.kernels, "kernel");
        console.message(Tone::Good, "recorded", format!("{kernels} in {}", output.display()));
    }
    Ok(())
}
