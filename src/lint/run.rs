//! One check: what each code object gives, and how the parts add up to a report.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use super::baseline::{self, Gate};
use super::finding::{Diagnostic, Findings};
use super::kernel_rules::KERNEL_RULES;
use super::policy::Policy;
use super::required::Required;
use super::{
    Finding, Level, LintError, LintReport, Outcome, Rule, file_rules, partial_pool, refused,
    release,
};
use crate::Request;
use crate::diff::{Entry, Snapshot};
use crate::isa::Target;
use crate::loader::binaries;
use crate::scan::{Gap, KernelRecord, Nothing, Object, Place, Summary};

/// What one code object adds to a check. Parts are made in parallel.
pub(super) struct Part {
    /// `None` if it has no kernel.
    target: Option<Target>,
    findings: Vec<Finding>,
    /// Against a baseline, kernels are judged only once they have been paired.
    entries: Vec<Entry>,
}

impl Part {
    pub fn of(object: Object, policy: &Policy<'_>) -> Self {
        let (target, kernels) = (object.code.target, &object.code.kernels);
        policy.watch(kernels, target.id());
        let has_baseline = policy.config.baseline.is_some();
        let (mut findings, mut has_unknown) = (Vec::new(), false);
        let rules: Vec<_> = KERNEL_RULES
            .iter()
            .filter_map(|rule| Some((rule, policy.enabled(rule.rule)?)))
            .collect();
        for record in policy.request.records(&object) {
            has_unknown |= record.waves_per_simd.is_none();
            if has_baseline {
                continue;
            }
            for &(rule, enabled) in &rules {
                if (rule.is_broken_by)(&record, &policy.config)
                    && !policy.excuses(rule.rule, Some(&record.name), record.target)
                {
                    findings.push((rule.describe)(&record).about_kernel(enabled, &record));
                }
            }
            findings.extend(missed_budgets(policy, &record));
        }
        findings.extend(refused::finding(policy, &object));
        if has_unknown {
            findings.extend(file_rules::unknown_occupancy(policy, &object));
        }
        let target = (!kernels.is_empty()).then_some(target);
        let entries = if has_baseline { Entry::all_of(object, policy.request) } else { Vec::new() };
        Self { target, findings, entries }
    }
}

fn missed_budgets(policy: &Policy<'_>, record: &KernelRecord) -> Option<Finding> {
    if !policy.has_budgets() {
        return None;
    }
    let (enabled, missed) = (policy.enabled(Rule::Regression)?, policy.missed_budgets(record));
    if missed.is_empty() || policy.excuses(Rule::Regression, Some(&record.name), record.target) {
        return None;
    }
    Some(missed.about_kernel(enabled, record))
}

pub(super) struct Run<'a> {
    policy: &'a Policy<'a>,
    required: Required,
    baseline: Option<Snapshot>,
    entries: Vec<Entry>,
    findings: Findings,
    /// Of the kernels that were checked.
    targets: BTreeSet<Target>,
}

impl<'a> Run<'a> {
    pub fn new(policy: &'a Policy<'a>) -> Result<Self, LintError> {
        let required = Required::parse(&policy.config.required)?;
        let baseline = match &policy.config.baseline {
            Some(path) => Some(Snapshot::load(policy.request, &path.into())?),
            None => None,
        };
        let (entries, findings, targets) = Default::default();
        Ok(Self { policy, required, baseline, entries, findings, targets })
    }

    /// The request, such that the code of required targets is judged even if it is not selected.
    pub fn request_to_scan(&self) -> Request {
        let mut request = self.policy.request.clone();
        let required = self.required.targets.iter().map(|target| target.as_device());
        request.reading.selection.judged = required.collect();
        request
    }

    pub fn add(&mut self, part: Part) {
        self.targets.extend(part.target);
        self.findings.add_all(part.findings);
        self.entries.extend(part.entries);
    }

    pub fn finish(mut self, mut summary: Summary) -> LintReport {
        let policy = self.policy;
        let unverified = self.judge_files(&mut summary);
        let (gate, mut summary) = self.judge_against_baseline(summary);
        let nothing = summary.nothing().filter(|_| policy.setting(Rule::NoDeviceCode).is_some());
        let nothing_checked = nothing.clone().filter(|why| !self.has_told(why, &summary));

        let findings = self.findings.sorted();
        refused::take_over_problems(&findings, &mut summary);
        let outcome = if !summary.problems.is_empty() {
            Outcome::Unreadable
        } else if nothing.is_some() {
            Outcome::NothingChecked
        } else if findings.iter().any(|finding| finding.level == Level::Error) {
            Outcome::Failed
        } else {
            Outcome::Passed
        };
        let files = policy.config.files().map(|path| path.display().to_string());
        let rocm = policy.config.rocm.map(|release| format!("ROCm {release}"));
        let checked_against: Vec<_> = files.chain(self.required.text()).chain(rocm).collect();
        let mut report = LintReport {
            passed: outcome == Outcome::Passed,
            headline: String::new(),
            outcome,
            kernels_checked: summary.kernels,
            nothing_checked,
            findings,
            known: gate.as_ref().map_or(0, |gate| gate.known),
            exempt: policy.exempt.load(Relaxed),
            warnings: warnings(policy, &summary).into_iter().chain(unverified).collect(),
            summary,
            baseline: policy.config.baseline.clone().zip(gate),
        };
        report.headline = report.headline_for(&self.targets, &checked_against);
        report
    }

    /// Returns what is unverified about the required release.
    fn judge_files(&mut self, summary: &mut Summary) -> BTreeSet<String> {
        let (policy, required) = (self.policy, &self.required.targets);
        let headers = std::mem::take(&mut summary.headers);
        let binaries = match policy.judges_whole_files() {
            true => binaries(&headers, &summary.split_libraries, &summary.companions),
            false => Vec::new(),
        };
        let (refused, unverified) = release::judge(policy, required, &binaries);
        self.findings.add_all(self.required.missing(policy, &binaries));
        self.findings.add_all(refused);
        self.findings.add_all(partial_pool::findings(policy, required, &binaries));
        self.findings.add_all(file_rules::not_checked(policy, summary));
        unverified
    }

    fn judge_against_baseline(&mut self, summary: Summary) -> (Option<Gate>, Summary) {
        // A build whose GPU part is off has lost no target.
        let has_code = !summary.targets.is_empty() || !summary.other_targets.is_empty();
        let Some(old) = self.baseline.take().filter(|_| has_code) else { return (None, summary) };
        let new = Snapshot { entries: std::mem::take(&mut self.entries), summary };
        (Some(baseline::judge(self.policy, &old, &new, &mut self.findings)), new.summary)
    }

    /// Whether a problem says why nothing was checked, or a finding that this adds.
    fn has_told(&mut self, nothing: &Nothing, summary: &Summary) -> bool {
        let (Nothing::NoDeviceCode { inputs }, Some(enabled)) =
            (nothing, self.policy.enabled(Rule::NoDeviceCode))
        else {
            return !summary.problems.is_empty();
        };
        let diagnostic = Diagnostic::new(
            format!("no code object, bundle or kpack reference in {inputs}"),
            "check the path and that the build's GPU backend is on; if it is optional, set allow-empty",
        );
        self.findings.add(diagnostic.about_file(
            enabled,
            summary.inputs.first().map(Place::of_file),
            None,
        ));
        true
    }
}

fn warnings(policy: &Policy<'_>, summary: &Summary) -> Vec<String> {
    let links = summary.gaps().into_iter().filter(|gap| matches!(gap, Gap::Links(_)));
    let mut warnings: Vec<_> = links.map(|gap| gap.to_string()).collect();
    if summary.kernels > 0 && policy.request.selection().keeps_all() {
        warnings.extend(policy.unmatched());
    }
    if policy.has_budgets() && policy.enabled(Rule::Regression).is_none() {
        warnings.push("no budget was checked, since the rule regression is off".into());
    }
    warnings
}
