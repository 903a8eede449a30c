//! One check: what each code object gives, and how the parts add up to a report.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::baseline::Baseline;
use super::file_rules::{self, Required};
use super::finding::{Findings, Objection};
use super::kernel_rules::Subject;
use super::policy::Policy;
use super::{Finding, Level, LintError, Outcome, Report, Rule};
use crate::compat::{Collector, Entry};
use crate::diff::Snapshot;
use crate::scan::{Object, Summary};
use crate::text::{count, join};

/// What one code object adds to a check. Parts are made in parallel.
pub(super) struct Part {
    header: Entry,
    kernels: usize,
    findings: Vec<Finding>,
    /// Against a baseline, kernels are judged only once they have been paired.
    snapshot: Option<Snapshot>,
}

impl Part {
    pub fn of(object: &Object, policy: &Policy<'_>) -> Self {
        let (target, kernels) = (object.code.target, &object.code.kernels);
        let mut part =
            Self { header: object.into(), kernels: 0, findings: Vec::new(), snapshot: None };
        if !policy.wants(target) {
            return part;
        }
        part.kernels = kernels.len();
        policy.watch(kernels, target);
        if policy.linter.config.baseline.is_some() {
            part.snapshot = Some(Snapshot::of_object(object, |t, kernel| policy.launch(t, kernel)));
        }
        let regression = policy.on(Rule::Regression);
        let mut has_unknown = false;
        for (kernel, record) in object.records_with(|kernel| policy.launch(target, kernel)) {
            has_unknown |= record.waves_per_simd.is_none();
            if part.snapshot.is_some() {
                continue;
            }
            let subject = Subject { kernel, record: &record };
            let is_excused = |rule| policy.excuses(rule, Some(&kernel.name), target);
            for &verdict @ (rule, _) in &policy.kernel_rules {
                if policy.breaks(subject, rule) && !is_excused(rule) {
                    part.findings.push(subject.objection(rule).about_kernel(verdict, &record));
                }
            }
            if let Some(verdict) = regression
                && let Some(miss) = policy.limits(&record).missed_by(subject)
                && !is_excused(Rule::Regression)
            {
                part.findings.push(miss.about_kernel(verdict, &record));
            }
        }
        if has_unknown {
            part.findings.extend(file_rules::unknown_occupancy(policy, object));
        }
        part
    }
}

pub(super) struct Run<'a> {
    policy: &'a Policy<'a>,
    inputs: Vec<Arc<str>>,
    required: Required,
    baseline: Option<Baseline>,
    collector: Collector,
    findings: Findings,
    kernels: u64,
    /// Targets of the kernels that were checked, and of all code objects.
    targets: BTreeSet<String>,
    present: BTreeSet<String>,
    has_wanted_code: bool,
    pub is_filtered: bool,
}

impl<'a> Run<'a> {
    pub fn new(policy: &'a Policy<'a>, inputs: Vec<Arc<str>>) -> Result<Self, LintError> {
        let linter = policy.linter;
        Ok(Self {
            policy,
            inputs,
            required: Required::parse(&linter.config.required)?,
            baseline: linter
                .config
                .baseline()
                .map(|path| Baseline::load(policy, path))
                .transpose()?,
            collector: Collector::default(),
            findings: Findings::default(),
            kernels: 0,
            targets: BTreeSet::new(),
            present: BTreeSet::new(),
            has_wanted_code: false,
            is_filtered: !linter.targets.is_empty() || !linter.patterns.is_empty(),
        })
    }

    pub fn add(&mut self, Part { header, kernels, findings, snapshot }: Part) {
        self.kernels += kernels as u64;
        self.targets.extend((kernels > 0).then(|| header.label()));
        self.present.insert(header.label());
        self.has_wanted_code |= self.policy.wants(header.target);
        self.collector.add(header);
        self.findings.extend(findings);
        if let Some((baseline, snapshot)) = self.baseline.as_mut().zip(snapshot) {
            baseline.add(snapshot);
        }
    }

    pub fn finish(mut self, summary: &Summary) -> Report {
        let (policy, config) = (self.policy, &self.policy.linter.config);
        let is_scan_narrowed = !summary.other_targets.is_empty();
        self.present.extend(summary.other_targets.iter().cloned());
        let mut warnings = Vec::from_iter(summary.links_text());
        if self.kernels > 0 && !self.is_filtered && !is_scan_narrowed {
            warnings.extend(policy.unmatched());
        }

        let binaries = std::mem::take(&mut self.collector).finish(summary);
        if !is_scan_narrowed {
            self.findings.extend(self.required.missing(policy, &binaries));
        } else if !config.required.is_empty() {
            warnings.push("required targets were not checked, as the scan left targets out".into());
        }
        self.findings.extend(file_rules::too_new(policy, &binaries));
        self.findings.extend(file_rules::not_checked(policy, summary));
        let mut known = 0;
        // A build whose GPU part is off has lost no target.
        if let Some(baseline) = self.baseline.take().filter(|_| !self.present.is_empty()) {
            known = baseline.judge(policy, &self.inputs, summary, &mut self.findings);
        }

        let is_empty = self.kernels == 0 && policy.setting(Rule::NoDeviceCode).is_some();
        let nothing_checked = if is_empty && summary.problems.is_empty() {
            self.explain_nothing(summary)
        } else {
            None
        };
        let findings = self.findings.sorted();
        let outcome = if !summary.problems.is_empty() {
            Outcome::Unreadable
        } else if is_empty {
            Outcome::NothingChecked
        } else if findings.iter().any(|finding| finding.level == Level::Error) {
            Outcome::Failed
        } else {
            Outcome::Passed
        };
        let files = policy.linter.settings_files().map(|path| path.display().to_string());
        let rocm = config.rocm.map(|release| format!("ROCm {release}"));
        Report {
            outcome,
            findings,
            kernels_checked: self.kernels,
            targets: self.targets,
            nothing_checked,
            warnings,
            known,
            exempt: policy.exempt.load(Relaxed),
            summary: Summary::default(),
            checked_against: files.chain(self.required.text()).chain(rocm).collect(),
        }
    }

    /// Why no kernel was checked; or else adds the finding that there is no device code at all.
    fn explain_nothing(&mut self, summary: &Summary) -> Option<String> {
        let linter = self.policy.linter;
        let inputs =
            if self.inputs.is_empty() { "the input".into() } else { join(&self.inputs, ", ") };
        let reason = if self.has_wanted_code && !linter.patterns.is_empty() {
            let patterns = join(&linter.patterns, " or ");
            format!(
                "no kernel in {inputs} matches {patterns}; a pattern covers the whole name, as in '*gemm*'"
            )
        } else if self.has_wanted_code {
            format!("{inputs} holds {} and no kernel", count(summary.code_objects, "code object"))
        } else if !self.present.is_empty() {
            let wanted = match &linter.targets[..] {
                [] => "the selected targets".into(),
                targets => join(targets, ", "),
            };
            format!("no code for {wanted} in {inputs}; there is {}", join(&self.present, ", "))
        } else if !summary.unexamined.is_empty() || !summary.split_libraries.is_empty() {
            format!("no machine code for an AMD GPU in {inputs}")
        } else {
            let message = format!("no code object, bundle or kpack reference in {inputs}");
            let Some(verdict) = self.policy.on(Rule::NoDeviceCode) else { return Some(message) };
            let help = "check the path and that the build's GPU backend is on; if it is optional, pass --allow-empty or set allow-empty = true";
            let file = self.inputs.first().cloned();
            self.findings.extend([Objection::new(message, help).about_file(verdict, file, None)]);
            return None;
        };
        Some(reason)
    }
}
