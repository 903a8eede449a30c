use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::compat::{note_ignored_variables, override_value};
use crate::Request;
use crate::cli::args::one_of;
use crate::cli::console::Console;
use crate::cli::output::Spared;
use crate::cli::render::chart;
use crate::cli::render::kernels::{Layout, Screen, Style, Writer, explain};
use crate::cli::request_args::{RequestArgs, inputs};
use crate::compat::{Check, Destination};
use crate::isa::Gpu;
use crate::kernels::Order;
use crate::occupancy::Limiter;
use crate::scan::{KernelRecord, Object, Scanner};
use crate::text::count;

/// Sorted records are formatted this many at a time.
const CHUNK_RECORDS: usize = 1024;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info kernels libfoo.so
  isa-info kernels build/ --target gfx942 --sort spills --limit 20
  isa-info kernels app --kernel 'gemm<*>' --workgroup-size 16x16 --explain
  isa-info kernels libfoo.so --device 'RX 7600' --override 11.0.0
  isa-info kernels libfoo.so --uses 'v_mfma*fp8*'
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
    #[arg(long, short, value_name = "BY", value_parser = order_parser(), ignore_case = true)]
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
    /// Keep only kernels that have such an instruction, in their own code or in a callee's
    #[arg(long, short, value_name = "PATTERN")]
    uses: Vec<String>,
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
    request: RequestArgs,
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

fn order_parser() -> impl TypedValueParser<Value = Order> {
    PossibleValuesParser::new(Order::all().map(|(name, _)| name)).try_map(|typed| {
        let named = Order::all().find(|(name, _)| name.eq_ignore_ascii_case(&typed));
        named.map(|(_, order)| order).ok_or("no such order")
    })
}

impl Args {
    fn records<'a>(
        &'a self,
        request: &'a Request,
        object: &'a Object,
    ) -> impl Iterator<Item = KernelRecord> {
        request.records(object).filter(|record| self.keeps(record))
    }

    fn keeps(&self, record: &KernelRecord) -> bool {
        let has_at_most = |most| record.waves_per_simd.is_some_and(|waves| waves <= most);
        let is_limited_by = |limiter| record.causes.is_some_and(|causes| causes.contains(limiter));
        self.max_waves.is_none_or(has_at_most)
            && self.limiter.is_none_or(is_limited_by)
            && (!self.spills || record.spills_vgprs())
    }

    fn is_reordered(&self) -> bool {
        self.sort.is_some() || self.reverse || self.limit.is_some()
    }

    fn reorder(&self, records: &mut Vec<KernelRecord>) {
        if let Some(order) = self.sort {
            order.sort(records);
        }
        if self.reverse {
            records.reverse();
        }
        records.truncate(self.limit.map_or(usize::MAX, Into::into));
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
            Format::Human => Style::Table(Layout {
                look: console.look,
                with_files: self.names_files(),
                with_fill: self.device.and_then(|gpu| gpu.product?.compute_units).is_some(),
            }),
            Format::Json => Style::Json,
            Format::Jsonl => Style::JsonLines,
            Format::Csv => Style::Csv,
        };
        Output::Stream(style, Writer::new(style))
    }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let device = args.device.map(|gpu| Destination::named(gpu, args.gfx_override.as_deref()));
    let request = args.request.request(console)?.uses(&args.uses)?.device(device.transpose()?);
    let scanner = Scanner::for_request(&request);
    if args.device.is_some() {
        note_ignored_variables(args.gfx_override.is_some(), console);
    }
    let mut output = args.output(console);
    let mut shown = 0;
    let list = |object: Object| args.records(&request, &object).collect::<Vec<_>>();
    let (summary, written) = match &mut output {
        output if args.is_reordered() || args.plot.is_some() => {
            let mut records = Vec::new();
            let summary = scanner.for_each(inputs(&args.paths), list, |more| records.extend(more));
            args.reorder(&mut records);
            plot(&args, &request, &records)?;
            shown = records.len();
            let mut chunks = records.chunks(CHUNK_RECORDS);
            (summary, chunks.try_for_each(|chunk| write(&args, output, chunk.to_vec(), console)))
        }
        Output::Stream(style, writer) => {
            let turns = AtomicUsize::new(0);
            let format = |object: Object| {
                let mut kernels = 0;
                let records = args.records(&request, &object).inspect(|_| kernels += 1);
                (style.chunk(records, turns.fetch_add(1, Relaxed)), kernels)
            };
            scanner.try_stream(inputs(&args.paths), format, |(chunk, kernels)| {
                shown += kernels;
                writer.write(&mut console.out, chunk?)
            })
        }
        output => scanner.try_stream(inputs(&args.paths), list, |records| {
            shown += records.len();
            write(&args, output, records, console)
        }),
    };
    let written = written.and_then(|()| match output {
        Output::Stream(_, writer) => writer.finish(&mut console.out, &summary),
        Output::Screen(screen) => screen.write(&mut console.out, console.look, args.names_files()),
        Output::Explain => Ok(()),
    });
    if args.gfx_override.is_some() && summary.kernels > 0 {
        for warning in Check::override_warnings(&request, inputs(&args.paths)) {
            console.warning(warning);
        }
    }
    console.report_scan(&summary);
    console.report_nothing(summary.nothing());
    if summary.kernels > 0 && shown == 0 {
        let kernels = count(summary.kernels, "kernel");
        console.nothing_to_examine(format!("the filters keep none of {kernels}"));
    }
    Ok(written?)
}

fn write(
    args: &Args,
    output: &mut Output,
    records: Vec<KernelRecord>,
    console: &mut Console,
) -> io::Result<()> {
    let (out, look) = (&mut console.out, console.look);
    match output {
        Output::Stream(style, writer) => writer.write(out, style.chunk(records.into_iter(), 0)?),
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

fn plot(args: &Args, request: &Request, records: &[KernelRecord]) -> anyhow::Result<()> {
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
    let step = record.what_fits_text().or_else(|| record.next_step_text());
    Spared::of(&args.paths, request).write(path, &chart::svg(&[(occupancy, title, step)]))
}
