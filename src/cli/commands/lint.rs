use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches};

use super::baseline::report_update;
use crate::cli::console::{Console, Status};
use crate::cli::render::Tone;
use crate::cli::render::lint::{write_github, write_human, write_markdown};
use crate::cli::request_args::{RequestArgs, inputs};
use crate::isa::RocmVersion;
use crate::lint::{Level, Linter, NO_SOURCE_LINES, Outcome, UnknownRule};
use crate::render::{write_json, write_sarif};
use crate::scan::Gap;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info lint libfoo.so --require-target 'gfx90a;gfx942;gfx110X-all'
  isa-info lint build/ --deny warnings --allow hostcall
  isa-info lint build/ --code --deny spill-in-loop
  isa-info lint app --kernel 'gemm<*>' --min-waves 4
  isa-info lint build/ --baseline isa-info.baseline --format github
  ISA_INFO_ACCEPT=1 make                    accept a change from inside the build

`isa-info explain` lists the rules, and `isa-info init` writes a config.
Exit codes: 0 passed, 1 an error, 2 bad usage or input, 3 nothing to check")]
pub struct Args {
    /// Built files, archives, packages or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    check: CheckArgs,
    /// Pass when there is no kernel to check
    #[arg(long)]
    allow_empty: bool,
    /// Record this build in the baseline in place of failing on it; ISA_INFO_ACCEPT=1 does so too
    #[arg(long)]
    accept: bool,
    /// How to print the findings
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    /// List every instance of a template, and every place
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    request: RequestArgs,
}

// What a build is checked against, here and in `report`.
#[derive(clap::Args)]
pub struct CheckArgs {
    /// Turn on the rules that read machine code
    #[arg(long)]
    code: bool,
    /// GPUs on which every bundle must load, besides those in the config
    #[arg(long, value_name = "LIST", alias = "require-targets")]
    require_target: Vec<String>,
    /// The oldest ROCm release that must load the code, such as 6.2
    #[arg(long, value_name = "VERSION")]
    rocm: Option<RocmVersion>,
    /// Fail on a kernel with fewer waves per SIMD
    #[arg(long, value_name = "N")]
    min_waves: Option<u32>,
    /// Pass the findings that this baseline has, and fail on what is new or worse
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    levels: Levels,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Human,
    Json,
    Sarif,
    Github,
    #[value(alias = "md")]
    Markdown,
}

/// `--deny`, `--warn` and `--allow` in the order given, which a derived parser would lose.
struct Levels(Vec<(String, Option<Level>)>);

const LEVEL_OPTIONS: [(&str, char, Option<Level>, &str); 3] = [
    ("deny", 'D', Some(Level::Error), "Make a rule an error; also takes `warnings` and `all`"),
    ("warn", 'W', Some(Level::Warning), "Make a rule a warning"),
    ("allow", 'A', None, "Turn a rule off"),
];

impl clap::Args for Levels {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(LEVEL_OPTIONS.map(|(name, short, _, help)| {
            let option = Arg::new(name).long(name).short(short).value_name("RULE").help(help);
            option.action(ArgAction::Append).value_delimiter(',')
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Levels {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = std::collections::BTreeMap::new();
        for (name, _, level, _) in LEVEL_OPTIONS {
            let selections = matches.get_many::<String>(name).into_iter().flatten();
            let positions = matches.indices_of(name).into_iter().flatten();
            given.extend(positions.zip(selections.map(|rule| (rule.clone(), level))));
        }
        Ok(Self(given.into_values().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|more| self.0.extend(more.0))
    }
}

impl CheckArgs {
    pub fn linter(&self) -> Result<Linter, UnknownRule> {
        let mut linter = Linter::new()
            .require_targets(&self.require_target)
            .code(self.code)
            .rocm(self.rocm)
            .min_waves(self.min_waves);
        if let Some(path) = &self.baseline {
            linter = linter.baseline(path);
        }
        for (name, level) in &self.levels.0 {
            linter = linter.level_by_name(name, *level)?;
        }
        Ok(linter)
    }
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let linter = args.check.linter()?.allow_empty(args.allow_empty);
    let linter = if args.accept { linter.accept(true) } else { linter.accept_by_environment()? };
    let report = linter.check(&args.request.request(console)?, inputs(&args.paths))?;
    let (status, tone, label) = match report.outcome {
        Outcome::Passed => (Status::Done, Tone::Good, "ok"),
        Outcome::Failed => (Status::Finding, Tone::Bad, "failed"),
        Outcome::NothingChecked => (Status::NothingToExamine, Tone::Bad, "failed"),
        Outcome::Unreadable => (Status::BadInput, Tone::Bad, "failed"),
    };
    console.raise(status);
    let out = &mut console.out;
    let written = match args.format {
        Format::Human => write_human(out, console.look, &report, args.all),
        Format::Json => write_json(out, &report),
        Format::Sarif => write_sarif(out, &report),
        Format::Github => write_github(out, &report),
        Format::Markdown => write_markdown(out, &report, args.all),
    };
    report.warnings.iter().for_each(|warning| console.warning(warning));
    console.report_problems(&report.summary);
    if let Some(reason) = &report.nothing_checked {
        console.nothing_to_examine(reason);
    }
    if report.summary.gaps().iter().any(Gap::is_compilable) {
        console.note("--compile lowers code that is not machine code yet with clang");
    }
    if report.outcome == Outcome::NothingChecked && report.kernels_checked == 0 {
        console.note("--allow-empty passes a check of nothing");
    }
    if report.lacks_source_lines() {
        console.note(NO_SOURCE_LINES);
    }
    report.recorded.iter().for_each(|update| report_update(console, update));
    report.how_to_accept.iter().for_each(|line| console.note(line));
    console.message(tone, label, &report.headline);
    Ok(written?)
}
