//! `lint`.

use std::io::ErrorKind;
use std::path::PathBuf;

use isa_info::lint::{Level, LintError, Linter, Outcome, Rule};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{
    bad_baseline, bad_name, bad_value, cannot_open, ensure_complete, ensure_examined,
    nothing_to_examine,
};
use crate::record::Record;
use crate::request::request;
use crate::source::Source;
use crate::values::{Count, Release, Texts};

/// Checks a build against rules, budgets and a baseline; see the report's `passed`.
///
/// `require_target` names the GPUs on which every bundle must load, and `rocm` the oldest
/// release. `deny`, `warn` and `allow` take rules, "all" or "warnings"; a rule that is named
/// wins over a group. `source` and `options` are those of `kernels`.
///
/// `code=True` turns on the rules that read machine code; naming one turns it on alone.
///
/// `accept=True` records the build in the baseline in place of failing on it. By default, the
/// variable ISA_INFO_ACCEPT=1 does.
///
/// Raises NothingToExamineError if there is no kernel to check, unless `allow_empty`, or if the
/// baseline has none of them. Raises ReadError, with the report on the rest in its `partial`, if
/// any part is unreadable.
#[pyfunction]
#[pyo3(signature = (
    source, *, code=false, require_target=None, rocm=None, min_waves=None, baseline=None,
    deny=None, warn=None, allow=None, allow_empty=false, accept=None, **options,
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn lint<'py>(
    py: Python<'py>,
    source: Source,
    code: bool,
    require_target: Option<Texts>,
    rocm: Option<Release>,
    min_waves: Option<Count>,
    baseline: Option<PathBuf>,
    deny: Option<Texts>,
    warn: Option<Texts>,
    allow: Option<Texts>,
    allow_empty: bool,
    accept: Option<bool>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let request = request("lint", options)?;
    let mut linter = Linter::new()
        .require_targets(require_target.unwrap_or_default().0)
        .code(code)
        .rocm(rocm.map(|Release(it)| it))
        .min_waves(min_waves.map(|Count(n)| n));
    if let Some(path) = baseline {
        linter = linter.baseline(path);
    }
    let levels = [(allow, None), (warn, Some(Level::Warning)), (deny, Some(Level::Error))];
    let linter = with_levels(linter, levels)?.allow_empty(allow_empty);
    let linter = match accept {
        Some(accepts) => linter.accept(accepts),
        None => linter.accept_by_environment().map_err(bad_value)?,
    };

    let report = py.detach(|| linter.check(&request, source.inputs())).map_err(|e| match e {
        LintError::Baseline(error) => bad_baseline(error),
        LintError::Target(error) => bad_name(error),
        LintError::NoBaseline { ref path } => {
            cannot_open(&e, path.display(), &ErrorKind::NotFound.into())
        }
        other => bad_value(other),
    })?;
    let record = report.to_record(py)?;
    ensure_complete(&[&report.summary], &record)?;
    let nothing = report.summary.nothing().filter(|_| report.outcome == Outcome::NothingChecked);
    let examined = match report.nothing_checked.as_ref().zip(report.how_to_accept) {
        Some((unrelated, how)) if nothing.is_none() => {
            Err(nothing_to_examine(format!("{unrelated}; {how}")))
        }
        _ => ensure_examined(nothing, &report.summary),
    };
    if let Err(error) = examined {
        error.value(py).setattr("partial", record)?;
        return Err(error);
    }
    Ok(record)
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
