//! The rule `code-object-version`: the release that must load the code cannot.

use std::collections::BTreeSet;

use super::file_rules::for_package;
use super::finding::Diagnostic;
use super::policy::Policy;
use super::{Finding, Rule};
use crate::container::Header;
use crate::isa::{Need, Processor, RocmVersion, TargetId};
use crate::loader::{Binary, Requirements};

const RULE: Rule = Rule::CodeObjectVersion;

/// One finding for each file that the release refuses, and what is unverified about the rest.
pub(super) fn judge(
    policy: &Policy<'_>,
    required: &[TargetId],
    binaries: &[Binary],
) -> (Vec<Finding>, BTreeSet<String>) {
    let (mut findings, mut unverified) = (Vec::new(), BTreeSet::new());
    let Some((enabled, rocm)) = policy.enabled(RULE).zip(policy.config.rocm) else {
        return (findings, unverified);
    };
    for of_file in binaries.chunk_by(|a, b| a.place.file == b.place.file) {
        let mut failures = Vec::new();
        for binary in of_file {
            let Some(rocm) = binary.release_in_use(Some(rocm)) else { continue };
            let Some(requirements) = requirements(policy, required, binary, rocm) else { continue };
            let mut diagnostic = Diagnostic::default();
            for reason in requirements.refusals(Some(rocm)) {
                diagnostic.add(Diagnostic::new(reason.message, reason.fix));
            }
            match diagnostic.is_empty() {
                true => unverified.extend(requirements.unverified(rocm)),
                false => failures.push((binary, diagnostic, None)),
            }
        }
        findings.extend(for_package(enabled, failures));
    }
    (findings, unverified)
}

/// `None` if none of the binary's code counts.
fn requirements<'a>(
    policy: &Policy<'_>,
    required: &[TargetId],
    binary: &'a Binary,
    rocm: RocmVersion,
) -> Option<Requirements<'a>> {
    // A required target may be served by code that the request leaves out.
    let all_code_counts = !policy.config.required.is_empty();
    let counts = |entry: &&Header| {
        (all_code_counts || policy.request.selection().wants(entry.target))
            && !policy.is_exempt(RULE, None, entry.target)
    };
    let entries: Vec<_> = binary.entries().filter(counts).collect();
    let required = required.iter().filter(|&&target| !policy.is_exempt(RULE, None, Some(target)));
    let mut gpus: BTreeSet<_> = required.map(|target| target.processor).collect();
    if gpus.is_empty() {
        gpus = processors_if_all_unknown(&entries, rocm);
    }
    let gpus = Vec::from_iter(gpus);
    (!entries.is_empty()).then(|| Requirements::new(binary, entries, &gpus))
}

/// Code for a GPU that a release does not know is harmless, unless there is no other.
fn processors_if_all_unknown(
    entries: &[&Header],
    rocm: RocmVersion,
) -> BTreeSet<&'static Processor> {
    let mut unknown = BTreeSet::new();
    for entry in entries {
        match entry.target.map(|target| target.processor) {
            Some(chip) if Need::processor(chip).releases().rules_out(rocm) => unknown.insert(chip),
            _ => return BTreeSet::new(),
        };
    }
    unknown
}
