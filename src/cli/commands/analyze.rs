use std::io;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::Request;
use crate::analyze::{self, AnalyzedKernel, Purpose, Survey};
use crate::cli::console::Console;
use crate::cli::render::analyze::{Pages, write_ranking};
use crate::cli::request_args::{RequestArgs, inputs};
use crate::render::json::ListWriter;
use crate::scan::Summary;

/// The kernels in a ranking, unless --limit says otherwise.
const RANKED: usize = 15;
/// The same for one kernel's builds.
const BUILDS: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info analyze app --kernel gemm --target gfx942     one kernel, on one screen
  isa-info analyze libfoo.so                             the kernels most worth a look
  isa-info analyze libfoo.so --limit 3 --all             the first three, in full
  isa-info analyze matmul.hsaco --format json

Compile with -gline-tables-only to get source lines; it changes no code.")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the analysis
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    /// Print only the N kernels most worth a look [default: 15 for people, and all as JSON]
    #[arg(long, short = 'n', value_name = "N", alias = "top")]
    limit: Option<NonZero<usize>>,
    /// Explain every kernel, with every finding, loop and live value
    #[arg(long, short)]
    all: bool,
    /// Keep only kernels that have such an instruction, in their own code or in a callee's
    #[arg(long, short, value_name = "PATTERN")]
    uses: Vec<String>,
    /// Quote no source, and open no file that a binary names
    #[arg(long)]
    no_quotes: bool,
    #[command(flatten)]
    request: RequestArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Human,
    Json,
    Jsonl,
}

impl Args {
    /// Writes every kernel as it comes, or under --limit the first of the ranking.
    fn write_each(
        &self,
        request: &Request,
        mut write: impl FnMut(&AnalyzedKernel) -> io::Result<()>,
    ) -> (Summary, io::Result<()>) {
        if let Some(limit) = self.limit {
            let ranking = analyze::rank(request, inputs(&self.paths), limit.get());
            return (ranking.summary, ranking.kernels.iter().try_for_each(write));
        }
        let mut written = Ok(());
        let summary = analyze::stream(request, inputs(&self.paths), |kernel| {
            written = write(&kernel);
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        (summary, written)
    }

    /// Writes a page for each kernel that was named, or else the ranking.
    fn write_overview(
        &self,
        request: &Request,
        pages: &mut Pages,
        console: &mut Console,
    ) -> (Summary, io::Result<()>) {
        let named = self.request.read.kernel.len().max(1);
        let limit = self.limit.map_or(RANKED.max(named), NonZero::get);
        let survey = Survey::of(request, inputs(&self.paths), limit);
        if limit > 1 && survey.has_more_names_than(named.min(limit)) {
            let ranking = survey.rank(Purpose::Overview);
            let written = write_ranking(&mut console.out, console.look, &ranking);
            return (ranking.summary, written);
        }
        let ranking = survey.rank(Purpose::Pages);
        let room = self.limit.map_or(BUILDS, NonZero::get);
        let written = pages.write_costliest_builds(&mut console.out, &ranking, room);
        (ranking.summary, written)
    }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let request = args.request.request(console)?.uses(&args.uses)?;
    let mut pages = Pages::new(console.look, args.all, !args.no_quotes);
    let out = &mut console.out;
    let (summary, written) = match args.format {
        Format::Human if args.all => args.write_each(&request, |kernel| pages.write(out, kernel)),
        Format::Human => args.write_overview(&request, &mut pages, console),
        Format::Json => {
            let mut list = ListWriter::new("kernels");
            let (summary, written) =
                args.write_each(&request, |kernel| list.write(out, &serde_json::to_vec(kernel)?));
            let written = written.and_then(|()| list.finish(out, &summary));
            (summary, written)
        }
        Format::Jsonl => args.write_each(&request, |kernel| {
            out.write_all(&serde_json::to_vec(kernel)?).and_then(|()| out.write_all(b"\n"))
        }),
    };
    console.report_scan(&summary);
    console.report_nothing(summary.nothing());
    Ok(written?)
}
