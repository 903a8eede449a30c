//! `devices` and `machine`.

use std::path::PathBuf;

use isa_info::device::{Damage, DeviceError, Environment, Machine, Topology};
use pyo3::prelude::*;

use crate::errors::{Unread, cannot_open, nothing_to_examine, unreadable};
use crate::record::{Record, nested};

/// This machine's AMD GPUs, visible to HIP or not; an empty list if it has none.
///
/// It needs no ROCm. `topology` is a copy of /sys/class/kfd/kfd/topology to read instead.
/// Raises ReadError if a node is damaged, with the other GPUs in its `partial`.
#[pyfunction]
#[pyo3(signature = (*, topology=None))]
pub fn devices(py: Python<'_>, topology: Option<PathBuf>) -> PyResult<Bound<'_, PyAny>> {
    let Machine { devices, damaged, .. } = read(py, topology)?;
    ensure_undamaged(&damaged, nested(py, "Device", &devices)?)
}

/// All that `isa-info devices` reports: the GPUs, their checks and the processors to compile for.
///
/// Unlike `devices`, it opens /dev/kfd and the render nodes, to see whether they can be used.
#[pyfunction]
#[pyo3(signature = (*, topology=None))]
pub fn machine(py: Python<'_>, topology: Option<PathBuf>) -> PyResult<Bound<'_, PyAny>> {
    let machine = read(py, topology)?;
    let report = py.detach(|| machine.check());
    ensure_undamaged(&report.machine.damaged, report.to_record(py)?)
}

fn read(py: Python<'_>, topology: Option<PathBuf>) -> PyResult<Machine> {
    let (topology, environment) = (topology_at(topology), Environment::from_process());
    py.detach(|| Machine::read(&topology, &environment)).map_err(no_machine)
}

pub fn topology_at(root: Option<PathBuf>) -> Topology {
    root.map_or_else(Topology::from_process, Topology::recorded)
}

pub fn no_machine(error: DeviceError) -> PyErr {
    match &error {
        DeviceError::Topology { root, cause } => cannot_open(&error, root.display(), cause),
        _ => nothing_to_examine(error),
    }
}

/// Raises if a node could not be read, since `result` may then lack a GPU.
pub fn ensure_undamaged<'py>(
    damaged: &[Damage],
    result: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let parts: Vec<_> = damaged.iter().map(Unread::new).collect();
    if parts.is_empty() { Ok(result) } else { Err(unreadable(result.py(), &parts, Some(&result))) }
}
