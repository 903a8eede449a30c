//! `analyze`.

use std::ops::ControlFlow;

use isa_info::Request;
use isa_info::analyze::{AnalyzedKernel, rank, stream};
use isa_info::cli::frontend::{explain_analysis, field, is_record_field};
use isa_info::scan::Summary;
use isa_info::text::printable;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::disasm::lacks_code;
use crate::errors::{bad_name, ensure_complete, ensure_examined, warn_of_gaps};
use crate::field::{Reduced, View};
use crate::kernels::REPR_NAME_WIDTH;
use crate::record::plain;
use crate::request::request;
use crate::signals::Signals;
use crate::source::Source;
use crate::values::{Positive, Texts};

/// The loops, spills, live registers and findings of every kernel in `source`, for each target.
///
/// `limit` keeps that many kernels, those most worth a look, the costliest first. `source`,
/// `uses` and `options` are those of `kernels`.
///
/// Raises ReadError if any part is unreadable, with the other kernels in its `partial`.
/// Code whose instructions are unknown gives an UnexaminedWarning, or a NothingToExamineError
/// where there is no other.
#[pyfunction]
#[pyo3(signature = (source, *, limit=None, uses=None, **options))]
pub fn analyze<'py>(
    py: Python<'py>,
    source: Source,
    limit: Option<Positive>,
    uses: Option<Texts>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyList>> {
    let request =
        request("analyze", options)?.uses(uses.unwrap_or_default().0).map_err(bad_name)?;
    let (kernels, summary) = py.detach(|| match limit {
        Some(Positive(limit)) => {
            let ranking = rank(&request, source.inputs(), limit as usize);
            Ok((ranking.kernels, ranking.summary))
        }
        None => read_all(&source, &request),
    })?;
    let kernels = PyList::new(py, kernels.into_iter().map(Analysis))?;
    ensure_complete(&[&summary], &kernels)?;
    ensure_examined(summary.nothing().filter(lacks_code), &summary)?;
    warn_of_gaps(py, &summary)?;
    Ok(kernels)
}

fn read_all(source: &Source, request: &Request) -> PyResult<(Vec<AnalyzedKernel>, Summary)> {
    let (mut kernels, mut signals, mut result) = (Vec::new(), Signals::new(), Ok(()));
    let summary = stream(request, source.inputs(), |kernel| {
        kernels.push(kernel);
        result = signals.check();
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    result.map(|()| (kernels, summary))
}

/// One kernel for one target: its record, what its code does, and its findings. None is unknown.
#[pyclass(frozen, module = "isa_info")]
pub struct Analysis(AnalyzedKernel);

impl View for Analysis {
    type Fields = AnalyzedKernel;

    fn fields(&self) -> &AnalyzedKernel {
        &self.0
    }

    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let AnalyzedKernel { record, analysis, next_wave, findings, cost, .. } = &self.0;
        match name {
            "instructions" => plain(py, &analysis.instructions),
            "mix" => plain(py, &analysis.mix),
            "loops" => plain(py, &analysis.loops),
            "spills" => plain(py, &analysis.spills),
            "peak_vgprs" => plain(py, &analysis.peak_vgprs),
            "next_wave" => plain(py, next_wave),
            "findings" => plain(py, findings),
            "cost" => plain(py, cost),
            _ if is_record_field(name) => plain(py, &field(record, name)),
            // Converting all of it is slow, and needs no list of its fields.
            _ => plain(py, &self.0)?.get_item(name),
        }
    }
}

#[pymethods]
impl Analysis {
    /// The name for people, without the return type and parameters.
    #[getter]
    fn demangled_name(&self) -> String {
        self.0.record.demangled().name().into()
    }

    /// The page that `isa-info analyze` prints: with `all`, uncut. Unless `quotes` is false, it
    /// opens the source files that the binary names.
    #[pyo3(signature = (*, all=false, quotes=true))]
    fn explain(&self, all: bool, quotes: bool) -> String {
        explain_analysis(&self.0, all, quotes)
    }

    /// The fields as dicts, lists and scalars, as in the JSON output.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.0)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.to_dict(py)?.eq(other.to_dict(py)?)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        self.reduce(py)
    }

    fn __repr__(&self) -> String {
        let AnalyzedKernel { record, findings, .. } = &self.0;
        let name = record.demangled().shortened(REPR_NAME_WIDTH);
        let rules = Vec::from_iter(findings.iter().map(|finding| finding.rule.name()));
        let rules = if rules.is_empty() { "no finding".into() } else { rules.join(", ") };
        format!("<Analysis of {} on {}: {rules}>", printable(&name), record.target_label())
    }
}
