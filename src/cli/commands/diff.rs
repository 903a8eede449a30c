use std::mem::ManuallyDrop;
use std::path::PathBuf;

use crate::cli::args::FormatWithMarkdown as Format;
use crate::cli::console::{Console, Status};
use crate::cli::render::diff::{Medium, write_comparison, write_sweep};
use crate::cli::request_args::{RequestArgs, inputs};
use crate::diff::{Diff, DiffReport, Snapshot};
use crate::lint::HOW_TO_ACCEPT;
use crate::render::write_json;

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
    /// Compare the machine code of every kernel, and count more spills in loops as a regression
    #[arg(long)]
    code: bool,
    /// Hide no rows on a terminal or in Markdown
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    request: RequestArgs,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let builds: Vec<_> = inputs(&args.builds).into_iter().map(|input| vec![input]).collect();
    // The process is about to end, and freeing every kernel takes a tenth of its time.
    let diff =
        ManuallyDrop::new(Diff::read(&args.request.request(console)?.code(args.code), &builds)?);
    for build in &diff.builds {
        console.report_scan(&build.summary);
        if !build.summary.problems.is_empty() && !build.entries.is_empty() {
            let name = build.name();
            console.note(format!(
                "kernels that could not be read from {name} show as added or removed"
            ));
        }
    }
    let nothing = diff.nothing();
    if !nothing.is_empty() {
        console.report_nothing(nothing);
        return Ok(());
    }
    if args.fail_on_regression && diff.has_regression() {
        console.raise(Status::Finding);
    } else if let Some(unrelated) = diff.unrelated_baseline().filter(|_| args.fail_on_regression) {
        console.nothing_to_examine(unrelated);
    }
    let out = &mut console.out;
    let medium = match args.format {
        Format::Json => return Ok(write_json(out, &DiffReport::of(&diff))?),
        Format::Human => Medium::Text(console.look),
        Format::Markdown => Medium::Markdown,
    };
    let names: Vec<_> = diff.builds.iter().map(Snapshot::name).collect();
    match &diff.sweep {
        None => write_comparison(out, &diff.comparison, medium, args.all)?,
        Some(sweep) => write_sweep(out, sweep, &names, medium, args.all)?,
    }
    let has_failed = diff.has_regression() || diff.unrelated_baseline().is_some();
    let is_gate = matches!(&diff.builds[..], [old, new] if old.is_baseline && !new.is_baseline);
    if args.fail_on_regression && is_gate && has_failed {
        match medium {
            Medium::Text(_) => console.note(HOW_TO_ACCEPT),
            Medium::Markdown => writeln!(out, "\n{HOW_TO_ACCEPT}")?,
        }
    }
    Ok(())
}
