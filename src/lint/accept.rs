//! The command that accepts a build's changes, for the front ends to show.

use super::LintReport;
use crate::text::join;

/// `None` unless recording the baseline again would remove a finding.
pub(crate) fn accept_command(report: &LintReport) -> Option<String> {
    let baseline = shell_word(&report.outdated_baseline()?.to_string_lossy());
    let inputs = report.summary.inputs.iter().map(|input| match &**input {
        crate::scan::STDIN_NAME => "-".into(),
        path => shell_word(path),
    });
    let compile = if report.summary.compiled_by.is_some() { " --compile" } else { "" };
    Some(format!("isa-info baseline {}{compile} -o {baseline}", join(inputs, " ")))
}

/// A path as one word of a shell command.
fn shell_word(path: &str) -> String {
    let start = if path.starts_with('-') { "./" } else { "" };
    if path.chars().all(|c| c.is_alphanumeric() || "+,-./:=@_".contains(c)) {
        format!("{start}{path}")
    } else if cfg!(windows) {
        format!("\"{start}{path}\"")
    } else {
        format!("'{start}{}'", path.replace('\'', r"'\''"))
    }
}
