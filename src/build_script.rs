//! Linting from a Cargo build script. docs/builds.md has a whole example.
//!
//! ```no_run
//! isa_info::build_script::Lint::new().input("kernels.o").require_target("gfx90a").run();
//! ```

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};

use crate::lint::{Config, Level, Linter, Report};
use crate::scan::Scanner;
use crate::text::printable;

type Setting = Box<dyn FnOnce(Linter) -> Result<Linter, Box<dyn Error>>>;

/// A check that reports to Cargo. It reads the nearest `isa-info.toml` from the package's folder
/// upwards, and the settings here override that.
#[derive(Default)]
#[must_use = "nothing is checked until `run` is called"]
pub struct Lint {
    inputs: Vec<PathBuf>,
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
        self.with(|linter| Ok(linter.require_target(list)))
    }

    /// The oldest ROCm release that must load the code, such as `"6.2"`.
    pub fn rocm(self, release: &str) -> Self {
        let release = release.parse();
        self.with(|linter| Ok(linter.rocm(release?)))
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
        self.with(|linter| Ok(linter.allow_empty()))
    }

    /// Checks the inputs and tells Cargo. An error-level finding, an unreadable input, a bad
    /// setting or nothing to check fails the build, once the script has ended.
    pub fn run(self) {
        match self.check() {
            Ok(report) => print(&report),
            Err(error) => emit(Level::Error, &format!("isa-info: {error}")),
        }
    }

    fn check(self) -> Result<Report, Box<dyn Error>> {
        let mut linter = Linter::new(Config::locate(self.config.as_deref())?);
        for setting in self.settings {
            linter = setting(linter)?;
        }
        self.inputs.iter().map(PathBuf::as_path).chain(linter.settings_files()).for_each(watch);
        Ok(linter.check(&Scanner::new(), &self.inputs)?)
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

fn print(report: &Report) {
    for group in report.groups() {
        let (level, rule) = (group.worst().level, group.worst().rule);
        emit(level, &format!("[{rule}] {}", group.heading()));
        group.place().inspect(|place| emit(level, &format!(" --> {place}")));
        for line in group.details(false) {
            emit(level, &format!("  | {line}"));
        }
        emit(level, &format!("  = why: {}", rule.why()));
        emit(level, &format!("  = help: {}", group.help()));
    }
    report.warnings.iter().for_each(|text| emit(Level::Warning, &format!("isa-info: {text}")));
    report.errors().for_each(|text| emit(Level::Error, &format!("isa-info: {text}")));
    eprintln!("isa-info: {}", printable(&report.summary_text()));
}
