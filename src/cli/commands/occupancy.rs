//! `isa-info occupancy`.

use std::path::PathBuf;

use anyhow::ensure;

use super::show::named_gpus;
use crate::cli::args::Format;
use crate::cli::console::{Console, Status};
use crate::cli::hints::Dialect;
use crate::cli::output::Spared;
use crate::cli::render::advice::{self, Calculations};
use crate::cli::render::{Tone, chart};
use crate::isa::WaveSize;
use crate::occupancy::{Calculation, Launch, Questions};
use crate::render::write_json;
use crate::units::{parse_bytes, parse_extent};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info occupancy gfx906 --vgprs 156
  isa-info occupancy MI300X --vgprs 96 --lds 32k --workgroup-size 16x16 --chart
  isa-info occupancy gfx942 --waves 4                       the budget for 4 waves
  isa-info occupancy gfx90a gfx942 gfx1100 --vgprs 100      side by side
  isa-info occupancy MI300X --vgprs 128 --grid 64x64        rounds on the whole GPU

Exits with 1 if the launch cannot run or --waves is out of reach.")]
pub struct Args {
    /// Processors or products; several print side by side
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// How to print the result
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten, next_help_heading = "Kernel")]
    kernel: KernelArgs,
    #[command(flatten, next_help_heading = "Questions")]
    questions: QuestionArgs,
}

#[derive(clap::Args)]
struct KernelArgs {
    /// Vector registers, without the AGPRs; needed unless the question is about LDS, a bound or a budget
    #[arg(long, value_name = "N")]
    #[arg(required_unless_present_any = ["waves", "lds", "dynamic_lds", "max_workgroup_size"])]
    vgprs: Option<u32>,
    /// Accumulation registers
    #[arg(long, value_name = "N", default_value_t = 0)]
    agprs: u32,
    /// Scalar registers, with VCC and the other extras [default: no limit]
    #[arg(long, value_name = "N")]
    sgprs: Option<u32>,
    /// Static LDS per work-group, such as 4096 or 32k
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    lds: Option<u32>,
    /// LDS per work-group that the launch adds
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    dynamic_lds: Option<u32>,
    /// Work-items per work-group, such as 256 or 16x16 [default: 256]
    #[arg(long, value_name = "N", value_parser = parse_extent::<u32>, alias = "block-size")]
    workgroup_size: Option<u32>,
    /// The largest work-group that the kernel was compiled for (__launch_bounds__)
    #[arg(long, value_name = "N", value_parser = parse_extent::<u32>)]
    max_workgroup_size: Option<u32>,
    /// Lanes per wave [default: the processor's]
    #[arg(long, value_name = "32|64", value_parser = parse_wave_size)]
    wave_size: Option<WaveSize>,
    /// Keep each work-group on one CU (-mcumode) where it could spread over a WGP
    #[arg(long)]
    cu_mode: bool,
}

#[derive(clap::Args)]
struct QuestionArgs {
    /// Print the budget of registers and LDS for N waves per SIMD
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    waves: Option<u32>,
    /// Try every work-group size
    #[arg(long)]
    sweep: bool,
    /// Count the rounds for a grid of this many work-groups, such as 4096 or 64x64
    #[arg(long, value_name = "GROUPS", value_parser = parse_extent::<u64>)]
    grid: Option<u64>,
    /// The CUs for --grid, in place of the product's
    #[arg(long, value_name = "N", requires = "grid", value_parser = clap::value_parser!(u32).range(1..))]
    compute_units: Option<u32>,
    /// Draw occupancy against VGPRs, LDS and work-group size
    #[arg(long)]
    chart: bool,
    /// Write those three curves as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

fn parse_wave_size(text: &str) -> anyhow::Result<WaveSize> {
    let lanes: u32 = text.to_ascii_lowercase().trim_start_matches("wave").parse()?;
    Ok(lanes.try_into()?)
}

impl KernelArgs {
    fn launch(&self) -> Launch {
        let launch = Launch::new()
            .vgprs(self.vgprs)
            .sgprs(self.sgprs)
            .workgroup_size(self.workgroup_size)
            .wave_size(self.wave_size)
            .agprs(self.agprs)
            .lds_bytes(self.lds.unwrap_or(0))
            .dynamic_lds_bytes(self.dynamic_lds.unwrap_or(0))
            .cu_mode(self.cu_mode);
        self.max_workgroup_size.map_or(launch, |bound| launch.compiled_for(1..=bound))
    }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let QuestionArgs { chart: wants_chart, ref plot, waves, sweep, grid, compute_units } =
        args.questions;
    ensure!(
        !wants_chart || args.format == Format::Human,
        "--chart cannot be part of JSON; --plot FILE writes the curves beside it"
    );
    let gpus = named_gpus(&args.names, console);
    // The shape of the JSON follows what was asked, not what could be answered.
    let is_single = gpus.len() == 1 && console.status() == Status::Done;
    let (launch, questions) =
        (args.kernel.launch(), Questions { waves, sweep, grid, compute_units });
    let mut calculations = Vec::new();
    for gpu in gpus {
        match Calculation::new(gpu, &launch, questions) {
            Ok(calculation) => calculations.push(calculation),
            Err(error) => console.error(Dialect::Command.invalid_launch(&error)),
        }
    }
    if calculations.is_empty() {
        return Ok(());
    }
    if calculations
        .iter()
        .any(|s| s.workgroups == 0 || s.wanted_waves.is_some() && s.budget.is_none())
    {
        console.raise(Status::Finding);
    }
    if let Some(path) = plot {
        let row = |s: &Calculation| {
            let step = s.occupancy.what_fits_text().or_else(|| s.occupancy.next_step_text());
            (s.occupancy, advice::title(s), step)
        };
        let picture = chart::svg(&Vec::from_iter(calculations.iter().map(row)));
        if let Err(error) = Spared::default().write(path, &picture) {
            console.error(error);
        }
    }

    let Console { out, look, .. } = console;
    match (args.format, &calculations[..]) {
        (Format::Json, _) if is_single => {
            return Ok(write_json(out, &Calculations::One(Box::new(calculations.remove(0))))?);
        }
        (Format::Json, _) => {
            return Ok(write_json(out, &Calculations::Several { results: calculations })?);
        }
        (Format::Human, [calculation]) => advice::write_calculation(out, *look, calculation)?,
        (Format::Human, _) => advice::write_comparison(out, *look, &calculations)?,
    }
    for calculation in calculations.iter().filter(|_| wants_chart) {
        if calculations.len() > 1 {
            writeln!(out, "\n{}", look.paint(Tone::Strong, advice::title(calculation)))?;
        }
        chart::write_terminal(out, *look, &calculation.occupancy)?;
    }
    Ok(())
}
