//! The rules that judge whole files. A cause that repeats in a file is one finding.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::finding::Objection;
use super::policy::Policy;
use super::{Finding, Rule};
use crate::compat::{Binary, Bundle, Cause, Code, Loader, Reason};
use crate::grouping::grouped;
use crate::isa::{self, NameError, SPIRV_TARGET, TargetId};
use crate::scan::{Object, ReadError, Summary};
use crate::text::{count, join};

/// A finding names at most this many causes, or binaries of a package.
const MOST_NAMED: usize = 3;

/// The GPUs on which every bundle must load.
#[derive(Default)]
pub(super) struct Required {
    targets: Vec<TargetId>,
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

    pub fn text(&self) -> Option<String> {
        let names = self
            .targets
            .iter()
            .map(ToString::to_string)
            .chain(self.spirv.then(|| SPIRV_TARGET.into()));
        let mut text = format!("required {}", join(names, ", "));
        if !self.families.is_empty() {
            text += &format!(" ({})", join(&self.families, "; "));
        }
        (self.spirv || !self.targets.is_empty()).then_some(text)
    }

    pub fn missing(&self, policy: &Policy<'_>, binaries: &[Binary]) -> Vec<Finding> {
        let Some(verdict) = policy.on(Rule::MissingTarget) else { return Vec::new() };
        let is_pool = |binary: &Binary| binary.bundles.iter().all(|bundle| bundle.is_pool);
        let has_several_pools = binaries.iter().filter(|binary| is_pool(binary)).count() > 1;
        let of_file = |binaries: &[Binary]| {
            let mut missing = BTreeSet::new();
            // Nothing is known of a library without its archives; that is for not-checked.
            let known = binaries.iter().filter(|binary| !binary.bundles.is_empty());
            let objections = known.filter_map(|binary| {
                let refusals = self.refusals(policy, binary);
                missing.extend(refusals.iter().map(|(target, _)| *target));
                let has_spirv =
                    |bundle: &Bundle| bundle.entries.iter().any(|entry| entry.code == Code::Spirv);
                let no_spirv = (self.spirv && !binary.bundles.iter().all(has_spirv)).then(|| {
                    Objection::new(
                        "no SPIR-V",
                        format!("rebuild with --offload-arch={SPIRV_TARGET}"),
                    )
                });
                let mut objection =
                    Objection::joined(refusal(binary, refusals).into_iter().chain(no_spirv))?;
                if has_several_pools && is_pool(binary) {
                    objection.help +=
                        "; to judge separate code objects together, pass their folder";
                }
                Some((binary, objection))
            });
            let objection = of_package(objections.collect())?;
            let target = missing.first().filter(|_| missing.len() == 1).map(ToString::to_string);
            Some(objection.about_file(verdict, Some(Arc::clone(&binaries[0].file)), target))
        };
        binaries.chunk_by(|a, b| a.file == b.file).filter_map(of_file).collect()
    }

    fn refusals(&self, policy: &Policy<'_>, binary: &Binary) -> Vec<(TargetId, Reason)> {
        let mut refusals = Vec::new();
        for &target in &self.targets {
            let reasons = Loader::new(target).load(binary).reasons;
            if !reasons.is_empty() && !policy.excuses(Rule::MissingTarget, None, Some(target)) {
                refusals.extend(reasons.into_iter().map(|reason| (target, reason)));
            }
        }
        refusals
    }
}

/// Processors that no bundle has are listed together, with one fix.
fn refusal(binary: &Binary, refusals: Vec<(TargetId, Reason)>) -> Option<Objection> {
    let (absent, others): (Vec<_>, Vec<_>) = refusals.into_iter().partition(|(_, reason)| {
        reason.cause == Cause::Processor && reason.bundles == binary.bundles.len()
    });
    let mut absent: Vec<_> = absent.iter().map(|(target, _)| target.processor).collect();
    absent.dedup();
    let absent = (!absent.is_empty()).then(|| {
        let present = binary.targets().join(", ");
        let message = format!("no code for {}, only for {present}", join(&absent, ", "));
        Objection::new(message, binary.rebuild_advice(&absent))
    });
    let others = others.into_iter().map(|(target, reason)| match reason.cause {
        Cause::Processor => Objection::new(reason.message, reason.fix),
        _ => Objection::new(format!("on {target}, {}", reason.message), reason.fix),
    });
    Objection::joined(absent.into_iter().chain(others))
}

/// One objection for the binaries of one file, of which a package has several.
fn of_package(objections: Vec<(&Binary, Objection)>) -> Option<Objection> {
    let causes = grouped(objections, |(_, objection)| objection.message.clone());
    let unnamed: usize = causes.iter().skip(MOST_NAMED).map(Vec::len).sum();
    let named = causes.into_iter().take(MOST_NAMED).filter_map(|alike| {
        let mut members: Vec<_> =
            alike.iter().take(MOST_NAMED).filter_map(|(binary, _)| binary.member.clone()).collect();
        members
            .extend((alike.len() > MOST_NAMED).then(|| count(alike.len() - MOST_NAMED, "other")));
        let (_, mut objection) = alike.into_iter().next()?;
        if !members.is_empty() {
            objection.message += &format!(" (in {})", members.join(", "));
        }
        Some(objection)
    });
    let rest = (unnamed > 0)
        .then(|| Objection::new(format!("and {} in it", count(unnamed, "other file")), ""));
    Objection::joined(named.chain(rest))
}

pub(super) fn too_new(policy: &Policy<'_>, binaries: &[Binary]) -> Vec<Finding> {
    let rule = Rule::CodeObjectVersion;
    let Some((verdict, rocm)) = policy.on(rule).zip(policy.linter.config.rocm) else {
        return Vec::new();
    };
    let of_file = |binaries: &[Binary]| {
        let objections = binaries.iter().filter_map(|binary| {
            let entries = binary.entries().filter(|entry| {
                // A required target may be served by code that the filter leaves out.
                let counts =
                    policy.wants(entry.target) || !policy.linter.config.required.is_empty();
                counts && !policy.is_exempt(rule, None, entry.target)
            });
            let reason = Reason::too_new(entries, rocm)?;
            Some((binary, Objection::new(reason.message, reason.fix)))
        });
        let objection = of_package(objections.collect())?;
        Some(objection.about_file(verdict, Some(Arc::clone(&binaries[0].file)), None))
    };
    binaries.chunk_by(|a, b| a.file == b.file).filter_map(of_file).collect()
}

/// For a code object with kernels whose occupancy is unknown.
pub(super) fn unknown_occupancy(policy: &Policy<'_>, object: &Object) -> Option<Finding> {
    let verdict = policy.on(Rule::NotChecked)?;
    let objection = match object.code.target {
        None => Objection::new(
            "the processor is unknown, so occupancy and launch limits were not checked",
            "update isa-info",
        ),
        Some(_) => Objection::new(
            "some kernels do not state their resources, so their occupancy was not checked",
            "pass the linked file, with its metadata and symbols",
        ),
    };
    let (file, target) = (Arc::clone(object.location.file()), object.code.target_label());
    (!policy.excuses(Rule::NotChecked, None, object.code.target))
        .then(|| objection.about_file(verdict, Some(file), Some(target)))
}

/// Code without figures, and kpack archives that were not found.
pub(super) fn not_checked(policy: &Policy<'_>, summary: &Summary) -> Vec<Finding> {
    let Some(verdict) = policy.on(Rule::NotChecked) else { return Vec::new() };
    let mut gaps = BTreeMap::<_, BTreeMap<String, &str>>::new();
    let mut add = |file, target: Option<TargetId>, message, help| {
        if !policy.excuses(Rule::NotChecked, None, target) {
            gaps.entry((file, target)).or_default().insert(message, help);
        }
    };
    for code in summary.unexamined.iter().filter(|c| c.target.is_none() || policy.wants(c.target)) {
        let message = format!("{} was not checked", code.location.format());
        add(code.location.file(), code.target, message, code.advice());
    }
    let help = "install the kpack archives, or pass them along with the library";
    for library in summary.split_libraries.iter().filter(|library| !library.missing.is_empty()) {
        let tried = library.missing.join(", ");
        let message = format!("device code was not checked: there is no kpack archive at {tried}");
        add(library.location.file(), None, message, help);
    }
    // An archive can also be there and hold nothing for the library.
    for problem in &summary.problems {
        if matches!(problem.cause, ReadError::MissingArchives { .. }) {
            add(problem.location.file(), None, "device code was not checked".into(), help);
        }
    }
    let findings = gaps.into_iter().filter_map(|((file, target), texts)| {
        // In reverse, so that a longer message comes before one that it starts with.
        let objections = texts.into_iter().rev().take(MOST_NAMED);
        let objection =
            Objection::joined(objections.map(|(text, help)| Objection::new(text, help)))?;
        Some(objection.about_file(verdict, Some(Arc::clone(file)), target.map(|t| t.to_string())))
    });
    findings.collect()
}
