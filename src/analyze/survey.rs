//! The first reading, which judges every kernel and spares the costly analyses.
//!
//! A few kernels are held, and completed afterwards. More are let go, and read again.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foldhash::HashSet;

use super::AnalyzedKernel;
use super::batch::{Batch, FindingsAcrossTargets, Threads};
use super::kernel::Identity;
use super::ranking::Candidates;
use crate::lint::{AcrossTargets, Finding, Rule};
use crate::scan::{Input, Object, Problem, Scanner, Summary};
use crate::{Request, parallel};

/// Each held code object is an open file, or lies in memory.
const HELD_OBJECTS: usize = 16;
const HELD_KERNELS: u64 = 1024;

/// What the first reading found.
pub(crate) struct Survey {
    pub(super) request: Request,
    pub(super) inputs: Vec<Input>,
    pub(super) threads: Threads,
    pub(super) summary: Summary,
    /// Every selected kernel, unless there are too many.
    pub(super) held: Option<Vec<Batch>>,
    pub(super) across_targets: FindingsAcrossTargets,
    pub(super) candidates: Candidates,
    pub(super) kernels_by_rule: BTreeMap<Rule, u64>,
}

impl Survey {
    /// `limit` is the number of kernels that are to be ranked.
    pub fn of(
        request: &Request,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        limit: usize,
    ) -> Self {
        let mut problems = Vec::new();
        let spool = |input: Input| input.into_spooled().map_err(|it| problems.push(it)).ok();
        let inputs = Vec::from_iter(inputs.into_iter().map(Into::into).filter_map(spool));
        let threads = Threads::of(request);

        let (mut across, mut candidates) = (AcrossTargets::default(), Candidates::new(limit));
        let (mut kernels, mut kernels_by_rule) = (0, BTreeMap::new());
        let mut held = Some(Vec::new());
        let survey = |object: Object| Batch::survey(&object, request, &threads);
        let mut summary = scanner(request).for_each(inputs.clone(), survey, |mut batch| {
            problems.extend(batch.take_problems());
            batch.sightings.drain(..).for_each(|sighting| across.add(sighting));
            for kernel in &batch.kernels {
                candidates.add(kernel);
                count_rules(&mut kernels_by_rule, kernel.findings.iter().map(|it| it.rule));
            }
            kernels += batch.kernels.len() as u64;
            if let Some(batches) = held.as_mut().filter(|_| !batch.kernels.is_empty()) {
                batches.push(batch);
            }
            held.take_if(|batches| batches.len() > HELD_OBJECTS || kernels > HELD_KERNELS);
        });
        summary.problems.extend(problems);

        let across_targets = by_kernel(across.findings(request));
        for (identity, findings) in &across_targets {
            count_rules(&mut kernels_by_rule, findings.iter().map(|finding| finding.rule));
            candidates.add_findings(identity, findings);
        }
        let request = request.clone();
        Self {
            request,
            inputs,
            threads,
            summary,
            held,
            across_targets,
            candidates,
            kernels_by_rule,
        }
    }

    /// Whether it found kernels of more than this many names, which must be below the limit.
    pub fn has_more_names_than(&self, names: usize) -> bool {
        self.candidates.names() > names
    }

    pub(super) fn stream(
        mut self,
        mut consume: impl FnMut(AnalyzedKernel) -> ControlFlow<()>,
    ) -> Summary {
        let (request, threads, across) = (&self.request, &self.threads, &self.across_targets);
        let mut problems = Vec::new();
        let mut deliver = |mut batch: Batch| {
            problems.extend(batch.take_problems());
            batch.kernels.into_iter().try_for_each(&mut consume)
        };
        let complete = |batch: Batch| batch.complete(across, threads);
        if let Some(batches) = self.held.take() {
            let batches = parallel::map_owned(batches, threads.total(), complete);
            let _ = batches.into_iter().try_for_each(deliver);
        } else {
            let analyze = |object: Object| complete(Batch::survey(&object, request, threads));
            let again = self.scanner_again().stream(self.inputs.clone(), analyze, &mut deliver);
            problems.extend(again.problems);
        }
        self.add_problems(problems);
        self.summary
    }

    /// For the second reading, which has no progress bar: that has come to its end.
    pub(super) fn scanner_again(&self) -> Scanner {
        scanner(&Request { progress: None, ..self.request.clone() })
    }

    /// Adds those that the first reading did not meet.
    pub(super) fn add_problems(&mut self, problems: Vec<Problem>) {
        let mut known = HashSet::from_iter(self.summary.problems.iter().map(Problem::to_string));
        self.summary
            .problems
            .extend(problems.into_iter().filter(|it| known.insert(it.to_string())));
    }
}

fn scanner(request: &Request) -> Scanner {
    Scanner::for_request(request).for_decoding()
}

/// Counts one kernel, with the rules of its findings.
fn count_rules(kernels: &mut BTreeMap<Rule, u64>, rules: impl Iterator<Item = Rule>) {
    HashSet::from_iter(rules).into_iter().for_each(|rule| *kernels.entry(rule).or_default() += 1);
}

fn by_kernel(findings: Vec<Finding>) -> FindingsAcrossTargets {
    let mut by_kernel = FindingsAcrossTargets::default();
    for finding in findings {
        if let Finding { kernel: Some(name), target: Some(target), place: Some(place), .. } =
            &finding
        {
            let identity = Identity { name: name.clone(), target: *target, place: place.clone() };
            by_kernel.entry(identity).or_default().push(finding);
        }
    }
    by_kernel
}
