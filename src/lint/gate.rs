//! Holding a build to its baseline, or recording it there.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::accept::Accept;
use super::finding::{Diagnostic, Findings};
use super::judge::{History, Judge};
use super::policy::Policy;
use super::{LintError, Rule};
use crate::code_object::demangle;
use crate::diff::{
    Change, Comparison, Gathered, Gatherer, LostTarget, PendingUpdate, Snapshot, Uncovered, compare,
};
use crate::scan::{Nothing, Place, Summary};
use crate::symptoms::{Examined, Symptom};

/// The kernels of a build on their way to being compared.
pub(super) struct Gate {
    path: PathBuf,
    /// `None` if the build is to be accepted: the baseline is then read last, under a lock.
    baseline: Option<Snapshot>,
    gatherer: Gatherer,
    /// For each kernel, whether it breaks a rule or misses a budget.
    suspects: Vec<bool>,
    /// By their number, the kernels whose code has something to show.
    code: HashMap<usize, Examined>,
}

/// What holding a build to its baseline gave, beside the findings.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub path: PathBuf,
    pub comparison: Comparison,
}

impl Held {
    /// Why nothing was compared, if the baseline has none of the kernels.
    pub(super) fn unrelated(&self) -> Option<Nothing> {
        let (baseline, kernels) = (self.path.display().to_string(), self.comparison.total);
        self.comparison.knows_none().then_some(Nothing::NotInBaseline { baseline, kernels })
    }
}

impl Gate {
    pub fn open(policy: &Policy<'_>, path: &Path) -> Result<Self, LintError> {
        let baseline = match policy.accept != Accept::No {
            true => None,
            false
                if !path.try_exists().unwrap_or(true)
                    || path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0) =>
            {
                return Err(LintError::NoBaseline { path: path.into() });
            }
            false => Some(Snapshot::load(policy.request, &path.into())?),
        };
        Ok(Self {
            path: path.into(),
            baseline,
            gatherer: Gatherer::default(),
            suspects: Vec::new(),
            code: HashMap::default(),
        })
    }

    pub fn add(&mut self, kernels: Gathered, suspects: &[bool], code: Vec<Option<Examined>>) {
        let has_news = |code: &Examined| !code.symptoms.is_empty() || !code.spots.is_empty();
        for (number, code) in (self.suspects.len()..).zip(code) {
            self.code.extend(code.filter(has_news).map(|code| (number, code)));
        }
        self.gatherer.add(kernels);
        self.suspects.extend(suspects);
    }

    /// Adds what comparing targets found in the kernel with this number.
    pub fn add_symptom(&mut self, number: usize, symptom: Symptom) {
        self.suspects[number] = true;
        self.code.entry(number).or_default().symptoms.push(symptom);
    }

    /// Adds the findings about the kernels, and about the targets that they lost. An accepted
    /// build is judged against the baseline that the update would write.
    pub fn judge(
        self,
        policy: &Policy<'_>,
        summary: &Summary,
        findings: &mut Findings,
    ) -> Result<(Option<Held>, Option<PendingUpdate>), LintError> {
        let new = self.gatherer.finish(summary.clone());
        // A build whose GPU part is off has lost no target.
        let has_code = !summary.targets.is_empty() || !summary.other_targets.is_empty();
        let (old, update) = match self.baseline {
            Some(old) if has_code => (old, None),
            None if !new.entries.is_empty() => {
                let update = PendingUpdate::new(&new, policy.request, &self.path, Uncovered::Keep)?;
                (update.snapshot(policy.request)?, Some(update))
            }
            Some(_) | None => return Ok((None, None)),
        };
        policy.watch_baseline(&old);

        let comparison = compare(&old, &new);
        let (changes, mut found) = (comparison.changes_by_index(), Vec::new());
        for link in &comparison.links {
            let change = changes[link.new];
            if self.suspects[link.new] || change.is_some_and(has_regression) {
                let history =
                    Some(History { counterpart: link.old.map(|it| &old.entries[it]), change });
                Judge {
                    policy,
                    record: &new.entries[link.new].record(),
                    history,
                    code: self.code.get(&link.new),
                }
                .judge(&mut found);
                findings.add_all(found.drain(..));
            }
        }
        let whole_build = match &summary.inputs[..] {
            [only] => Place::of_file(only),
            _ => Place::of_file(&old.summary.inputs[0]),
        };
        comparison
            .lost_targets
            .iter()
            .for_each(|lost| add_loss(policy, lost, &whole_build, findings));
        Ok((Some(Held { path: self.path, comparison }), update))
    }
}

fn has_regression(change: &Change) -> bool {
    change.regressions().next().is_some()
}

fn add_loss(policy: &Policy<'_>, lost: &LostTarget, whole_build: &Place, findings: &mut Findings) {
    let Some(enabled) = policy.enabled(Rule::Regression) else { return };
    let is_exempt = |name: &str| policy.is_exempt(Rule::Regression, Some(name), lost.target.id());
    let Some(example) = lost.kernels.iter().find(|name| !is_exempt(name)) else { return };
    let message = format!("{}, such as `{}`", lost.what(), demangle(example).name());
    let help = format!("rebuild with --offload-arch={}", lost.target);
    for place in lost.binaries.iter().chain(lost.binaries.is_empty().then_some(whole_build)) {
        let diagnostic = Diagnostic { misses_baseline: true, ..Diagnostic::new(&message, &help) };
        findings.add(diagnostic.about_file(enabled, Some(place.clone()), Some(lost.target)));
    }
}
