//! The settings of one check as questions, and what its threads note while asking.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::budget::Limit;
use super::finding::{Diagnostic, Enabled};
use super::{Config, Level, Linter, Rule};
use crate::Request;
use crate::code_object::{Kernel, Pattern};
use crate::config::Scope;
use crate::isa::TargetId;
use crate::scan::{Figure, KernelRecord};

/// A pattern of the config, or an entry without one, and whether any kernel has matched it.
struct Watch<'a> {
    scope: &'a Scope,
    pattern: Option<&'a Pattern>,
    is_matched: AtomicBool,
}

pub(super) struct Policy<'a> {
    pub request: &'a Request,
    /// With the linter's settings.
    pub config: Config,
    /// The level of the rules that warn.
    warnings: Option<Level>,
    min_waves: Option<u32>,
    /// The findings that an exemption has excused.
    pub exempt: AtomicU64,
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
        Self {
            request,
            config,
            warnings: linter.warnings.unwrap_or(Some(by_config)),
            min_waves: linter.min_waves,
            exempt: 0.into(),
            watches: watches(&request.config),
        }
    }

    /// The level that is set for `rule`, before warnings are promoted or silenced.
    pub fn setting(&self, rule: Rule) -> Option<Level> {
        self.config.levels.get(&rule).copied().unwrap_or(rule.default_level())
    }

    /// `rule` with its level, unless it is off.
    pub fn enabled(&self, rule: Rule) -> Option<Enabled> {
        match self.setting(rule)? {
            Level::Warning => Some((rule, self.warnings?)),
            Level::Error => Some((rule, Level::Error)),
        }
    }

    /// Whether a rule needs the header of every code object.
    pub fn judges_whole_files(&self) -> bool {
        !self.config.required.is_empty() || self.config.rocm.is_some()
    }

    pub fn is_exempt(&self, rule: Rule, kernel: Option<&str>, target: Option<TargetId>) -> bool {
        let mut exemptions = self.config.exemptions.iter();
        exemptions.any(|(scope, rules)| rules.contains(&rule) && scope.covers(kernel, target))
    }

    /// Like [`Self::is_exempt`], for a finding that there would be: it is counted.
    pub fn excuses(&self, rule: Rule, kernel: Option<&str>, target: Option<TargetId>) -> bool {
        let is_exempt = self.is_exempt(rule, kernel, target);
        if is_exempt {
            self.exempt.fetch_add(1, Relaxed);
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
        missed
    }

    /// Notes the patterns that these kernels match.
    pub fn watch(&self, kernels: &[Kernel], target: Option<TargetId>) {
        for Watch { scope, pattern, is_matched } in &self.watches {
            let matches = |kernel: &Kernel| pattern.is_none_or(|own| own.matches(&kernel.name));
            if !is_matched.load(Relaxed)
                && scope.covers_target(target)
                && kernels.iter().any(matches)
            {
                is_matched.store(true, Relaxed);
            }
        }
    }

    /// A warning for each pattern that no kernel has matched.
    pub fn unmatched(&self) -> impl Iterator<Item = String> {
        let path = self.config.path().unwrap_or("".as_ref()).display();
        let unmatched = self.watches.iter().filter(|watch| !watch.is_matched.load(Relaxed));
        unmatched.map(move |Watch { scope, pattern, .. }| match pattern {
            Some(pattern) => format!("{path}:{}: `{pattern}` matches no kernel{scope}", scope.line),
            None => format!("{path}:{}: there is no kernel{scope}", scope.line),
        })
    }
}
