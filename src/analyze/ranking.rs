//! The kernels that are most worth a look.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::batch::Batch;
use super::kernel::Identity;
use super::{AnalyzedKernel, Survey};
use crate::code_object::demangle;
use crate::grouping::IndexMap;
use crate::lint::{Finding, Rule};
use crate::parallel;
use crate::scan::{Object, Summary};

/// The kernels that are most worth a look, and totals over all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranking {
    /// The costliest first.
    pub kernels: Vec<AnalyzedKernel>,
    /// The number of kernels that each rule found something in, the most first.
    pub kernels_by_rule: Vec<(Rule, u64)>,
    /// The totals of the scan, and what could not be read.
    pub summary: Summary,
    /// For each of `kernels`, the others of its template that have findings and are left out. Only
    /// a template's first has any.
    pub(crate) left_out: Vec<usize>,
}

/// What a ranking is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Every kernel in it is complete.
    Records,
    /// Of a name's builds with findings, only the costliest is in it.
    Overview,
    /// Only a name's costliest build has its pressure and source lines.
    Pages,
}

/// The little that is kept of each kernel that could be ranked.
pub(super) struct Candidates {
    limit: usize,
    /// Those with findings, and enough others to fill the list.
    costs: IndexMap<Identity, Cost>,
    /// The first few.
    names: HashSet<Arc<str>>,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    /// Of the costliest copy, by which it is known again. `None` for any copy.
    own: Option<u64>,
    across_targets: u64,
}

impl Cost {
    fn total(self) -> u64 {
        self.own.unwrap_or_default().saturating_add(self.across_targets)
    }
}

/// A kernel's place in the ranking.
struct Choice {
    identity: Identity,
    cost: Cost,
    left_out: usize,
}

impl Candidates {
    pub fn new(limit: usize) -> Self {
        Self { limit, costs: IndexMap::default(), names: HashSet::default() }
    }

    pub fn add(&mut self, kernel: &AnalyzedKernel) {
        if self.limit == 0 {
            return;
        }
        let is_new_name =
            self.names.len() <= self.limit && self.names.insert(Arc::clone(&kernel.record.name));
        if kernel.cost > 0 || is_new_name || self.costs.len() < self.limit {
            let cost = self.costs.entry(kernel.identity()).or_default();
            cost.own = Some(cost.own.unwrap_or_default().max(kernel.cost));
        }
    }

    pub fn add_findings(&mut self, identity: &Identity, across_targets: &[Finding]) {
        let costliest = across_targets.iter().map(|finding| finding.cost).max();
        self.costs.entry(identity.clone()).or_default().across_targets = costliest.unwrap_or(0);
    }

    pub fn names(&self) -> usize {
        self.names.len()
    }

    fn choose(&self, purpose: Purpose) -> Vec<Choice> {
        let mut all = Vec::from_iter(&self.costs);
        all.sort_by_key(|(_, cost)| Reverse(cost.total()));
        let mut templates = HashMap::default();
        for (identity, _) in &all {
            templates.entry(&identity.name).or_insert_with(|| demangle(&identity.name).template());
        }

        // A thousand instances of one template would otherwise fill the list.
        let (mut seen_templates, mut seen_names) = (HashSet::default(), HashSet::default());
        let (mut turns, mut others) = (Vec::new(), Vec::new());
        for (index, (identity, cost)) in all.iter().enumerate() {
            let is_repeated_template = !seen_templates.insert(&templates[&identity.name]);
            let is_repeated_name = !seen_names.insert(&identity.name);
            let repeats = u8::from(is_repeated_template) + u8::from(is_repeated_name);
            let is_clean = cost.total() == 0;
            let turn = match purpose {
                Purpose::Pages => u8::from(is_repeated_name),
                _ if is_clean => 3 + repeats,
                _ => repeats,
            };
            let is_passed_over = purpose == Purpose::Overview && !is_clean && is_repeated_name;
            if is_passed_over { others.push(index) } else { turns.push((turn, index)) }
        }
        turns.sort_unstable();
        let mut chosen = Vec::from_iter(turns.into_iter().map(|(_, index)| index));
        others.extend(chosen.drain(self.limit.min(chosen.len())..));

        let mut left_out = HashMap::<_, usize>::default();
        for (identity, _) in others.iter().map(|&index| all[index]).filter(|it| it.1.total() > 0) {
            *left_out.entry(&templates[&identity.name]).or_default() += 1;
        }
        chosen.sort_unstable();
        let choice = |index: usize| {
            let (identity, &cost) = all[index];
            let left_out = left_out.remove(&templates[&identity.name]).unwrap_or_default();
            Choice { identity: identity.clone(), cost, left_out }
        };
        chosen.into_iter().map(choice).collect()
    }
}

impl Survey {
    pub fn rank(mut self, purpose: Purpose) -> Ranking {
        let choices = self.candidates.choose(purpose);
        let mut missing = HashMap::from_iter(choices.iter().map(|it| (&it.identity, it.cost.own)));
        let mut names = HashSet::default();
        let wanted = choices.iter().map(|it| &it.identity);
        let wanted = wanted.filter(|it| purpose != Purpose::Pages || names.insert(&it.name));
        let wanted = HashSet::from_iter(wanted);

        let (request, threads, across) = (&self.request, &self.threads, &self.across_targets);
        let mut found = Vec::new();
        // Leaves only the kernels that are to be completed.
        let mut pick = |batch: &mut Batch| {
            for mut kernel in std::mem::take(&mut batch.kernels) {
                let identity = kernel.identity();
                let is_it = |own: &Option<u64>| own.is_none_or(|own| own == kernel.cost);
                if !missing.get(&identity).is_some_and(is_it) {
                    continue;
                }
                missing.remove(&identity);
                if wanted.contains(&identity) {
                    batch.kernels.push(kernel);
                } else {
                    kernel.judge(across.get(&identity).map_or(&[], Vec::as_slice));
                    found.push(kernel);
                }
            }
        };
        let (mut completed, mut problems) = (Vec::new(), Vec::new());
        if let Some(mut batches) = self.held.take() {
            batches.iter_mut().for_each(pick);
            batches.retain(|batch| !batch.kernels.is_empty());
            completed = parallel::map_owned(batches, threads.total(), |batch: Batch| {
                batch.complete(across, threads)
            });
        } else if !choices.is_empty() {
            let builds = choices.iter().map(|it| (&*it.identity.name, it.identity.target));
            let builds = HashSet::from_iter(builds);
            let survey = |mut object: Object| {
                let target = object.code.target;
                object.code.kernels.retain(|kernel| builds.contains(&(&*kernel.name, target)));
                Batch::survey(&object, request, threads)
            };
            let again = self.scanner_again().for_each(self.inputs.clone(), survey, |mut batch| {
                pick(&mut batch);
                let mut batch = batch.complete(across, threads);
                problems.extend(batch.take_problems());
                completed.extend((!batch.kernels.is_empty()).then_some(batch));
            });
            problems.extend(again.problems);
        }
        for mut batch in completed {
            problems.extend(batch.take_problems());
            found.append(&mut batch.kernels);
        }
        self.add_problems(problems);

        let mut found = HashMap::from_iter(found.into_iter().map(|it| (it.identity(), it)));
        let take = |choice: &Choice| Some((found.remove(&choice.identity)?, choice.left_out));
        let (kernels, left_out) = choices.iter().filter_map(take).unzip();
        let mut kernels_by_rule = Vec::from_iter(self.kernels_by_rule);
        kernels_by_rule.sort_by_key(|&(_, kernels)| Reverse(kernels));
        Ranking { kernels, kernels_by_rule, summary: self.summary, left_out }
    }
}
