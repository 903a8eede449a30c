//! The page's settings, and how its parts come together.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::num::NonZero;

use askama::Template;
use serde::Serialize;

use super::overview::{Overview, Tallies};
use super::table::{Kernels, Table};
use super::{changes, findings, gaps};
use crate::code_object::Kernel;
use crate::diff::Snapshot;
use crate::isa::TargetId;
use crate::lint::Report;
use crate::scan::{Inventory, LaunchOptions};
use crate::text::{count, printable, thousands};

const STYLE: &str = include_str!("../../templates/report/style.css");
const SCRIPT: &str = concat!(
    include_str!("../../templates/report/data.js"),
    include_str!("../../templates/report/dom.js"),
    include_str!("../../templates/report/chart.js"),
    include_str!("../../templates/report/kernel.js"),
    include_str!("../../templates/report/grid.js"),
    include_str!("../../templates/report/query.js"),
    include_str!("../../templates/report/changes.js"),
    include_str!("../../templates/report/main.js"),
);

type Launch<'a> = dyn Fn(Option<TargetId>, &Kernel) -> LaunchOptions + 'a;

/// A report on the kernels of a scan. The same input always gives the same bytes.
#[must_use]
pub struct Page<'a> {
    title: &'a str,
    remark: &'a str,
    inventory: &'a Inventory,
    launch: &'a Launch<'a>,
    findings: Option<&'a Report>,
    baseline: Option<(&'a str, &'a Snapshot)>,
    jobs: NonZero<usize>,
}

#[derive(Hash)]
struct Content {
    title: String,
    remark: String,
    overview: Overview,
    problems: Vec<String>,
    notes: Vec<String>,
    findings: Option<findings::Section>,
    changes: Option<changes::Section>,
    /// [`Data`] as JSON.
    data: String,
}

#[derive(Serialize)]
struct Data<'a> {
    table: Table,
    findings: findings::ByRow<'a>,
    changes: changes::List,
}

#[derive(Template)]
#[template(path = "report/page.html", whitespace = "minimize")]
struct Html {
    page: Content,
    /// Marks the one script and the one style sheet that the browser may use.
    nonce: String,
}

impl<'a> Page<'a> {
    /// A page about `inventory` under the heading `title`, which may be any text.
    pub fn new(title: &'a str, inventory: &'a Inventory) -> Self {
        Self {
            title,
            remark: "",
            inventory,
            launch: &|_, _| LaunchOptions::default(),
            findings: None,
            baseline: None,
            jobs: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
        }
    }

    /// A line under the heading, such as the filters that the scan had.
    pub fn remark(self, remark: &'a str) -> Self {
        Self { remark, ..self }
    }

    /// The launch of each kernel on each target. Give the linter and the baseline the same.
    pub fn launch(self, launch: &'a impl Fn(Option<TargetId>, &Kernel) -> LaunchOptions) -> Self {
        Self { launch, ..self }
    }

    /// Adds what [`crate::lint::Linter::check_inventory`] found.
    pub fn findings(self, report: &'a Report) -> Self {
        Self { findings: Some(report), ..self }
    }

    /// Adds what changed since `snapshot`, which the page calls `name`.
    pub fn baseline(self, name: &'a str, snapshot: &'a Snapshot) -> Self {
        Self { baseline: Some((name, snapshot)), ..self }
    }

    /// The most threads to use, in place of one for each core.
    pub fn jobs(self, jobs: NonZero<usize>) -> Self {
        Self { jobs, ..self }
    }

    /// Writes the page.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let page = self.content()?;
        // It depends on every text in the page, so that no text can know it.
        let nonce = BuildHasherDefault::<DefaultHasher>::default().hash_one(&page);
        Html { page, nonce: format!("{nonce:016x}") }.write_into(out)
    }

    fn content(&self) -> io::Result<Content> {
        let Inventory { objects, summary } = self.inventory;
        let (mut kernels, mut tallies) = (Kernels::default(), Tallies::default());
        let mut by_row = findings::ByRow::new(self.findings.map_or(&[], |all| &all.findings));
        let records = objects.iter().flat_map(|object| {
            object.records_with(|kernel| (self.launch)(object.code.target, kernel))
        });
        for (row, (_, record)) in records.enumerate() {
            tallies.add(&record);
            by_row.add(row, &record);
            kernels.add(record);
        }
        let changes = self.baseline.map(|baseline| {
            let mut new = Snapshot::default();
            objects.iter().for_each(|object| new.append(Snapshot::of_object(object, self.launch)));
            changes::between(baseline, &new, &mut kernels.names)
        });
        let (changes, list) = changes.unzip();
        let table = kernels.into_table(self.jobs);
        let data = Data { table, findings: by_row, changes: list.unwrap_or_default() };
        Ok(Content {
            title: printable(self.title).into(),
            remark: printable(self.remark).into(),
            overview: tallies.overview(),
            problems: gaps::problems(summary),
            notes: gaps::notes(summary),
            findings: self.findings.map(findings::Section::of),
            changes,
            // JSON has this sign only inside strings, where it could end the element.
            data: serde_json::to_string(&data)?.replace('<', "\\u003c"),
        })
    }
}

/// For the template, which passes its arguments by reference.
fn number(value: &u64) -> String {
    thousands(*value)
}

/// The same for [`count`].
fn counted(value: &u64, noun: &str) -> String {
    count(*value, noun)
}
