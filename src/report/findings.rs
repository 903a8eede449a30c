//! Lint findings, by rule for the overview and by kernel for the table.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::gaps::portable;
use super::pool::Pool;
use crate::isa::Target;
use crate::lint::{Finding, Group, Level, LintReport, Rule};
use crate::scan::{KernelRecord, Place};
use crate::text::{count, printable};

/// A rule's list has this many kernels or templates; the table has them all.
const LISTED_GROUPS: usize = 100;

#[derive(Hash)]
pub(super) struct Section {
    pub summary: String,
    pub warnings: Vec<String>,
    pub errors: u64,
    pub total: u64,
    pub rules: Vec<RuleList>,
}

#[derive(Hash)]
pub(super) struct RuleList {
    pub rule: Rule,
    pub level: Level,
    pub findings: String,
    pub is_about_kernels: bool,
    pub items: Vec<Item>,
    pub unlisted: usize,
}

#[derive(Hash)]
pub(super) struct Item {
    pub heading: String,
    pub place: Option<String>,
    pub details: String,
    pub help: String,
}

impl Section {
    pub fn of(report: &LintReport) -> Self {
        let list = |groups: &[Group<'_>]| {
            let &Finding { rule, level, .. } = groups[0].worst();
            let (kernels, files): (Vec<_>, Vec<_>) =
                groups.iter().partition(|group| group.worst().kernel.is_some());
            let item = |group: &&Group<'_>| Item {
                heading: portable(
                    &group.heading(),
                    group.worst().place.as_ref().map_or("", |at| &at.file),
                ),
                place: group.place(),
                details: group.details(false).join("\n"),
                help: group.help(),
            };
            let findings = report.findings.iter().filter(|finding| finding.rule == rule);
            RuleList {
                rule,
                level,
                findings: count(findings.count(), "finding"),
                is_about_kernels: !kernels.is_empty(),
                items: files.iter().chain(kernels.iter().take(LISTED_GROUPS)).map(item).collect(),
                unlisted: kernels.len().saturating_sub(LISTED_GROUPS),
            }
        };
        let groups = report.groups();
        Self {
            summary: printable(&report.headline).into(),
            warnings: report.warnings.iter().map(|warning| printable(warning).into()).collect(),
            errors: report.count(Level::Error) as u64,
            total: report.findings.len() as u64,
            rules: groups.chunk_by(|a, b| a.worst().rule == b.worst().rule).map(list).collect(),
        }
    }
}

/// The findings of each row.
#[derive(Default, Serialize)]
pub(super) struct ByRow<'a> {
    #[serde(skip)]
    by_kernel: HashMap<(Place, Target, Arc<str>), Vec<&'a Finding>>,
    texts: Pool<String>,
    /// The level, the rule, and the numbers of the message and the help.
    distinct: Pool<(Level, &'static str, usize, usize)>,
    /// A row's number and one of `distinct`.
    pairs: Vec<(usize, usize)>,
}

impl<'a> ByRow<'a> {
    pub fn new(findings: &'a [Finding]) -> Self {
        let mut this = Self::default();
        for finding in findings {
            let Finding { place: Some(place), target: Some(target), kernel: Some(name), .. } =
                finding
            else {
                continue;
            };
            let key = (place.clone(), *target, Arc::clone(name));
            this.by_kernel.entry(key).or_default().push(finding);
        }
        this
    }

    pub fn add(&mut self, row: usize, record: &KernelRecord) {
        let key = (record.place.clone(), record.compiled_for(), Arc::clone(&record.name));
        for finding in
            self.by_kernel.get(&key).into_iter().flatten().filter(|it| it.holds_for(record))
        {
            let [message, help] = [&finding.message, &finding.help]
                .map(|text| self.texts.add(printable(text).into()));
            let number = self.distinct.add((finding.level, finding.rule.name(), message, help));
            self.pairs.push((row, number));
        }
    }
}
