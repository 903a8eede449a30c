//! What reading one code object's machine code adds to a check.

use std::sync::Arc;

use super::Sighting;
use crate::lint::finding::Diagnostic;
use crate::lint::policy::Policy;
use crate::lint::{Finding, Level, Rule};
use crate::scan::{KernelRecord, Object, Problem};
use crate::symptoms::{CodeSummary, Examined, examine};

/// It is empty where no rule on code is on.
#[derive(Default)]
pub(in crate::lint) struct Reading {
    /// For each kernel, with only the symptoms of rules that are on.
    pub kernels: Vec<Option<Examined>>,
    /// Numbered within the object.
    pub sightings: Vec<Sighting>,
    pub problem: Option<Problem>,
    pub not_checked: Option<Finding>,
}

impl Reading {
    pub fn of(object: &Object, policy: &Policy<'_>) -> Self {
        if !policy.reads_code {
            return Self::default();
        }
        // Whether targets differ is known only later, and seldom worth a pass over the lines.
        let needs_source = |rule, record: &KernelRecord| {
            rule != Rule::EmptyOnTarget
                && policy.watches_rule(rule)
                && !policy.is_exempt(rule, Some(&record.name), record.target)
        };
        let mut all = examine(object, policy.request, &needs_source);
        let is_on = |rule| policy.enabled(rule).is_some();
        let compares_targets = is_on(Rule::EmptyOnTarget) || is_on(Rule::NoMatrixOnTarget);
        let mut sightings = Vec::new();
        for (number, (kernel, code)) in object.code.kernels.iter().zip(&mut all.kernels).enumerate()
        {
            let Some(code) = code else { continue };
            code.symptoms.retain(|it| is_on(it.rule));
            // All else follows from that, but a warning must not stand in for an error.
            if code.symptoms.iter().any(|it| it.rule == Rule::Unoptimized) {
                let fails = |rule| matches!(policy.enabled(rule), Some((_, Level::Error)));
                code.symptoms.retain(|it| {
                    it.rule == Rule::Unoptimized || (fails(it.rule) && !fails(Rule::Unoptimized))
                });
            }
            if compares_targets {
                sightings.push(
                    Sighting::new(object, kernel, code.work, code.entry.clone()).numbered(number),
                );
            }
        }
        Self {
            kernels: all.kernels,
            sightings,
            problem: all.problem.map(|cause| Problem { location: object.location.clone(), cause }),
            not_checked: all
                .has_unknown_instructions
                .then(|| not_checked(object, policy))
                .flatten(),
        }
    }

    /// What a baseline keeps of each kernel.
    pub fn summaries(&mut self) -> impl Iterator<Item = Option<Arc<CodeSummary>>> {
        self.kernels
            .iter_mut()
            .map(|code| Some(Arc::new(std::mem::take(&mut code.as_mut()?.summary))))
    }
}

fn not_checked(object: &Object, policy: &Policy<'_>) -> Option<Finding> {
    let (enabled, target) = (policy.enabled(Rule::NotChecked)?, object.code.target);
    let diagnostic = Diagnostic::new(
        "it has instructions that are unknown here, which the rules on code did not check",
        "update isa-info",
    );
    (!policy.excuses(Rule::NotChecked, None, target.id()))
        .then(|| diagnostic.about_file(enabled, Some(object.location.binary()), Some(target)))
}
