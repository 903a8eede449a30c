//! The library's errors and gaps as the exceptions and warnings in `isa_info.errors`.

use std::fmt::Display;
use std::io;

use isa_info::cli::frontend::Dialect;
use isa_info::diff::BaselineError;
use isa_info::lint::ConfigError;
use isa_info::scan::{Nothing, ReadError, Summary};
use isa_info::text::printable;
use pyo3::prelude::*;

/// An exception's message lists this many unreadable parts; its `errors` has them all.
const LISTED_ERRORS: usize = 3;

fn exception<'py>(
    py: Python<'py>,
    class: &str,
    arguments: impl pyo3::call::PyCallArgs<'py>,
) -> PyErr {
    let made = py.import("isa_info.errors").and_then(|all| all.call_method1(class, arguments));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

fn with_message(class: &str, message: impl Display) -> PyErr {
    Python::attach(|py| exception(py, class, (printable(&message.to_string()),)))
}

pub fn bad_name(error: impl Display) -> PyErr {
    with_message("BadNameError", error)
}

pub fn bad_value(error: impl Display) -> PyErr {
    with_message("BadValueError", error)
}

pub fn bad_config(error: ConfigError) -> PyErr {
    match &error {
        ConfigError::Unreadable { path, cause } => cannot_open(&error, path.display(), cause),
        _ => with_message("ConfigError", error),
    }
}

pub fn bad_baseline(error: BaselineError) -> PyErr {
    match &error {
        BaselineError::Unreadable { file, cause } => cannot_open(&error, file, cause),
        _ => with_message("BaselineError", error),
    }
}

/// For a file without which nothing can be answered.
pub fn cannot_open(error: &impl Display, file: impl Display, cause: &io::Error) -> PyErr {
    Python::attach(|py| unreadable(py, &[Unread::refused(error, file, cause)], None))
}

pub fn nothing_to_examine(reason: impl Display) -> PyErr {
    with_message("NothingToExamineError", reason)
}

/// A part that could not be read.
pub struct Unread {
    message: String,
    /// The exception's class and the file, where Python has a class for the cause.
    refusal: Option<(&'static str, String)>,
}

impl Unread {
    pub fn new(error: impl Display) -> Self {
        Self { message: printable(&error.to_string()).into(), refusal: None }
    }

    fn refused(error: impl Display, file: impl Display, cause: &io::Error) -> Self {
        let class = match cause.kind() {
            io::ErrorKind::NotFound => Some("MissingFileError"),
            io::ErrorKind::PermissionDenied => Some("AccessError"),
            _ => None,
        };
        Self { refusal: class.map(|class| (class, file.to_string())), ..Self::new(error) }
    }
}

/// The exception for `parts`, with the answer for the readable rest.
pub fn unreadable(py: Python<'_>, parts: &[Unread], partial: Option<&Bound<'_, PyAny>>) -> PyErr {
    let errors: Vec<_> = parts.iter().map(|part| part.message.as_str()).collect();
    let mut message = errors[..errors.len().min(LISTED_ERRORS)].join("\n");
    if errors.len() > LISTED_ERRORS {
        message += &format!("\nand {} more", errors.len() - LISTED_ERRORS);
    }
    match parts.iter().find_map(|part| part.refusal.as_ref()) {
        Some((class, file)) => exception(py, class, (message, partial, errors, file)),
        None => exception(py, "ReadError", (message, partial, errors)),
    }
}

/// Raises if any part of the scans could not be read, since `result` is then incomplete.
pub fn ensure_complete(summaries: &[&Summary], result: &Bound<'_, PyAny>) -> PyResult<()> {
    let problems = summaries.iter().flat_map(|summary| &summary.problems);
    let parts: Vec<_> = problems
        .map(|problem| match &problem.cause {
            ReadError::Io(cause) => Unread::refused(problem, problem.location.file(), cause),
            _ => Unread::new(Dialect::Python.problem(problem)),
        })
        .collect();
    if parts.is_empty() { Ok(()) } else { Err(unreadable(result.py(), &parts, Some(result))) }
}

/// Raises if there is `nothing` to examine, with the gaps that may be why.
pub fn ensure_examined(nothing: Option<Nothing>, summary: &Summary) -> PyResult<()> {
    let Some(reason) = nothing else { return Ok(()) };
    let mut parts = vec![reason.to_string()];
    parts.extend(summary.gaps().iter().map(|gap| Dialect::Python.gap(gap)));
    Err(nothing_to_examine(parts.join("; ")))
}

/// Issues an `UnexaminedWarning` for each gap.
pub fn warn_of_gaps(py: Python<'_>, summary: &Summary) -> PyResult<()> {
    for gap in summary.gaps() {
        let category = py.import("isa_info.errors")?.getattr("UnexaminedWarning")?;
        let text = Dialect::Python.gap(&gap);
        py.import("warnings")?.call_method1("warn", (printable(&text), category))?;
    }
    Ok(())
}
