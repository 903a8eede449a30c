//! `kernels` and `demangle`.

use std::sync::Arc;

use isa_info::Request;
use isa_info::cli::frontend::{explain_kernel, field, override_warnings};
use isa_info::scan::{KernelRecord, Object, Scanner, Summary};
use isa_info::text::printable;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::compat::named;
use crate::disasm::lacks_code;
use crate::errors::{bad_name, bad_value, ensure_complete, ensure_examined, warn_of_gaps};
use crate::field::{Reduced, View};
use crate::record::{nested, plain};
use crate::request::request;
use crate::signals::Signals;
use crate::source::Source;
use crate::values::{Named, Override, Texts};

pub const REPR_NAME_WIDTH: usize = 60;

/// Every kernel in `source`, once for each target, with its resources and occupancy.
///
/// `source` is a file, a folder, bytes-like data, an open binary file, or a list of those.
/// `target` and `kernel` (a glob over the demangled name) filter, with one text or several.
/// `workgroup_size` and `dynamic_lds` state the launch, over what the config says: `config`, or
/// else the nearest isa-info.toml, unless `no_config`. `compile=True` lowers IR, bitcode and
/// assembly with `clang`. `jobs` sets the threads; the GIL is released.
///
/// `uses` keeps kernels that have such an instruction, in their own code or in a callee's: a
/// mnemonic, a glob such as "v_mfma*fp8*", or a list of which any one is enough.
///
/// `device` keeps what that GPU would load, under any `override` such as "11.0.0", and gives
/// the occupancy on the real chip. Instructions that the chip would get wrong give a UserWarning.
///
/// Raises ReadError if any part is unreadable, with the other kernels in its `partial`.
/// Code without figures, such as bitcode, gives an UnexaminedWarning, or a
/// NothingToExamineError where there is no machine code beside it.
#[pyfunction]
#[pyo3(signature = (source, *, device=None, r#override=None, uses=None, **options))]
pub fn kernels<'py>(
    py: Python<'py>,
    source: Source,
    device: Option<Named>,
    r#override: Option<Override>,
    uses: Option<Texts>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyList>> {
    let target = options.map(|all| all.get_item("target")).transpose()?.flatten();
    let device = match (device, r#override) {
        (Some(_), _) if target.is_some_and(|target| !target.is_none()) => {
            return Err(bad_value("device and target exclude each other"));
        }
        (None, None) => None,
        (None, Some(_)) => return Err(bad_value("override needs device")),
        (Some(Named(gpu)), version) => named(&[gpu], version)?.pop(),
    };
    let request = request("kernels", options)?.device(device);
    let request = request.uses(uses.unwrap_or_default().0).map_err(bad_name)?;
    let (kernels, summary) = py.detach(|| read(&source, &request))?;
    let kernels = PyList::new(py, kernels)?;
    ensure_complete(&[&summary], &kernels)?;
    ensure_examined(summary.nothing().filter(lacks_code), &summary)?;
    warn_of_gaps(py, &summary)?;
    for text in py.detach(|| override_warnings(&request, source.inputs())) {
        py.import("warnings")?.call_method1("warn", (printable(&text),))?;
    }
    Ok(kernels)
}

fn read(source: &Source, request: &Request) -> PyResult<(Vec<Kernel>, Summary)> {
    let (mut kernels, mut signals) = (Vec::new(), Signals::new());
    let records = |object: Object| request.records(&object).collect();
    let (summary, result) =
        Scanner::for_request(request).try_stream(source.inputs(), records, |all| {
            kernels.extend(Kernel::each(all));
            signals.check()
        });
    result.map(|()| (kernels, summary))
}

/// A mangled name for people, without the return type and parameters: "ns::gemm<float>".
#[pyfunction]
pub fn demangle(name: &str) -> String {
    isa_info::code_object::demangle(name).name().into()
}

/// One kernel for one target. None is unknown, or does not apply.
#[pyclass(frozen, module = "isa_info")]
pub struct Kernel {
    /// Shared with its neighbours, which spares an allocation for each.
    records: Arc<Vec<KernelRecord>>,
    index: usize,
}

impl Kernel {
    fn each(records: Vec<KernelRecord>) -> impl Iterator<Item = Self> {
        let records = Arc::new(records);
        (0..records.len()).map(move |index| Self { records: Arc::clone(&records), index })
    }
}

impl View for Kernel {
    type Fields = KernelRecord;

    fn fields(&self) -> &KernelRecord {
        &self.records[self.index]
    }

    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &field(self.fields(), name))
    }
}

#[pymethods]
impl Kernel {
    /// The name for people, without the return type and parameters.
    #[getter]
    fn demangled_name(&self) -> String {
        demangle(&self.fields().name)
    }

    /// The largest figures, none above today's, that together give more waves.
    #[getter]
    fn next_step<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        nested(py, "Budget", &self.fields().occupancy.and_then(|occupancy| occupancy.next_step()))
    }

    /// The largest figure of each resource that loses no wave.
    #[getter]
    fn headroom<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        nested(py, "Budget", &self.fields().occupancy.and_then(|occupancy| occupancy.headroom()))
    }

    /// The next step as a sentence.
    #[getter]
    fn advice(&self) -> Option<String> {
        isa_info::cli::frontend::next_step_text(self.fields())
    }

    /// The occupancy and all advice, as `isa-info kernels --explain` prints them.
    fn explain(&self) -> String {
        explain_kernel(self.fields())
    }

    /// The kernel record as a flat dict, as in the JSON output.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, self.fields())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.fields() == other.fields()
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        let record = self.fields();
        (&*record.name, record.elf_machine).into_pyobject(py)?.hash()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        self.reduce(py)
    }

    fn __repr__(&self) -> String {
        let record = self.fields();
        let name = record.demangled().shortened(REPR_NAME_WIDTH);
        let result = record.occupancy.map(|occupancy| occupancy.result_text());
        let result = result.or_else(|| record.launch_error.clone());
        let result = result.as_deref().unwrap_or("occupancy unknown");
        format!("<Kernel {} on {}: {result}>", printable(&name), record.target_label())
    }
}
