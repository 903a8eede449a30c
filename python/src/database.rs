//! `processor`, `processors`, `products`, `capabilities` and `instruction`.

use isa_info::cli::frontend::{
    CapabilityList, InstructionList, ProcessorFilter, ProcessorList, ProductList,
};
use isa_info::isa::{Gpu, Processor};
use pyo3::prelude::*;

use crate::errors::bad_name;
use crate::record::Record;
use crate::values::{Named, Texts};

/// The limits and capabilities of a processor, by any spelling of its name or of a product's.
///
/// "gfx90a", "9.0.10" and "MI210" name the same chip; "native" is this machine's GPU.
/// Raises BadNameError, which suggests close names.
#[pyfunction]
pub fn processor(py: Python<'_>, name: Named) -> PyResult<Bound<'_, PyAny>> {
    records(py, [name.0])?.get_item(0)
}

/// Every processor, oldest first, then the generic targets.
///
/// `family` keeps those in any of some families, such as "CDNA3" or "rdna". `feature` keeps those
/// that are known to have all of some features and capabilities, such as "matrix-fp8".
#[pyfunction]
#[pyo3(signature = (*, family=None, feature=None))]
pub fn processors(
    py: Python<'_>,
    family: Option<Texts>,
    feature: Option<Texts>,
) -> PyResult<Bound<'_, PyAny>> {
    records(py, kept(family, feature)?.into_iter().map(Gpu::from))
}

/// The products of the processors that `processors` gives, with their clocks and peaks.
#[pyfunction]
#[pyo3(signature = (*, family=None, feature=None))]
pub fn products(
    py: Python<'_>,
    family: Option<Texts>,
    feature: Option<Texts>,
) -> PyResult<Bound<'_, PyAny>> {
    ProductList::new(&kept(family, feature)?).to_record(py)?.getattr("products")
}

/// Every capability, what it means and which processors have it.
#[pyfunction]
pub fn capabilities(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    CapabilityList::new(&ProcessorFilter::default().kept()).to_record(py)?.getattr("capabilities")
}

/// Which processors have the instructions that `pattern` names, and their operands.
///
/// A pattern is a mnemonic, an old spelling or a glob such as "v_mfma*fp8*"; a list gives several.
/// `target` names the processors to search. The result has `instructions`, the patterns that were
/// `unmatched`, and under `unknown_on` the processors whose instructions are unknown.
#[pyfunction]
#[pyo3(signature = (pattern, *, target=None))]
pub fn instruction(
    py: Python<'_>,
    pattern: Texts,
    target: Option<Texts>,
) -> PyResult<Bound<'_, PyAny>> {
    let gpus = target.unwrap_or_default().gpus()?;
    let targets: Vec<_> = gpus.iter().map(|gpu| gpu.target.processor).collect();
    InstructionList::search(&pattern.0, &targets).to_record(py)
}

fn kept(family: Option<Texts>, feature: Option<Texts>) -> PyResult<Vec<&'static Processor>> {
    let items = |texts: Option<Texts>| -> Vec<String> {
        texts.unwrap_or_default().0.iter().flat_map(|it| it.split(',')).map(Into::into).collect()
    };
    let requirements: Result<_, _> = items(feature).iter().map(|name| name.parse()).collect();
    let filter =
        ProcessorFilter { families: items(family), requirements: requirements.map_err(bad_name)? };
    match filter.unknown_families().first() {
        Some(message) => Err(bad_name(message)),
        None => Ok(filter.kept()),
    }
}

fn records(py: Python<'_>, gpus: impl IntoIterator<Item = Gpu>) -> PyResult<Bound<'_, PyAny>> {
    ProcessorList::from_iter(gpus).to_record(py)?.getattr("processors")
}
