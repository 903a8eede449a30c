//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::code_object::demangle;
use crate::lint::{Finding, LintReport, Outcome, Rule};
use crate::text::printable;

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    tool: Value,
    invocations: [Value; 1],
    #[serde(serialize_with = "results")]
    results: &'a [Finding],
}

/// Writes one run with every rule and one result for each finding.
pub fn write_sarif(out: &mut dyn Write, report: &LintReport) -> io::Result<()> {
    let notification = |level, text: &str| json!({ "level": level, "message": message(text) });
    let errors = report.errors().map(|error| notification("error", &error));
    let warnings = report.warnings.iter().map(|warning| notification("warning", warning));
    let run = Run {
        tool: json!({ "driver": {
            "name": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Rule::ALL.iter().copied().map(descriptor).collect::<Vec<_>>(),
        }}),
        invocations: [json!({
            "executionSuccessful": matches!(report.outcome, Outcome::Passed | Outcome::Failed),
            "toolExecutionNotifications": errors.chain(warnings).collect::<Vec<_>>(),
        })],
        results: &report.findings,
    };
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    serde_json::to_writer_pretty(&mut *out, &Log { schema, version: "2.1.0", runs: [run] })?;
    writeln!(out)
}

fn descriptor(rule: Rule) -> Value {
    json!({
        "id": rule,
        "shortDescription": { "text": rule.summary() },
        "fullDescription": { "text": rule.summary() },
        "help": { "text": rule.page(), "markdown": rule.page() },
        "defaultConfiguration": match rule.default_level() {
            Some(level) => json!({ "level": level }),
            None => json!({ "enabled": false }),
        },
    })
}

/// In SARIF's plain text, brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = printable(text).replace('[', "\\[").replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn results<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(result))
}

fn result(finding: &Finding) -> Value {
    let target = finding.target.map_or(String::new(), |target| target.to_string());
    let mut location = json!({});
    let mut subject = String::new();
    if let Some(place) = &finding.place {
        // A binary has no lines, but code scanning shows no result without one.
        location["physicalLocation"] = json!({ "artifactLocation": { "uri": uri(&place.file) }, "region": { "startLine": 1 } });
    }
    if let Some(kernel) = &finding.kernel {
        let name = demangle(kernel);
        subject = format!("{} on {target}: ", name.name());
        location["logicalLocations"] = json!([{
            "kind": "function",
            "fullyQualifiedName": name.name(),
            "decoratedName": kernel,
        }]);
    }
    let identity = [&target, finding.kernel.as_deref().unwrap_or_default()];
    json!({
        "ruleId": finding.rule,
        "ruleIndex": Rule::ALL.iter().position(|&rule| rule == finding.rule),
        "level": finding.level,
        "message": message(&format!("{subject}{}. Help: {}", finding.message, finding.help)),
        "locations": [location],
        "partialFingerprints": { "targetAndKernel/v1": identity.join("/") },
        "properties": { "target": finding.target },
    })
}

/// A relative reference for a relative path, and a `file:` URI for an absolute one.
fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    const ESCAPED_BUT_DRIVE: &AsciiSet = &ESCAPED.remove(b':');
    let (scheme, escaped) =
        if Path::new(path).is_absolute() { ("file:///", ESCAPED_BUT_DRIVE) } else { ("", ESCAPED) };
    let path = path.replace(MAIN_SEPARATOR, "/");
    format!(
        "{scheme}{}",
        utf8_percent_encode(path.trim_start_matches("./").trim_start_matches('/'), escaped)
    )
}
