use std::path::PathBuf;

use anyhow::{Context, ensure};

use crate::cli::args::Format;
use crate::cli::console::Console;
use crate::cli::frontend::record_build;
use crate::cli::render::Tone;
use crate::cli::request_args::{RequestArgs, inputs};
use crate::diff::{BaselineUpdate, Snapshot};
use crate::render::write_json;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info baseline build/ -o kernels.baseline
  isa-info baseline build/libfoo.so -o kernels.baseline    only this library's entries
  isa-info lint build/ --baseline kernels.baseline
  isa-info diff kernels.baseline build/")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write or update; - is standard output [default: the config's baseline]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Drop the entries of other binaries, and those that the filters leave out
    #[arg(long)]
    replace: bool,
    /// Record what the rules on machine code find too, as `lint --code` needs
    #[arg(long)]
    code: bool,
    /// How to say what was added, changed and dropped
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    request: RequestArgs,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let request = args.request.request(console)?.code(args.code);
    let output = args.output.as_deref().or(request.config.baseline.as_deref());
    let output =
        output.context("name the file to write with -o FILE, or as `baseline` in isa-info.toml")?;
    let is_printed = output.as_os_str() == "-";
    ensure!(
        !is_printed || args.format == Format::Human,
        "-o - and --format json both need standard output; name a file with -o"
    );
    let snapshot = Snapshot::scan(&request, inputs(&args.paths));
    let summary = &snapshot.summary;
    console.report_scan(summary);
    if !summary.problems.is_empty() {
        console.note("no baseline was written, as it would lack what could not be read");
    } else if summary.kernels == 0 {
        console.report_nothing(summary.nothing());
    } else if is_printed {
        snapshot.write(&mut console.out)?;
    } else {
        let update = record_build(&snapshot, &request, output, args.replace)?;
        report_update(console, &update);
        if args.format == Format::Json {
            write_json(&mut console.out, &update)?;
        }
    }
    Ok(())
}

/// Says on standard error what was added, changed and dropped.
pub(super) fn report_update(console: &mut Console, update: &BaselineUpdate) {
    for (what, line) in update.lines() {
        console.message(Tone::Accent, what, line);
    }
    update.remarks().iter().for_each(|remark| console.note(remark));
    if update.kept_from_format_1 > 0 {
        console.note("`isa-info baseline --replace` on the whole build drops those that are gone");
    }
    console.message(Tone::Good, "recorded", update.headline());
}
