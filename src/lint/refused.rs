//! The rule `refused-object`: a linked code object that no runtime takes.

use super::finding::Diagnostic;
use super::policy::Policy;
use super::{Finding, Rule};
use crate::loader::Reason;
use crate::scan::{Object, ReadError, Summary};

pub(super) fn finding(policy: &Policy<'_>, object: &Object) -> Option<Finding> {
    let (defect, target) = (object.code.defect.as_ref()?, object.code.target);
    let enabled = policy.enabled(Rule::RefusedObject)?;
    if policy.excuses(Rule::RefusedObject, None, target.id()) {
        return None;
    }
    let Reason { message, fix, .. } = defect.reason();
    let place = Some(object.location.place());
    Some(Diagnostic::new(message, fix).about_file(enabled, place, Some(target)))
}

/// A kernel without a descriptor is a finding of this rule, and then no unreadable input besides.
pub(super) fn take_over_problems(findings: &[Finding], summary: &mut Summary) {
    let refused = findings.iter().filter(|finding| finding.rule == Rule::RefusedObject);
    let places: std::collections::HashSet<_> = refused.flat_map(Finding::all_places).collect();
    summary.problems.retain(|problem| {
        !matches!(problem.cause, ReadError::NoDescriptor(_))
            || !places.contains(&problem.location.place())
    });
}
