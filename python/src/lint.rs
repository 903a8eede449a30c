//! `lint`.

use std::path::PathBuf;

use isa_info::lint::{Config, ConfigError, Level, LintError, Linter, Outcome, Rule};
use isa_info::render::lint::LintOutput;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use schemars::JsonSchema;
use serde::Serialize;

use crate::errors::{self, bad_name, bad_value, ensure_complete};
use crate::reading::Reading;
use crate::record::Record;
use crate::source::Source;
use crate::values::{Count, Release, Texts};

/// What `lint` found.
#[derive(Serialize, JsonSchema)]
pub struct LintReport<'a> {
    /// Whether all of the input was read and no finding is an error.
    passed: bool,
    /// What was checked and how it went, in one line.
    summary: String,
    #[serde(flatten)]
    output: LintOutput<'a>,
}

/// Checks a build against rules, budgets and a baseline; see the report's `passed`.
///
/// `require_target` names the GPUs on which every bundle must load, and `rocm` the oldest
/// release. `deny`, `warn` and `allow` take rules, "all" or "warnings"; a rule that is named
/// wins over a group. The config is `config`, or else the nearest isa-info.toml from the
/// current folder upwards, unless `no_config`. `source` and `options` are those of `kernels`.
///
/// Raises NothingToExamineError if there is no kernel to check, unless `allow_empty`, and
/// ReadError, with the report on the rest in its `partial`, if any part is unreadable.
#[pyfunction]
#[pyo3(signature = (
    source, *, require_target=None, rocm=None, min_waves=None, baseline=None, config=None,
    no_config=false, deny=None, warn=None, allow=None, allow_empty=false, **options,
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn lint<'py>(
    py: Python<'py>,
    source: Source,
    require_target: Option<Texts>,
    rocm: Option<Release>,
    min_waves: Option<Count>,
    baseline: Option<PathBuf>,
    config: Option<PathBuf>,
    no_config: bool,
    deny: Option<Texts>,
    warn: Option<Texts>,
    allow: Option<Texts>,
    allow_empty: bool,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let Reading { targets, patterns, launch, scanner } = Reading::of("lint", options)?;
    let mut linter = Linter::new(read_config(config, no_config)?).launch(launch);
    linter = targets.into_iter().fold(linter, Linter::target);
    linter = patterns.into_iter().fold(linter, Linter::kernel);
    linter = require_target.unwrap_or_default().0.into_iter().fold(linter, Linter::require_target);
    linter = rocm.map(|Release(rocm)| rocm).into_iter().fold(linter, Linter::rocm);
    linter = min_waves.map(|Count(waves)| waves).into_iter().fold(linter, Linter::min_waves);
    linter = baseline.into_iter().fold(linter, Linter::baseline);
    let levels = [(allow, None), (warn, Some(Level::Warning)), (deny, Some(Level::Error))];
    linter = with_levels(linter, levels)?;
    linter = if allow_empty { linter.allow_empty() } else { linter };

    let report = py.detach(|| linter.check(&scanner, source.inputs())).map_err(|e| match e {
        LintError::Baseline(error) => errors::bad_baseline(error),
        LintError::Target(error) => bad_name(error),
        other => bad_value(other),
    })?;
    let (passed, summary) = (report.outcome == Outcome::Passed, report.summary_text());
    let record = LintReport { passed, summary, output: LintOutput::of(&report) }.to_record(py)?;
    ensure_complete(&[&report.summary], &record)?;
    if report.outcome == Outcome::NothingChecked {
        let reason = report.nothing_checked.map(errors::nothing_to_examine);
        let error = reason.unwrap_or_else(|| errors::no_kernels(&source.name(), &report.summary));
        error.value(py).setattr("partial", record)?;
        return Err(error);
    }
    Ok(record)
}

fn read_config(path: Option<PathBuf>, no_config: bool) -> PyResult<Config> {
    match (path, no_config) {
        (Some(_), true) => Err(bad_value("config and no_config exclude each other")),
        (None, true) => Ok(Config::default()),
        (path, false) => Config::locate(path.as_deref()).map_err(|error| match &error {
            ConfigError::Unreadable { path, cause } => {
                errors::cannot_open(&error, path.display(), cause)
            }
            _ => errors::bad_config(error),
        }),
    }
}

/// Keywords have no order, so groups come first and single rules override them.
fn with_levels(linter: Linter, levels: [(Option<Texts>, Option<Level>); 3]) -> PyResult<Linter> {
    let mut named: Vec<_> = (levels.iter())
        .flat_map(|(lists, level)| {
            let lists = lists.iter().flat_map(|Texts(lists)| lists);
            lists.flat_map(|list| list.split(',')).map(move |name| (name, *level))
        })
        .collect();
    named.sort_by_key(|(name, _)| name.parse::<Rule>().is_ok());
    let set = |linter: Linter, (name, level)| linter.level_by_name(name, level);
    named.into_iter().try_fold(linter, set).map_err(bad_name)
}
