use std::path::PathBuf;

use crate::cli::args::FormatWithMarkdown as Format;
use crate::cli::console::{Console, Status};
use crate::cli::hints::Dialect;
use crate::cli::render::compat as render;
use crate::cli::request_args::{RequestArgs, inputs};
use crate::compat::{Check, Destination};
use crate::device::{Environment, OverrideError, Topology, parse_override};
use crate::isa::RocmVersion;
use crate::render::write_json;
use crate::scan::{Gap, Nothing, Summary};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info compat libfoo.so                      on this machine's GPUs
  isa-info compat libfoo.so --device 'RX 6600'
  isa-info compat app --device gfx1102 --override 11.0.0
  isa-info compat build/ --device 'gfx90a:xnack+;MI300X' --rocm 6.1
  isa-info compat torch-*.whl --all --format markdown

The rules come from the loader's source code, not from a run on a GPU.
Exit codes: 0 it loads and fits, 1 it does not, 2 bad usage or input, 3 no device code or no GPU")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// GPUs by any name, in place of this machine's and its variables; repeat it or give a list
    #[arg(long, short, value_name = "NAME")]
    device: Vec<String>,
    /// Judge under this HSA_OVERRIDE_GFX_VERSION, such as 11.0.0
    #[arg(long = "override", value_name = "VERSION", value_parser = override_value)]
    gfx_override: Option<String>,
    /// Judge for the runtime of this ROCm release [default: say which releases load it]
    #[arg(long, value_name = "VERSION")]
    rocm: Option<RocmVersion>,
    /// Take the GPUs from a copy of /sys/class/kfd/kfd/topology [env: ISA_INFO_TOPOLOGY]
    #[arg(long, value_name = "DIR", conflicts_with = "device")]
    topology: Option<PathBuf>,
    /// Print the support matrix: every processor and its products
    #[arg(long, short, conflicts_with_all = ["device", "gfx_override", "topology"])]
    all: bool,
    /// How to print the result; markdown is for --all
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    request: RequestArgs,
}

pub fn override_value(text: &str) -> Result<String, OverrideError> {
    parse_override(text.trim()).map(|processor| processor.version.to_string())
}

/// Says that variables which would change the answer for this machine do not apply to `--device`.
pub fn note_ignored_variables(has_override: bool, console: &mut Console) {
    let variables = [
        (!has_override).then_some(("HSA_OVERRIDE_GFX_VERSION", "pass --override")),
        Some(("HSA_XNACK", "name the mode, as in gfx90a:xnack+,")),
        Some(("ROCM_KPACK_PATH", "pass its archives along with the library")),
        Some(("ROCM_KPACK_PATH_PREFIX", "pass its archives along with the library")),
    ];
    for (variable, advice) in variables.into_iter().flatten() {
        if std::env::var_os(variable).is_some() {
            console
                .note(format!("{variable} is set, and --device ignores it; {advice} to apply it"));
        }
    }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    anyhow::ensure!(args.all || args.format != Format::Markdown, "--format markdown needs --all");
    let check = Check::for_request(&args.request.request(console)?).rocm(args.rocm);
    if args.all {
        print_matrix(&args, &check, console)
    } else {
        print_verdicts(&args, &check, console)
    }
}

fn destinations(args: &Args, console: &mut Console) -> anyhow::Result<Vec<Destination>> {
    let gfx_override = args.gfx_override.as_deref();
    if !args.device.is_empty() {
        let mut destinations = Vec::new();
        for gpu in crate::gpus(&args.device.join(";"))? {
            destinations.push(Destination::named(gpu, gfx_override)?);
        }
        note_ignored_variables(gfx_override.is_some(), console);
        return Ok(destinations);
    }
    let topology = args.topology.clone().map_or_else(Topology::from_process, Topology::recorded);
    let environment = gfx_override
        .into_iter()
        .fold(Environment::from_process().for_release(args.rocm), Environment::with_override);
    let (machine, destinations) = Destination::on_machine(&topology, &environment)?;
    machine.damaged.iter().for_each(|damage| console.error(damage));
    if destinations.is_empty() {
        let reason = Dialect::Command.no_gpu(&machine);
        console.nothing_to_examine(format!("{reason}, or see them all with --all"));
    }
    Ok(destinations)
}

fn print_verdicts(args: &Args, check: &Check, console: &mut Console) -> anyhow::Result<()> {
    let destinations = destinations(args, console)?;
    let report = check.run(inputs(&args.paths), &destinations);
    if !report.passed {
        console.raise(Status::Finding);
    }
    report_scan(&report.summary, &report.nothing, console);
    match args.format {
        Format::Json => write_json(&mut console.out, &report)?,
        _ => render::write_verdicts(&mut console.out, console.look, &report)?,
    }
    Ok(())
}

fn print_matrix(args: &Args, check: &Check, console: &mut Console) -> anyhow::Result<()> {
    let matrix = check.matrix(inputs(&args.paths));
    report_scan(&matrix.summary, &matrix.nothing, console);
    if matrix.lacks_archives {
        console.raise(Status::Finding);
        let gaps = matrix.summary.gaps();
        let missing = gaps.iter().filter(|gap| matches!(gap, Gap::MissingArchives { .. }));
        missing.for_each(|gap| console.report_gap(gap));
    }
    match args.format {
        Format::Json => write_json(&mut console.out, &matrix)?,
        _ if matrix.files.is_empty() => {}
        Format::Human => render::write_matrix(&mut console.out, console.look, &matrix)?,
        Format::Markdown => render::write_markdown(&mut console.out, &matrix)?,
    }
    Ok(())
}

/// Code without figures is worth a note only where it explains why there is no verdict.
fn report_scan(summary: &Summary, nothing: &Option<Nothing>, console: &mut Console) {
    console.report_problems(summary);
    for gap in summary.gaps() {
        if nothing.is_some() || gap.is_unread() {
            console.report_gap(&gap);
        }
    }
    console.report_nothing(nothing.clone());
}
