//! `baseline`.

use std::path::PathBuf;

use isa_info::cli::frontend::{baseline_path, record_build, scan_build};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{bad_baseline, bad_value, ensure_complete, ensure_examined, warn_of_gaps};
use crate::record::Record;
use crate::request::request;
use crate::source::Source;

/// Records a build in the baseline `output`, or else the config's, and says what that changed.
///
/// The entries of other binaries stay, and so do those that a filter leaves out, unless
/// `replace`. `code=True` records what the rules on machine code find too. `source` and
/// `options` are those of `kernels`.
///
/// Writes nothing, and raises ReadError or NothingToExamineError, if any part is unreadable or
/// there is no kernel.
#[pyfunction]
#[pyo3(signature = (source, output=None, *, replace=false, code=false, **options))]
pub fn baseline<'py>(
    py: Python<'py>,
    source: Source,
    output: Option<PathBuf>,
    replace: bool,
    code: bool,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let request = request("baseline", options)?.code(code);
    let output = output.as_deref().or(baseline_path(&request));
    let output = output.ok_or_else(|| {
        bad_value("name the file with output=, or as `baseline` in isa-info.toml")
    })?;
    let build = py.detach(|| scan_build(&request, source.inputs()));
    ensure_complete(&[&build.summary], py.None().bind(py))?;
    ensure_examined(build.summary.nothing(), &build.summary)?;
    warn_of_gaps(py, &build.summary)?;
    py.detach(|| record_build(&build, &request, output, replace))
        .map_err(bad_baseline)?
        .to_record(py)
}
