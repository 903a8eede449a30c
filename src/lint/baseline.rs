//! Judging kernels against a baseline: what it has passes, and what is new or worse fails.

use super::finding::{Diagnostic, Enabled, Findings};
use super::kernel_rules::{KERNEL_RULES, KernelRule, more_waves_text};
use super::policy::Policy;
use super::{Level, Rule};
use crate::code_object::demangle;
use crate::diff::{Change, Comparison, Delta, Entry, LostTarget, Snapshot, compare};
use crate::kernels::{Effect, Figure, KernelRecord, LaunchOptions};
use crate::scan::Place;
use crate::text::join;

const ACCEPT: &str = "to accept it, record the baseline again";

/// What holding a build to its baseline gave, beside the findings.
#[derive(Clone, Debug)]
pub(crate) struct Gate {
    pub comparison: Comparison,
    /// Findings that pass because the baseline has them.
    pub known: u64,
    /// Whether a finding would go away if the baseline were recorded again.
    pub needs_accepting: bool,
}

/// Adds the findings about the kernels of `new`, and about the targets that it lost.
pub(super) fn judge(
    policy: &Policy<'_>,
    old: &Snapshot,
    new: &Snapshot,
    findings: &mut Findings,
) -> Gate {
    let comparison = compare(old, new);
    let mut judge = Judge { policy, findings, known: 0, needs_accepting: false };
    for (index, change) in comparison.changes_by_index().into_iter().enumerate() {
        let counterpart = comparison.counterparts[index].map(|index| &old.entries[index]);
        judge.kernel(&new.entries[index].record(), counterpart, change);
    }
    let file = match &new.summary.inputs[..] {
        [only] => only,
        _ => &old.summary.inputs[0],
    };
    for lost in &comparison.lost_targets {
        judge.lost_target(lost, Place::of_file(file));
    }
    let Judge { known, needs_accepting, .. } = judge;
    Gate { comparison, known, needs_accepting }
}

struct Judge<'a> {
    policy: &'a Policy<'a>,
    findings: &'a mut Findings,
    known: u64,
    needs_accepting: bool,
}

/// What becomes of a rule that a kernel breaks.
enum Standing {
    /// The rule is off, or the kernel is exempt.
    Ignored,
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
    /// A likely rename has a `change` and no `counterpart`: it is held to the old kernel's figures,
    /// since a new parameter renames a kernel, but inherits none of its known findings.
    fn kernel(
        &mut self,
        record: &KernelRecord,
        counterpart: Option<&Entry>,
        change: Option<&Change>,
    ) {
        let policy = self.policy;
        let deltas = change.map_or(&[][..], |change| &change.deltas);
        let worse = self.regressions(record, deltas);
        let mut regression = describe_worsening(record, &worse, deltas);

        for rule in KERNEL_RULES.iter().filter(|rule| (rule.is_broken_by)(record, &policy.config)) {
            let has_worsened = worse.iter().any(|delta| rule_of(delta.figure, record) == rule.rule);
            let describe = || (rule.describe)(record);
            match self.standing(rule, record, counterpart, has_worsened) {
                Standing::Ignored => {}
                Standing::Known => self.known += 1,
                Standing::Own(enabled) => {
                    self.findings.add(describe().about_kernel(enabled, record))
                }
                Standing::Worse => {
                    regression.add(Diagnostic { messages: Vec::new(), ..describe() })
                }
                Standing::New => regression.add(describe_new(rule.rule, describe())),
            }
        }

        let is_acceptable = !regression.is_empty();
        if is_acceptable {
            if let Some(old) = change.and_then(Change::renamed_from) {
                regression.add(describe_rename(old));
            }
            regression.helps.push(ACCEPT.into());
        }
        // Budgets come last, so that the help does not offer the baseline for them.
        regression.add(policy.missed_budgets(record));
        if let Some(enabled) = policy.enabled(Rule::Regression)
            && !regression.is_empty()
            && !policy.excuses(Rule::Regression, Some(&record.name), record.target)
        {
            self.needs_accepting |= is_acceptable;
            self.findings.add(regression.about_kernel(enabled, record));
        }
    }

    /// The figures that got worse, less those that an exemption lets grow.
    fn regressions(&self, record: &KernelRecord, deltas: &[Delta]) -> Vec<Delta> {
        let may_grow = |delta: &Delta| {
            self.policy.is_exempt(rule_of(delta.figure, record), Some(&record.name), record.target)
        };
        deltas.iter().copied().filter(|delta| delta.is_regression() && !may_grow(delta)).collect()
    }

    fn standing(
        &self,
        kernel_rule: &KernelRule,
        record: &KernelRecord,
        counterpart: Option<&Entry>,
        has_worsened: bool,
    ) -> Standing {
        let (policy, rule) = (self.policy, kernel_rule.rule);
        let own = policy.enabled(rule);
        // A new spill is a regression even where spills as such are allowed.
        if own.is_none() && rule != Rule::VgprSpill {
            return Standing::Ignored;
        }
        if policy.excuses(rule, Some(&record.name), record.target) {
            return Standing::Ignored;
        }
        if !has_worsened && counterpart.is_some_and(|old| self.was_broken_by(kernel_rule, old)) {
            return if own.is_some() { Standing::Known } else { Standing::Ignored };
        }
        if rule == Rule::CannotLaunch || !self.regression_is_as_strict(own, record) {
            return own.map_or(Standing::Ignored, Standing::Own);
        }
        if has_worsened { Standing::Worse } else { Standing::New }
    }

    fn was_broken_by(&self, rule: &KernelRule, old: &Entry) -> bool {
        // A baseline keeps no launch options, so it cannot vouch for a stated launch.
        let record = match rule.rule {
            Rule::CannotLaunch => old.record_for(LaunchOptions::default()),
            _ => old.record(),
        };
        (rule.is_broken_by)(&record, &self.policy.config)
    }

    /// Whether reporting under `regression` loses nothing of the level that a rule has itself.
    fn regression_is_as_strict(&self, own: Option<Enabled>, record: &KernelRecord) -> bool {
        if self.policy.is_exempt(Rule::Regression, Some(&record.name), record.target) {
            return false;
        }
        match (self.policy.enabled(Rule::Regression), own) {
            (None, _) | (Some((_, Level::Warning)), Some((_, Level::Error))) => false,
            (Some(_), _) => true,
        }
    }

    fn lost_target(&mut self, lost: &LostTarget, place: Place) {
        let policy = self.policy;
        let Some(enabled) = policy.enabled(Rule::Regression) else { return };
        let is_exempt =
            |name: &str| policy.is_exempt(Rule::Regression, Some(name), lost.target.id());
        let Some(example) = lost.kernels.iter().find(|name| !is_exempt(name)) else { return };
        let message = format!("{lost}, such as `{}`", demangle(example).name());
        let help = format!("rebuild with --offload-arch={}; {ACCEPT}", lost.target);
        self.needs_accepting = true;
        self.findings.add(Diagnostic::new(message, help).about_file(
            enabled,
            Some(place),
            Some(lost.target),
        ));
    }
}

/// The rule whose findings get worse with this figure.
fn rule_of(figure: Figure, record: &KernelRecord) -> Rule {
    match figure {
        Figure::VgprSpills => Rule::VgprSpill,
        Figure::ScratchBytes if record.spills_vgprs() => Rule::VgprSpill,
        Figure::ScratchBytes => Rule::Scratch,
        Figure::SgprSpills => Rule::SgprSpill,
        _ => Rule::Regression,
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
    Diagnostic { messages: vec![join(figures, ", ")], helps, weight }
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
