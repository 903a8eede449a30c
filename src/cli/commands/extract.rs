use std::io::{self, Write};
use std::path::PathBuf;

use crate::code_object::Depth;
use crate::extract::Extractor;
use crate::text::{count, printable};

use crate::cli::console::Console;
use crate::cli::scan_args::{ScanArgs, inputs, report_gaps};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info extract libfoo.so -o objects
  isa-info extract torch-*.whl -o objects --target gfx942 --kernel '*attention*'")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to write to; it is made if need be
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Replace files that are already there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    scan: ScanArgs,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let by_kernel = !args.scan.kernel.is_empty();
    let scanner = args.scan.scanner(console)?.keep_bytes().depth(if by_kernel {
        Depth::Kernels
    } else {
        Depth::Headers
    });
    // Otherwise a walk could meet the files that it has just written.
    let scanner = scanner.skip_folder(&args.output);
    let mut extractor = Extractor::new(&args.output, args.force);
    let (mut selected, mut in_the_way, mut printed) = (0, Vec::new(), Ok(()));
    let select = |object: crate::scan::Object| {
        Some(object).filter(|object| !by_kernel || !object.code.kernels.is_empty())
    };
    let (summary, written) = scanner.try_stream(inputs(&args.paths), select, |object| {
        let Some(object) = object else { return Ok(()) };
        selected += 1;
        match extractor.write(&object) {
            // A closed pipe ends the listing and not the work.
            Ok(path) if printed.is_ok() => {
                printed = writeln!(console.out, "{}", printable(&path.to_string_lossy()))
            }
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => in_the_way.push(error),
            Err(error) => return Err(error),
        }
        Ok(())
    });
    report_gaps(&summary, console);
    if let Some(first) = in_the_way.first() {
        console.error(format!(
            "{first}; {} left untouched, which --force replaces",
            count(in_the_way.len(), "existing file")
        ));
    }
    if selected == 0 {
        args.scan.report_nothing(&summary, &args.paths, console);
    }
    Ok(written.and(printed)?)
}
