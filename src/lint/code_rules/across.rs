//! `empty-on-target` and `no-matrix-on-target`, which compare one kernel's builds.

use std::collections::BTreeSet;

use super::loose::Loose;
use super::warning;
use crate::Request;
use crate::code_object::{Kernel, stable_name};
use crate::grouping::IndexMap;
use crate::isa::{Capability, Matrix, Target};
use crate::lint::{Finding, Rule};
use crate::scan::{Location, Object, Problem};
use crate::symptoms::{Spot, Symptom, Work};
use crate::text::join;

/// rocPRIM builds variants of a kernel for some processors, and leaves them empty on the others.
const EMPTY_BY_DESIGN: [&str; 2] = ["_ZN7rocprim", "trampoline_kernel"];
/// Wrong results come before any slowness, and a missing matrix unit before any one instruction.
const EMPTY_COST: u64 = 1 << 50;
const NO_MATRIX_COST: u64 = 1 << 36;

/// One kernel on one target. It is made on any thread.
pub(crate) struct Sighting {
    /// With only this kernel.
    pub(super) object: Object,
    /// Its place among the kernels of the scan, for those who need that.
    pub(in crate::lint) number: usize,
    pub(super) work: Work,
    pub(super) entry: Spot,
}

impl Sighting {
    #[cfg(feature = "code")]
    pub fn of(
        object: &Object,
        kernel: &Kernel,
        analysis: &crate::analysis::KernelAnalysis,
    ) -> Self {
        Self::new(object, kernel, Work::of(analysis), Spot::at(&analysis.entry))
    }

    pub(super) fn new(object: &Object, kernel: &Kernel, work: Work, entry: Spot) -> Self {
        Self { object: object.with_kernels(vec![kernel.clone()]), number: 0, work, entry }
    }

    pub(in crate::lint) fn numbered(self, number: usize) -> Self {
        Self { number, ..self }
    }

    fn target(&self) -> Target {
        self.object.code.target
    }

    fn symptom(&self, rule: Rule, cost: u64, message: String, help: String) -> Symptom {
        Symptom { rule, count: 1, cost, message, help, predicate: None, spot: self.entry.clone() }
    }
}

/// Compares the targets of each bundle, and those of all loose code objects together.
#[derive(Default)]
pub(crate) struct AcrossTargets {
    bundle: Option<Location>,
    /// Only the last bundle's, so that memory does not grow with a library.
    bundled: Vec<Sighting>,
    loose: Loose,
    found: Vec<(Object, usize, Symptom)>,
}

impl AcrossTargets {
    /// Takes kernels in the order of the scan.
    pub fn add(&mut self, sighting: Sighting) {
        let bundle = sighting.object.location.bundle();
        if bundle.is_none() {
            return self.loose.add(sighting);
        } else if bundle != self.bundle {
            compare(&self.bundled, &mut self.found);
            self.bundled.clear();
            self.bundle = bundle;
        }
        self.bundled.push(sighting);
    }

    /// Each symptom, with the object and the number of its sighting.
    pub(in crate::lint) fn finish(
        mut self,
        problems: &mut Vec<Problem>,
    ) -> Vec<(Object, usize, Symptom)> {
        compare(&self.bundled, &mut self.found);
        compare(&self.loose.differing(problems), &mut self.found);
        self.found
    }

    /// Each as a warning, less those in files that have gone since the scan.
    pub fn findings(self, request: &Request) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (object, _, symptom) in self.finish(&mut Vec::new()) {
            findings.extend(request.records(&object).map(|record| warning(&symptom, &record)));
        }
        findings
    }
}

fn compare(sightings: &[Sighting], found: &mut Vec<(Object, usize, Symptom)>) {
    if sightings.iter().all(|it| it.target() == sightings[0].target()) {
        return;
    }
    let mut by_name = IndexMap::<_, Vec<_>>::default();
    for sighting in sightings {
        by_name
            .entry(stable_name(&sighting.object.code.kernels[0].name))
            .or_default()
            .push(sighting);
    }
    for (name, builds) in by_name {
        // Triton's configurations share a name, so a target lacks only what all of its builds do.
        let targets_with = |has: &dyn Fn(&Sighting) -> bool| {
            BTreeSet::from_iter(builds.iter().filter(|it| has(it)).map(|it| it.target()))
        };
        let storing = targets_with(&|it| it.work.stores);
        let multiplying = targets_with(&|it| it.work.multiplies_matrices);
        let matrix_type = builds.iter().find_map(|it| it.work.matrix_type);
        for build in &builds {
            let symptom = match build.work.is_empty {
                true if EMPTY_BY_DESIGN.iter().any(|part| name.contains(part)) => None,
                true => empty_on_target(build, &storing),
                // A stub that prints why it is not supported is meant, and no slow fallback.
                false if build.object.code.kernels[0].uses_hostcall => None,
                false => no_matrix_on_target(build, &multiplying, matrix_type),
            };
            found.extend(symptom.map(|symptom| (build.object.clone(), build.number, symptom)));
        }
    }
}

fn guard_advice(build: &Sighting, hip: &str) -> String {
    match build.object.sidecar {
        Some(_) => {
            "look for a branch on the target, in the kernel or where its constants are chosen"
                .into()
        }
        None => format!(
            "look for an #if on the target, such as __GFX9__, that has no branch for this one; {hip}"
        ),
    }
}

fn empty_on_target(build: &Sighting, storing: &BTreeSet<Target>) -> Option<Symptom> {
    if storing.is_empty() || storing.contains(&build.target()) {
        return None;
    }
    let what = if build.work.traps { "only traps" } else { "writes no memory" };
    let message = format!("{what}, while it stores results on {}", join(storing, ", "));
    let help = guard_advice(build, "if the host never launches it there, add an [[allow]] entry");
    Some(build.symptom(Rule::EmptyOnTarget, EMPTY_COST, message, help))
}

fn no_matrix_on_target(
    build: &Sighting,
    multiplying: &BTreeSet<Target>,
    matrix_type: Option<Capability>,
) -> Option<Symptom> {
    let chip = build.target().processor()?;
    let could = matrix_type.is_none_or(|needed| chip.supports(needed) == Some(true));
    if multiplying.is_empty() || multiplying.contains(&build.target()) || !could {
        return None;
    }
    let builtins = match chip.matrix {
        Matrix::None | Matrix::Unknown => return None,
        Matrix::Mfma => "this processor has __builtin_amdgcn_mfma_*",
        Matrix::Wmma => "this processor has __builtin_amdgcn_wmma_*",
    };
    let message =
        format!("has no matrix instruction, while it has them on {}", join(multiplying, ", "));
    Some(build.symptom(
        Rule::NoMatrixOnTarget,
        NO_MATRIX_COST,
        message,
        guard_advice(build, builtins),
    ))
}
