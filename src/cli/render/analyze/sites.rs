//! Places in the code and in the source, in a few characters.

use crate::analysis::{KernelAnalysis, Site};
use crate::code::SourceLine;
use crate::code_object::demangle;
use crate::lint::Finding;
use crate::repository::Repository;

const FUNCTION_NAME_WIDTH: usize = 32;

/// Picks, out of a chain of inlined calls, the line that the kernel's author would look at.
#[derive(Clone, Copy)]
pub struct Lines<'a>(pub &'a Repository);

impl Lines<'_> {
    pub fn of(self, site: &Site) -> Option<&SourceLine> {
        self.0.own_frame(site.source.as_deref()?)
    }

    pub fn of_finding(self, finding: &Finding) -> Option<&SourceLine> {
        self.0.own_frame(finding.source.as_deref()?)
    }

    /// `gemm.hip:40`, or without a line `0x1a2c`.
    pub fn or_address(self, site: &Site) -> String {
        self.of(site).map_or_else(|| format!("{:#x}", site.address), short_line)
    }
}

/// `gemm.hip:40`.
pub fn short_line(line: &SourceLine) -> String {
    format!("{}:{}", line.file.rsplit(['/', '\\']).next().unwrap_or_default(), line.line)
}

/// `0x1a2c`, or `0x1a2c-0x1f00` from the lowest to the highest.
pub fn address_range<'a>(sites: impl Iterator<Item = &'a Site> + Clone) -> String {
    let addresses = sites.map(|site| site.address);
    match addresses.clone().min().zip(addresses.max()) {
        Some((low, high)) if low < high => format!("{low:#x}-{high:#x}"),
        Some((only, _)) => format!("{only:#x}"),
        None => String::new(),
    }
}

/// ` in helper`, or nothing for the kernel's own code.
pub fn in_callee(site: &Site, analysis: &KernelAnalysis) -> String {
    match site.function == analysis.entry.function {
        true => String::new(),
        false => format!(" in {}", demangle(&site.function).shortened(FUNCTION_NAME_WIDTH)),
    }
}

/// What a page calls the loop with this index.
pub fn loop_name(index: usize) -> String {
    format!("loop {}", index + 1)
}
