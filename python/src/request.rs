//! The keywords that every function which reads files shares.

use std::num::NonZero;
use std::path::PathBuf;

use isa_info::Request;
use isa_info::lint::Config;
use isa_info::scan::LaunchOptions;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{bad_config, bad_value};
use crate::values::{Bytes, Extent, Positive, Texts};

/// Reads the `**options` of `function`. `None` stands for an option's default.
pub fn request(function: &str, options: Option<&Bound<'_, PyDict>>) -> PyResult<Request> {
    let (mut request, mut launch) = (Request::new(), LaunchOptions::default());
    let (mut compile, mut clang) = (false, None::<PathBuf>);
    let (mut no_config, mut config) = (false, None::<PathBuf>);
    for (key, value) in options.into_iter().flatten() {
        match key.extract()? {
            "target" => {
                request =
                    request.targets(value.extract::<Texts>()?.gpus()?.iter().map(|gpu| gpu.target))
            }
            "kernel" => request = request.kernels(value.extract::<Texts>()?.0),
            "exclude" => request = request.exclude(value.extract::<Texts>()?.0),
            "workgroup_size" => {
                launch = launch.workgroup_size(value.extract::<Option<_>>()?.map(|Extent(n)| n))
            }
            "dynamic_lds" => {
                launch = launch.dynamic_lds_bytes(value.extract::<Option<_>>()?.map(|Bytes(n)| n))
            }
            "jobs" => {
                let jobs = value.extract::<Option<_>>()?;
                request = request.jobs(jobs.and_then(|Positive(n)| NonZero::new(n as usize)));
            }
            "compile" => compile = value.is_truthy()?,
            "clang" => clang = value.extract()?,
            "config" => config = value.extract()?,
            "no_config" => no_config = value.is_truthy()?,
            other => {
                return Err(PyTypeError::new_err(format!(
                    "{function}() got an unexpected keyword argument '{other}'"
                )));
            }
        }
    }
    request = match (compile, clang) {
        (true, clang) => request.compile(clang),
        (false, None) => request,
        (false, Some(_)) => return Err(bad_value("clang needs compile=True")),
    };
    request = match (no_config, config) {
        (false, path) => request.config(Config::locate(path.as_deref()).map_err(bad_config)?),
        (true, None) => request,
        (true, Some(_)) => return Err(bad_value("config and no_config exclude each other")),
    };
    Ok(request.launch(launch))
}
