//! `kernels` and `demangle`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use isa_info::compat::Destination;
use isa_info::render::{self, Look};
use isa_info::scan::{KernelRecord, LaunchOptions, Object, Summary};
use isa_info::text::printable;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::calculator::written;
use crate::compat::named;
use crate::errors::{bad_value, ensure_complete, no_kernels, unexamined, warn_of_unexamined};
use crate::field::{Reduced, View};
use crate::reading::Reading;
use crate::record::{nested, plain};
use crate::source::Source;
use crate::values::{Named, Override};

/// Each look for Ctrl-C has to wait for the GIL.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);
const REPR_NAME_WIDTH: usize = 60;

/// Every kernel in `source`, once for each target, with its resources and occupancy.
///
/// `source` is a file, a folder, bytes-like data, an open binary file, or a list of those.
/// `target` and `kernel` (a glob over the demangled name) filter, with one text or several.
/// `workgroup_size` and `dynamic_lds` state the launch. `compile=True` lowers IR, bitcode and
/// assembly with `clang`. `jobs` sets the threads; the GIL is released.
///
/// `device` keeps what that GPU would load, under any `override` such as "11.0.0", and gives
/// the occupancy on the real chip.
///
/// Raises ReadError if any part is unreadable, with the other kernels in its `partial`.
/// Code without figures, such as bitcode, gives an UnexaminedWarning, or a
/// NothingToExamineError where there is no machine code beside it.
#[pyfunction]
#[pyo3(signature = (source, *, device=None, r#override=None, **options))]
pub fn kernels<'py>(
    py: Python<'py>,
    source: Source,
    device: Option<Named>,
    r#override: Option<Override>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyList>> {
    let reading = Reading::of("kernels", options)?;
    let (kernels, summary) = match device {
        None if r#override.is_some() => return Err(bad_value("override needs device")),
        None => py.detach(|| of_all_targets(&source, &reading))?,
        Some(_) if !reading.targets.is_empty() => {
            return Err(bad_value("device and target exclude each other"));
        }
        Some(Named(gpu)) => {
            let destination = named(&[gpu], r#override)?.remove(0);
            py.detach(|| loaded_on(&destination, &source, &reading))
        }
    };
    let kernels = PyList::new(py, kernels)?;
    ensure_complete(&[&summary], &kernels)?;
    let has_machine_code = summary.code_objects > 0 || !summary.other_targets.is_empty();
    if !has_machine_code && !unexamined(&summary).is_empty() {
        return Err(no_kernels(&source.name(), &summary));
    }
    warn_of_unexamined(py, &summary)?;
    Ok(kernels)
}

fn of_all_targets(source: &Source, reading: &Reading) -> PyResult<(Vec<Kernel>, Summary)> {
    let (mut kernels, mut looked) = (Vec::new(), Instant::now());
    let records = |object: Object| object.records(&reading.launch).collect();
    let (summary, result) =
        reading.filtered_scanner().try_stream(source.inputs(), records, |all| {
            kernels.extend(Kernel::each(all));
            if looked.elapsed() > SIGNAL_INTERVAL {
                Python::attach(|py| py.check_signals())?;
                looked = Instant::now();
            }
            Ok(())
        });
    result.map(|()| (kernels, summary))
}

fn loaded_on(gpu: &Destination, source: &Source, reading: &Reading) -> (Vec<Kernel>, Summary) {
    let inventory = gpu.scan(&reading.scanner_of_all_targets(), source.inputs());
    let processor = gpu.target.map(|target| target.processor);
    let mut records =
        Vec::from_iter(inventory.records(&LaunchOptions { processor, ..reading.launch }));
    let units = gpu.product.and_then(|product| product.compute_units_per_gpu());
    for record in &mut records {
        record.workgroups_per_gpu =
            record.occupancy.zip(units).map(|(result, units)| result.workgroups_per_gpu(units));
    }
    (Kernel::each(records).collect(), inventory.summary)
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
        self.fields().occupancy?.next_step_text()
    }

    /// The occupancy and all advice, as `isa-info kernels --explain` prints them.
    fn explain(&self) -> PyResult<String> {
        written(|out| render::kernels::explain(out, Look::default(), self.fields()))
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
