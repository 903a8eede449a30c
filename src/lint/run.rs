//! One check: what each code object gives, and how the parts add up to a report.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use super::accept::{Accept, HOW_TO_ACCEPT, VARIABLE};
use super::code_rules::{AcrossTargets, Reading, Revisits};
use super::finding::{Diagnostic, Findings};
use super::gate::{Gate, Held};
use super::judge::Judge;
use super::policy::Policy;
use super::required::Required;
use super::{
    Finding, Level, LintError, LintReport, Outcome, Rule, file_rules, partial_pool, refused,
    release,
};
use crate::Request;
use crate::diff::{Gathered, PendingUpdate};
use crate::isa::Target;
use crate::loader::binaries;
use crate::scan::{Gap, Nothing, Object, Place, Problem, Summary};
use crate::text::{count, first_few};

/// What one code object adds to a check. Parts are made in parallel.
pub(super) struct Part {
    /// `None` if it has no kernel.
    target: Option<Target>,
    findings: Vec<Finding>,
    /// Against a baseline, kernels are judged only once they have been paired.
    unjudged: Option<(Gathered, Vec<bool>)>,
    kernels: usize,
    reading: Reading,
    /// The kernels whose findings can get a source line once it is known which are shown.
    revisit: Option<Object>,
}

impl Part {
    pub fn of(object: Object, policy: &Policy<'_>) -> Self {
        let (target, kernels) = (object.code.target, &object.code.kernels);
        policy.watch(kernels.iter().map(|kernel| &*kernel.name), target.id());
        // A folder or a package, as against one binary of a build.
        if !policy.is_of_whole_build.load(Relaxed)
            && object.location.binary() != Place::of_file(object.location.input())
        {
            policy.is_of_whole_build.store(true, Relaxed);
        }
        let has_baseline = policy.config.baseline.is_some();
        let (mut findings, mut suspects, mut has_unknown) = (Vec::new(), Vec::new(), false);
        let (mut reading, mut costly) = (Reading::of(&object, policy), Vec::new());
        for (index, record) in policy.request.records(&object).enumerate() {
            let code = reading.kernels.get(index).and_then(Option::as_ref);
            has_unknown |= record.waves_per_simd.is_none();
            let is_suspect =
                policy.suspects(&record) || code.is_some_and(|it| !it.symptoms.is_empty());
            if is_suspect && code.is_none() && policy.has_costly_finding(&record) {
                costly.push(kernels[index].clone());
            }
            if has_baseline {
                suspects.push(is_suspect);
            } else if is_suspect {
                Judge { policy, record: &record, history: None, code }.judge(&mut findings);
            }
        }
        findings.extend(refused::finding(policy, &object));
        findings.extend(reading.not_checked.take());
        if has_unknown {
            findings.extend(file_rules::unknown_occupancy(policy, &object));
        }
        let target = (!kernels.is_empty()).then_some(target);
        let (kernels, revisit) = (kernels.len(), Revisits::candidate(&object, costly));
        let mut unjudged = None;
        if has_baseline {
            let gathered = Gathered::of(object, policy.request).with_code(reading.summaries());
            unjudged = Some((gathered, suspects));
        } else {
            reading.kernels = Vec::new();
        }
        Self { target, findings, unjudged, kernels, reading, revisit }
    }
}

pub(super) struct Run<'a> {
    policy: &'a Policy<'a>,
    required: Required,
    gate: Option<Gate>,
    findings: Findings,
    /// Of the kernels that were checked.
    targets: BTreeSet<Target>,
    kernels: usize,
    across: AcrossTargets,
    revisits: Revisits,
    /// Code that could not be read, in objects that the scan could.
    pub problems: Vec<Problem>,
}

impl<'a> Run<'a> {
    pub fn new(policy: &'a Policy<'a>) -> Result<Self, LintError> {
        let is_on = |rule: &&Rule| rule.reads_code() && policy.setting(**rule).is_some();
        if let Some(&rule) = Rule::ALL.iter().find(is_on).filter(|_| !cfg!(feature = "code")) {
            return Err(LintError::NoCodeFeature { rule });
        }
        let required = Required::parse(&policy.config.required)?;
        let gate = match &policy.config.baseline {
            Some(path) => Some(Gate::open(policy, path)?),
            None if policy.accept == Accept::Yes => return Err(LintError::NowhereToAccept),
            None => None,
        };
        let (findings, targets, kernels, across, revisits, problems) = Default::default();
        Ok(Self { policy, required, gate, findings, targets, kernels, across, revisits, problems })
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
        if let Some((gate, (kernels, suspects))) = self.gate.as_mut().zip(part.unjudged) {
            gate.add(kernels, &suspects, part.reading.kernels);
        }
        for sighting in part.reading.sightings {
            let number = self.kernels + sighting.number;
            self.across.add(sighting.numbered(number));
        }
        self.kernels += part.kernels;
        self.problems.extend(part.reading.problem);
        part.revisit.into_iter().for_each(|object| self.revisits.add(object));
    }

    fn judge_across_targets(&mut self) {
        let (policy, mut found) = (self.policy, Vec::new());
        for (object, number, symptom) in std::mem::take(&mut self.across).finish(&mut self.problems)
        {
            match &mut self.gate {
                Some(gate) => gate.add_symptom(number, symptom),
                None => policy.request.records(&object).for_each(|record| {
                    let judge = Judge { policy, record: &record, history: None, code: None };
                    judge.judge_symptom(&symptom, &mut found);
                }),
            }
            self.revisits.add(object);
        }
        self.findings.add_all(found);
    }

    pub fn finish(mut self, mut summary: Summary) -> Result<LintReport, LintError> {
        let policy = self.policy;
        self.judge_across_targets();
        summary.problems.append(&mut self.problems);
        let (held, update) = match self.gate.take() {
            Some(gate) => gate.judge(policy, &summary, &mut self.findings)?,
            None => (None, None),
        };
        let unverified = self.judge_files(&mut summary);
        let nothing = summary.nothing().filter(|_| policy.setting(Rule::NoDeviceCode).is_some());
        let mut nothing_checked = nothing.clone().filter(|why| !self.has_told(why, &summary));

        let mut findings = self.findings.sorted();
        self.revisits.locate(policy, &mut findings);
        refused::take_over_problems(&findings, &mut summary);
        let outcome = if !summary.problems.is_empty() {
            Outcome::Unreadable
        } else if nothing.is_some() {
            Outcome::NothingChecked
        } else if findings.iter().any(|finding| finding.level == Level::Error) {
            Outcome::Failed
        } else if let Some(unrelated) = held.as_ref().and_then(Held::unrelated) {
            nothing_checked = Some(unrelated);
            Outcome::NothingChecked
        } else {
            Outcome::Passed
        };
        let is_acceptable = findings.iter().any(|finding| finding.misses_baseline)
            || held.as_ref().is_some_and(|held| held.comparison.knows_none());
        let (mut warnings, unused_patterns) = warnings(policy, &summary, held.as_ref());
        warnings.extend(unverified);
        if update.is_some() && outcome != Outcome::Passed {
            warnings
                .push("nothing was recorded, since this fails whatever the baseline says".into());
        }
        let recorded = update.filter(|_| outcome == Outcome::Passed).map(PendingUpdate::write);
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
            known: policy.known.total(),
            exempt: policy.exempt.total(),
            not_in_baseline: held.as_ref().map(|held| held.comparison.unknown as u64),
            how_to_accept: is_acceptable.then_some(HOW_TO_ACCEPT),
            recorded: recorded.transpose()?,
            unused_patterns,
            warnings,
            summary,
            baseline: held,
        };
        report.headline = report.headline_for(&self.targets, &checked_against);
        Ok(report)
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

/// The warnings, and the config's patterns that match nothing and deserve none.
fn warnings(
    policy: &Policy<'_>,
    summary: &Summary,
    held: Option<&Held>,
) -> (Vec<String>, Vec<String>) {
    let links = summary.gaps().into_iter().filter(|gap| matches!(gap, Gap::Links(_)));
    let mut warnings: Vec<_> = links.map(|gap| gap.to_string()).collect();
    let mut unused = Vec::new();
    if summary.kernels > 0 && policy.request.selection().keeps_all() {
        // One binary's check cannot tell a typing error from another binary's pattern. A baseline
        // can, unless it is still being filled.
        let knows_project = policy.is_of_whole_build.load(Relaxed)
            || (held.is_some() && policy.accept == Accept::No);
        if knows_project { &mut warnings } else { &mut unused }.extend(policy.unmatched());
    }
    if let Some(missed) =
        held.map(|held| &held.comparison.missed_binaries).filter(|it| !it.is_empty())
    {
        let missed = first_few(missed, "file");
        warnings.push(format!("the baseline has targets that are not in the input, in {missed}; if that is all of the build, they are lost"));
    }
    if policy.accept == Accept::IfThereIsABaseline && policy.config.baseline.is_none() {
        warnings.push(format!("{VARIABLE} is set, and this check has no baseline to record in"));
    }
    if let unrecorded @ 1.. = policy.unrecorded.total() {
        let findings = count(unrecorded, "finding");
        warnings.push(format!("the baseline was recorded without the rules on code, and cannot tell whether {findings} of theirs {} new; record it again with them on", if unrecorded == 1 { "is" } else { "are" }));
    }
    if policy.has_budgets() && policy.enabled(Rule::Regression).is_none() {
        warnings.push("no budget was checked, since the rule regression is off".into());
    }
    (warnings, unused)
}
