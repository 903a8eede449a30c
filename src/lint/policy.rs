//! A linter's settings as questions, and what the threads of one check note while asking.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::budget::{Figure, Limits};
use super::config::Scope;
use super::kernel_rules::{RULES, Subject};
use super::{Level, Linter, Rule};
use crate::code_object::{Kernel, Pattern};
use crate::isa::TargetId;
use crate::scan::{KernelRecord, LaunchOptions};

/// A pattern of the config, or an entry without one, and whether any kernel has matched it.
struct Watch<'a> {
    scope: &'a Scope,
    pattern: Option<&'a Pattern>,
    is_matched: AtomicBool,
}

pub(super) struct Policy<'a> {
    pub linter: &'a Linter,
    /// The rules about kernels that are on.
    pub kernel_rules: Vec<(Rule, Level)>,
    pub exempt: AtomicU64,
    watches: Vec<Watch<'a>>,
}

impl<'a> Policy<'a> {
    pub fn new(linter: &'a Linter) -> Self {
        let config = &linter.config;
        let launches = config.launches.iter().map(|(scope, _)| scope);
        let budgets = config.budgets.iter().map(|(scope, _)| scope);
        // Without a pattern, an exemption may well be for a target that is missing.
        let exemptions =
            config.exemptions.iter().map(|(scope, _)| scope).filter(|s| !s.patterns.is_empty());
        let watches = launches.chain(budgets).chain(exemptions).flat_map(|scope| {
            let patterns = scope.patterns.iter().map(Some);
            let patterns = patterns.chain(scope.patterns.is_empty().then_some(None));
            patterns.map(move |pattern| Watch { scope, pattern, is_matched: false.into() })
        });
        let mut policy =
            Self { linter, kernel_rules: Vec::new(), exempt: 0.into(), watches: watches.collect() };
        policy.kernel_rules = RULES.into_iter().filter_map(|rule| policy.on(rule)).collect();
        policy
    }

    /// The level that is set for `rule`, before warnings are promoted or silenced.
    pub fn setting(&self, rule: Rule) -> Option<Level> {
        self.linter.config.levels.get(&rule).copied().unwrap_or(rule.default_level())
    }

    /// `rule` with its level, unless it is off.
    pub fn on(&self, rule: Rule) -> Option<(Rule, Level)> {
        match self.setting(rule)? {
            Level::Warning if self.linter.config.deny_warnings => Some((rule, Level::Error)),
            Level::Warning if self.linter.allows_warnings => None,
            level => Some((rule, level)),
        }
    }

    pub fn wants(&self, target: Option<TargetId>) -> bool {
        Scope::any_overlaps(&self.linter.targets, target)
    }

    pub fn launch(&self, target: Option<TargetId>, kernel: &Kernel) -> LaunchOptions {
        self.linter.config.launch(&kernel.name, target, self.linter.launch)
    }

    pub fn breaks(&self, kernel: Subject<'_>, rule: Rule) -> bool {
        kernel.breaks(rule, self.linter.config.low_occupancy_below)
    }

    pub fn is_exempt(&self, rule: Rule, kernel: Option<&str>, target: Option<TargetId>) -> bool {
        let mut exemptions = self.linter.config.exemptions.iter();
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

    pub fn limits(&self, record: &KernelRecord) -> Limits {
        let mut limits = Limits::default();
        for (scope, entry) in &self.linter.config.budgets {
            if scope.covers(Some(&record.name), record.target) {
                entry
                    .iter()
                    .for_each(|&(figure, limit)| limits.set(figure, limit, Some(scope.line)));
            }
        }
        self.linter.min_waves.inspect(|&waves| limits.set(Figure::Waves, waves, None));
        limits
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
        let path = self.linter.config.path().unwrap_or("".as_ref()).display();
        let unmatched = self.watches.iter().filter(|watch| !watch.is_matched.load(Relaxed));
        unmatched.map(move |Watch { scope, pattern, .. }| match pattern {
            Some(pattern) => format!("{path}:{}: `{pattern}` matches no kernel{scope}", scope.line),
            None => format!("{path}:{}: there is no kernel{scope}", scope.line),
        })
    }
}
