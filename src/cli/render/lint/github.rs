//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use crate::lint::{HOW_TO_ACCEPT, LintReport, Outcome};
use crate::render::relative_to_work;
use crate::repository::Repository;
use crate::text::{join, printable};

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Writes one annotation for each group of findings. Errors come first, as GitHub shows only a few.
pub fn write_github(out: &mut dyn Write, report: &LintReport) -> io::Result<()> {
    for mut error in report.errors() {
        if report.outcome == Outcome::NothingChecked {
            error.extend(report.how_to_accept.iter().flat_map(|line| ["; ", line]));
        }
        writeln!(out, "::error title=isa-info::{}", data(&error))?;
    }
    let repository = Repository::here();
    for group in report.groups() {
        let worst = group.worst();
        let binary = worst.place.as_ref().map(|place| relative_to_work(&place.file));
        let file = match group.source(&repository) {
            Some(source) => Some(format!("file={},line={},", property(&source.file), source.line)),
            None => binary.map(|file| format!("file={},", property(&file))),
        };
        let mut lines = vec![group.heading()];
        lines.extend(group.details(false));
        lines.extend(group.places(false).map(|place| format!("in {place}")));
        lines.extend(group.helps().iter().map(|help| format!("help: {help}")));
        lines.extend(group.is_acceptable().then(|| HOW_TO_ACCEPT.into()));
        let text = join(lines.iter().map(|line| data(line)), "%0A");
        let (level, rule) = (worst.level, worst.rule);
        writeln!(out, "::{level} {}title=isa-info {rule}::{text}", file.unwrap_or_default())?;
    }
    for warning in &report.warnings {
        writeln!(out, "::warning title=isa-info::{}", data(warning))?;
    }
    Ok(())
}
