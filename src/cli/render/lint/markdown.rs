//! A comment for a pull request.

use std::io::{self, Write};

use crate::cli::render::markdown::code;
use crate::lint::{LintReport, Outcome};
use crate::text::count;

/// GitHub refuses a comment of more than 65,536 characters.
const COMMENT_BYTES: usize = 60_000;

/// Writes the verdict and the groups of findings: with `all` every one, or else as many as fit
/// in a comment.
pub fn write_markdown(out: &mut dyn Write, report: &LintReport, all: bool) -> io::Result<()> {
    let verdict = match report.outcome {
        Outcome::Passed => "passed",
        Outcome::Failed => "failed",
        Outcome::NothingChecked => "found nothing to check",
        Outcome::Unreadable => "could not read all of its input",
    };
    writeln!(out, "### isa-info lint {verdict}\n\n{}", code(&report.headline))?;
    let errors = report.errors().map(|error| format!("\n**error**: {}\n", code(&error)));
    let warnings = report.warnings.iter().map(|text| format!("\n**warning**: {}\n", code(text)));
    let groups = report.groups();
    let findings = groups.iter().map(|group| {
        let (level, rule) = (group.worst().level, group.worst().rule);
        let place = group.place().map_or(String::new(), |place| format!(" in {}", code(&place)));
        let mut lines = vec![group.heading()];
        lines.extend(group.details(all));
        lines.push(format!("help: {}", group.help()));
        // An indented block has no closing fence that a name could imitate.
        format!("\n**{level}** `{rule}`{place}\n\n    {}\n", lines.join("\n    "))
    });
    let mut parts = errors.chain(warnings).chain(findings);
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
