//! Linting from a Cargo build script.
//!
//! ```no_run
//! isa_info::build_script::Lint::new().input("kernels.o").require_target("gfx90a").run();
//! ```

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};

use crate::Request;
use crate::lint::{ACCEPT_VARIABLE, Config, Level, LintReport, Linter, NO_SOURCE_LINES};
use crate::repository::Repository;
use crate::text::{count, printable};

type Setting = Box<dyn FnOnce(Linter) -> Result<Linter, Box<dyn Error>>>;

/// A check that reports to Cargo. It reads the nearest `isa-info.toml` from the package's folder
/// upwards, and the settings here override that.
#[derive(Default)]
#[must_use = "nothing is checked until `run` is called"]
pub struct Lint {
    inputs: Vec<PathBuf>,
    excluded: Vec<String>,
    config: Option<PathBuf>,
    settings: Vec<Setting>,
}

impl Lint {
    /// A check of no input yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a built file or a folder.
    pub fn input(self, path: impl AsRef<Path>) -> Self {
        self.inputs([path])
    }

    /// Adds built files or folders.
    pub fn inputs(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().into()));
        self
    }

    /// Leaves out the files, folders and archive members whose path ends in this glob.
    pub fn exclude(mut self, glob: impl Into<String>) -> Self {
        self.excluded.push(glob.into());
        self
    }

    /// Reads this config in place of the nearest one.
    pub fn config(mut self, path: impl AsRef<Path>) -> Self {
        self.config = Some(path.as_ref().into());
        self
    }

    fn with(
        mut self,
        setting: impl FnOnce(Linter) -> Result<Linter, Box<dyn Error>> + 'static,
    ) -> Self {
        self.settings.push(Box::new(setting));
        self
    }

    /// Adds GPUs on which every bundle must load, such as `"gfx90a;gfx110X-all"`.
    pub fn require_target(self, list: impl AsRef<str>) -> Self {
        let list = list.as_ref().to_owned();
        self.with(|linter| Ok(linter.require_targets([list])))
    }

    /// The oldest ROCm release that must load the code, such as `"6.2"`.
    pub fn rocm(self, release: &str) -> Self {
        let release = release.parse::<crate::isa::RocmVersion>();
        self.with(|linter| Ok(linter.rocm(release?)))
    }

    /// Turns on the rules that read machine code. The build fails unless the crate has the feature
    /// `code`, as it does where the config or a level turns on one of them.
    pub fn code(self) -> Self {
        self.with(|linter| Ok(linter.code(true)))
    }

    /// The fewest waves per SIMD of any kernel.
    pub fn min_waves(self, waves: u32) -> Self {
        self.with(move |linter| Ok(linter.min_waves(waves)))
    }

    /// Passes the findings that this baseline has, and fails on what is new or worse.
    pub fn baseline(self, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref().to_owned();
        self.with(|linter| Ok(linter.baseline(path)))
    }

    /// Makes the rule with this name an error, or with `"warnings"` every rule that warns.
    pub fn deny(self, rule: &str) -> Self {
        self.level(rule, Some(Level::Error))
    }

    /// Makes the rule with this name a warning.
    pub fn warn(self, rule: &str) -> Self {
        self.level(rule, Some(Level::Warning))
    }

    /// Turns the rule with this name off.
    pub fn allow(self, rule: &str) -> Self {
        self.level(rule, None)
    }

    fn level(self, rules: &str, level: Option<Level>) -> Self {
        let rules = rules.to_owned();
        self.with(move |linter| Ok(linter.level_by_name(&rules, level)?))
    }

    /// Passes when there is no kernel to check.
    pub fn allow_empty(self) -> Self {
        self.with(|linter| Ok(linter.allow_empty(true)))
    }

    /// Checks the inputs and tells Cargo. An error-level finding, an unreadable input, a bad
    /// setting or nothing to check fails the build, once the script has ended.
    ///
    /// With `ISA_INFO_ACCEPT=1` in the environment, it records the build in the baseline.
    pub fn run(self) {
        println!("cargo::rerun-if-env-changed={ACCEPT_VARIABLE}");
        match self.check() {
            Ok(report) => print(&report),
            Err(error) => emit(Level::Error, &format!("isa-info: {error}")),
        }
    }

    fn check(self) -> Result<LintReport, Box<dyn Error>> {
        let request =
            Request::new().exclude(&self.excluded).config(Config::locate(self.config.as_deref())?);
        let mut linter = Linter::new().accept_by_environment()?;
        for setting in self.settings {
            linter = setting(linter)?;
        }
        let config = linter.config(&request);
        self.inputs.iter().map(PathBuf::as_path).chain(config.files()).for_each(watch);
        Ok(linter.check(&request, &self.inputs)?)
    }
}

/// Has the script run again when `path` changes. What the script itself writes is always newer
/// than its last run, so watching anything in or around `OUT_DIR` would run it every time.
fn watch(path: &Path) {
    let out_dir = env::var_os("OUT_DIR").and_then(|folder| Path::new(&folder).canonicalize().ok());
    let both = out_dir.zip(path.canonicalize().ok());
    if !both.is_some_and(|(out, path)| path.starts_with(&out) || out.starts_with(&path)) {
        println!("cargo::rerun-if-changed={}", printable(&path.to_string_lossy()));
    }
}

fn emit(level: Level, line: &str) {
    println!("cargo::{level}={}", printable(line));
}

fn print(report: &LintReport) {
    let repository = Repository::here();
    for group in report.groups() {
        let (level, rule) = (group.worst().level, group.worst().rule);
        emit(level, &format!("[{rule}] {}", group.heading()));
        for (margin, text) in group.lines(false, &repository) {
            emit(level, &format!("{margin} {text}"));
        }
    }
    let say = |level, text: &str| emit(level, &format!("isa-info: {text}"));
    report.warnings.iter().for_each(|text| say(Level::Warning, text));
    if report.lacks_source_lines() {
        say(Level::Warning, NO_SOURCE_LINES);
    }
    report.errors().for_each(|text| say(Level::Error, &text));
    if let Some(update) = report.recorded.as_ref().filter(|update| update.written) {
        let lines = update.lines().into_iter().map(|(what, line)| format!("{what} {line}"));
        let headline = format!("recorded {}", update.headline());
        lines.chain(update.remarks()).chain([headline]).for_each(|line| say(Level::Warning, &line));
    }
    // Cargo hides a script's other output, and a dependency's warnings.
    if let Some(unknown @ 1..) = report.not_in_baseline {
        say(Level::Warning, &format!("{} not in the baseline", count(unknown, "kernel")));
    }
    let level = if report.passed { Level::Warning } else { Level::Error };
    report.how_to_accept.iter().for_each(|line| say(level, line));
    eprintln!("isa-info: {}", printable(&report.headline));
}
