use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::{slice, thread};

use crate::code_object::Kernel;
use crate::diff::{Snapshot, compare, is_baseline, sweep};
use crate::lint::Config;
use crate::render::diff::{Medium, Report, write_comparison, write_sweep};
use crate::render::{Tone, json};
use crate::scan::{Input, Summary};
use anyhow::{Context, ensure};

use crate::cli::console::{Console, Status};
use crate::cli::scan_args::{ScanArgs, inputs, report_gaps};

/// A pipe is held in memory, as only its content tells a baseline from a binary.
const MAX_PIPE_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info diff old/libfoo.so new/libfoo.so
  isa-info diff kernels.baseline build/ --fail-on-regression
  git show main:kernels.baseline | isa-info diff - build/ --format markdown
  isa-info diff tile16.o tile32.o tile64.o --kernel 'gemm*'")]
pub struct Args {
    /// Two or more built files, folders or baselines, oldest first; - is standard input
    #[arg(required = true, num_args = 2.., value_name = "BUILD")]
    builds: Vec<PathBuf>,
    /// How to print the changes
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    /// Exit with 1 on fewer waves, more spills or scratch, or a lost target
    #[arg(long)]
    fail_on_regression: bool,
    /// The config whose launch parameters apply [default: the nearest isa-info.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Hide no rows on a terminal or in Markdown
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    scan: ScanArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "text", alias = "table")]
    Human,
    Json,
    #[value(alias = "md")]
    Markdown,
}

/// A build, and the summary of its scan unless it is a baseline.
type Build = (Snapshot, Option<Summary>);

enum Reading<'scope> {
    Here(Input),
    Apart(thread::ScopedJoinHandle<'scope, anyhow::Result<Build>>),
}

/// The content of an input that can be read only once.
fn piped(input: &Input) -> anyhow::Result<Option<Vec<u8>>> {
    let pipe: Box<dyn Read> = match input.path() {
        None => Box::new(io::stdin()),
        Some(path) if path.exists() && !path.is_file() && !path.is_dir() => {
            Box::new(File::open(path)?)
        }
        Some(_) => return Ok(None),
    };
    let mut bytes = Vec::new();
    let length = pipe.take(MAX_PIPE_BYTES).read_to_end(&mut bytes)?;
    ensure!((length as u64) < MAX_PIPE_BYTES, "it is too large for a pipe; name the file");
    Ok(Some(bytes))
}

impl Args {
    /// Reads each build. Baselines, which take one thread each, are read while the binaries are.
    fn read(&self, console: &mut Console) -> anyhow::Result<Vec<anyhow::Result<Build>>> {
        let scanner = &self.scan.scanner(console)?;
        let config = &Config::locate(self.config.as_deref())?;
        let launch =
            |target, kernel: &Kernel| config.launch(&kernel.name, target, self.scan.launch());
        let read = move |input: Input| {
            let piped = piped(&input).with_context(|| input.name().to_owned())?;
            let input = piped.map(|bytes| Input::bytes(input.name(), bytes)).unwrap_or(input);
            anyhow::Ok(Snapshot::of_build(scanner, &[input], launch)?)
        };
        let has_threads = self.scan.jobs.is_none_or(|jobs| jobs.get() > 1);
        Ok(thread::scope(|scope| {
            let start = |input: Input| match has_threads && input.path().is_some_and(is_baseline) {
                true => Reading::Apart(scope.spawn(move || read(input))),
                false => Reading::Here(input),
            };
            let started: Vec<_> = inputs(&self.builds).into_iter().map(start).collect();
            // Binaries first, so that the threads work meanwhile.
            let (mut builds, mut threads) = (BTreeMap::new(), Vec::new());
            for (index, reading) in started.into_iter().enumerate() {
                match reading {
                    Reading::Here(input) => drop(builds.insert(index, read(input))),
                    Reading::Apart(thread) => threads.push((index, thread)),
                }
            }
            builds.extend(
                threads
                    .into_iter()
                    .map(|(index, thread)| (index, thread.join().expect("reading does not panic"))),
            );
            builds.into_values().collect()
        }))
    }

    /// Reports what was not read. False if the builds cannot be compared.
    fn check(&self, builds: &[Build], console: &mut Console) -> bool {
        let is_all_filtered = builds.iter().all(|(snapshot, _)| snapshot.entries().is_empty());
        let mut is_comparable = !is_all_filtered;
        for (path, (snapshot, summary)) in self.builds.iter().zip(builds) {
            let Some(summary) = summary else {
                if is_all_filtered {
                    console.raise(Status::NothingToExamine);
                    let reason = format!("no kernel in {} passes the filters", path.display());
                    console.message(Tone::Warning, "nothing to examine", reason);
                }
                continue;
            };
            report_gaps(summary, console);
            // Where a filter empties only some builds, its kernels were added or removed.
            let is_filtered = !summary.other_targets.is_empty()
                || (summary.code_objects > 0 && !self.scan.kernel.is_empty());
            if snapshot.entries().is_empty() && (is_all_filtered || !is_filtered) {
                self.scan.report_nothing(summary, slice::from_ref(path), console);
                is_comparable = false;
            } else if !summary.problems.is_empty() {
                console.note(format!(
                    "kernels that could not be read from {} show as added or removed",
                    path.display()
                ));
            }
        }
        is_comparable
    }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let mut builds = Vec::new();
    for build in args.read(console)? {
        match build {
            Ok(build) => builds.push(build),
            Err(error) => console.error(format!("{error:#}")),
        }
    }
    if builds.len() < args.builds.len() || !args.check(&builds, console) {
        return Ok(());
    }
    let names: Vec<String> = inputs(&args.builds).iter().map(|input| input.name().into()).collect();
    let (snapshots, summaries): (Vec<_>, Vec<_>) = builds
        .into_iter()
        .map(|(snapshot, summary)| (snapshot, summary.unwrap_or_default()))
        .unzip();
    let comparison = compare(&snapshots[0], &snapshots[snapshots.len() - 1]);
    let sweep = (snapshots.len() > 2).then(|| sweep(&snapshots));
    let has_regression =
        comparison.has_regression() || sweep.as_ref().is_some_and(|sweep| sweep.has_regression());
    if args.fail_on_regression && has_regression {
        console.raise(Status::Finding);
    }
    let medium =
        if args.format == Format::Markdown { Medium::Markdown } else { Medium::Text(console.look) };
    let out = &mut console.out;
    match (args.format, &sweep) {
        (Format::Json, _) => json::write(
            out,
            &Report::new(names.iter().zip(&summaries), &comparison, sweep.as_ref()),
        )?,
        (_, None) => write_comparison(out, &comparison, medium, args.all)?,
        (_, Some(sweep)) => write_sweep(out, sweep, &names, medium, args.all)?,
    }
    Ok(())
}
