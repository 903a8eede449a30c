use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::compat::Destination;
use crate::isa::Gpu;
use crate::occupancy::Limiter;
use crate::render::kernels::{Screen, Style, Writer, explain};
use crate::render::{Tone, chart};
use crate::scan::{Inventory, KernelRecord, LaunchOptions, Object, Order, Scanner, Summary};
use crate::text::{count, join};

use super::compat::{note_ignored_variables, override_value};
use crate::cli::args::one_of;
use crate::cli::console::{Console, Status};
use crate::cli::scan_args::{ScanArgs, inputs, report_gaps};

/// Sorted records are formatted this many at a time.
const CHUNK_RECORDS: usize = 1024;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info kernels libfoo.so
  isa-info kernels build/ --target gfx942 --sort spills --limit 20
  isa-info kernels app --kernel 'gemm<*>' --workgroup-size 16x16 --explain
  isa-info kernels libfoo.so --device 'RX 7600' --override 11.0.0
  isa-info kernels torch-*.whl --format jsonl")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the kernels
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    /// Keep only the code that this GPU would load, with its occupancy there
    #[arg(long, short, value_name = "NAME", value_parser = crate::gpu, conflicts_with = "target")]
    device: Option<Gpu>,
    /// Take --device to run under this HSA_OVERRIDE_GFX_VERSION
    #[arg(long = "override", value_name = "VERSION", value_parser = override_value, requires = "device")]
    gfx_override: Option<String>,
    /// Sort, worst first
    #[arg(long, short, value_name = "BY", value_parser = one_of::<Order>(), ignore_case = true)]
    sort: Option<Order>,
    /// Reverse the order
    #[arg(long, short)]
    reverse: bool,
    /// Print only the first N kernels
    #[arg(long, short = 'n', value_name = "N", alias = "top")]
    limit: Option<std::num::NonZero<usize>>,
    /// Keep only kernels with at most N waves per SIMD
    #[arg(long, value_name = "N")]
    max_waves: Option<u32>,
    /// Keep only kernels that spill VGPRs
    #[arg(long)]
    spills: bool,
    /// Keep only kernels that this resource limits
    #[arg(long, value_name = "RESOURCE", value_parser = one_of::<Limiter>(), ignore_case = true)]
    limiter: Option<Limiter>,
    /// On a terminal, list every kernel in place of the summary
    #[arg(long, short)]
    all: bool,
    /// Say for each kernel what limits it and what would help
    #[arg(long, conflicts_with = "format")]
    explain: bool,
    /// Like --explain, with the three occupancy curves
    #[arg(long, conflicts_with = "format")]
    chart: bool,
    /// Write the curves of the one selected kernel as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    scan: ScanArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "text", alias = "table")]
    Human,
    Json,
    Jsonl,
    Csv,
}

/// Where records go.
enum Output {
    Stream(Style, Writer),
    Screen(Screen),
    Explain,
}

impl Args {
    fn records(&self, object: &Object) -> impl Iterator<Item = KernelRecord> {
        let processor = self.device.map(|gpu| gpu.target.processor);
        let launch = LaunchOptions { processor, ..self.scan.launch() };
        let compute_units = self.compute_units();
        object.records_with(move |_| launch).filter(|(_, record)| self.keeps(record)).map(
            move |(_, mut record)| {
                record.workgroups_per_gpu = (record.occupancy.zip(compute_units))
                    .map(|(occupancy, units)| occupancy.workgroups_per_gpu(units));
                record
            },
        )
    }

    fn compute_units(&self) -> Option<u32> {
        self.device?.product?.compute_units_per_gpu()
    }

    fn keeps(&self, record: &KernelRecord) -> bool {
        self.max_waves.is_none_or(|most| record.waves_per_simd.is_some_and(|waves| waves <= most))
            && (!self.spills || record.vgpr_spills > Some(0))
            && self
                .limiter
                .is_none_or(|limiter| record.causes.is_some_and(|causes| causes.contains(limiter)))
    }

    fn is_reordered(&self) -> bool {
        self.sort.is_some() || self.reverse || self.limit.is_some()
    }

    fn names_files(&self) -> bool {
        self.paths.len() > 1 || self.paths[0].is_dir()
    }

    fn output(&self, console: &Console) -> Output {
        let style = match self.format {
            Format::Human if self.explain || self.chart => return Output::Explain,
            Format::Human if console.look.width.is_some() => {
                return Output::Screen(Screen::new(self.all || self.is_reordered()));
            }
            Format::Human => Style::Table {
                look: console.look,
                with_files: self.names_files(),
                with_fill: self.compute_units().is_some(),
            },
            Format::Json => Style::Json,
            Format::Jsonl => Style::JsonLines,
            Format::Csv => Style::Csv,
        };
        Output::Stream(style, Writer::new(style))
    }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let scanner = args.scan.scanner(console)?;
    if args.device.is_some() {
        note_ignored_variables(args.gfx_override.is_some(), console);
    }
    let mut output = args.output(console);
    let mut shown = 0;
    let (summary, written) = match &mut output {
        output if args.is_reordered() || args.plot.is_some() || args.device.is_some() => {
            let (summary, records) = collect(&args, &scanner);
            plot(&args, &records)?;
            shown = records.len();
            let mut chunks = records.chunks(CHUNK_RECORDS);
            (summary, chunks.try_for_each(|chunk| write(&args, output, chunk.to_vec(), console)))
        }
        Output::Stream(style, writer) => {
            let format = |object: Object| {
                let mut kernels = 0;
                let records = args.records(&object).inspect(|_| kernels += 1);
                (style.chunk(records, object.code.kernels.len()), kernels)
            };
            scanner.try_stream(inputs(&args.paths), format, |(chunk, kernels)| {
                shown += kernels;
                writer.write(&mut console.out, chunk?)
            })
        }
        output => {
            let list = |object: Object| args.records(&object).collect::<Vec<_>>();
            scanner.try_stream(inputs(&args.paths), list, |records| {
                shown += records.len();
                write(&args, output, records, console)
            })
        }
    };
    let written = written.and_then(|()| match output {
        Output::Stream(_, writer) => writer.finish(&mut console.out, &summary),
        Output::Screen(screen) => screen.write(&mut console.out, console.look, args.names_files()),
        Output::Explain => Ok(()),
    });
    report_gaps(&summary, console);
    if let Some(gpu) =
        args.device.filter(|_| summary.code_objects == 0 && !summary.other_targets.is_empty())
    {
        console.raise(Status::NothingToExamine);
        let (device, others) = (gpu.target.as_device(), join(&summary.other_targets, ", "));
        let reason = format!(
            "{device} would load no machine code out of {others}; `isa-info compat` says why"
        );
        console.message(Tone::Warning, "nothing to examine", reason);
    } else if summary.kernels == 0 {
        args.scan.report_nothing(&summary, &args.paths, console);
    } else if shown == 0 {
        console.raise(Status::NothingToExamine);
        console.message(
            Tone::Warning,
            "nothing to examine",
            format!("the filters keep none of {}", count(summary.kernels, "kernel")),
        );
    }
    Ok(written?)
}

fn collect(args: &Args, scanner: &Scanner) -> (Summary, Vec<KernelRecord>) {
    let mut records = Vec::new();
    let summary = match args.device {
        Some(gpu) => {
            let destination = Destination::named(gpu, args.gfx_override.as_deref());
            let Inventory { objects, summary, .. } = destination.scan(scanner, inputs(&args.paths));
            objects.into_iter().for_each(|object| records.extend(args.records(&object)));
            summary
        }
        None => scanner.stream(
            inputs(&args.paths),
            |object| args.records(&object).collect::<Vec<_>>(),
            |more| {
                records.extend(more);
                ControlFlow::Continue(())
            },
        ),
    };
    args.sort.inspect(|order| order.sort(&mut records));
    if args.reverse {
        records.reverse();
    }
    records.truncate(args.limit.map_or(usize::MAX, Into::into));
    (summary, records)
}

fn write(
    args: &Args,
    output: &mut Output,
    records: Vec<KernelRecord>,
    console: &mut Console,
) -> io::Result<()> {
    let (out, look) = (&mut console.out, console.look);
    match output {
        Output::Stream(style, writer) => {
            let expected = records.len();
            writer.write(out, style.chunk(records.into_iter(), expected)?)
        }
        Output::Screen(screen) => {
            records.into_iter().for_each(|record| screen.add(record));
            Ok(())
        }
        Output::Explain => records.iter().try_for_each(|record| {
            explain(out, look, record)?;
            if let Some(occupancy) = record.occupancy.filter(|_| args.chart) {
                writeln!(out)?;
                chart::write_terminal(out, look, &occupancy)?;
            }
            writeln!(out)
        }),
    }
}

fn plot(args: &Args, records: &[KernelRecord]) -> anyhow::Result<()> {
    let (Some(path), [record, others @ ..]) = (&args.plot, records) else { return Ok(()) };
    let selected = count(records.len(), "kernel");
    anyhow::ensure!(
        others.is_empty(),
        "--plot draws one kernel, and {selected} are selected; add --kernel, --target or --limit 1"
    );
    let occupancy = record
        .occupancy
        .ok_or_else(|| anyhow::anyhow!("cannot plot {}: its occupancy is unknown", record.name))?;
    let title = format!("{} on {}", record.demangled().shortened(80), record.target_label());
    Ok(crate::atomic_file::write(path, |out| {
        out.write_all(chart::svg(&occupancy, &title).as_bytes())
    })?)
}
