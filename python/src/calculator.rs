//! `occupancy`.

use std::sync::OnceLock;

use isa_info::cli::frontend::{Calculation, Dialect, Questions, explain_calculation};
use isa_info::isa::{Gpu, WaveSize};
use isa_info::occupancy::{self as model, Launch};
use pyo3::prelude::*;

use crate::errors::bad_value;
use crate::field::{Reduced, View};
use crate::record::{nested, plain};
use crate::values::{Bytes, Count, Extent, Grid, Named, Positive};

/// How many waves of a launch fit on a GPU, what limits them and what would help.
///
/// Counts mean what clang's -Rpass-analysis=kernel-resource-usage prints: `vgprs` without
/// the AGPRs, `sgprs` with VCC. `lds` and `dynamic_lds` take 32768 or "32k";
/// `workgroup_size` (256 if left out) takes 256, "16x16" or (16, 16).
/// `max_workgroup_size` is the kernel's __launch_bounds__.
///
/// `waves` asks for the `budget` of that many waves per SIMD, `sweep` for every work-group
/// size, and `grid` (in work-groups) for the rounds on a product or on `compute_units`.
///
/// A launch that does not fit has 0 waves and a `launch_error`. Figures that the processor
/// cannot express raise BadValueError.
#[pyfunction]
#[pyo3(signature = (
    name, *, vgprs=None, agprs=None, sgprs=None, lds=None, dynamic_lds=None, workgroup_size=None,
    max_workgroup_size=None, wave_size=None, cu_mode=false, waves=None, sweep=false, grid=None,
    compute_units=None,
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn occupancy(
    name: Named,
    vgprs: Option<Count>,
    agprs: Option<Count>,
    sgprs: Option<Count>,
    lds: Option<Bytes>,
    dynamic_lds: Option<Bytes>,
    workgroup_size: Option<Extent>,
    max_workgroup_size: Option<Extent>,
    wave_size: Option<Count>,
    cu_mode: bool,
    waves: Option<Positive>,
    sweep: bool,
    grid: Option<Grid>,
    compute_units: Option<Positive>,
) -> PyResult<Occupancy> {
    let Named(gpu) = name;
    let wave_size = wave_size.map(|Count(lanes)| WaveSize::try_from(lanes)).transpose();
    let mut launch = Launch::new()
        .vgprs(vgprs.map(|Count(n)| n))
        .agprs(agprs.map_or(0, |Count(n)| n))
        .sgprs(sgprs.map(|Count(n)| n))
        .lds_bytes(lds.map_or(0, |Bytes(n)| n))
        .dynamic_lds_bytes(dynamic_lds.map_or(0, |Bytes(n)| n))
        .workgroup_size(workgroup_size.map(|Extent(n)| n))
        .wave_size(wave_size.map_err(bad_value)?)
        .cu_mode(cu_mode);
    if let Some(Extent(bound)) = max_workgroup_size {
        launch = launch.compiled_for(1..=bound);
    }
    let questions = Questions {
        waves: waves.map(|Positive(n)| n),
        sweep,
        grid: grid.map(|Grid(n)| n),
        compute_units: compute_units.map(|Positive(n)| n),
    };
    let invalid = |error| bad_value(Dialect::Python.invalid_launch(&error));
    let result = launch.on(gpu.target.processor).map_err(invalid)?;
    let mut calculation = OnceLock::new();
    // Questions can fail, so they are answered now.
    if questions != Questions::default() {
        calculation = Box::new(Calculation::new(gpu, &launch, questions).map_err(invalid)?).into();
    }
    Ok(Occupancy { gpu, launch, result, calculation })
}

/// The result of `occupancy`. The advice is worked out when it is first read.
#[pyclass(frozen, module = "isa_info")]
pub struct Occupancy {
    gpu: Gpu,
    launch: Launch,
    result: model::Occupancy,
    calculation: OnceLock<Box<Calculation>>,
}

impl View for Occupancy {
    type Fields = Calculation;

    fn fields(&self) -> &Calculation {
        self.calculation.get_or_init(|| {
            let calculation = Calculation::new(self.gpu, &self.launch, Questions::default());
            Box::new(calculation.expect("the launch gave a result"))
        })
    }

    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        plain(py, self.fields())?.get_item(name)
    }
}

#[pymethods]
impl Occupancy {
    /// The largest figures, none above today's, that together give more waves.
    #[getter]
    fn next_step<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        nested(py, "Budget", &self.result.next_step())
    }

    /// Resident waves on the busiest SIMD.
    #[getter]
    fn waves_per_simd(&self) -> u32 {
        self.result.waves_per_simd()
    }

    /// Resident work-groups per CU or WGP.
    #[getter]
    fn workgroups(&self) -> u32 {
        self.result.workgroups()
    }

    /// The share of wave slots that are filled, from 0 to 1.
    #[getter]
    fn fraction(&self) -> f64 {
        self.result.fraction()
    }

    /// The result and all advice, as `isa-info occupancy` prints them.
    fn explain(&self) -> String {
        explain_calculation(self.fields())
    }

    /// The fields as dicts, lists and scalars, as in the JSON output.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, self.fields())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.fields() == other.fields()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        self.reduce(py)
    }

    fn __repr__(&self) -> String {
        format!("<Occupancy on {}: {}>", self.gpu.target.processor, self.result.result_text())
    }
}
