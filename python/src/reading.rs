//! The keywords that every function which reads files shares.

use std::num::NonZero;
use std::path::PathBuf;

use isa_info::code_object::Pattern;
use isa_info::isa::TargetId;
use isa_info::scan::{LaunchOptions, Scanner};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::bad_value;
use crate::values::{Bytes, Extent, Positive, Texts};

#[derive(Default)]
pub struct Reading {
    pub targets: Vec<TargetId>,
    pub patterns: Vec<Pattern>,
    pub launch: LaunchOptions,
    /// Without the filters, which some checks have to apply themselves.
    pub scanner: Scanner,
}

impl Reading {
    /// Reads the `**options` of `function`. `None` stands for an option's default.
    pub fn of(function: &str, options: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let (mut reading, mut compile, mut clang) = (Self::default(), false, None::<PathBuf>);
        for (key, value) in options.into_iter().flatten() {
            match key.extract()? {
                "target" => {
                    let gpus = value.extract::<Texts>()?.gpus()?;
                    reading.targets = gpus.iter().map(|gpu| gpu.target).collect();
                }
                "kernel" => {
                    let Texts(patterns) = value.extract()?;
                    reading.patterns = patterns.iter().map(|text| Pattern::new(text)).collect();
                }
                "workgroup_size" => {
                    reading.launch.workgroup_size = value.extract::<Option<_>>()?.map(|Extent(n)| n)
                }
                "dynamic_lds" => {
                    reading.launch.dynamic_lds_bytes =
                        value.extract::<Option<_>>()?.map(|Bytes(n)| n)
                }
                "jobs" => {
                    let jobs = value.extract::<Option<_>>()?;
                    let jobs = jobs.and_then(|Positive(jobs)| NonZero::new(jobs as usize));
                    reading.scanner = jobs.into_iter().fold(reading.scanner, Scanner::jobs);
                }
                "compile" => compile = value.is_truthy()?,
                "clang" => clang = value.extract()?,
                other => {
                    return Err(PyTypeError::new_err(format!(
                        "{function}() got an unexpected keyword argument '{other}'"
                    )));
                }
            }
        }
        if compile {
            reading.scanner = reading.scanner.compile(clang);
        } else if clang.is_some() {
            return Err(bad_value("clang needs compile=True"));
        }
        Ok(reading)
    }

    /// The scanner with the kernel filter.
    pub fn scanner_of_all_targets(&self) -> Scanner {
        self.patterns.iter().cloned().fold(self.scanner.clone(), Scanner::kernel)
    }

    /// The scanner with both filters.
    pub fn filtered_scanner(&self) -> Scanner {
        self.targets.iter().copied().fold(self.scanner_of_all_targets(), Scanner::target)
    }
}
