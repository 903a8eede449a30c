use std::io::{self, Seek, Write};
use std::path::PathBuf;

use crate::code_object::Depth;
use crate::inspect::{Inspector, Share};
use crate::render::inspect::{ObjectDetails, Rest, write_kernels, write_overview};
use crate::render::json::ListWriter;
use crate::scan::Object;
use crate::text::count;
use anyhow::Context;

use crate::cli::args::Format;
use crate::cli::console::Console;
use crate::cli::scan_args::{ScanArgs, inputs, report_gaps};

/// Above this many kernels, a terminal gets their details only if it asks.
const MAX_DETAILED_KERNELS: u64 = 12;
/// The details wait for the overview, in memory up to this size and then in a temporary file.
const SPOOL_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info inspect libfoo.so                      what is in it, and why it is so big
  isa-info inspect libfoo.so --kernel 'gemm*' --target gfx942
  isa-info inspect kernel.hsaco --format json")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    /// On a terminal, cut no list and show every kernel
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    scan: ScanArgs,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let scanner = args.scan.scanner(console)?.depth(Depth::Details);
    let (look, shows_all) = (console.look, args.all || console.look.width.is_none());
    let shows_details =
        |kernels| shows_all || !args.scan.kernel.is_empty() || kernels <= MAX_DETAILED_KERNELS;
    let describe = |object: Object| {
        let (share, kernels, mut text) =
            (Share::of(&object), object.code.kernels.len() as u64, Vec::new());
        match args.format {
            Format::Json => serde_json::to_writer(&mut text, &ObjectDetails::from(object))?,
            Format::Human if shows_details(kernels) => write_kernels(&mut text, look, &object)?,
            Format::Human => {}
        }
        io::Result::Ok((share, text))
    };
    let (mut inspector, mut list) = (Inspector::default(), ListWriter::new("code_objects"));
    let mut details = tempfile::spooled_tempfile(SPOOL_BYTES);
    let (summary, written) = scanner.try_stream(inputs(&args.paths), describe, |described| {
        let (share, text) = described?;
        inspector.add(share);
        match args.format {
            Format::Json => Ok(list.write(&mut console.out, &text)?),
            Format::Human => {
                details.write_all(&text).context("cannot keep the details in a temporary file")
            }
        }
    });
    let overview = inspector.finish(&summary);
    let written = written.and_then(|()| {
        let out = &mut console.out;
        if args.format == Format::Json {
            return Ok(list.finish(out, &Rest::new(overview, &summary))?);
        }
        write_overview(out, look, &overview, shows_all)?;
        if shows_details(summary.kernels) {
            details.rewind()?;
            io::copy(&mut details, out)?;
        } else {
            let hidden = count(summary.kernels, "kernel");
            writeln!(out, "\nThe arguments and descriptors of {hidden} are hidden; --kernel PATTERN or --all shows them.")?;
        }
        Ok(())
    });
    report_gaps(&summary, console);
    if summary.code_objects == 0 || (summary.kernels == 0 && !args.scan.kernel.is_empty()) {
        args.scan.report_nothing(&summary, &args.paths, console);
    }
    written
}
