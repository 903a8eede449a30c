//! `compat` and `support_matrix`.

use std::path::PathBuf;

use isa_info::cli::frontend::Dialect;
use isa_info::compat::{Check, Destination};
use isa_info::device::{Damage, Environment};
use isa_info::isa::{Gpu, RocmVersion};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{bad_name, bad_value, ensure_complete, ensure_examined, nothing_to_examine};
use crate::machine::{ensure_undamaged, no_machine, topology_at};
use crate::record::Record;
use crate::request::request;
use crate::source::Source;
use crate::values::{Override, Release, Texts};

/// Whether a build loads on a GPU, and if not, why and what to do; see the report's `passed`.
///
/// `device` names one GPU or several; without it, they are this machine's or `topology`'s.
/// `override` is a value of HSA_OVERRIDE_GFX_VERSION, such as "11.0.0", and `rocm` the
/// runtime's release. `source` and `options` are those of `kernels`.
///
/// Raises NothingToExamineError if there is no GPU or no device code, and ReadError, with the
/// verdicts on the rest in its `partial`, if any part is unreadable.
#[pyfunction]
#[pyo3(signature = (source, *, device=None, r#override=None, rocm=None, topology=None, **options))]
pub fn compat<'py>(
    py: Python<'py>,
    source: Source,
    device: Option<Texts>,
    r#override: Option<Override>,
    rocm: Option<Release>,
    topology: Option<PathBuf>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let rocm = rocm.map(|Release(it)| it);
    let check = Check::for_request(&request("compat", options)?).rocm(rocm);
    let (destinations, damaged) = match (device, topology) {
        (Some(_), Some(_)) => return Err(bad_value("device and topology exclude each other")),
        (Some(names), None) => (named(&names.gpus()?, r#override)?, Vec::new()),
        (None, topology) => on_machine(topology, r#override, rocm)?,
    };
    let report = py.detach(|| check.run(source.inputs(), &destinations));
    let record = report.to_record(py)?;
    ensure_complete(&[&report.summary], &record)?;
    ensure_examined(report.nothing, &report.summary)?;
    ensure_undamaged(&damaged, record)
}

/// For every processor, whether all the binaries in `source` load on it, and how.
///
/// This is `isa-info compat --all`. The arguments and exceptions are those of `compat`.
#[pyfunction]
#[pyo3(signature = (source, *, rocm=None, **options))]
pub fn support_matrix<'py>(
    py: Python<'py>,
    source: Source,
    rocm: Option<Release>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let check =
        Check::for_request(&request("support_matrix", options)?).rocm(rocm.map(|Release(it)| it));
    let matrix = py.detach(|| check.matrix(source.inputs()));
    let record = matrix.to_record(py)?;
    ensure_complete(&[&matrix.summary], &record)?;
    ensure_examined(matrix.nothing, &matrix.summary)?;
    Ok(record)
}

pub fn named(gpus: &[Gpu], version: Option<Override>) -> PyResult<Vec<Destination>> {
    if gpus.is_empty() {
        return Err(nothing_to_examine("the list of devices is empty"));
    }
    let version = version.as_ref().map(|Override(version)| version.as_str());
    gpus.iter().map(|&gpu| Destination::named(gpu, version).map_err(bad_name)).collect()
}

fn on_machine(
    topology: Option<PathBuf>,
    version: Option<Override>,
    rocm: Option<RocmVersion>,
) -> PyResult<(Vec<Destination>, Vec<Damage>)> {
    let overridden = |Override(version)| Environment::from_process().with_override(&version);
    let environment = version.map_or_else(Environment::from_process, overridden).for_release(rocm);
    let (machine, destinations) =
        Destination::on_machine(&topology_at(topology), &environment).map_err(no_machine)?;
    if destinations.is_empty() && machine.damaged.is_empty() {
        return Err(nothing_to_examine(Dialect::Python.no_gpu(&machine)));
    }
    Ok((destinations, machine.damaged))
}
