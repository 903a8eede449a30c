//! The settings of a check, and the two ways to run one.

use std::path::PathBuf;

use super::accept::{Accept, VARIABLE};
use super::policy::Policy;
use super::run::{Part, Run};
use super::{Config, Level, LintReport, Rule, UnknownRule};
use crate::Request;
use crate::diff::BaselineError;
use crate::isa::{NameError, RocmVersion};
use crate::scan::{Input, Inventory, Scanner, Summary};

/// Why a check could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LintError {
    /// A required target is not understood.
    #[error(transparent)]
    Target(#[from] NameError),
    /// The baseline is damaged or too new, or could not be written.
    #[error(transparent)]
    Baseline(#[from] BaselineError),
    /// The baseline does not exist yet, or is empty.
    #[error(
        "cannot read the baseline {}: there is none yet; to record it, build or lint again with {VARIABLE}=1",
        path.display()
    )]
    NoBaseline {
        /// The file.
        path: PathBuf,
    },
    /// The build is to be accepted, and no baseline is named.
    #[error("there is no baseline to record the build in; name one as `baseline` in isa-info.toml")]
    NowhereToAccept,
    /// A rule on code is on, and the crate was built without a decoder.
    #[error(
        "the rule {rule} reads machine code, which needs the feature `code`: add it to isa-info's features in Cargo.toml, or turn off `code` and the rules on code"
    )]
    NoCodeFeature {
        /// The first such rule.
        rule: Rule,
    },
    /// `ISA_INFO_ACCEPT` is neither on nor off.
    #[error("{VARIABLE} is {value:?}; set it to 1 or 0")]
    Variable {
        /// What it is.
        value: String,
    },
}

/// A check. It does what the [`Request`]'s config says, and its own settings override that.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Linter {
    required: Vec<String>,
    rocm: Option<RocmVersion>,
    baseline: Option<PathBuf>,
    code: bool,
    /// In the order given. No rule stands for all.
    levels: Vec<(Option<Rule>, Option<Level>)>,
    pub(super) accept: Accept,
    pub(super) min_waves: Option<u32>,
    /// What becomes of the rules that warn, if the config is not to say.
    pub(super) warnings: Option<Option<Level>>,
}

impl Linter {
    /// A check with no settings of its own.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds GPUs on which every bundle must load, each text a list that [`crate::gpus`] takes.
    /// They are judged by all code, whatever the request selects.
    pub fn require_targets(mut self, lists: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.required.extend(lists.into_iter().map(Into::into));
        self
    }

    /// The oldest release that must load the code.
    pub fn rocm(self, release: impl Into<Option<RocmVersion>>) -> Self {
        Self { rocm: release.into(), ..self }
    }

    /// The fewest waves per SIMD of any kernel, in place of the config's `min-waves`.
    pub fn min_waves(self, waves: impl Into<Option<u32>>) -> Self {
        Self { min_waves: waves.into(), ..self }
    }

    /// Passes the findings that this baseline has, and fails on what is new or worse.
    pub fn baseline(self, path: impl Into<PathBuf>) -> Self {
        Self { baseline: Some(path.into()), ..self }
    }

    /// Whether the rules that read machine code warn. If not, the request and its config decide.
    /// Without the feature `code`, a check that has them fails.
    pub fn code(self, code: bool) -> Self {
        Self { code, ..self }
    }

    /// The level of a rule; `None` turns it off.
    pub fn level(mut self, rule: Rule, level: Option<Level>) -> Self {
        self.levels.push((Some(rule), level));
        self
    }

    /// The level of the rule with this name, of `all` rules, or of those that are `warnings`.
    /// `all` turns on no rule on code.
    pub fn level_by_name(mut self, name: &str, level: Option<Level>) -> Result<Self, UnknownRule> {
        match name.trim().to_lowercase().as_str() {
            "warnings" => self.warnings = Some(level),
            "all" => self.levels.push((None, level)),
            _ => self.levels.push((Some(name.parse()?), level)),
        }
        Ok(self)
    }

    /// Whether to pass when there is no kernel to check. If not, the config decides.
    pub fn allow_empty(self, is_allowed: bool) -> Self {
        if is_allowed { self.level(Rule::NoDeviceCode, None) } else { self }
    }

    /// The request's config, with this linter's settings over it.
    pub(crate) fn config(&self, request: &Request) -> Config {
        let mut config = Config::clone(&request.config);
        config.required.extend_from_slice(&self.required);
        config.rocm = self.rocm.or(config.rocm);
        config.baseline = self.baseline.clone().or(config.baseline);
        config.code |= self.code || request.code;
        for &(named, level) in &self.levels {
            // An empty check passes only where that is asked for by name.
            let is_among_all = |&rule: &Rule| {
                rule != Rule::NoDeviceCode
                    && (!rule.reads_code() || config.code || config.level(rule).is_some())
            };
            let rules = match named {
                Some(rule) => vec![rule],
                None => Rule::ALL.iter().copied().filter(is_among_all).collect(),
            };
            config.levels.extend(rules.into_iter().map(|rule| (rule, level)));
        }
        config
    }

    /// Reads and checks `inputs`. Unreadable input does not end it: see [`LintReport::outcome`].
    pub fn check(
        &self,
        request: &Request,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
    ) -> Result<LintReport, LintError> {
        let policy = Policy::new(self, request);
        let mut run = Run::new(&policy)?;
        let scanner = Scanner::for_request(&run.request_to_scan())
            .keep_headers(policy.judges_whole_files())
            .note_unselected(policy.config.baseline.is_some());
        let summary =
            scanner.for_each(inputs, |object| Part::of(object, &policy), |part| run.add(part));
        run.finish(summary)
    }

    /// A scan and its check in one pass, so that no code has to be opened again.
    pub(crate) fn scan_and_check(
        &self,
        request: &Request,
        inputs: Vec<Input>,
    ) -> Result<(Inventory, LintReport), LintError> {
        let policy = Policy::new(self, request);
        let (mut run, mut objects) = (Run::new(&policy)?, Vec::new());
        let mut summary = Scanner::for_request(request).keep_headers(true).for_each(
            inputs,
            |object| (object.clone(), Part::of(object, &policy)),
            |(object, part)| {
                objects.push(object);
                run.add(part);
            },
        );
        summary.problems.append(&mut run.problems);
        let report = run.finish(summary.clone())?;
        Ok((Inventory { objects, summary, request: request.clone() }, report))
    }

    /// Checks what a scan has already read, for the request that it had. The rules on code have to
    /// open each code object again, which is slow in a package: [`Self::check`] does not.
    pub fn check_inventory(&self, inventory: &Inventory) -> Result<LintReport, LintError> {
        let policy = Policy::new(self, &inventory.request);
        let mut run = Run::new(&policy)?;
        for object in &inventory.objects {
            run.add(Part::of(object.clone(), &policy));
        }
        // The caller may have taken objects out since the scan.
        let kernels = inventory.objects.iter().map(|object| object.code.kernels.len() as u64).sum();
        run.finish(Summary { kernels, ..inventory.summary.clone() })
    }
}
