//! The page's settings, and how its parts come together.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

use super::overview::{Overview, Tallies};
use super::table::{Kernels, Table};
use super::{changes, findings, gaps};
use crate::lint::LintReport;
use crate::scan::Inventory;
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

/// A report on the kernels of a scan. The same input always gives the same bytes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Page<'a> {
    title: &'a str,
    remark: &'a str,
    inventory: &'a Inventory,
    findings: Option<&'a LintReport>,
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
        Self { title, remark: "", inventory, findings: None }
    }

    /// A line under the heading, such as the filters that the scan had.
    pub fn remark(self, remark: &'a str) -> Self {
        Self { remark, ..self }
    }

    /// Adds what [`crate::lint::Linter::check_inventory`] found, and what changed since its baseline.
    pub fn findings(self, report: &'a LintReport) -> Self {
        Self { findings: Some(report), ..self }
    }

    /// Writes the page. Findings about another inventory are an error.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let page = self.content()?;
        // It depends on every text in the page, so that no text can know it.
        let nonce = BuildHasherDefault::<DefaultHasher>::default().hash_one(&page);
        Html { page, nonce: format!("{nonce:016x}") }.write_into(out)
    }

    fn content(&self) -> io::Result<Content> {
        let Inventory { objects, summary, request } = self.inventory;
        let listed: usize = objects.iter().map(|object| object.code.kernels.len()).sum();
        let is_about_these = |report: &LintReport| {
            report.summary.inputs == summary.inputs && report.kernels_checked == listed as u64
        };
        if !self.findings.is_none_or(is_about_these) {
            return Err(io::Error::other("the findings are about other kernels than the page"));
        }
        let (mut kernels, mut tallies) = (Kernels::default(), Tallies::default());
        let mut by_row = findings::ByRow::new(self.findings.map_or(&[], |all| &all.findings));
        for (row, record) in self.inventory.kernels().enumerate() {
            tallies.add(&record);
            by_row.add(row, &record);
            kernels.add(record);
        }
        let baseline = self.findings.and_then(|report| report.baseline.as_ref());
        let changes =
            baseline.map(|held| changes::since(&held.path, &held.comparison, &mut kernels.names));
        let (changes, list) = changes.unzip();
        let table = kernels.into_table(request.reading.threads());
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
