//! The names of the kernels in code that is not machine code yet.

use memchr::memmem;

use super::{Format, bitcode};
use crate::bytes::lossy;

/// What clang puts before a kernel's name to call its host-side launcher.
const STUB: &str = "__device_stub__";
/// The keywords between `define` and the calling convention fit in this many bytes.
const MOST_LEAD_BYTES: usize = 128;

/// `None` if they cannot be told.
pub(super) fn of(format: Format, bytes: &[u8]) -> Option<Vec<String>> {
    let is_defined = |&at: &usize| {
        let lead =
            bytes[at.saturating_sub(MOST_LEAD_BYTES)..at].rsplit(|&byte| byte == b'\n').next();
        format == Format::Assembly || lead.is_some_and(|lead| lead.starts_with(b"define"))
    };
    let names_after = |word: &'static str| {
        // Each name ends before the next word, so that no text is looked at twice.
        let starts: Vec<_> = memmem::find_iter(bytes, word).filter(is_defined).collect();
        let ends = starts.iter().skip(1).copied().chain([bytes.len()]);
        starts.iter().zip(ends).map(|(&at, end)| first_name(&bytes[at + word.len()..end])).collect()
    };
    match format {
        Format::Assembly => Some(names_after(".amdhsa_kernel ")),
        Format::LlvmIr => Some(names_after(" amdgpu_kernel void @")),
        Format::Bitcode => {
            let functions = bitcode::functions(bytes)?.into_iter();
            Some(functions.filter(|it| it.is_kernel).map(|it| lossy(it.name)).collect())
        }
        _ => {
            let functions = bitcode::functions(bytes)?.into_iter();
            Some(functions.filter_map(|it| kernel_of_stub(&lossy(it.name))).collect())
        }
    }
}

fn first_name(text: &[u8]) -> String {
    let name = match text.strip_prefix(b"\"") {
        Some(quoted) => quoted.split(|&byte| byte == b'"' || byte == b'\n').next(),
        None => text.split(|&byte| byte == b'(' || byte.is_ascii_whitespace()).next(),
    };
    lossy(name.unwrap_or_default())
}

/// `_ZN4heat7stencilEPf` for `_ZN4heat22__device_stub__stencilEPf`.
fn kernel_of_stub(stub: &str) -> Option<String> {
    let (before, after) = stub.split_once(STUB)?;
    if before.is_empty() {
        return Some(after.into());
    }
    // The namespace before the length can end in digits too, so take the shortest that will do.
    (2..=4).find_map(|digits| {
        let (scope, length) = before.split_at_checked(before.len().checked_sub(digits)?)?;
        let own = length.parse::<usize>().ok()?.checked_sub(STUB.len()).filter(|&own| own > 0)?;
        Some(format!("{scope}{own}{after}"))
    })
}
