//! Serde types as the classes in `isa_info.records`.

use isa_info::cli::frontend::{
    Calculation, CapabilityList, DiffReport, FunctionHead, FunctionRecord, InstructionList,
    ProcessorList, ProductList,
};
use isa_info::{compat, device, lint, scan};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyMapping, PyString};
use pythonize::{PythonizeMappingType, PythonizeTypes, PythonizeUnnamedMappingAdapter};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;

/// A result that has a class in `isa_info.records`.
pub trait Record: Serialize + JsonSchema {
    const CLASS: &'static str;

    fn class(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        class(py, Self::CLASS)
    }

    fn to_record<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Self::class(py)?.call1((plain(py, self)?,))
    }

    fn schema() -> serde_json::Value {
        let generator = SchemaSettings::default().for_serialize().into_generator();
        generator.into_root_schema_for::<Self>().to_value()
    }
}

macro_rules! records {
    ($($class:literal: $type:ty,)*) => {
        $(impl Record for $type {
            const CLASS: &'static str = $class;
        })*

        /// The JSON Schema of each result, by class, from which `records.py` is generated.
        #[pyfunction]
        pub fn schemas(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
            let schemas = PyDict::new(py);
            $(schemas.set_item($class, plain(py, &<$type>::schema())?)?;)*
            Ok(schemas)
        }
    };
}

records! {
    "ProcessorList": ProcessorList,
    "ProductList": ProductList,
    "CapabilityList": CapabilityList,
    "InstructionList": InstructionList,
    "Calculation": Calculation,
    "KernelRecord": scan::KernelRecord,
    "FunctionHead": FunctionHead,
    "FunctionRecord": FunctionRecord,
    "AnalyzedKernel": isa_info::analyze::AnalyzedKernel,
    "LintReport": lint::LintReport,
    "BaselineUpdate": isa_info::diff::BaselineUpdate,
    "DiffReport": DiffReport<'_>,
    "CompatReport": compat::CompatReport,
    "SupportMatrix": compat::SupportMatrix,
    "Machine": device::DeviceReport,
}

pub fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("isa_info.records")?.getattr(name)
}

/// An optional value, or a list, of a class that is nested in some [`Record`].
pub fn nested<'py>(
    py: Python<'py>,
    class_name: &str,
    value: &impl Serialize,
) -> PyResult<Bound<'py, PyAny>> {
    class(py, class_name)?.call_method1("_wrap", (plain(py, value)?,))
}

/// What `json.loads` would make of the value's JSON.
pub fn plain<'py>(
    py: Python<'py>,
    value: &(impl Serialize + ?Sized),
) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize::pythonize_custom::<SharedKeys, _>(py, value)?)
}

/// Dicts with interned keys. Copies of the keys would be most of a large result's memory.
struct SharedKeys;

impl PythonizeTypes for SharedKeys {
    type Map = Self;
    type NamedMap = PythonizeUnnamedMappingAdapter<Self>;
    type List = PyList;
}

impl PythonizeMappingType for SharedKeys {
    type Builder<'py> = Bound<'py, PyDict>;

    fn builder<'py>(py: Python<'py>, _: Option<usize>) -> PyResult<Self::Builder<'py>> {
        Ok(PyDict::new(py))
    }

    fn push_item<'py>(
        dict: &mut Self::Builder<'py>,
        key: Bound<'py, PyAny>,
        value: Bound<'py, PyAny>,
    ) -> PyResult<()> {
        dict.set_item(PyString::intern(key.py(), key.extract()?), value)
    }

    fn finish<'py>(dict: Self::Builder<'py>) -> PyResult<Bound<'py, PyMapping>> {
        Ok(dict.into_mapping())
    }
}
