use std::path::{Path, PathBuf};

use crate::atomic_file;
use crate::code_object::{Kernel, Pattern};
use crate::diff::Snapshot;
use crate::isa::TargetId;
use crate::lint::Config;
use crate::render::Tone;
use crate::report::Page;
use crate::scan::{Input, Inventory, Object, Scanner};
use crate::text::{count, join};
use anyhow::ensure;

use super::lint::CheckArgs;
use crate::cli::console::Console;
use crate::cli::scan_args::{ScanArgs, inputs, report_gaps};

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
    scan: ScanArgs,
}

impl Args {
    /// The config. One that was found in a folder above goes by a relative path, as the page
    /// names it and is passed on.
    fn config(&self) -> anyhow::Result<Config> {
        let config = self.check.config()?;
        let found = config.path().filter(|path| path.is_absolute() && self.check.config.is_none());
        let Some(folder) = found.and_then(Path::parent) else { return Ok(config) };
        let here = std::env::current_dir()?;
        let up: PathBuf = here.strip_prefix(folder)?.iter().map(|_| "..").collect();
        Ok(Config::read(up.join(Config::FILE_NAME))?)
    }

    fn title(&self) -> String {
        /// A shell's glob can give thousands.
        const SHOWN_PATHS: usize = 4;
        let paths = join(inputs(&self.paths).iter().take(SHOWN_PATHS).map(Input::name), ", ");
        match (&self.title, self.paths.len().saturating_sub(SHOWN_PATHS)) {
            (Some(title), _) => title.clone(),
            (None, 0) => paths,
            (None, more) => format!("{paths} and {}", count(more, "more path")),
        }
    }

    /// The filters and the launch, as they were typed.
    fn options(&self) -> Vec<String> {
        let scan = &self.scan;
        let targets = scan.target.iter().map(|target| format!("--target {target}"));
        targets
            .chain(scan.kernel.iter().map(|pattern| format!("--kernel {pattern}")))
            .chain(scan.workgroup_size.map(|size| format!("--workgroup-size {size}")))
            .chain(scan.dynamic_lds.map(|bytes| format!("--dynamic-lds {bytes}")))
            .collect()
    }

    /// Fails if writing the page would replace one of `files`.
    fn spare(&self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> anyhow::Result<()> {
        let Ok(output) = self.output.canonicalize() else { return Ok(()) };
        let is_output = |file: &Path| file.canonicalize().is_ok_and(|file| file == output);
        ensure!(
            !output.is_file() || !files.into_iter().any(|file| is_output(file.as_ref())),
            "{} is an input; name another file with -o",
            self.output.display()
        );
        Ok(())
    }

    /// The same for the files that a scan came upon.
    fn spare_found(&self, Inventory { objects, summary, .. }: &Inventory) -> anyhow::Result<()> {
        let places = objects.iter().map(|object| &object.location);
        let mut files: Vec<_> = places
            .chain(summary.problems.iter().map(|problem| &problem.location))
            .chain(summary.unexamined.iter().map(|code| &code.location))
            .chain(summary.split_libraries.iter().map(|library| &library.location))
            .map(|location| PathBuf::from(&**location.file()))
            .collect();
        files.dedup();
        let with_sidecar = objects.iter().filter(|object| object.sidecar.is_some());
        files.extend(with_sidecar.map(|o| Path::new(&**o.location.file()).with_extension("json")));
        self.spare(files)?;
        // Results do not name a kpack archive, or the file behind standard input.
        ensure!(
            !self.output.is_file() || Scanner::new().scan([&self.output]).objects.is_empty(),
            "{} holds GPU code; name another file with -o",
            self.output.display()
        );
        Ok(())
    }
}

/// Leaves what a scan for `targets` would have given.
fn narrow(Inventory { objects, summary, .. }: &mut Inventory, targets: &[TargetId]) {
    let is_other = |object: &mut Object| {
        let is_wanted = |own: TargetId| targets.iter().any(|target| target.overlaps(own));
        !targets.is_empty() && !object.code.target.is_some_and(is_wanted)
    };
    for object in objects.extract_if(.., is_other) {
        summary.other_targets.insert(object.code.target_label());
        summary.code_objects -= 1;
        summary.kernels -= object.code.kernels.len() as u64;
    }
}

pub fn run(mut args: Args, console: &mut Console) -> anyhow::Result<()> {
    let config = args.config()?;
    let linter = args.check.linter(config.clone(), &args.scan)?;
    args.spare(args.paths.iter().map(PathBuf::as_path).chain(linter.settings_files()))?;
    let given = args.scan.launch();
    let launch = |target, kernel: &Kernel| config.launch(&kernel.name, target, given);
    let mut targets = Vec::new();
    for list in &args.scan.target {
        targets.extend(crate::gpus(list)?.iter().map(|gpu| gpu.target));
    }
    let patterns: Vec<_> = args.scan.kernel.iter().map(|text| Pattern::new(text)).collect();
    let mut baseline = None;
    if let Some(path) = args.check.baseline.as_deref().or(config.baseline()) {
        let mut snapshot = Snapshot::load(path, launch)?;
        // The linter reads it again, which a pipe does not allow.
        ensure!(path.is_file(), "{}: save the baseline to a file first", path.display());
        snapshot.keep(&targets, &patterns);
        baseline = Some((path.display().to_string(), snapshot));
    }

    // Required targets are judged by all code, so the target filter comes after the check.
    let filter = std::mem::take(&mut args.scan.target);
    let mut inventory = args.scan.scanner(console)?.scan(inputs(&args.paths));
    args.scan.target = filter;
    args.spare_found(&inventory)?;
    let findings = linter.check_inventory(&inventory)?;
    narrow(&mut inventory, &targets);
    report_gaps(&inventory.summary, console);
    if inventory.summary.kernels == 0 {
        args.scan.report_nothing(&inventory.summary, &args.paths, console);
        return Ok(());
    }
    findings.warnings.iter().for_each(|warning| console.warning(warning));

    let (title, options) = (args.title(), args.options().join(" "));
    let mut page =
        Page::new(&title, &inventory).remark(&options).launch(&launch).findings(&findings);
    page = args.scan.jobs.into_iter().fold(page, Page::jobs);
    if let Some((name, snapshot)) = &baseline {
        page = page.baseline(name, snapshot);
    }
    if args.output.as_os_str() == "-" {
        return Ok(page.write(&mut console.out)?);
    }
    atomic_file::write(&args.output, |out| page.write(out))?;
    let kernels = count(inventory.summary.kernels, "kernel");
    let findings = count(findings.findings.len(), "finding");
    let message = format!("{}, with {kernels} and {findings}", args.output.display());
    console.message(Tone::Good, "wrote", message);
    Ok(())
}
