//! SARIF 2.1.0, for code scanning.

use std::borrow::Cow;
use std::env;
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use foldhash::HashMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::code_object::{SourceLine, demangle, stable_name};
use crate::diff::without_version;
use crate::lint::{Finding, LintReport, Outcome, Rule};
use crate::repository::Repository;
use crate::scan::Place;
use crate::text::{count, printable};

/// GitHub rejects a run with more.
const MOST_RESULTS: usize = 25_000;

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

/// Writes one run with every rule and one result for each finding: at most 25,000, errors first.
pub fn write_sarif(out: &mut dyn Write, report: &LintReport) -> io::Result<()> {
    let notification = |level, text: &str| json!({ "level": level, "message": message(text) });
    let errors = report.errors().map(|error| notification("error", &error));
    let warnings = report.warnings.iter().map(|warning| notification("warning", warning));
    let (results, left_out) = report.findings.split_at(report.findings.len().min(MOST_RESULTS));
    let cut =
        format!("{} left out, as code scanning takes no more", count(left_out.len(), "finding"));
    let cut = (!left_out.is_empty()).then(|| notification("warning", &cut));
    let notes = [report.headline.as_str()].into_iter().chain(report.how_to_accept);
    let notes = notes.map(|note| notification("note", note));
    let run = Run {
        tool: json!({ "driver": {
            "name": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Rule::ALL.iter().copied().map(descriptor).collect::<Vec<_>>(),
        }}),
        invocations: [json!({
            "executionSuccessful": matches!(report.outcome, Outcome::Passed | Outcome::Failed),
            "toolExecutionNotifications": errors.chain(warnings).chain(cut).chain(notes).collect::<Vec<_>>(),
        })],
        results,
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
    let (mut occurrences, repository) = (HashMap::<u32, usize>::default(), Repository::here());
    serializer.collect_seq(findings.iter().map(|finding| {
        let identity = identity(finding);
        let occurrence = occurrences.entry(identity).and_modify(|seen| *seen += 1).or_insert(1);
        result(finding, format!("{identity:08x}:{occurrence}"), &repository)
    }))
}

/// What stays the same while figures, folders and versions change, so that an alert does too.
fn identity(finding: &Finding) -> u32 {
    let subject = match (&finding.kernel, &finding.place) {
        (Some(kernel), _) => stable_name(kernel).into_owned(),
        (None, Some(Place { file, .. })) => {
            without_version(file.rsplit(['/', '\\']).next().unwrap_or(file))
        }
        (None, None) => String::new(),
    };
    let target = finding.target.map_or(String::new(), |target| target.to_string());
    let mut crc = flate2::Crc::new();
    crc.update(format!("{}/{target}/{subject}", finding.rule).as_bytes());
    crc.sum()
}

/// A binary has no lines, but code scanning shows no result without one.
fn physical_location(place: &Place) -> Value {
    json!({ "artifactLocation": { "uri": uri(&relative_to_work(&place.file)) }, "region": { "startLine": 1 } })
}

fn source_location(frame: &SourceLine, repository: &Repository) -> Value {
    let SourceLine { file, line } = repository.shown(frame);
    json!({ "artifactLocation": { "uri": uri(&file) }, "region": { "startLine": line } })
}

fn result(finding: &Finding, fingerprint: String, repository: &Repository) -> Value {
    let target = finding.target.map_or(String::new(), |target| target.to_string());
    let mut location = json!({});
    let mut subject = String::new();
    let frames = finding.source.as_deref().unwrap_or_default();
    let own_frame = repository.own_frame(frames);
    if let Some(frame) = own_frame {
        location["physicalLocation"] = source_location(frame, repository);
    } else if let Some(place) = &finding.place {
        location["physicalLocation"] = physical_location(place);
    }
    if let Some(kernel) = &finding.kernel {
        let name = demangle(kernel);
        subject = format!("{} {} on {target}: ", name.name(), finding.wording.predicate);
        location["logicalLocations"] = json!([{
            "kind": "function",
            "fullyQualifiedName": name.name(),
            "decoratedName": kernel,
        }]);
    }
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": Rule::ALL.iter().position(|&rule| rule == finding.rule),
        "level": finding.level,
        "message": message(&format!("{subject}{}. Help: {}", finding.message, finding.help)),
        "locations": [location],
        // The only one by which GitHub tells alerts apart.
        "partialFingerprints": { "primaryLocationLineHash": fingerprint },
        "properties": { "target": finding.target },
    });
    if let Some(address) = finding.address {
        result["properties"]["address"] = address.into();
    }
    let outer = frames.iter().skip_while(|&frame| Some(frame) != own_frame).skip(1);
    let outer = outer.map(|frame| (source_location(frame, repository), "inlined here".into()));
    let (lead, told) = if own_frame.is_some() { ("built into", 0) } else { ("also in", 1) };
    let binaries = finding.places.iter().skip(told);
    let binaries = binaries.map(|place| (physical_location(place), format!("{lead} {place}")));
    let related = |(id, (location, text)): (usize, (Value, String))| json!({ "id": id, "physicalLocation": location, "message": message(&text) });
    let related: Vec<_> = (1..).zip(outer.chain(binaries)).map(related).collect();
    if !related.is_empty() {
        result["relatedLocations"] = related.into();
    }
    result
}

/// `path` from the current folder, if it is an absolute one below that, as CMake gives them.
pub(crate) fn relative_to_work(path: &str) -> Cow<'_, str> {
    let folder = Path::new(path).is_absolute().then(env::current_dir).and_then(Result::ok);
    let below = folder.and_then(|folder| Path::new(path).strip_prefix(folder).ok());
    below.filter(|rest| rest.file_name().is_some()).map_or(path.into(), Path::to_string_lossy)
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
