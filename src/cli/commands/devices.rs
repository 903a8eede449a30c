use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::cli::args::Format;
use crate::cli::console::{Console, Status};
use crate::cli::render::{self, Tone};
use crate::device::{CheckOutcome, Environment, Machine, Topology};
use crate::render::write_json;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info devices
  isa-info devices --topology saved/topology --format json
  HIP_VISIBLE_DEVICES=1 isa-info devices
  hipcc --offload-arch=$(isa-info devices --offload-arch) saxpy.hip
  cmake -B build -DGPU_TARGETS=\"$(isa-info devices --offload-arch=cmake)\"

Exit codes: 0 no check failed, 1 a check failed, 2 a damaged tree, 3 no GPU")]
pub struct Args {
    /// Read a copy of /sys/class/kfd/kfd/topology: a folder that holds nodes/
    /// [env: ISA_INFO_TOPOLOGY]
    #[arg(long, value_name = "DIR")]
    topology: Option<PathBuf>,
    /// Print only the processors to compile for, joined by `,` (clang), `;` (cmake) or newlines
    #[arg(long, value_name = "STYLE", num_args = 0..=1, default_missing_value = "clang")]
    #[arg(ignore_case = true, conflicts_with = "format")]
    offload_arch: Option<ListStyle>,
    /// How to print the result
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ListStyle {
    Clang,
    Cmake,
    Lines,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let topology = args.topology.map_or_else(Topology::from_process, Topology::recorded);
    let machine = Machine::read(&topology, &Environment::from_process())?;
    for damage in &machine.damaged {
        console.error(damage);
    }
    if let Some(style) = args.offload_arch {
        return print_offload_arch(&machine, style, console);
    }
    let report = machine.check();
    let has_gpu = !report.machine.devices.is_empty();
    if !has_gpu {
        say_no_gpu(&report.machine, console);
    } else if report.checks.iter().any(|check| check.outcome == CheckOutcome::Fail) {
        console.raise(Status::Finding);
    }
    match args.format {
        Format::Json => write_json(&mut console.out, &report)?,
        Format::Human if has_gpu => render::device::write(&mut console.out, &report, console.look)?,
        Format::Human => {}
    }
    Ok(())
}

fn say_no_gpu(machine: &Machine, console: &mut Console) {
    console.raise(Status::NothingToExamine);
    console.message(Tone::Accent, "devices", machine.why_no_gpu());
}

fn print_offload_arch(
    machine: &Machine,
    style: ListStyle,
    console: &mut Console,
) -> anyhow::Result<()> {
    let Ok(processors) = machine.offload_arch() else {
        say_no_gpu(machine, console);
        return Ok(());
    };
    let mut notes = BTreeSet::new();
    for device in machine.visible() {
        match (device.claimed_target, &device.gfx_override) {
            (None, _) => {
                console.raise(Status::Finding);
                let node = device.node;
                console.warning(format!("node {node} is left out; `isa-info devices` says why"));
            }
            (Some(claimed), Some(set)) if device.processor != Some(claimed.processor) => {
                notes.insert(format!("{} is listed because of {set}", claimed.processor));
            }
            _ => {}
        }
    }
    notes.iter().for_each(|note| console.note(note));
    let separator = match style {
        ListStyle::Clang => ",",
        ListStyle::Cmake => ";",
        ListStyle::Lines => "\n",
    };
    Ok(writeln!(console.out, "{}", processors.join(separator))?)
}
