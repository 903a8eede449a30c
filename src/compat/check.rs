//! Runs a load check: headers first, and kernels and instructions only where they decide something.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::Serialize;

use super::assessment::Assessment;
use super::fit::Fits;
use super::instructions::InstructionChecks;
use super::overall::overrides_for_all;
use super::overrides::{Evidence, OverrideChoice, Questions};
use super::{OverallVerdict, Verdict, neighbours};
use crate::Request;
use crate::code_object::Depth;
use crate::container::Header;
use crate::isa::RocmVersion;
use crate::loader::{Binary, Destination, Hosts, binaries};
use crate::scan::{Input, Nothing, Object, Problem, ReadError, Scanner, Summary};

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
    /// For each device, the verdict on all the inputs together; none if there is no binary.
    pub overall: Vec<OverallVerdict>,
    /// One verdict for each binary and device.
    pub results: Vec<Verdict>,
    /// The ROCm libraries that any file links to, and that are not among the inputs.
    pub libraries: Vec<String>,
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
    pub libraries: Vec<String>,
    /// Of the code objects whose kernels were read.
    pub evidence: Evidence,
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
        let Survey { binaries, mut summary, libraries, mut evidence } = survey;

        let mut assessments = Vec::new();
        for binary in &binaries {
            assessments
                .extend(destinations.iter().map(|to| Assessment::new(binary, to, self.rocm)));
        }
        let overrides: Vec<_> = (by_device(&assessments, destinations).iter())
            .map(|on_device| overrides_for_all(on_device, self.rocm))
            .collect();
        if !in_one_pass {
            let unread = unread(&evidence.fits, &assessments, destinations, &overrides);
            let more =
                self.read_again(&inputs, destinations, &unread, &mut summary, |object| Evidence {
                    fits: Fits::of(object, destinations, &self.request),
                    ..Evidence::default()
                });
            evidence.merge(more);
        }
        let questions = questions(&assessments, destinations, &overrides);
        self.check_instructions(&inputs, destinations, &questions, &mut evidence, &mut summary);
        let damage = Damage::of(&summary);
        let verdict = |assessment: Assessment<'_>| {
            let complete = !damage.touches(assessment.binary);
            Verdict::of(assessment, &evidence, complete)
        };
        let results: Vec<_> = assessments.into_iter().map(verdict).collect();

        let verdicts = by_device(&results, destinations);
        let mut overall = Vec::new();
        for (index, to) in destinations.iter().enumerate().filter(|_| !results.is_empty()) {
            overall.push(OverallVerdict::of(to, &verdicts[index], &overrides[index], &evidence));
        }
        let surely_stops = neighbours::surely_stops(&binaries, self.rocm);
        let was_judged = nothing.is_none() && summary.problems.is_empty() && !results.is_empty();
        CompatReport {
            passed: was_judged && results.iter().all(Verdict::passed),
            warnings: Vec::from_iter(neighbours::warning(&verdicts, destinations, surely_stops)),
            overall,
            results,
            libraries,
            nothing,
            summary,
        }
    }

    /// What speaks against the override of `request`'s device, for a command that only lists kernels.
    /// It reads `inputs` only if the real chip may get an instruction wrong.
    pub(crate) fn override_warnings(request: &Request, inputs: Vec<Input>) -> Vec<String> {
        let Some(device) = &request.device else { return Vec::new() };
        let Some((real, claimed)) = device.target.zip(device.claimed) else { return Vec::new() };
        let (real, claimed) = (real.processor, claimed.processor);
        if real.has_instructions_of(claimed) {
            return Vec::new();
        }
        if inputs.iter().any(Input::is_pipe) {
            return vec![format!(
                "{real} may lack instructions of {claimed}; a pipe is not checked for them"
            )];
        }
        let report = Self::for_request(request).run(inputs, std::slice::from_ref(device));
        let mut warnings = Vec::new();
        for verdict in report.results.iter().filter(|verdict| verdict.loads) {
            warnings.extend(
                verdict.reasons.iter().map(|it| format!("{}: {}", verdict.place, it.message)),
            );
        }
        warnings
    }

    pub(super) fn survey(
        &self,
        inputs: &[Input],
        destinations: &[Destination],
        depth: Depth,
    ) -> Survey {
        let mut request = self.request_on(destinations);
        let targets = destinations.iter().flat_map(|to| [to.target, to.claimed]).flatten();
        request.reading.selection.judged = targets.collect();
        let scanner = Scanner::for_request(&request).depth(depth).keep_headers(true);
        let has_pipe = inputs.iter().any(Input::is_pipe);
        let examine = |object: &Object| {
            let mut evidence = Evidence::default();
            if depth != Depth::Headers || object.sidecar.is_some() {
                evidence.fits = Fits::of(object, destinations, &self.request);
            }
            if has_pipe {
                evidence.instructions = InstructionChecks::of_any_use(object, destinations);
            }
            evidence
        };
        let (mut summary, evidence) = self.scan(&scanner, inputs.to_vec(), examine);
        let headers = std::mem::take(&mut summary.headers);
        let mut binaries = binaries(&headers, &summary.split_libraries, &summary.companions);
        // A bundle that the request empties stays, as a bundle without a match.
        let is_selected = |entry: &Header| self.request.selection().wants(entry.target);
        for bundle in binaries.iter_mut().flat_map(|binary| &mut binary.bundles) {
            bundle.entries.retain(is_selected);
        }
        binaries.retain(|binary| binary.bundles.is_empty() || binary.entries().next().is_some());
        Survey { binaries, libraries: Hosts::new(&summary.companions).needed(), summary, evidence }
    }

    /// The request, with the kpack archives that the machine's variables name.
    fn request_on(&self, destinations: &[Destination]) -> Request {
        let mut request = self.request.clone();
        let on_machine = destinations.iter().find(|to| to.hip_index.is_some());
        request.reading.kpack_search =
            on_machine.map(|to| to.kpack_search.clone()).unwrap_or_default();
        request
    }

    fn scan(
        &self,
        scanner: &Scanner,
        inputs: Vec<Input>,
        examine: impl Fn(&Object) -> Evidence + Sync,
    ) -> (Summary, Evidence) {
        let mut evidence =
            Evidence { fits: Fits::for_request(&self.request), ..Evidence::default() };
        let mut summary =
            scanner.for_each(inputs, |object| examine(&object), |more| evidence.merge(more));
        summary.problems.retain(|problem| !is_a_verdict(problem));
        (summary, evidence)
    }

    /// Reads again, this time the kernels of just the targets of `entries`.
    fn read_again(
        &self,
        inputs: &[Input],
        destinations: &[Destination],
        entries: &[&Header],
        summary: &mut Summary,
        examine: impl Fn(&Object) -> Evidence + Sync,
    ) -> Evidence {
        let (mut targets, mut names) = (BTreeSet::new(), HashSet::new());
        for entry in entries {
            targets.extend(entry.target);
            names.insert(entry.location.input());
        }
        if targets.is_empty() {
            return Evidence::default();
        }
        let scanner = Scanner::for_request(&self.request_on(destinations).targets(targets));
        let is_wanted = |input: &&Input| names.contains(input.name()) && !input.is_pipe();
        let inputs = inputs.iter().filter(is_wanted).cloned().collect();
        let (second, evidence) = self.scan(&scanner, inputs, examine);
        let known: HashSet<_> = summary.problems.iter().map(Problem::to_string).collect();
        let is_new = |problem: &Problem| !known.contains(&problem.to_string());
        summary.problems.extend(second.problems.into_iter().filter(is_new));
        evidence
    }

    /// Decodes what `questions` still need: each chip's best override, which is usually safe, and
    /// then in one more pass all that remain.
    pub(super) fn check_instructions(
        &self,
        inputs: &[Input],
        destinations: &[Destination],
        questions: &Questions<'_, '_>,
        evidence: &mut Evidence,
        summary: &mut Summary,
    ) {
        for limit in [1, usize::MAX] {
            let undecoded = questions.undecoded(evidence, limit);
            let entries: Vec<_> = undecoded.values().map(|&(entry, _)| entry).collect();
            evidence.merge(self.read_again(inputs, destinations, &entries, summary, |object| {
                let chips =
                    undecoded.get(&object.location).into_iter().flat_map(|(_, chips)| chips);
                let instructions = InstructionChecks::of(object, chips.copied());
                Evidence { instructions, ..Evidence::default() }
            }));
        }
    }
}

/// Splits a list that has an item for each destination, binary after binary.
fn by_device<'a, T>(items: &'a [T], destinations: &[Destination]) -> Vec<Vec<&'a T>> {
    let of_device = |index| items.iter().skip(index).step_by(destinations.len()).collect();
    (0..destinations.len()).map(of_device).collect()
}

/// The code objects whose kernels have yet to be checked against a real chip.
fn unread<'a>(
    fits: &Fits,
    assessments: &[Assessment<'a>],
    destinations: &[Destination],
    overrides_for_all: &[Vec<OverrideChoice<'a>>],
) -> Vec<&'a Header> {
    let mut unread = Vec::new();
    let mut add = |to: &Destination, picked: &[_]| {
        if let Some(real) = to.target {
            unread.extend(fits.unread(real.processor, picked));
        }
    };
    for Assessment { destination, loads, picked, overrides, .. } in assessments {
        add(destination, if *loads { picked } else { &[] });
        overrides.iter().for_each(|choice| add(destination, &choice.load.picked));
    }
    for (destination, overrides) in destinations.iter().zip(overrides_for_all) {
        overrides.iter().for_each(|choice| add(destination, &choice.load.picked));
    }
    unread
}

/// The overrides that are in force, and those that could be offered.
fn questions<'a, 'e>(
    assessments: &'a [Assessment<'e>],
    destinations: &[Destination],
    overrides_for_all: &'a [Vec<OverrideChoice<'e>>],
) -> Questions<'a, 'e> {
    let mut questions = Questions::default();
    for Assessment { destination, picked, overrides, way_out, .. } in assessments {
        let Some(real) = destination.target else { continue };
        if way_out.is_some() {
            questions.in_force.push((real.processor, picked));
        } else if !overrides.is_empty() {
            questions.choices.push((real.processor, overrides));
        }
    }
    for (destination, overrides) in destinations.iter().zip(overrides_for_all) {
        questions.choices.extend(destination.target.map(|real| (real.processor, &overrides[..])));
    }
    questions
}

/// Whether it is a reason why code does not load, and so no unreadable input.
fn is_a_verdict(problem: &Problem) -> bool {
    matches!(problem.cause, ReadError::MissingArchives { .. } | ReadError::NoDescriptor(_))
}

/// The files that have an unread part, and the folders above them.
struct Damage<'a>(HashSet<&'a Path>);

impl<'a> Damage<'a> {
    fn of(summary: &'a Summary) -> Self {
        let files = summary.problems.iter().map(|problem| Path::new(&**problem.location.file()));
        Self(files.flat_map(Path::ancestors).collect())
    }

    fn touches(&self, binary: &Binary) -> bool {
        self.0.contains(Path::new(&*binary.place.file))
    }
}
