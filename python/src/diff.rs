//! `diff`.

use isa_info::cli::frontend::{Diff, DiffReport};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{bad_baseline, ensure_complete, ensure_examined, warn_of_gaps};
use crate::record::Record;
use crate::request::request;
use crate::source::Source;

/// What changed between builds, the worst first; see the report's `regression`.
///
/// Each build is a baseline or any `source` of `kernels`, whose `options` apply. With more
/// than two, the first is compared with the last, and `sweep` follows kernels through all.
///
/// A changed kernel's `code` says how its machine code differs, for the worst hundred. With
/// `code=True` it does for every kernel, and more spills in loops are a regression.
///
/// Raises NothingToExamineError if a build has no machine code, and ReadError if any part is
/// unreadable; in its `partial`, the unread kernels show as added or removed.
#[pyfunction]
#[pyo3(signature = (old, new, *more, code=false, **options))]
pub fn diff<'py>(
    py: Python<'py>,
    old: Source,
    new: Source,
    more: Vec<Source>,
    code: bool,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let request = request("diff", options)?.code(code);
    let builds: Vec<_> = [old, new].iter().chain(&more).map(Source::inputs).collect();
    let diff = py.detach(|| Diff::read(&request, &builds)).map_err(bad_baseline)?;
    let record = DiffReport::of(&diff).to_record(py)?;
    let summaries: Vec<_> = diff.builds.iter().map(|build| &build.summary).collect();
    ensure_complete(&summaries, &record)?;
    for summary in summaries {
        ensure_examined(summary.nothing().filter(|why| diff.nothing().contains(why)), summary)?;
        warn_of_gaps(py, summary)?;
    }
    Ok(record)
}
