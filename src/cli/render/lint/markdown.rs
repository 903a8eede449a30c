//! A comment for a pull request.

use std::io::{self, Write};

use crate::cli::render::markdown::{code, code_in_cell, prose, row};
use crate::lint::{Group, LintReport, Outcome};
use crate::repository::Repository;
use crate::text::{count, join};

/// GitHub refuses a comment of more than 65,536 characters.
const COMMENT_BYTES: usize = 60_000;
const TABLE_HEAD: &str =
    "\n| level | rule | finding | where | help |\n| --- | --- | --- | --- | --- |\n";

/// Writes the verdict and a row for each group of findings: with `all` every one, or else as many
/// as fit in a comment.
pub fn write_markdown(out: &mut dyn Write, report: &LintReport, all: bool) -> io::Result<()> {
    let verdict = match report.outcome {
        Outcome::Passed => "passed",
        Outcome::Failed => "failed",
        Outcome::NothingChecked => "found nothing to check",
        Outcome::Unreadable => "could not read all of its input",
    };
    writeln!(out, "### isa-info lint {verdict}\n\n{}", prose(&report.headline))?;
    let recorded = report.recorded.iter().map(|update| format!("recorded {}", update.headline()));
    for line in recorded.chain(report.how_to_accept.map(Into::into)) {
        writeln!(out, "\n{}", prose(&line))?;
    }
    let errors = report.errors().map(|error| format!("\n**error**: {}\n", code(&error)));
    let warnings = report.warnings.iter().map(|text| format!("\n**warning**: {}\n", code(text)));
    let (groups, repository) = (report.groups(), Repository::here());
    let rows = groups.iter().enumerate().map(|(number, group)| {
        format!(
            "{}{}\n",
            if number == 0 { TABLE_HEAD } else { "" },
            row(cells(group, all, &repository))
        )
    });
    let mut parts = errors.chain(warnings).chain(rows);
    let mut written = 0;
    while let Some(part) = parts.next() {
        written += part.len();
        if written > COMMENT_BYTES && !all {
            let rest = count(1 + parts.count(), "more item");
            return writeln!(out, "\n{rest} did not fit; `--all` lists everything.");
        }
        out.write_all(part.as_bytes())?;
    }
    Ok(())
}

fn cells(group: &Group<'_>, all: bool, repository: &Repository) -> [String; 5] {
    let (level, rule) = (group.worst().level, group.worst().rule);
    let cell = |text: &str| prose(text).replace('|', "\\|");
    let mut finding = vec![match group.subject() {
        Some(subject) => format!("{} {}", code_in_cell(&subject), group.predicate()),
        None => cell(&group.heading()),
    }];
    finding.extend(group.details(all).iter().map(|line| cell(line.trim_start())));
    let source = group.source(repository).map(|line| line.to_string());
    let places =
        join(source.into_iter().chain(group.places(all)).map(|it| code_in_cell(&it)), "<br>");
    [
        format!("**{level}**"),
        format!("`{rule}`"),
        join(finding, "<br>"),
        places,
        join(group.helps().iter().map(|help| cell(help)), "<br>"),
    ]
}
