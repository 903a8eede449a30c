use std::path::{Path, PathBuf};

use super::lint::CheckArgs;
use crate::cli::console::Console;
use crate::cli::output::Spared;
use crate::cli::render::Tone;
use crate::cli::request_args::{RequestArgs, inputs};
use crate::lint::Config;
use crate::report::Page;
use crate::text::{count, first_few};
use crate::{Request, atomic_file};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info report libfoo.so -o report.html
  isa-info report build/ --baseline isa-info.baseline -o report.html
  isa-info report foo.whl --target gfx942 --min-waves 4 --title 'foo 2.1' -o foo.html

The page has the findings of `lint` with the same options, but they fail nothing here.
Exit codes: 0 written, 2 bad usage or input, 3 nothing to report on")]
#[command(mut_arg("baseline", |arg| arg.help("Show what changed since this baseline")))]
#[command(mut_arg("min_waves", |arg| arg.help("Object to a kernel with fewer waves per SIMD")))]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The page to write; - is standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The page's heading [default: the paths]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    check: CheckArgs,
    #[command(flatten)]
    request: RequestArgs,
}

impl Args {
    /// The request. A config that was found in a folder above goes by a relative path, as the page
    /// names it and is passed on.
    fn request(&self, console: &Console) -> anyhow::Result<Request> {
        let request = self.request.request(console)?;
        let found = request
            .config
            .path()
            .filter(|path| path.is_absolute() && self.request.config.is_none());
        let Some(folder) = found.and_then(Path::parent) else { return Ok(request) };
        let up: PathBuf =
            std::env::current_dir()?.strip_prefix(folder)?.iter().map(|_| "..").collect();
        Ok(request.config(Config::read(up.join(Config::FILE_NAME))?))
    }

    /// The filters and the launch, as they were typed.
    fn options(&self) -> Vec<String> {
        let asked = &self.request;
        let targets = asked.read.target.iter().map(|target| format!("--target {target}"));
        targets
            .chain(asked.read.kernel.iter().map(|pattern| format!("--kernel {pattern}")))
            .chain(asked.workgroup_size.map(|size| format!("--workgroup-size {size}")))
            .chain(asked.dynamic_lds.map(|bytes| format!("--dynamic-lds {bytes}")))
            .collect()
    }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let (request, linter) = (args.request(console)?, args.check.linter()?);
    if args.output.as_os_str() != "-" {
        Spared::of(&args.paths, &request)
            .and(linter.config(&request).files())
            .check(&args.output)?;
    }
    let (inventory, findings) = linter.scan_and_check(&request, inputs(&args.paths))?;
    console.report_scan(&inventory.summary);
    if inventory.summary.kernels == 0 {
        console.report_nothing(inventory.summary.nothing());
        return Ok(());
    }
    findings.warnings.iter().for_each(|warning| console.warning(warning));

    let title = args.title.clone().unwrap_or_else(|| first_few(&inventory.summary.inputs, "path"));
    let options = args.options().join(" ");
    let page = Page::new(&title, &inventory).remark(&options).findings(&findings);
    if args.output.as_os_str() == "-" {
        return Ok(page.write(&mut console.out)?);
    }
    atomic_file::write(&args.output, |out| page.write(out))?;
    let kernels = count(inventory.summary.kernels, "kernel");
    let findings = count(findings.groups().len(), "finding");
    let message = format!("{}, with {kernels} and {findings}", args.output.display());
    console.message(Tone::Good, "wrote", message);
    Ok(())
}
