//! `isa_info._native`: converts arguments, calls the library and converts the results.

mod analyze;
mod baseline;
mod calculator;
mod compat;
mod database;
mod diff;
mod disasm;
mod errors;
mod field;
mod kernels;
mod lint;
mod machine;
mod record;
mod request;
mod signals;
mod source;
mod values;

use std::ffi::OsString;
use std::io::{self, Write};

use pyo3::prelude::*;

/// What a Rust program exits with after a panic. Python's 1 would read as a finding.
const PANIC_EXIT_CODE: u8 = 101;

/// Runs the command and returns its exit code. Help and usage errors end the process.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let code = std::panic::catch_unwind(|| isa_info::cli::run(arguments));
        // Python's exit does not know of this buffer. The command has reported any failure.
        let _ = io::stdout().flush();
        code.unwrap_or(PANIC_EXIT_CODE)
    })
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        analyze::{Analysis, analyze},
        baseline::baseline,
        calculator::{Occupancy, occupancy},
        compat::{compat, support_matrix},
        database::{capabilities, instruction, processor, processors, products},
        diff::diff,
        disasm::{Function, disasm},
        kernels::{Kernel, demangle, kernels},
        lint::lint,
        machine::{devices, machine},
        record::schemas,
        run_command,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::field::add_properties::<Function>(module.py())?;
        crate::field::add_properties::<Kernel>(module.py())?;
        crate::field::add_properties::<Analysis>(module.py())?;
        crate::field::add_properties::<Occupancy>(module.py())?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
