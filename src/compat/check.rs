//! Runs a load check: headers first, and kernels only where they decide something.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use super::fit::Fits;
use super::plan::Plan;
use super::{Binary, Cause, Code, Collector, Destination, Entry, Verdict};
use crate::code_object::Depth;
use crate::isa::{RocmVersion, TargetId};
use crate::scan::{Input, LaunchOptions, Object, Problem, ReadError, Scanner, Summary};
use crate::text::join;

/// The settings of a load check, which gives verdicts ([`Self::run`]) or a support matrix
/// ([`Self::matrix`]).
#[derive(Clone, Default)]
#[must_use]
pub struct Check {
    scanner: Scanner,
    targets: Vec<TargetId>,
    launch: LaunchOptions,
    pub(super) rocm: Option<RocmVersion>,
}

/// The verdicts on some inputs.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// One for each binary and device, with a binary's devices together.
    pub results: Vec<Verdict>,
    /// What concerns the devices together.
    pub warnings: Vec<String>,
    /// Whether the inputs hold anything that could load. If not, nothing has passed.
    pub has_code: bool,
    /// The scan. A missing kpack archive is a verdict here, and not among its problems.
    pub summary: Summary,
}

impl Report {
    /// Whether there is code, all of it was read, and every verdict passed.
    pub fn passed(&self) -> bool {
        self.has_code
            && self.summary.problems.is_empty()
            && !self.results.is_empty()
            && self.results.iter().all(Verdict::passed)
    }
}

/// What one pass over the inputs found.
pub(super) struct Survey {
    pub binaries: Vec<Binary>,
    pub summary: Summary,
    /// `None` if only headers were read.
    pub fits: Option<Fits>,
}

impl Check {
    /// A check against a current runtime.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads with this scanner, which must have no target filter: see [`Self::target`].
    pub fn scanner(self, scanner: Scanner) -> Self {
        Self { scanner, ..self }
    }

    /// Judges as if the inputs held only this target, and others that are added the same way.
    pub fn target(mut self, target: TargetId) -> Self {
        self.targets.push(target);
        self
    }

    /// The work-group size and dynamic LDS that kernels are checked with.
    pub fn launch(self, launch: LaunchOptions) -> Self {
        Self { launch, ..self }
    }

    /// Judges for the runtime of this release, if one is given.
    pub fn rocm(self, rocm: Option<RocmVersion>) -> Self {
        Self { rocm, ..self }
    }

    /// Gives a verdict for each binary in `inputs` on each of `destinations`.
    pub fn run(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        destinations: &[Destination],
    ) -> Report {
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        // A pipe gives its bytes once, and only kernels show whether a kernel filter matches.
        let is_repeatable = |input: &Input| input.path().is_some_and(|p| p.is_file() || p.is_dir());
        let in_one_pass = self.scanner.is_filtered() || !inputs.iter().all(is_repeatable);
        let depth = if in_one_pass { Depth::Kernels } else { Depth::Headers };
        let Survey { binaries, mut summary, fits } = self.survey(&inputs, destinations, depth);
        let plans: Vec<_> = (binaries.iter())
            .flat_map(|binary| destinations.iter().map(|to| Plan::new(binary, to, self.rocm)))
            .collect();
        let fits =
            fits.unwrap_or_else(|| self.check_kernels(&inputs, destinations, &plans, &mut summary));
        let damaged = damaged_files(&summary);
        let verdict = |plan: Plan<'_>| {
            let complete = !damaged.contains(&plan.binary.file);
            Verdict::of(plan, &fits, complete)
        };
        let results: Vec<_> = plans.into_iter().map(verdict).collect();
        Report {
            warnings: Vec::from_iter(spoiler_warning(&results, destinations)),
            has_code: binaries.iter().any(Binary::has_code),
            results,
            summary,
        }
    }

    pub(super) fn survey(
        &self,
        inputs: &[Input],
        destinations: &[Destination],
        depth: Depth,
    ) -> Survey {
        let (mut collector, mut fits) = (Collector::default(), Fits::default());
        let has_kernels = depth > Depth::Headers;
        let destinations = if has_kernels { destinations } else { &[] };
        let mut summary = self.scanner.clone().depth(depth).stream(
            inputs.iter().cloned(),
            |object| (Entry::from(&object), Fits::of(&object, destinations, self.launch)),
            |(entry, more)| {
                collector.add(entry);
                fits.merge(more);
                ControlFlow::Continue(())
            },
        );
        summary.problems.retain(|problem| !is_missing_archive(problem));
        let mut binaries = collector.finish(&summary);
        self.filter(&mut binaries, &mut summary);
        Survey { binaries, summary, fits: has_kernels.then_some(fits) }
    }

    /// Applies the target filter. A bundle that it empties stays, as a bundle without a match.
    fn filter(&self, binaries: &mut Vec<Binary>, summary: &mut Summary) {
        if self.targets.is_empty() {
            return;
        }
        let is_wanted = |entry: &Entry| {
            entry.target.is_some_and(|own| self.targets.iter().any(|target| target.overlaps(own)))
        };
        for bundle in binaries.iter_mut().flat_map(|binary| &mut binary.bundles) {
            for entry in bundle.entries.extract_if(.., |entry| !is_wanted(entry)) {
                summary.code_objects -= u64::from(matches!(entry.code, Code::Machine { .. }));
                summary.other_targets.insert(entry.label());
            }
        }
        binaries.retain(|binary| binary.bundles.is_empty() || binary.entries().next().is_some());
    }

    /// Reads again, this time the kernels of just the targets that need checking.
    fn check_kernels(
        &self,
        inputs: &[Input],
        destinations: &[Destination],
        plans: &[Plan<'_>],
        summary: &mut Summary,
    ) -> Fits {
        let (mut targets, mut names) = (BTreeSet::new(), HashSet::new());
        for entry in plans.iter().flat_map(Plan::to_check) {
            targets.extend(entry.target);
            names.insert(&**entry.location.input());
        }
        let mut fits = Fits::default();
        if targets.is_empty() {
            return fits;
        }
        let second = targets
            .into_iter()
            .fold(self.scanner.clone(), Scanner::target)
            .depth(Depth::Kernels)
            .stream(
                inputs.iter().filter(|input| names.contains(input.name())).cloned(),
                |object: Object| Fits::of(&object, destinations, self.launch),
                |more| {
                    fits.merge(more);
                    ControlFlow::Continue(())
                },
            );
        let known: HashSet<_> = summary.problems.iter().map(Problem::to_string).collect();
        let is_new = |problem: &Problem| {
            !is_missing_archive(problem) && !known.contains(&problem.to_string())
        };
        summary.problems.extend(second.problems.into_iter().filter(is_new));
        fits
    }
}

fn is_missing_archive(problem: &Problem) -> bool {
    matches!(problem.cause, ReadError::MissingArchives { .. })
}

/// The names that a [`Binary`] with an unread part can have.
fn damaged_files(summary: &Summary) -> HashSet<&Arc<str>> {
    let places = summary.problems.iter().map(|problem| &problem.location);
    places.flat_map(|location| [location.file(), location.input()]).collect()
}

/// HIP gives up at the first visible device without code, so one GPU can break another.
fn spoiler_warning(results: &[Verdict], destinations: &[Destination]) -> Option<String> {
    let lacks_code = |verdict: &Verdict| {
        !verdict.loads || verdict.reasons.iter().any(|r| r.cause == Cause::Override)
    };
    let fails =
        |index: usize| results.iter().skip(index).step_by(destinations.len()).any(lacks_code);
    let (bad, good): (Vec<_>, Vec<_>) =
        destinations.iter().enumerate().partition(|&(index, _)| fails(index));
    let is_machine = good.first()?.1.hip_index.is_some();
    let all_integrated = bad.first()?.1.is_integrated && bad.iter().all(|(_, to)| to.is_integrated);
    // Named devices are mostly a list of alternatives; an APU beside one card may be a machine.
    let may_be_machine =
        all_integrated && bad.len() == 1 && good.iter().all(|(_, to)| !to.is_integrated);
    if !is_machine && !may_be_machine {
        return None;
    }
    let describe = |(index, to): &(usize, &Destination)| {
        let name = to.target.map_or("unknown", |target| target.processor.name);
        format!("device {index} ({name})")
    };
    Some(format!(
        "{}HIP stops at the first visible GPU without code, so {}{} can break {} too; hide {} with HIP_VISIBLE_DEVICES={}",
        if is_machine { "" } else { "in a machine with these GPUs in this order, " },
        if all_integrated { "the integrated " } else { "" },
        join(bad.iter().map(describe), ", "),
        if let [only] = &good[..] { describe(only) } else { "the others".into() },
        if bad.len() == 1 { "it" } else { "them" },
        join(good.iter().map(|(index, to)| to.selector.unwrap_or(*index)), ","),
    ))
}
