//! `diff`.

use isa_info::diff::{BaselineError, Snapshot, compare, sweep};
use isa_info::render::diff::Report;
use isa_info::scan::Summary;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{bad_baseline, ensure_complete, no_kernels, warn_of_unexamined};
use crate::reading::Reading;
use crate::record::Record;
use crate::source::Source;

/// What changed between builds, the worst first; see the report's `regression`.
///
/// Each build is a baseline or any `source` of `kernels`, whose `options` apply. With more
/// than two, the first is compared with the last, and `sweep` follows kernels through all.
///
/// Raises NothingToExamineError if a build has no machine code, and ReadError if any part is
/// unreadable; in its `partial`, the unread kernels show as added or removed.
#[pyfunction]
#[pyo3(signature = (old, new, *more, **options))]
pub fn diff<'py>(
    py: Python<'py>,
    old: Source,
    new: Source,
    more: Vec<Source>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let reading = Reading::of("diff", options)?;
    let sources: Vec<_> = [old, new].into_iter().chain(more).collect();
    let (snapshots, summaries): (Vec<_>, Vec<_>) = py
        .detach(|| sources.iter().map(|source| read(source, &reading)).collect::<Result<_, _>>())
        .map_err(bad_baseline)?;
    let (comparison, sweep) = py.detach(|| {
        let last = &snapshots[snapshots.len() - 1];
        (compare(&snapshots[0], last), (snapshots.len() > 2).then(|| sweep(&snapshots)))
    });
    let names: Vec<_> = sources.iter().map(Source::name).collect();
    let record =
        Report::new(names.iter().zip(&summaries), &comparison, sweep.as_ref()).to_record(py)?;
    ensure_complete(&Vec::from_iter(&summaries), &record)?;

    // Where a filter empties only some builds, its kernels were added or removed.
    let are_all_empty = snapshots.iter().all(|snapshot| snapshot.entries().is_empty());
    for (name, summary) in names.iter().zip(&summaries) {
        if are_all_empty || (summary.code_objects == 0 && summary.other_targets.is_empty()) {
            return Err(no_kernels(name, summary));
        }
        warn_of_unexamined(py, summary)?;
    }
    Ok(record)
}

fn read(source: &Source, reading: &Reading) -> Result<(Snapshot, Summary), BaselineError> {
    let launch = reading.launch;
    let inputs = Vec::from_iter(source.inputs());
    let (snapshot, summary) =
        Snapshot::of_build(&reading.filtered_scanner(), &inputs, |_, _| launch)?;
    // A baseline stands for machine code: one without a kernel cannot be written.
    let mut of_baseline = Summary::default();
    of_baseline.code_objects = 1;
    Ok((snapshot, summary.unwrap_or(of_baseline)))
}
