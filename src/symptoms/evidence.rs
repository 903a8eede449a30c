//! The instructions that show a symptom: how many, what they may cost, and which to point at.

use std::cmp::Reverse;

use super::{Spot, Symptom};
use crate::analysis::{KernelAnalysis, Loop, Site};
use crate::code_object::demangle;
use crate::rule::Rule;
use crate::text::count;

/// A binary has no trip counts, so each loop is taken to run this often, and deeper ones than
/// [`DEEPEST`] once.
const TRIPS: u64 = 8;
const DEEPEST: u32 = 4;
/// The size of the sample of instructions whose commonest source line is pointed at.
const CHOICES: usize = 16;
const NAME_BYTES: usize = 60;

/// One instruction that shows a symptom.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    pub site: &'a Site,
    pub loop_depth: u32,
    /// Roughly, each time that it runs.
    pub cycles: u64,
}

impl Hit<'_> {
    fn cost(&self) -> u64 {
        self.cycles * runs(self.loop_depth)
    }
}

/// How often an instruction in this many loops is taken to run.
pub(super) fn runs(loop_depth: u32) -> u64 {
    TRIPS.pow(loop_depth.min(DEEPEST))
}

/// At least one hit, the costliest first.
pub(super) struct Evidence<'a>(Vec<Hit<'a>>);

impl<'a> Evidence<'a> {
    pub fn of(hits: impl IntoIterator<Item = Hit<'a>>) -> Option<Self> {
        let mut hits = Vec::from_iter(hits);
        hits.sort_by_key(|hit| Reverse(hit.cost()));
        (!hits.is_empty()).then_some(Self(hits))
    }

    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// `in a loop`, `in loops nested 2 deep`, and the callee if that is where the worst is.
    pub fn loops_text(&self, analysis: &KernelAnalysis) -> String {
        let depth = self.0.iter().map(|hit| hit.loop_depth).max().unwrap_or(0);
        let loops = match depth {
            ..=1 => "in a loop".into(),
            _ => format!("in loops nested {depth} deep"),
        };
        loops + &self.callee_text(analysis)
    }

    pub fn callee_text(&self, analysis: &KernelAnalysis) -> String {
        let site = self.0[0].site;
        match site.function_index == analysis.entry.function_index {
            true => String::new(),
            false => {
                format!(", in its callee `{}`", demangle(&site.function).shortened(NAME_BYTES))
            }
        }
    }

    /// `3 flat accesses`, for a noun that takes `plural`.
    pub fn counted(&self, noun: &str, plural: &str) -> String {
        let text = count(self.count(), noun);
        text.strip_suffix('s')
            .filter(|_| self.count() > 1)
            .map_or(text.clone(), |stem| format!("{stem}{plural}"))
    }

    pub fn spot(&self) -> Spot {
        let costliest = self.0.partition_point(|hit| hit.cost() == self.0[0].cost());
        let sites =
            self.0[..costliest].iter().step_by(costliest.div_ceil(CHOICES)).map(|it| it.site);
        let with_lines = sites.clone().filter_map(|site| Some((site, site.source.as_deref()?)));
        let site = on_commonest_line(with_lines.collect()).map_or(self.0[0].site, |(site, _)| site);
        Spot {
            choices: sites.map(|it| (it.function_index, it.address)).collect(),
            ..Spot::at(site)
        }
    }

    pub fn symptom(&self, rule: Rule, message: String, help: impl Into<String>) -> Symptom {
        Symptom {
            rule,
            count: self.count(),
            cost: self.0.iter().map(Hit::cost).fold(0, u64::saturating_add),
            message,
            help: help.into(),
            predicate: None,
            spot: self.spot(),
        }
    }
}

impl Spot {
    pub fn at(site: &Site) -> Self {
        let choices = vec![(site.function_index, site.address)];
        Self { address: site.address, source: site.source.clone(), choices }
    }
}

/// The first of those that have the commonest source.
pub(super) fn on_commonest_line<T, S: PartialEq>(mut sample: Vec<(T, S)>) -> Option<(T, S)> {
    let alike = |index: &usize| sample.iter().filter(|other| other.1 == sample[*index].1).count();
    let first = (0..sample.len()).min_by_key(|index| Reverse(alike(index)))?;
    Some(sample.swap_remove(first))
}

/// For each loop, the sum of `amount` over the loops directly inside it.
pub(super) fn inner_sums(loops: &[Loop], amount: impl Fn(&Loop) -> u64) -> Vec<u64> {
    let mut sums = vec![0; loops.len()];
    for inner in loops {
        // A callee's loop is no part of the counts of the loop that calls it.
        let is_own =
            |&parent: &usize| loops[parent].site.function_index == inner.site.function_index;
        if let Some(parent) = inner.parent.filter(is_own) {
            sums[parent] += amount(inner);
        }
    }
    sums
}
