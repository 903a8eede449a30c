//! The library's errors and gaps as the exceptions and warnings in `isa_info.errors`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;

use isa_info::diff::BaselineError;
use isa_info::scan::{ReadError, Summary};
use isa_info::text::{count, join, printable};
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

pub fn bad_config(error: impl Display) -> PyErr {
    with_message("ConfigError", error)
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
    let errors: Vec<_> = parts.iter().map(|part| &part.message).collect();
    let mut message = join(errors.iter().take(LISTED_ERRORS), "\n");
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
            _ => Unread::new(problem),
        })
        .collect();
    if parts.is_empty() { Ok(()) } else { Err(unreadable(result.py(), &parts, Some(result))) }
}

/// The code that has no figures: one line for each kind, and for each missing kpack archive.
pub fn unexamined(summary: &Summary) -> Vec<String> {
    let mut kinds = BTreeMap::new();
    for code in &summary.unexamined {
        kinds.entry(code.location.format()).or_insert((code, 0)).1 += 1;
    }
    let kinds = kinds.into_values().map(|(first, places)| {
        let advice = first.advice().replace("--compile", "compile=True");
        let line = format!("{}: {}: {advice}", first.location, first.description());
        match places - 1 {
            0 => line,
            more => format!("{line} (and in {})", count(more, "other place")),
        }
    });
    let archives = summary.split_libraries.iter().filter_map(|library| library.missing_text());
    kinds.chain(archives).collect()
}

/// The exception for a scan of `inputs` that left nothing to judge.
pub fn no_kernels(inputs: &str, summary: &Summary) -> PyErr {
    let reason = if summary.code_objects > 0 {
        format!("no kernel selected in {inputs}; a pattern covers the whole name, as in '*gemm*'")
    } else if !summary.other_targets.is_empty() {
        let others = join(&summary.other_targets, ", ");
        format!("no code for the selected targets in {inputs}; there is {others}")
    } else {
        format!("no machine code for an AMD GPU in {inputs}")
    };
    nothing_to_examine(join([reason].into_iter().chain(unexamined(summary)), "; "))
}

/// Issues an `UnexaminedWarning` for each kind of code that has no figures.
pub fn warn_of_unexamined(py: Python<'_>, summary: &Summary) -> PyResult<()> {
    unexamined(summary).iter().try_for_each(|line| {
        let category = py.import("isa_info.errors")?.getattr("UnexaminedWarning")?;
        py.import("warnings")?.call_method1("warn", (printable(line), category)).map(drop)
    })
}
