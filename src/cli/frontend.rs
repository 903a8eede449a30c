//! What the Python package shares with the command, beyond the library's API.

use std::io;

pub use super::hints::Dialect;
pub use super::render::processor::{CapabilityList, ProcessorList, ProductList};
use super::render::{Look, advice, kernels};
pub use crate::diff::{Diff, DiffReport};
pub use crate::instruction::search::InstructionList;
pub use crate::isa::filter::{ProcessorFilter, Requirement, UnknownRequirement};
use crate::kernels::FIELDS;
pub use crate::occupancy::{Calculation, Questions};
use crate::scan::KernelRecord;
pub use crate::units::{parse_bytes, parse_extent};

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

/// What `occupancy` prints.
pub fn explain_calculation(calculation: &Calculation) -> String {
    written(|out| advice::write_calculation(out, Look::default(), calculation))
}

/// What `kernels --explain` prints.
pub fn explain_kernel(record: &KernelRecord) -> String {
    written(|out| kernels::explain(out, Look::default(), record))
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    write(&mut text).expect("writing to memory does not fail");
    String::from_utf8_lossy(text.trim_ascii_end()).into()
}
