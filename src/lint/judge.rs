//! Judging one kernel. Against a baseline, what it had passes, and what is new or worse fails.

use super::finding::{Diagnostic, Enabled};
use super::kernel_rules::{KERNEL_RULES, KernelRule, more_waves_text};
use super::policy::Policy;
use super::{Finding, Level, Rule};
use crate::code_object::demangle;
use crate::diff::{Change, Delta, Entry};
use crate::kernels::{Effect, Figure, KernelRecord, LaunchOptions};
use crate::symptoms::{Examined, Symptom};
use crate::text::join;

/// What the baseline says of a kernel. A likely rename has a `change` and no `counterpart`: it is
/// held to the old kernel's figures, since a new parameter renames a kernel, but inherits none of
/// its known findings.
#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    pub counterpart: Option<&'a Entry>,
    pub change: Option<&'a Change>,
}

pub(super) struct Judge<'a> {
    pub policy: &'a Policy<'a>,
    pub record: &'a KernelRecord,
    /// `None` without a baseline.
    pub history: Option<History<'a>>,
    /// `None` if its code was not read.
    pub code: Option<&'a Examined>,
}

/// What becomes of a rule that a kernel breaks.
enum Standing {
    /// The rule is off.
    Ignored,
    Exempt,
    /// The baseline has it, and it is no worse.
    Known,
    /// It is reported under the rule's own name.
    Own(Enabled),
    /// It is part of a regression whose figures already tell it.
    Worse,
    /// It is a regression, since the kernel did not have it.
    New,
}

impl Judge<'_> {
    /// Adds the findings about the kernel, and has the policy count those that pass.
    pub fn judge(&self, findings: &mut Vec<Finding>) {
        let Self { policy, record, history, code } = *self;
        let change = history.and_then(|history| history.change);
        let deltas = change.map_or(&[][..], |change| &change.deltas);
        let worse = self.regressions(deltas);
        let mut regression = describe_worsening(record, &worse, deltas);

        for (rule, own) in policy.broken_rules(record) {
            let has_worsened = worse.iter().any(|delta| rule.costs.contains(&delta.figure));
            let describe = || Diagnostic {
                shown_by: (!rule.costs.is_empty()).then_some(rule.rule),
                spot: code.and_then(|code| code.spot_for(rule.rule)).cloned(),
                ..(rule.describe)(record)
            };
            match self.standing(rule, own, has_worsened) {
                Standing::Ignored => {}
                Standing::Exempt => policy.exempt.count_kernel(rule.rule, record),
                Standing::Known => policy.known.count_kernel(rule.rule, record),
                Standing::Own(enabled) => {
                    let misses_baseline = history.is_some() && self.baseline_could_vouch(rule);
                    findings.push(
                        Diagnostic { misses_baseline, ..describe() }.about_kernel(enabled, record),
                    )
                }
                Standing::Worse => {
                    regression.add(Diagnostic { messages: Vec::new(), ..describe() })
                }
                Standing::New => regression.add(describe_new(rule.rule, describe())),
            }
        }

        for symptom in code.iter().flat_map(|code| &code.symptoms) {
            regression.add(self.judge_symptom(symptom, findings));
        }

        regression.misses_baseline = !regression.is_empty();
        if let Some(old) = change.and_then(Change::renamed_from).filter(|_| !regression.is_empty())
        {
            regression.add(describe_rename(old));
        }
        regression.add(policy.missed_budgets(record));
        let enabled = || policy.enabled(Rule::Regression);
        let Some(enabled) = (!regression.is_empty()).then(enabled).flatten() else { return };
        match self.is_exempt(Rule::Regression) {
            true => policy.exempt.count_kernel(Rule::Regression, record),
            false => findings.push(regression.about_kernel(enabled, record)),
        }
    }

    /// Adds its finding, unless it is known or exempt. Returns what it adds to a regression.
    pub fn judge_symptom(&self, symptom: &Symptom, findings: &mut Vec<Finding>) -> Diagnostic {
        let Self { policy, record, history, .. } = *self;
        let rule = symptom.rule;
        let Some(own) = policy.enabled(rule) else { return Diagnostic::default() };
        // A baseline that was recorded without the code can neither excuse nor accuse it.
        let before = history.and_then(|history| match history.counterpart {
            Some(old) => old.code.as_ref().map(|code| code.count(rule)),
            None => Some(0),
        });
        let is_regression = self.regression_is_as_strict(Some(own));
        let diagnostic = Diagnostic::of(symptom);
        match before {
            _ if self.is_exempt(rule) => policy.exempt.count_kernel(rule, record),
            Some(before) if symptom.count <= before => policy.known.count_kernel(rule, record),
            Some(0) if is_regression => return describe_new(rule, diagnostic),
            Some(before) if is_regression => {
                let message = format!("{rule} {before} -> {}: {}", symptom.count, symptom.message);
                return Diagnostic { messages: vec![message], ..diagnostic };
            }
            Some(_) | None => {
                let misses_baseline = history.is_some();
                if misses_baseline && before.is_none() {
                    policy.unrecorded.count_kernel(rule, record);
                }
                findings
                    .push(Diagnostic { misses_baseline, ..diagnostic }.about_kernel(own, record));
            }
        }
        Diagnostic::default()
    }

    fn is_exempt(&self, rule: Rule) -> bool {
        self.policy.is_exempt(rule, Some(&self.record.name), self.record.target)
    }

    /// The figures that got worse, less those that an exemption lets grow.
    fn regressions(&self, deltas: &[Delta]) -> Vec<Delta> {
        let may_grow = |delta: &Delta| self.is_exempt(self.rule_of(delta.figure));
        deltas.iter().copied().filter(|delta| delta.is_regression() && !may_grow(delta)).collect()
    }

    /// The rule whose finding about this kernel gets worse with `figure`.
    fn rule_of(&self, figure: Figure) -> Rule {
        let is_it = |rule: &&KernelRule| {
            rule.costs.contains(&figure) && (rule.is_broken_by)(self.record, &self.policy.config)
        };
        KERNEL_RULES.iter().find(is_it).map_or(Rule::Regression, |rule| rule.rule)
    }

    fn standing(&self, rule: &KernelRule, own: Option<Enabled>, has_worsened: bool) -> Standing {
        if self.is_exempt(rule.rule) {
            return Standing::Exempt;
        }
        let on_its_own = own.map_or(Standing::Ignored, Standing::Own);
        let Some(History { counterpart, .. }) = self.history else { return on_its_own };
        if !has_worsened && counterpart.is_some_and(|old| self.was_broken_by(rule, old)) {
            return if own.is_some() { Standing::Known } else { Standing::Ignored };
        }
        if rule.rule == Rule::CannotLaunch || !self.regression_is_as_strict(own) {
            return on_its_own;
        }
        if has_worsened { Standing::Worse } else { Standing::New }
    }

    fn was_broken_by(&self, rule: &KernelRule, old: &Entry) -> bool {
        // A baseline keeps no launch options, so it cannot vouch for a stated launch.
        let record = match rule.rule == Rule::CannotLaunch {
            true => old.record_for(LaunchOptions::default()),
            false => old.record(),
        };
        (rule.is_broken_by)(&record, &self.policy.config)
    }

    /// Whether recording the kernel as it is would make this finding a known one.
    fn baseline_could_vouch(&self, rule: &KernelRule) -> bool {
        let now = self.history.and_then(|history| history.change?.after());
        now.is_some_and(|entry| self.was_broken_by(rule, entry))
    }

    /// Whether reporting under `regression` loses nothing of the level that a rule has itself.
    fn regression_is_as_strict(&self, own: Option<Enabled>) -> bool {
        if self.is_exempt(Rule::Regression) {
            return false;
        }
        match (self.policy.enabled(Rule::Regression), own) {
            (None, _) | (Some((_, Level::Warning)), Some((_, Level::Error))) => false,
            (Some(_), _) => true,
        }
    }
}

/// The figures that got `worse`, and for lost waves those of `all` that may be the cause.
fn describe_worsening(record: &KernelRecord, worse: &[Delta], all: &[Delta]) -> Diagnostic {
    let Some(leading) = worse.first() else { return Diagnostic::default() };
    let (mut figures, mut helps) = (worse.to_vec(), Vec::new());
    if leading.figure.effect() == Effect::Waves {
        let is_cause =
            |delta: &&Delta| matches!(delta.figure.effect(), Effect::Resource | Effect::Setting);
        figures.extend(all.iter().filter(is_cause));
        helps.push(more_waves_text(record));
    }
    let weight = leading.before.unwrap_or(0).abs_diff(leading.after.unwrap_or(0));
    Diagnostic { messages: vec![join(figures, ", ")], helps, weight, ..Diagnostic::default() }
}

fn describe_new(rule: Rule, own: Diagnostic) -> Diagnostic {
    Diagnostic { messages: vec![format!("new {rule}: {}", own.messages.join("; "))], ..own }
}

fn describe_rename(old: &Entry) -> Diagnostic {
    Diagnostic::new(
        format!("likely a rename of `{}`", demangle(old.name()).name()),
        "an [[allow]] entry whose pattern covers both names excuses a rename",
    )
}
