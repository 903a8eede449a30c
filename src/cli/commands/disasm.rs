use std::path::PathBuf;

use crate::cli::args::one_of;
use crate::cli::console::Console;
use crate::cli::render::disasm::{self, Extras, MarkKind, SourceDetail, Style};
use crate::cli::request_args::{ReadArgs, inputs};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info disasm libfoo.so --kernel 'gemm<float, *>' --target gfx942
  isa-info disasm kernel.hsaco --inlined
  isa-info disasm torch-*.whl --uses 'v_mfma*fp8*' --color always | less -R
  isa-info disasm app --kernel stencil --mark loops,spills,live
  isa-info disasm kernel.hsaco --format jsonl")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the code
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    /// Keep only kernels that have such an instruction, in their own code or in a callee's
    #[arg(long, short, value_name = "PATTERN")]
    uses: Vec<String>,
    /// Show each instruction's machine code beside it
    #[arg(long, short)]
    encoding: bool,
    /// Follow each source line with the calls that it is inlined with, as --kernel, --uses and JSON do
    #[arg(long, short, conflicts_with = "no_source")]
    inlined: bool,
    /// Mark loops, spills or the number of live vector registers beside the code
    #[arg(long, short, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = one_of::<MarkKind>(), ignore_case = true)]
    mark: Vec<MarkKind>,
    /// Leave out source lines, and read no debug information
    #[arg(long)]
    no_source: bool,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Human,
    Json,
    Jsonl,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    if args.encoding && !matches!(args.format, Format::Human) {
        anyhow::bail!("--encoding is only for the human format");
    }
    if !args.mark.is_empty() && !matches!(args.format, Format::Human) {
        anyhow::bail!(
            "--mark is only for the human format; `isa-info analyze` has the same as JSON"
        );
    }
    let request = args.read.request(console)?.uses(&args.uses)?;
    let style = match args.format {
        Format::Human => Style::Listing { look: console.look, with_encoding: args.encoding },
        Format::Json => Style::Json,
        Format::Jsonl => Style::JsonLines,
    };
    let source = match args.format {
        _ if args.no_source => SourceDetail::None,
        // For a whole library they would take a third of the time.
        Format::Human if !args.inlined && !request.selection().picks_kernels() => {
            SourceDetail::Line
        }
        Format::Human | Format::Json | Format::Jsonl => SourceDetail::Inlined,
    };
    let extras = Extras { source, marks: args.mark };
    let (summary, listed) =
        disasm::write(&mut console.out, style, &request, inputs(&args.paths), &extras);
    console.report_scan(&summary);
    if listed? == 0 {
        console.report_nothing(summary.nothing());
    }
    Ok(())
}
