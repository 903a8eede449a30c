//! The settings of a check, and the two ways to run one.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::policy::Policy;
use super::run::{Part, Run};
use super::{Config, Level, Report, Rule, UnknownRule};
use crate::code_object::Pattern;
use crate::diff::BaselineError;
use crate::isa::{NameError, RocmVersion, TargetId};
use crate::scan::{Input, Inventory, LaunchOptions, Scanner};

/// Why a check could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LintError {
    /// A required target is not understood.
    #[error(transparent)]
    Target(#[from] NameError),
    /// The baseline is missing, damaged or too new.
    #[error(transparent)]
    Baseline(#[from] BaselineError),
}

/// A config with further settings, which override it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Linter {
    pub(super) config: Config,
    pub(super) launch: LaunchOptions,
    pub(super) min_waves: Option<u32>,
    pub(super) allows_warnings: bool,
    pub(super) targets: Vec<TargetId>,
    pub(super) patterns: Vec<Pattern>,
}

impl Linter {
    /// A linter that does what `config` says.
    pub fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    /// Adds GPUs on which every bundle must load, as a list that [`crate::gpus`] takes.
    pub fn require_target(mut self, list: impl Into<String>) -> Self {
        self.config.required.push(list.into());
        self
    }

    /// The oldest release that must load the code.
    pub fn rocm(mut self, release: RocmVersion) -> Self {
        self.config.rocm = Some(release);
        self
    }

    /// The fewest waves per SIMD of any kernel, in place of the config's `min-waves`.
    pub fn min_waves(mut self, waves: u32) -> Self {
        self.min_waves = Some(waves);
        self
    }

    /// Passes the findings that this baseline has, and fails on what is new or worse.
    pub fn baseline(mut self, path: impl Into<PathBuf>) -> Self {
        self.config.baseline = Some(path.into());
        self
    }

    /// The level of a rule; `None` turns it off.
    pub fn level(mut self, rule: Rule, level: Option<Level>) -> Self {
        self.config.levels.insert(rule, level);
        self
    }

    /// The level of the rule with this name, of `all` rules, or of those that are `warnings`.
    pub fn level_by_name(mut self, name: &str, level: Option<Level>) -> Result<Self, UnknownRule> {
        match name.trim().to_lowercase().as_str() {
            "warnings" => {
                self.config.deny_warnings = level == Some(Level::Error);
                self.allows_warnings = level.is_none();
            }
            // An empty check passes only where that is asked for by name.
            "all" => {
                let rules = Rule::ALL.iter().filter(|&&rule| rule != Rule::NoDeviceCode);
                self.config.levels.extend(rules.map(|&rule| (rule, level)));
            }
            _ => return Ok(self.level(name.parse()?, level)),
        }
        Ok(self)
    }

    /// Passes when there is no kernel to check.
    pub fn allow_empty(self) -> Self {
        self.level(Rule::NoDeviceCode, None)
    }

    /// The launch of every kernel, in place of what the config says.
    pub fn launch(mut self, launch: LaunchOptions) -> Self {
        self.launch = launch;
        self
    }

    /// Checks only kernels for this target, and for others added the same way. Prefer it to
    /// [`Scanner::target`], which hides code that required targets are judged by.
    pub fn target(mut self, target: TargetId) -> Self {
        self.targets.push(target);
        self
    }

    /// Checks only kernels that match this pattern, or another added the same way. Prefer it to
    /// [`Scanner::kernel`], which does not narrow the baseline.
    pub fn kernel(mut self, pattern: Pattern) -> Self {
        self.patterns.push(pattern);
        self
    }

    /// The config and the baseline that a check depends on.
    pub fn settings_files(&self) -> impl Iterator<Item = &Path> {
        self.config.path().into_iter().chain(self.config.baseline())
    }

    /// Reads and checks `inputs`. Unreadable input does not end it: see [`Report::outcome`].
    pub fn check(
        &self,
        scanner: &Scanner,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
    ) -> Result<Report, LintError> {
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        let policy = Policy::new(self);
        let mut run = Run::new(&policy, inputs.iter().map(|input| input.name().into()).collect())?;
        run.is_filtered |= scanner.is_filtered();
        let mut scanner = self.patterns.iter().cloned().fold(scanner.clone(), Scanner::kernel);
        if self.config.required.is_empty() {
            scanner = self.targets.iter().copied().fold(scanner, Scanner::target);
        }
        let add = |part| {
            run.add(part);
            ControlFlow::Continue(())
        };
        let summary = scanner.stream(inputs, |object| Part::of(&object, &policy), add);
        let report = run.finish(&summary);
        Ok(Report { summary, ..report })
    }

    /// Checks what a scan has already read. [`Report::summary`] stays empty.
    pub fn check_inventory(&self, inventory: &Inventory) -> Result<Report, LintError> {
        let mut inputs: Vec<_> =
            inventory.objects.iter().map(|object| object.location.input().clone()).collect();
        inputs.dedup();
        let policy = Policy::new(self);
        let mut run = Run::new(&policy, inputs)?;
        for object in &inventory.objects {
            if self.patterns.is_empty() {
                run.add(Part::of(object, &policy));
            } else {
                let mut object = object.clone();
                let is_wanted = |name: &str| self.patterns.iter().any(|own| own.matches(name));
                object.code.kernels.retain(|kernel| is_wanted(&kernel.name));
                run.add(Part::of(&object, &policy));
            }
        }
        Ok(run.finish(&inventory.summary))
    }
}
