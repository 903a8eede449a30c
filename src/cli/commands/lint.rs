use std::path::PathBuf;

use crate::isa::RocmVersion;
use crate::lint::{Config, ConfigError, Level, Linter, Outcome};
use crate::render::lint::{LintOutput, write_github, write_human, write_markdown, write_sarif};
use crate::render::{Tone, json};
use clap::{Arg, ArgAction, ArgMatches};

use crate::cli::console::{Console, Status};
use crate::cli::scan_args::{ScanArgs, inputs, report_problems};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info lint libfoo.so --require-target 'gfx90a;gfx942;gfx110X-all'
  isa-info lint build/ --deny warnings --allow hostcall
  isa-info lint app --kernel 'gemm<*>' --min-waves 4
  isa-info lint build/ --baseline isa-info.baseline --format github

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
    /// How to print the findings
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
    /// List every instance of a template
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    scan: ScanArgs,
}

// What a build is checked against, here and in `report`.
#[derive(clap::Args)]
pub struct CheckArgs {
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
    pub baseline: Option<PathBuf>,
    /// The config [default: the nearest isa-info.toml, from the current folder upwards]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no config
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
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
    pub fn config(&self) -> Result<Config, ConfigError> {
        if self.no_config { Ok(Config::default()) } else { Config::locate(self.config.as_deref()) }
    }

    pub fn linter(&self, config: Config, scan: &ScanArgs) -> anyhow::Result<Linter> {
        let mut linter = Linter::new(config).launch(scan.launch());
        linter = self.require_target.iter().fold(linter, Linter::require_target);
        linter = self.rocm.into_iter().fold(linter, Linter::rocm);
        linter = self.min_waves.into_iter().fold(linter, Linter::min_waves);
        linter = self.baseline.iter().fold(linter, Linter::baseline);
        for (name, level) in &self.levels.0 {
            linter = linter.level_by_name(name, *level)?;
        }
        linter = scan.targets()?.into_iter().fold(linter, Linter::target);
        Ok(scan.patterns().fold(linter, Linter::kernel))
    }
}

pub fn run(mut args: Args, console: &mut Console) -> anyhow::Result<()> {
    let linter = args.check.linter(args.check.config()?, &args.scan)?;
    let linter = if args.allow_empty { linter.allow_empty() } else { linter };
    // The linter applies the filters itself, since required targets are judged by all code.
    (args.scan.target, args.scan.kernel) = Default::default();
    let report = linter.check(&args.scan.scanner(console)?, inputs(&args.paths))?;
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
        Format::Json => json::write(out, &LintOutput::of(&report)),
        Format::Sarif => write_sarif(out, &report),
        Format::Github => write_github(out, &report),
        Format::Markdown => write_markdown(out, &report, args.all),
    };
    report.warnings.iter().for_each(|warning| console.warning(warning));
    report_problems(&report.summary, console);
    if let Some(reason) = &report.nothing_checked {
        console.message(Tone::Warning, "nothing to examine", reason);
    }
    console.message(tone, label, report.summary_text());
    Ok(written?)
}
