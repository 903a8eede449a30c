//! The rule `missing-target`: every bundle must load on each required GPU.

use std::collections::BTreeSet;

use super::file_rules::for_package;
use super::finding::Diagnostic;
use super::policy::Policy;
use super::{Finding, Rule};
use crate::container::Code;
use crate::isa::{self, NameError, SPIRV_TARGET, Target, TargetId};
use crate::loader::{Binary, Bundle, Cause, Loader, Reason};
use crate::text::join;

/// The GPUs on which every bundle must load.
#[derive(Default)]
pub(crate) struct Required {
    pub(super) targets: Vec<TargetId>,
    spirv: bool,
    /// Each target family that was named, with its members.
    families: BTreeSet<String>,
}

impl Required {
    pub fn parse(lists: &[String]) -> Result<Self, NameError> {
        let mut required = Self::default();
        for list in lists {
            required.spirv |= crate::names::names_spirv(list);
            let gpus = crate::gpus(list);
            for gpu in if gpus == Err(NameError::Spirv) { Vec::new() } else { gpus? } {
                if !required.targets.contains(&gpu.target) {
                    required.targets.push(gpu.target);
                }
            }
            let words = list.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
            required.families.extend(words.filter_map(|word| {
                Some(format!("{word} is {}", join(isa::target_group(word)?, " ")))
            }));
        }
        Ok(required)
    }

    /// Each target, with SPIR-V last.
    pub fn names(&self) -> Vec<String> {
        let spirv = self.spirv.then(|| SPIRV_TARGET.into());
        self.targets.iter().map(ToString::to_string).chain(spirv).collect()
    }

    pub fn text(&self) -> Option<String> {
        let mut text = format!("required {}", self.names().join(", "));
        if !self.families.is_empty() {
            text += &format!(" ({})", join(&self.families, "; "));
        }
        (self.spirv || !self.targets.is_empty()).then_some(text)
    }

    /// One finding for each cause for which the binaries of a file do not load somewhere.
    pub(super) fn missing(&self, policy: &Policy<'_>, binaries: &[Binary]) -> Vec<Finding> {
        let Some(enabled) = policy.enabled(Rule::MissingTarget) else { return Vec::new() };
        // Code objects that were named one by one are each a pool.
        let is_pool = |binary: &Binary| {
            binary.is_loose()
                && binary.entries().all(|entry| entry.location.place() == binary.place)
        };
        let has_several_pools = binaries.iter().filter(|binary| is_pool(binary)).count() > 1;
        let mut findings = Vec::new();
        for of_file in binaries.chunk_by(|a, b| a.place.file == b.place.file) {
            let mut failures = Vec::new();
            // Nothing is known of a library without its archives; that is for not-checked.
            for binary in of_file.iter().filter(|binary| !binary.bundles.is_empty()) {
                let refusals = self.refusals(policy, binary);
                let missing = BTreeSet::from_iter(refusals.iter().map(|(target, _)| *target));
                let target =
                    missing.first().filter(|_| missing.len() == 1).copied().map(Target::Known);
                let mut diagnostic = describe_refusals(binary, refusals);
                if self.spirv && !binary.bundles.iter().all(has_spirv) {
                    let help = format!("rebuild with --offload-arch={SPIRV_TARGET}");
                    diagnostic.add(Diagnostic::new("no SPIR-V", help));
                }
                if has_several_pools && is_pool(binary) {
                    diagnostic
                        .helps
                        .push("to judge separate code objects together, pass their folder".into());
                }
                failures.extend((!diagnostic.is_empty()).then_some((binary, diagnostic, target)));
            }
            findings.extend(for_package(enabled, failures));
        }
        findings
    }

    fn refusals(&self, policy: &Policy<'_>, binary: &Binary) -> Vec<(TargetId, Reason)> {
        let mut refusals = Vec::new();
        for &target in &self.targets {
            let reasons = Loader::new(target, None).load(binary).reasons;
            if !reasons.is_empty() && !policy.excuses(Rule::MissingTarget, None, Some(target)) {
                refusals.extend(reasons.into_iter().map(|reason| (target, reason)));
            }
        }
        refusals
    }
}

fn has_spirv(bundle: &Bundle) -> bool {
    bundle.entries.iter().any(|entry| entry.code == Code::Spirv)
}

/// Processors that no bundle has are listed together, with one fix.
fn describe_refusals(binary: &Binary, refusals: Vec<(TargetId, Reason)>) -> Diagnostic {
    let (mut absent, mut others) = (Vec::new(), Diagnostic::default());
    for (target, Reason { cause, message, fix, bundles }) in refusals {
        match cause {
            Cause::Processor if bundles == binary.bundles.len() => absent.push(target.processor),
            Cause::Processor => others.add(Diagnostic::new(message, fix)),
            _ => others.add(Diagnostic::new(format!("on {target}, {message}"), fix)),
        }
    }
    if absent.is_empty() {
        return others;
    }
    absent.dedup();
    let message =
        format!("no code for {}, only for {}", join(&absent, ", "), binary.targets().join(", "));
    let mut diagnostic = Diagnostic::new(message, binary.rebuild_advice(&absent));
    diagnostic.add(others);
    diagnostic
}
