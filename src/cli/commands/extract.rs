use std::io::{self, Write};
use std::path::PathBuf;

use crate::cli::args::Format;
use crate::cli::console::Console;
use crate::cli::extractor::Extractor;
use crate::cli::output::Spared;
use crate::cli::request_args::{ReadArgs, inputs};
use crate::code_object::Depth;
use crate::isa::Target;
use crate::render::write_json;
use crate::scan::{Object, Problem, Scanner, Summary};
use crate::text::{count, printable};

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
    /// How to list what was written
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Extraction {
    written: Vec<Written>,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Written {
    /// The new file.
    path: String,
    target: Target,
    /// Where it came from: the path through the containers.
    location: String,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let by_kernel = !args.read.kernel.is_empty();
    let mut request = args.read.request(console)?;
    // Otherwise a walk could meet the files that it has just written.
    request.skipped_folder = Some(args.output.clone());
    let depth = if by_kernel { Depth::Kernels } else { Depth::Headers };
    let scanner = Scanner::for_request(&request).depth(depth);
    let load = |object: Object| {
        let is_wanted = !by_kernel || !object.code.kernels.is_empty();
        is_wanted.then(|| (object.image().and_then(|image| image.bytes().map(Vec::from)), object))
    };
    let mut extractor = Extractor::new(&args.output, args.force, Spared::of(&args.paths, &request));
    let (mut written, mut unread, mut in_the_way, mut printed) =
        (Vec::new(), Vec::new(), Vec::new(), Ok(()));
    let (mut summary, result) = scanner.try_stream(inputs(&args.paths), load, |loaded| {
        let (bytes, object) = match loaded {
            None => return Ok(()),
            Some((Err(cause), Object { location, .. })) => {
                unread.push(Problem { location, cause });
                return Ok(());
            }
            Some((Ok(bytes), object)) => (bytes, object),
        };
        match extractor.write(&object, &bytes).map(|path| path.display().to_string()) {
            Ok(path) if args.format == Format::Json => written.push(Written {
                path,
                target: object.code.target,
                location: object.location.to_string(),
            }),
            // A closed pipe ends the listing and not the work.
            Ok(path) if printed.is_ok() => printed = writeln!(console.out, "{}", printable(&path)),
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => in_the_way.push(error),
            Err(error) => return Err(error),
        }
        Ok(())
    });
    summary.problems.extend(unread);
    console.report_scan(&summary);
    if let Some(first) = in_the_way.first() {
        let files = count(in_the_way.len(), "existing file");
        console.error(format!("{first}; {files} left untouched, which --force replaces"));
    }
    console.report_nothing(summary.no_code());
    if args.format == Format::Json {
        printed = write_json(&mut console.out, &Extraction { written, summary });
    }
    Ok(result.and(printed)?)
}
