//! Judging kernels against a baseline: what it has passes, and what is new or worse fails.

use std::path::Path;
use std::ptr;
use std::sync::Arc;

use foldhash::HashMap;

use super::finding::{Findings, Objection};
use super::kernel_rules::{RULES, Subject, more_waves_text};
use super::policy::Policy;
use super::{Level, Rule};
use crate::diff::{BaselineError, Change, Delta, Entry, Figure, LostTarget, Snapshot, compare};
use crate::scan::Summary;
use crate::text::join;

pub(super) struct Baseline {
    path: String,
    old: Snapshot,
    new: Snapshot,
}

/// What the baseline has of one kernel of the build.
struct Past<'a> {
    counterpart: Option<&'a Entry>,
    renamed_from: Option<&'a Entry>,
    deltas: &'a [Delta],
}

impl Baseline {
    pub fn load(policy: &Policy<'_>, path: &Path) -> Result<Self, BaselineError> {
        let mut old = Snapshot::load(path, |target, kernel| policy.launch(target, kernel))?;
        old.keep(&policy.linter.targets, &policy.linter.patterns);
        Ok(Self { path: path.display().to_string(), old, new: Snapshot::default() })
    }

    pub fn add(&mut self, part: Snapshot) {
        self.new.append(part);
    }

    /// Adds the findings about kernels and lost targets, and returns how many more were known.
    pub fn judge(
        self,
        policy: &Policy<'_>,
        inputs: &[Arc<str>],
        summary: &Summary,
        findings: &mut Findings,
    ) -> u64 {
        let accept = format!("to accept it, run `{}`", self.refresh_command(inputs, summary));
        let mut judge = Judge { policy, accept, findings, known: 0 };
        let comparison = compare(&self.old, &self.new);
        let changes = comparison.changed.iter();
        let deltas: HashMap<_, _> =
            changes.map(|change| (ptr::from_ref(change.after), &change.deltas[..])).collect();
        let added = comparison.added.iter();
        let renames: HashMap<_, _> =
            added.filter_map(|new| Some((ptr::from_ref(new.entry), new.renamed_from?))).collect();
        for (index, entry) in self.new.entries().iter().enumerate() {
            let renamed_from = renames.get(&ptr::from_ref(entry)).copied();
            // A new parameter renames a kernel, and must not free it to get worse.
            let since_rename =
                renamed_from.map(|old| Change::new(old, entry).deltas).unwrap_or_default();
            let deltas = deltas.get(&ptr::from_ref(entry)).copied().unwrap_or(&since_rename);
            let past = Past { counterpart: comparison.counterpart(index), renamed_from, deltas };
            judge.kernel(entry, past);
        }
        let file = match inputs {
            [only] => Arc::clone(only),
            _ => self.path.as_str().into(),
        };
        for lost in &comparison.lost_targets {
            // A target that the scanner's filter hid is still there.
            if !summary.other_targets.contains(&lost.target) {
                judge.lost_target(lost, &file);
            }
        }
        judge.known
    }

    fn refresh_command(&self, inputs: &[Arc<str>], summary: &Summary) -> String {
        let inputs = inputs.iter().map(|input| match &**input {
            "<stdin>" => "-".into(),
            path => shell_word(path),
        });
        let compile = if summary.compiled_by.is_some() { " --compile" } else { "" };
        format!("isa-info baseline {}{compile} -o {}", join(inputs, " "), shell_word(&self.path))
    }
}

/// A path as one word of a shell command.
fn shell_word(path: &str) -> String {
    let start = if path.starts_with('-') { "./" } else { "" };
    if path.chars().all(|c| c.is_alphanumeric() || "+,-./:=@_".contains(c)) {
        format!("{start}{path}")
    } else if cfg!(windows) {
        format!("\"{start}{path}\"")
    } else {
        format!("'{start}{}'", path.replace('\'', r"'\''"))
    }
}

struct Judge<'a> {
    policy: &'a Policy<'a>,
    accept: String,
    findings: &'a mut Findings,
    known: u64,
}

/// The rule whose findings get worse with this figure.
fn rule_of(figure: Figure, kernel: Subject<'_>) -> Rule {
    match figure {
        Figure::VgprSpills => Rule::VgprSpill,
        Figure::ScratchBytes if kernel.record.vgpr_spills > Some(0) => Rule::VgprSpill,
        Figure::ScratchBytes => Rule::Scratch,
        Figure::SgprSpills => Rule::SgprSpill,
        _ => Rule::Regression,
    }
}

impl Judge<'_> {
    fn kernel(&mut self, entry: &Entry, past: Past<'_>) {
        let (policy, record) = (self.policy, entry.record());
        let kernel = Subject { kernel: &entry.kernel, record: &record };
        let (name, target) = (Some(&*record.name), record.target);
        let worse = past.deltas.iter().filter(|delta| delta.is_regression());
        let worse: Vec<_> =
            worse.filter(|d| !policy.is_exempt(rule_of(d.figure, kernel), name, target)).collect();
        let regression = || {
            policy
                .on(Rule::Regression)
                .filter(|_| !policy.is_exempt(Rule::Regression, name, target))
        };
        let mut parts = Vec::new();
        if !worse.is_empty() {
            let lost_waves = worse[0].figure <= Figure::BestWavesPerSimd;
            let is_cause = |delta: &&Delta| {
                let figures = Figure::Vgprs..=Figure::WaveSize;
                lost_waves && figures.contains(&delta.figure)
            };
            let figures = worse.iter().copied().chain(past.deltas.iter().filter(is_cause));
            let help = if lost_waves { more_waves_text(&record) } else { String::new() };
            let weight = worse[0].before.zip(worse[0].after).map_or(0, |(a, b)| a.abs_diff(b));
            let weight = weight.try_into().unwrap_or(u32::MAX);
            parts.push(Objection::new(join(figures, ", "), help).weighing(weight));
        }
        for rule in RULES.into_iter().filter(|&rule| policy.breaks(kernel, rule)) {
            let own = policy.on(rule);
            // A new spill is a regression even where spills as such are allowed.
            if (own.is_none() && rule != Rule::VgprSpill) || policy.excuses(rule, name, target) {
                continue;
            }
            let has_worsened = worse.iter().any(|delta| rule_of(delta.figure, kernel) == rule);
            let is_known = past.counterpart.is_some_and(|old| {
                // A baseline keeps no launch options, so it cannot vouch for a stated launch.
                let is_about_launch = rule == Rule::CannotLaunch;
                let record =
                    if is_about_launch { old.record_for(Default::default()) } else { old.record() };
                policy.breaks(Subject { kernel: &old.kernel, record: &record }, rule)
            });
            if is_known && !has_worsened {
                self.known += u64::from(own.is_some());
                continue;
            }
            let objection = kernel.objection(rule);
            let level = |verdict: Option<(Rule, Level)>| verdict.map(|(_, level)| level);
            if rule == Rule::CannotLaunch
                || level(regression()) < level(own).max(Some(Level::Warning))
            {
                self.findings.extend(own.map(|own| objection.about_kernel(own, &record)));
            } else if has_worsened {
                parts.push(Objection { message: String::new(), ..objection });
            } else {
                let message = format!("new {rule}: {}", objection.message);
                parts.push(Objection { message, ..objection });
            }
        }
        if !parts.is_empty() {
            let rename = past.renamed_from.map(|old| {
                Objection::new(
                    format!("likely a rename of `{}`", old.record().demangled().name()),
                    "an [[allow]] entry whose pattern covers both names excuses a rename",
                )
            });
            parts.extend(rename.into_iter().chain([Objection::new("", &self.accept)]));
        }
        // Budgets come last, so that the help does not offer the baseline for them.
        parts.extend(policy.limits(&record).missed_by(kernel));
        if let Some((objection, verdict)) =
            Objection::joined(parts).zip(policy.on(Rule::Regression))
            && !policy.excuses(Rule::Regression, name, target)
        {
            self.findings.extend([objection.about_kernel(verdict, &record)]);
        }
    }

    fn lost_target(&mut self, lost: &LostTarget<'_>, file: &Arc<str>) {
        let policy = self.policy;
        let counts = |old: &&&Entry| {
            !policy.is_exempt(Rule::Regression, Some(&old.kernel.name), old.target())
        };
        let Some((first, verdict)) =
            lost.kernels.iter().find(counts).zip(policy.on(Rule::Regression))
        else {
            return;
        };
        let message = format!("{lost}, such as `{}`", first.record().demangled().name());
        let help = format!("rebuild with --offload-arch={}; {}", lost.target, self.accept);
        let (file, target) = (Some(Arc::clone(file)), Some(lost.target.clone()));
        self.findings.extend([Objection::new(message, help).about_file(verdict, file, target)]);
    }
}
