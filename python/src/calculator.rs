//! `processor`, `processors` and `occupancy`.

use std::io;
use std::sync::OnceLock;

use isa_info::isa::{self, Gpu, WaveSize};
use isa_info::occupancy::{self as model, Launch, Summary};
use isa_info::render::processor::ProcessorList;
use isa_info::render::{Look, advice};
use pyo3::prelude::*;

use crate::errors::bad_value;
use crate::field::{Reduced, View};
use crate::record::{Record, plain};
use crate::values::{Bytes, Count, Extent, Grid, Named, Positive};

/// The limits of a processor, by any spelling of its name or of a product's.
///
/// "gfx90a", "9.0.10" and "MI210" name the same chip; "native" is this machine's GPU.
/// Raises BadNameError, which suggests close names.
#[pyfunction]
pub fn processor(py: Python<'_>, name: Named) -> PyResult<Bound<'_, PyAny>> {
    records(py, [name.0])?.get_item(0)
}

/// Every processor, oldest first, then the generic targets.
#[pyfunction]
pub fn processors(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    records(py, isa::processors().iter().map(Gpu::from))
}

fn records(py: Python<'_>, gpus: impl IntoIterator<Item = Gpu>) -> PyResult<Bound<'_, PyAny>> {
    ProcessorList::from_iter(gpus).to_record(py)?.getattr("processors")
}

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
    let processor = gpu.target.processor;
    let mut launch = Launch::new().cu_mode(cu_mode);
    launch = vgprs.map_or(launch, |Count(n)| launch.vgprs(n));
    launch = agprs.map_or(launch, |Count(n)| launch.agprs(n));
    launch = sgprs.map_or(launch, |Count(n)| launch.sgprs(n));
    launch = lds.map_or(launch, |Bytes(n)| launch.lds_bytes(n));
    launch = dynamic_lds.map_or(launch, |Bytes(n)| launch.dynamic_lds_bytes(n));
    launch = workgroup_size.map_or(launch, |Extent(n)| launch.workgroup_size(n));
    if let Some(Count(lanes)) = wave_size {
        launch = launch.wave_size(WaveSize::try_from(lanes).map_err(bad_value)?);
    }
    if let Some(Extent(bound)) = max_workgroup_size {
        let most = processor.max_workgroup_size;
        if bound > most {
            return Err(bad_value(format!(
                "max_workgroup_size cannot exceed {most} on {processor}"
            )));
        }
        launch = launch.compiled_for(1..=bound);
    }
    let result = launch.on(processor).map_err(bad_value)?;

    let mut summary = OnceLock::new();
    if waves.is_some() || sweep || grid.is_some() || compute_units.is_some() {
        let mut answers = Summary::new(gpu, &launch).map_err(bad_value)?;
        answers = waves.map(|Positive(n)| n).into_iter().fold(answers, Summary::with_budget);
        answers = if sweep { answers.with_sweep() } else { answers };
        answers.compute_units = compute_units.map(|Positive(n)| n).or(answers.compute_units);
        if let Some(Grid(workgroups)) = grid {
            answers = match answers.compute_units {
                None => Err("grid needs compute_units, or the name of a product that has them"),
                Some(1) if answers.wgp_mode => Err("a WGP needs 2 CUs; for 1, add cu_mode=True"),
                Some(_) => Ok(answers.with_grid(workgroups)),
            }
            .map_err(bad_value)?;
        }
        summary = Box::new(answers).into();
    }
    Ok(Occupancy { gpu, launch, result, summary })
}

/// The result of `occupancy`. The advice is worked out when it is first read.
#[pyclass(frozen, module = "isa_info")]
pub struct Occupancy {
    gpu: Gpu,
    launch: Launch,
    result: model::Occupancy,
    summary: OnceLock<Box<Summary>>,
}

impl View for Occupancy {
    type Fields = Summary;

    fn fields(&self) -> &Summary {
        self.summary.get_or_init(|| {
            Box::new(Summary::new(self.gpu, &self.launch).expect("the launch gave a result"))
        })
    }
}

#[pymethods]
impl Occupancy {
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
    fn explain(&self) -> PyResult<String> {
        written(|out| advice::write_summary(out, Look::default(), self.fields()))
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

/// What a renderer writes.
pub fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> PyResult<String> {
    let mut text = Vec::new();
    write(&mut text)?;
    Ok(String::from_utf8_lossy(text.trim_ascii_end()).into())
}
