//! What the Python package shares with the command, beyond the library's API.

use std::io;
use std::path::Path;

pub use super::hints::Dialect;
use super::render::analyze::Pages;
pub use super::render::disasm::{
    Extras, FunctionHead, FunctionRecord, MarkKind, SourceDetail, Subject,
};
pub use super::render::processor::{CapabilityList, ProcessorList, ProductList};
use super::render::{Look, advice, kernels};
use crate::Request;
use crate::analyze::AnalyzedKernel;
use crate::diff::{BaselineError, BaselineUpdate, PendingUpdate, Snapshot, Uncovered};
pub use crate::diff::{Diff, DiffReport};
pub use crate::instruction::search::InstructionList;
pub use crate::isa::filter::{ProcessorFilter, Requirement, UnknownRequirement};
use crate::kernels::FIELDS;
pub use crate::occupancy::{Calculation, Questions};
use crate::scan::{Input, KernelRecord};
pub use crate::units::{parse_bytes, parse_extent};

/// Whether a kernel record has a field with this key.
pub fn is_record_field(key: &str) -> bool {
    FIELDS.contains(&key)
}

/// The field of `record` with this key.
pub fn field<'a>(record: &'a KernelRecord, key: &str) -> impl serde::Serialize + use<'a> {
    let (mut keys, mut found) = (FIELDS.iter(), None);
    record.for_each_field(|_, value| {
        if keys.next() == Some(&key) {
            found = value;
        }
    });
    found
}

/// The baseline that the config names.
pub fn baseline_path(request: &Request) -> Option<&Path> {
    request.config.baseline.as_deref()
}

/// Reads binaries, and goes on past damage.
pub fn scan_build(request: &Request, inputs: Vec<Input>) -> Snapshot {
    Snapshot::scan(request, inputs)
}

/// Records `build` in the baseline `path`; with `replace`, in place of all that it has.
pub fn record_build(
    build: &Snapshot,
    request: &Request,
    path: &Path,
    replace: bool,
) -> Result<BaselineUpdate, BaselineError> {
    let uncovered = if replace { Uncovered::Drop } else { Uncovered::Keep };
    PendingUpdate::new(build, request, path, uncovered)?.write()
}

/// What would bring a kernel's next wave.
pub fn next_step_text(record: &KernelRecord) -> Option<String> {
    record.next_step_text()
}

/// What speaks against the override of `request`'s device.
pub fn override_warnings(request: &Request, inputs: Vec<Input>) -> Vec<String> {
    crate::compat::Check::override_warnings(request, inputs)
}

/// What `occupancy` prints.
pub fn explain_calculation(calculation: &Calculation) -> String {
    written(|out| advice::write_calculation(out, Look::default(), calculation))
}

/// What `kernels --explain` prints.
pub fn explain_kernel(record: &KernelRecord) -> String {
    written(|out| kernels::explain(out, Look::default(), record))
}

/// What `analyze` prints for one kernel.
pub fn explain_analysis(kernel: &AnalyzedKernel, shows_all: bool, with_quotes: bool) -> String {
    written(|out| Pages::new(Look::default(), shows_all, with_quotes).write(out, kernel))
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    write(&mut text).expect("writing to memory does not fail");
    String::from_utf8_lossy(text.trim_ascii_end()).into()
}
