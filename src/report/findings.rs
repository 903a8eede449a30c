//! Lint findings, by rule for the overview and by kernel for the table.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Serialize;

use super::gaps::portable;
use super::pool::Pool;
use crate::code_object::{SourceLine, stable_name};
use crate::isa::Target;
use crate::lint::{Finding, Group, Level, LintReport, Rule, copy_of};
use crate::repository::Repository;
use crate::scan::{KernelRecord, Place};
use crate::text::{count, printable};

/// A rule's list has this many kernels or templates; the table has them all.
const LISTED_GROUPS: usize = 100;

#[derive(Hash)]
pub(super) struct Section {
    pub summary: String,
    pub how_to_accept: Option<&'static str>,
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
        let repository = Repository::here();
        let list = |groups: &[Group<'_>]| {
            let &Finding { rule, level, .. } = groups[0].worst();
            let (kernels, files): (Vec<_>, Vec<_>) =
                groups.iter().partition(|group| group.worst().kernel.is_some());
            let item = |group: &&Group<'_>| Item {
                heading: portable(
                    &group.heading(),
                    group.worst().place.as_ref().map_or("", |at| &at.file),
                ),
                place: match (group.source(&repository), group.places(false)) {
                    (Some(line), Some(places)) => {
                        Some(format!("{}, in {places}", source_text(&line)))
                    }
                    (_, places) => places,
                },
                details: group.details(false).join("\n"),
                help: group.helps().join("; "),
            };
            RuleList {
                rule,
                level,
                findings: count(groups.len(), "finding"),
                is_about_kernels: !kernels.is_empty(),
                items: files.iter().chain(kernels.iter().take(LISTED_GROUPS)).map(item).collect(),
                unlisted: kernels.len().saturating_sub(LISTED_GROUPS),
            }
        };
        let groups = report.groups();
        let warnings =
            report.nothing_checked.iter().map(ToString::to_string).chain(report.warnings.clone());
        Self {
            summary: printable(&report.headline).into(),
            how_to_accept: report.how_to_accept,
            warnings: warnings.map(|warning| printable(&warning).into()).collect(),
            errors: groups.iter().filter(|group| group.worst().level == Level::Error).count()
                as u64,
            total: groups.len() as u64,
            rules: groups.chunk_by(|a, b| a.worst().rule == b.worst().rule).map(list).collect(),
        }
    }
}

/// The page is passed on, so a path outside the repository is cut to its file's name.
fn source_text(line: &SourceLine) -> String {
    let is_absolute = line.file.starts_with(['/', '\\']) || line.file.contains(':');
    let name = line.file.rsplit(['/', '\\']).next().filter(|_| is_absolute);
    printable(&format!("{}:{}", name.unwrap_or(&line.file), line.line)).into()
}

/// The findings about one name, for each target and copy.
type ByCopy<'a> = HashMap<(Target, (Place, u64)), Vec<&'a Finding>>;

/// The findings of each row.
#[derive(Default, Serialize)]
pub(super) struct ByRow<'a> {
    #[serde(skip)]
    by_kernel: HashMap<Cow<'a, str>, ByCopy<'a>>,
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
            let Finding { target: Some(target), kernel: Some(name), .. } = finding else {
                continue;
            };
            let of_name = this.by_kernel.entry(stable_name(name)).or_default();
            for copy in finding.copies() {
                let of_copy = of_name.entry((*target, copy.clone())).or_default();
                if !of_copy.last().is_some_and(|last| std::ptr::eq(*last, finding)) {
                    of_copy.push(finding);
                }
            }
        }
        this
    }

    pub fn add(&mut self, row: usize, record: &KernelRecord) {
        let Some(of_name) = self.by_kernel.get(&*stable_name(&record.name)) else { return };
        for finding in of_name.get(&(record.compiled_for(), copy_of(record))).into_iter().flatten()
        {
            let [message, help] = [&finding.message, &finding.help]
                .map(|text| self.texts.add(printable(text).into()));
            let number = self.distinct.add((finding.level, finding.rule.name(), message, help));
            self.pairs.push((row, number));
        }
    }
}
