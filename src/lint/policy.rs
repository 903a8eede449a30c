//! The settings of one check as questions, and what its threads note while asking.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use super::accept::Accept;
use super::budget::Limit;
use super::finding::{Diagnostic, Enabled, figures_hash};
use super::kernel_rules::{KERNEL_RULES, KernelRule};
use super::{Config, Level, Linter, Rule};
use crate::Request;
use crate::code_object::{Pattern, stable_name};
use crate::config::Scope;
use crate::diff::Snapshot;
use crate::isa::TargetId;
use crate::scan::{Figure, KernelRecord};

/// A pattern of the config, or an entry without one, and whether any kernel has matched it.
struct Watch<'a> {
    scope: &'a Scope,
    pattern: Option<&'a Pattern>,
    is_matched: AtomicBool,
}

/// A count of findings that pass, in which the copies of a kernel are one.
#[derive(Default)]
pub(super) struct Tally {
    files: AtomicU64,
    kernels: Mutex<HashSet<u64>>,
}

impl Tally {
    pub fn count_kernel(&self, rule: Rule, record: &KernelRecord) {
        let kernel = (rule, stable_name(&record.name), record.compiled_for(), figures_hash(record));
        let hash = foldhash::quality::FixedState::default().hash_one(kernel);
        self.kernels.lock().unwrap_or_else(PoisonError::into_inner).insert(hash);
    }

    pub fn total(&self) -> u64 {
        let kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner).len();
        self.files.load(Relaxed) + kernels as u64
    }
}

pub(super) struct Policy<'a> {
    pub request: &'a Request,
    /// With the linter's settings.
    pub config: Config,
    /// The level of the rules that warn.
    warnings: Option<Level>,
    min_waves: Option<u32>,
    pub accept: Accept,
    /// Whether any rule on code is on.
    pub reads_code: bool,
    /// The kernel rules that count, each with its level unless it is off.
    kernel_rules: Vec<(&'static KernelRule, Option<Enabled>)>,
    /// The findings that an exemption has excused, and those that the baseline has.
    pub exempt: Tally,
    pub known: Tally,
    /// The findings on code about kernels whose code the baseline did not record.
    pub unrecorded: Tally,
    pub is_of_whole_build: AtomicBool,
    watches: Vec<Watch<'a>>,
}

fn watches(config: &Config) -> Vec<Watch<'_>> {
    let launches = config.launches.iter().map(|(scope, _)| scope);
    let budgets = config.budgets.iter().map(|(scope, _)| scope);
    // Without a pattern, an exemption may well be for a target that is missing.
    let exemptions = config.exemptions.iter().map(|(scope, _)| scope);
    let exemptions = exemptions.filter(|scope| !scope.patterns.is_empty());
    let mut watches = Vec::new();
    for scope in launches.chain(budgets).chain(exemptions) {
        let watch = |pattern| Watch { scope, pattern, is_matched: false.into() };
        if scope.patterns.is_empty() {
            watches.push(watch(None));
        }
        watches.extend(scope.patterns.iter().map(|pattern| watch(Some(pattern))));
    }
    watches
}

impl<'a> Policy<'a> {
    pub fn new(linter: &Linter, request: &'a Request) -> Self {
        let config = linter.config(request);
        let by_config = if config.deny_warnings { Level::Error } else { Level::Warning };
        let mut policy = Self {
            request,
            config,
            warnings: linter.warnings.unwrap_or(Some(by_config)),
            min_waves: linter.min_waves,
            accept: linter.accept,
            reads_code: false,
            kernel_rules: Vec::new(),
            exempt: Tally::default(),
            known: Tally::default(),
            unrecorded: Tally::default(),
            is_of_whole_build: false.into(),
            watches: watches(&request.config),
        };
        for rule in KERNEL_RULES {
            let enabled = policy.enabled(rule.rule);
            // A new spill is a regression even where spills as such are allowed.
            let is_watched = rule.rule == Rule::VgprSpill && policy.config.baseline.is_some();
            policy
                .kernel_rules
                .extend((enabled.is_some() || is_watched).then_some((rule, enabled)));
        }
        policy.reads_code = policy.config.reads_code();
        policy
    }

    /// Whether breaking `rule` can give a finding.
    pub fn watches_rule(&self, rule: Rule) -> bool {
        self.enabled(rule).is_some() || self.kernel_rules.iter().any(|(own, _)| own.rule == rule)
    }

    /// Whether `record` breaks a rule whose cause an instruction can show.
    pub fn has_costly_finding(&self, record: &KernelRecord) -> bool {
        self.broken_rules(record).any(|(rule, _)| !rule.costs.is_empty())
    }

    /// The level that is set for `rule`, before warnings are promoted or silenced.
    pub fn setting(&self, rule: Rule) -> Option<Level> {
        self.config.level(rule)
    }

    /// `rule` with its level, unless it is off.
    pub fn enabled(&self, rule: Rule) -> Option<Enabled> {
        match self.setting(rule)? {
            Level::Warning => Some((rule, self.warnings?)),
            Level::Error => Some((rule, Level::Error)),
        }
    }

    /// The rules that count and that `record` breaks.
    pub fn broken_rules(
        &self,
        record: &KernelRecord,
    ) -> impl Iterator<Item = (&'static KernelRule, Option<Enabled>)> {
        self.kernel_rules
            .iter()
            .copied()
            .filter(|(rule, _)| (rule.is_broken_by)(record, &self.config))
    }

    /// Whether there may be something to say about `record`, whatever the baseline has.
    pub fn suspects(&self, record: &KernelRecord) -> bool {
        self.broken_rules(record).next().is_some()
            || (self.has_budgets() && !self.missed_budgets(record).is_empty())
    }

    /// Whether a rule needs the header of every code object.
    pub fn judges_whole_files(&self) -> bool {
        !self.config.required.is_empty() || self.config.rocm.is_some()
    }

    pub fn is_exempt(&self, rule: Rule, kernel: Option<&str>, target: Option<TargetId>) -> bool {
        let mut exemptions = self.config.exemptions.iter();
        exemptions.any(|(scope, rules)| rules.contains(&rule) && scope.covers(kernel, target))
    }

    /// Like [`Self::is_exempt`], for a finding about a file that there would be: it is counted.
    pub fn excuses(&self, rule: Rule, kernel: Option<&str>, target: Option<TargetId>) -> bool {
        let is_exempt = self.is_exempt(rule, kernel, target);
        if is_exempt {
            self.exempt.files.fetch_add(1, Relaxed);
        }
        is_exempt
    }

    pub fn has_budgets(&self) -> bool {
        self.min_waves.is_some() || !self.config.budgets.is_empty()
    }

    /// What there is to say about the budgets that `record` misses.
    pub fn missed_budgets(&self, record: &KernelRecord) -> Diagnostic {
        let mut limits: Vec<Limit> = Vec::new();
        let mut set = |figure, amount, line| {
            limits.retain(|earlier| earlier.figure != figure);
            limits.push(Limit { figure, amount, line });
        };
        for (scope, entry) in &self.config.budgets {
            if scope.covers(Some(&record.name), record.target) {
                entry.iter().for_each(|&(figure, amount)| set(figure, amount, Some(scope.line)));
            }
        }
        if let Some(waves) = self.min_waves {
            set(Figure::WavesPerSimd, waves, None);
        }
        limits.sort_by_key(|limit| limit.figure.row().rank);
        let mut missed = Diagnostic::default();
        limits.iter().filter_map(|limit| limit.missed_by(record)).for_each(|miss| missed.add(miss));
        Diagnostic { misses_budget: !missed.is_empty(), ..missed }
    }

    /// Notes the patterns that these kernels match.
    pub fn watch<'n>(
        &self,
        names: impl Iterator<Item = &'n str> + Clone,
        target: Option<TargetId>,
    ) {
        for Watch { scope, pattern, is_matched } in &self.watches {
            let matches = |name| pattern.is_none_or(|own| own.matches(name));
            if !is_matched.load(Relaxed)
                && scope.covers_target(target)
                && names.clone().any(matches)
            {
                is_matched.store(true, Relaxed);
            }
        }
    }

    /// The same for a baseline, which knows the kernels of the project's other binaries.
    pub fn watch_baseline(&self, baseline: &Snapshot) {
        if self.watches.iter().any(|watch| !watch.is_matched.load(Relaxed)) {
            for entry in &baseline.entries {
                self.watch(std::iter::once(entry.stable_name()), entry.target().id());
            }
        }
    }

    /// A line for each pattern that no kernel has matched.
    pub fn unmatched(&self) -> impl Iterator<Item = String> {
        let path = self.config.path().unwrap_or("".as_ref()).display();
        let unmatched = self.watches.iter().filter(|watch| !watch.is_matched.load(Relaxed));
        unmatched.map(move |Watch { scope, pattern, .. }| match pattern {
            Some(pattern) => format!("{path}:{}: `{pattern}` matches no kernel{scope}", scope.line),
            None => format!("{path}:{}: there is no kernel{scope}", scope.line),
        })
    }
}
