//! Device code, grouped as a loader sees it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use crate::code_object::target_label;
use crate::isa::TargetId;
use crate::scan::{Location, SplitLibrary};

/// What loads or fails as a whole: a library, a program, an object, or the loose code objects of
/// one input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Binary {
    /// The file; for loose code objects, the input that holds them.
    pub file: Arc<str>,
    /// Its path inside that file, if that is a package or a kpack archive.
    pub member: Option<String>,
    /// Each needs an entry for the device. There are none if no kpack archive was found.
    pub bundles: Vec<Bundle>,
    /// Where it looks for kpack archives, if its device code is in them.
    pub split: Option<SplitLibrary>,
}

/// Entries out of which a loader picks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bundle {
    /// Whether these are separate files, of which the program opens any that suit the device.
    pub is_pool: bool,
    /// The entries, in the loader's order.
    pub entries: Vec<Entry>,
}

/// The header of one piece of device code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Where it is.
    pub location: Location,
    /// What it is for; `None` for SPIR-V and for a processor that the database does not know.
    pub target: Option<TargetId>,
    /// What it is.
    pub code: Code,
}

/// The form of an [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// A code object.
    Machine {
        /// The `EF_AMDGPU_MACH` number.
        elf_machine: u8,
        /// The code object version.
        version: u8,
        /// The version of a generic target.
        generic_version: u8,
        /// Whether it still has to be linked.
        relocatable: bool,
    },
    /// SPIR-V, which the runtime compiles for any device.
    Spirv,
    /// Bitcode, IR or assembly: it has a target, and does not load as it is.
    Uncompiled,
}

impl Entry {
    /// The target ID, or a stand-in such as `amdgcnspirv`.
    pub fn label(&self) -> String {
        match self.code {
            Code::Machine { elf_machine, .. } => target_label(self.target, elf_machine),
            _ => self
                .target
                .map_or_else(|| crate::isa::SPIRV_TARGET.into(), |target| target.to_string()),
        }
    }
}

impl Binary {
    /// Every entry of every bundle.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.bundles.iter().flat_map(|bundle| &bundle.entries)
    }

    /// Whether it has, or refers to, code that could load as it is.
    pub(super) fn has_code(&self) -> bool {
        self.split.is_some() || self.entries().any(|entry| entry.code != Code::Uncompiled)
    }

    /// The targets that any bundle has, oldest first.
    pub fn targets(&self) -> Vec<String> {
        labels(self.entries())
    }
}

/// The entries' labels, oldest target first and each once.
pub(super) fn labels<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<String> {
    let (mut known, mut other) = (BTreeSet::new(), BTreeSet::new());
    for entry in entries {
        match entry.target {
            Some(target) => known.insert(target),
            None => other.insert(entry.label()),
        };
    }
    known.iter().map(TargetId::to_string).chain(other).collect()
}

impl fmt::Display for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.member.iter().try_for_each(|member| write!(f, " > {member}"))
    }
}
