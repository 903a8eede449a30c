use std::io::{self, Seek, Write};
use std::path::PathBuf;

use anyhow::Context;

use crate::cli::args::Format;
use crate::cli::console::Console;
use crate::cli::inspect::{Inspector, Share};
use crate::cli::render::inspect::{ObjectDetails, write_kernels, write_overview};
use crate::cli::request_args::{ReadArgs, inputs};
use crate::code_object::Depth;
use crate::render::json::ListWriter;
use crate::scan::{Object, Scanner};
use crate::text::count;

/// Above this many kernels, a terminal gets their details only if it asks.
const MAX_DETAILED_KERNELS: u64 = 12;
const USUAL_DETAIL_BYTES: usize = 4 << 10;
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
    read: ReadArgs,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let scanner = Scanner::for_request(&args.read.request(console)?).depth(Depth::Details);
    let (look, shows_all) = (console.look, args.all || console.look.width.is_none());
    let shows_details =
        |kernels| shows_all || !args.read.kernel.is_empty() || kernels <= MAX_DETAILED_KERNELS;
    let describe = |object: Object| {
        let kernels = object.code.kernels.len() as u64;
        let mut text = Vec::with_capacity(kernels as usize * USUAL_DETAIL_BYTES);
        match args.format {
            Format::Json => serde_json::to_writer(&mut text, &ObjectDetails::from(&object))?,
            Format::Human if shows_details(kernels) => write_kernels(&mut text, look, &object)?,
            Format::Human => {}
        }
        io::Result::Ok((Share::of(object), text))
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
            return Ok(list.finish(out, &overview)?);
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
    console.report_scan(&summary);
    console.report_nothing(summary.no_code());
    written
}
