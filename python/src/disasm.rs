//! `disasm`.

use std::sync::{Arc, Mutex, PoisonError};

use isa_info::Request;
use isa_info::cli::frontend::{Extras, FunctionHead, FunctionRecord, SourceDetail, Subject};
use isa_info::scan::{Nothing, Object, Problem, Summary};
use isa_info::text::printable;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::errors::{
    Unread, bad_name, bad_value, ensure_complete, ensure_examined, unreadable, warn_of_gaps,
};
use crate::field::{Reduced, View};
use crate::record::{Record, class, plain};
use crate::request::request;
use crate::signals::Signals;
use crate::source::Source;
use crate::values::Texts;

/// The functions in `source` with their machine code, once for each target.
///
/// With `kernel` or `uses`, they are those kernels and the functions that they call. `uses` keeps
/// kernels that have such an instruction, as in `kernels`. `no_source` leaves out source lines.
/// `mark` adds "loops", "spills", "live" registers or "all" to the listings.
/// The result keeps its code objects in memory, and decodes a function when it is asked to.
///
/// Raises ReadError if any part is unreadable, with the other functions in its `partial`.
/// Code whose instructions are unknown gives an UnexaminedWarning, or a NothingToExamineError
/// where there is no other.
#[pyfunction]
#[pyo3(signature = (source, *, uses=None, no_source=false, mark=None, **options))]
pub fn disasm<'py>(
    py: Python<'py>,
    source: Source,
    uses: Option<Texts>,
    no_source: bool,
    mark: Option<Texts>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyList>> {
    let request = request("disasm", options)?.uses(uses.unwrap_or_default().0).map_err(bad_name)?;
    let detail = if no_source { SourceDetail::None } else { SourceDetail::Inlined };
    let kinds = mark.iter().flat_map(|Texts(lists)| lists).flat_map(|list| list.split(','));
    let unknown = |kind| bad_value(format!("{kind:?} is not loops, spills, live or all"));
    let marks = kinds.map(|kind| kind.trim().parse().map_err(|_| unknown(kind)));
    let extras = Extras { source: detail, marks: marks.collect::<PyResult<_>>()? };
    let (functions, summary) = py.detach(|| read(&source, &request, &extras))?;
    let functions = PyList::new(py, functions)?;
    ensure_complete(&[&summary], &functions)?;
    ensure_examined(summary.nothing().filter(lacks_code), &summary)?;
    warn_of_gaps(py, &summary)?;
    Ok(functions)
}

/// Whether an empty list would hide that there is device code.
pub fn lacks_code(why: &Nothing) -> bool {
    matches!(why, Nothing::NoMachineCode { .. } | Nothing::UnknownInstructions { .. })
}

fn read(source: &Source, request: &Request, extras: &Extras) -> PyResult<(Vec<Function>, Summary)> {
    let (mut functions, mut unopened) = (Vec::new(), Vec::new());
    let (latest, mut signals) = (Latest::default(), Signals::new());
    let open = |object: Object| Subject::load(&object, request, extras);
    let (mut summary, result) = Subject::scanner(request, extras).try_stream(
        source.inputs(),
        open,
        |(subject, problems)| {
            unopened.extend(problems);
            if let Some(subject) = subject.map(Arc::new) {
                for (index, head) in subject.heads().enumerate() {
                    let (subject, latest) = (Arc::clone(&subject), Arc::clone(&latest));
                    functions.push(Function {
                        head,
                        subject,
                        index,
                        number: functions.len(),
                        latest,
                    });
                }
            }
            signals.check()
        },
    );
    summary.problems.extend(unopened);
    result.map(|()| (functions, summary))
}

/// The instructions that were asked for last, with their function's number. To keep every
/// function's would take a hundred times the memory of the code.
type Latest = Arc<Mutex<Option<(usize, Py<PyAny>)>>>;

/// A kernel, or a function that kernels call. `str()` gives its listing.
#[pyclass(frozen, module = "isa_info")]
pub struct Function {
    head: FunctionHead,
    subject: Arc<Subject>,
    /// Its place in the subject.
    index: usize,
    /// Its place in the result.
    number: usize,
    latest: Latest,
}

impl Function {
    fn text(
        &self,
        py: Python<'_>,
        write: fn(&Subject, usize) -> Result<String, Problem>,
    ) -> PyResult<String> {
        let text = py.detach(|| write(&self.subject, self.index));
        text.map_err(|problem| unreadable(py, &[Unread::new(problem)], None))
    }
}

impl View for Function {
    type Fields = FunctionHead;

    fn fields(&self) -> &FunctionHead {
        &self.head
    }

    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.head)?.get_item(name)
    }
}

#[pymethods]
impl Function {
    /// Its instructions, in the order of their addresses.
    #[getter]
    fn instructions(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = latest().as_ref().filter(|(number, _)| *number == self.number) {
            return Ok(known.clone_ref(py));
        }
        let fields = self.to_dict(py)?.get_item("instructions")?;
        let records = class(py, "DecodedInstruction")?.call_method1("_wrap", (fields,))?.unbind();
        let _earlier = latest().replace((self.number, records.clone_ref(py)));
        Ok(records)
    }

    /// The function and its instructions, as in the JSON output.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.text(py, Subject::json)?,))
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.text(py, Subject::listing)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((FunctionRecord::class(py)?, (self.to_dict(py)?,)))
    }

    fn __repr__(&self) -> String {
        format!("<Function {}>", printable(&self.head.to_string()))
    }
}
