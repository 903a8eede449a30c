//! Runs a load check: headers first, and kernels only where they decide something.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::Verdict;
use super::assessment::Assessment;
use super::fit::Fits;
use crate::Request;
use crate::code_object::Depth;
use crate::container::Header;
use crate::isa::RocmVersion;
use crate::loader::{Binary, Cause, Destination, binaries};
use crate::scan::{Input, Nothing, Problem, ReadError, Scanner, Summary};
use crate::text::join;

/// The settings of a load check, which gives verdicts ([`Self::run`]) or a support matrix
/// ([`Self::matrix`]).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Check {
    request: Request,
    pub(super) rocm: Option<RocmVersion>,
}

/// The verdicts on some inputs.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CompatReport {
    /// Whether there is code, all of it was read, and it loads and fits on every device.
    pub passed: bool,
    /// One verdict for each binary and device.
    pub results: Vec<Verdict>,
    /// What concerns the devices together.
    pub warnings: Vec<String>,
    /// Why there was nothing to judge, if so.
    #[serde(skip)]
    pub nothing: Option<Nothing>,
    /// The scan. A missing kpack archive is a verdict here, and not among its problems.
    #[serde(flatten)]
    pub summary: Summary,
}

/// What one pass over the inputs found.
pub(super) struct Survey {
    pub binaries: Vec<Binary>,
    pub summary: Summary,
    /// Empty if only headers were read.
    pub fits: Fits,
}

impl Survey {
    /// Why there is nothing that could load, or no kernel that was asked for.
    pub fn nothing(&self) -> Option<Nothing> {
        let has_code = self.binaries.iter().any(Binary::has_code);
        self.summary.nothing().filter(|why| !has_code || matches!(why, Nothing::NoMatch { .. }))
    }
}

impl Check {
    /// A check of all code against a current runtime.
    pub fn new() -> Self {
        Self::default()
    }

    /// A check as if the inputs held only the targets that `request` selects, of its kernels and
    /// with its launches. The destinations of a run take the place of its device.
    pub fn for_request(request: &Request) -> Self {
        Self { request: request.clone().device(None), rocm: None }
    }

    /// Judges for the runtime of this release.
    pub fn rocm(self, release: impl Into<Option<RocmVersion>>) -> Self {
        Self { rocm: release.into(), ..self }
    }

    /// Gives a verdict for each binary in `inputs` on each of `destinations`.
    pub fn run(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        destinations: &[Destination],
    ) -> CompatReport {
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        // Only kernels show whether a pattern matches.
        let in_one_pass =
            !self.request.selection().patterns.is_empty() || inputs.iter().any(Input::is_pipe);
        let depth = if in_one_pass { Depth::Kernels } else { Depth::Headers };
        let survey = self.survey(&inputs, destinations, depth);
        let nothing = survey.nothing();
        let Survey { binaries, mut summary, mut fits } = survey;

        let mut assessments = Vec::new();
        for binary in &binaries {
            assessments
                .extend(destinations.iter().map(|to| Assessment::new(binary, to, self.rocm)));
        }
        if !in_one_pass {
            fits = self.check_kernels(&inputs, destinations, &assessments, &mut summary);
        }
        let damaged = damaged_files(&summary);
        let verdict = |assessment: Assessment<'_>| {
            let complete = !damaged.contains(&assessment.binary.place.file);
            Verdict::of(assessment, &fits, complete)
        };
        let results: Vec<_> = assessments.into_iter().map(verdict).collect();
        let was_judged = nothing.is_none() && summary.problems.is_empty() && !results.is_empty();
        CompatReport {
            passed: was_judged && results.iter().all(Verdict::passed),
            warnings: Vec::from_iter(mixed_gpus_warning(&results, destinations)),
            results,
            nothing,
            summary,
        }
    }

    pub(super) fn survey(
        &self,
        inputs: &[Input],
        destinations: &[Destination],
        depth: Depth,
    ) -> Survey {
        let scanner = Scanner::for_request(&self.request).depth(depth).keep_headers(true);
        let destinations = if depth == Depth::Headers { &[] } else { destinations };
        let (mut summary, fits) = self.scan(&scanner, inputs.to_vec(), destinations);
        let mut binaries =
            binaries(&std::mem::take(&mut summary.headers), &summary.split_libraries);
        // A bundle that the request empties stays, as a bundle without a match.
        let is_selected = |entry: &Header| self.request.selection().wants(entry.target);
        for bundle in binaries.iter_mut().flat_map(|binary| &mut binary.bundles) {
            bundle.entries.retain(is_selected);
        }
        binaries.retain(|binary| binary.bundles.is_empty() || binary.entries().next().is_some());
        Survey { binaries, summary, fits }
    }

    fn scan(&self, scanner: &Scanner, inputs: Vec<Input>, to: &[Destination]) -> (Summary, Fits) {
        let mut fits = Fits::default();
        let mut summary = scanner.for_each(
            inputs,
            |object| Fits::of(&object, to, &self.request),
            |more| fits.merge(more),
        );
        summary.problems.retain(|problem| !is_missing_archive(problem));
        (summary, fits)
    }

    /// Reads again, this time the kernels of just the targets that need checking.
    fn check_kernels(
        &self,
        inputs: &[Input],
        destinations: &[Destination],
        assessments: &[Assessment<'_>],
        summary: &mut Summary,
    ) -> Fits {
        let (mut targets, mut names) = (BTreeSet::new(), HashSet::new());
        for entry in assessments.iter().flat_map(Assessment::to_check) {
            targets.extend(entry.target);
            names.insert(entry.location.input());
        }
        if targets.is_empty() {
            return Fits::default();
        }
        let scanner = Scanner::for_request(&self.request.clone().targets(targets));
        let inputs = inputs.iter().filter(|input| names.contains(input.name())).cloned().collect();
        let (second, fits) = self.scan(&scanner, inputs, destinations);
        let known: HashSet<_> = summary.problems.iter().map(Problem::to_string).collect();
        let is_new = |problem: &Problem| !known.contains(&problem.to_string());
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
fn mixed_gpus_warning(results: &[Verdict], destinations: &[Destination]) -> Option<String> {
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
