//! The rule `partial-pool`: a required GPU has only some of a pool's code objects.

use super::finding::Diagnostic;
use super::policy::Policy;
use super::{Finding, Rule};
use crate::isa::{Target, TargetId};
use crate::loader::{Binary, Loader};

/// One finding for each pool and target.
pub(super) fn findings(
    policy: &Policy<'_>,
    required: &[TargetId],
    binaries: &[Binary],
) -> Vec<Finding> {
    let Some(enabled) = policy.enabled(Rule::PartialPool) else { return Vec::new() };
    let mut findings = Vec::new();
    for binary in binaries.iter().filter(|binary| binary.bundles.iter().any(|one| one.is_pool)) {
        for &target in required {
            let loader = Loader::new(target, None);
            let load = loader.load(binary);
            // What does not load at all is for missing-target.
            if !load.reasons.is_empty() {
                continue;
            }
            let messages = loader.shortfalls(binary, &load.picked);
            if !messages.is_empty() && !policy.excuses(Rule::PartialPool, None, Some(target)) {
                let help =
                    format!("build the rest for {target} too, unless it has no use for them");
                let diagnostic = Diagnostic::new(messages.join("; "), help);
                let (place, target) = (binary.place.clone(), Target::Known(target));
                findings.push(diagnostic.about_file(enabled, Some(place), Some(target)));
            }
        }
    }
    findings
}
