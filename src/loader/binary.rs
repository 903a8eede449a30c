//! Device code, grouped as a loader sees it.

use std::collections::BTreeSet;

use super::libraries::Linkage;
use crate::container::{Code, Format, Header, Location, Place, SplitLibrary};
use crate::isa::{SPIRV_TARGET, TargetId};

/// What loads or fails as a whole: a library, a program, an object, or a pool of loose code objects.
#[derive(Clone, Debug)]
pub(crate) struct Binary {
    /// For loose code objects, the folder or input that holds them.
    pub place: Place,
    /// Each needs an entry for the device. There are none if no kpack archive was found.
    pub bundles: Vec<Bundle>,
    /// Where it looks for kpack archives, if its device code is in them.
    pub split: Option<SplitLibrary>,
    pub linkage: Linkage,
}

/// Entries out of which a loader picks.
#[derive(Clone, Debug)]
pub(crate) struct Bundle {
    /// Whether these are separate files or pieces of data, of which the program opens any that
    /// suit the device.
    pub is_pool: bool,
    /// In the loader's order.
    pub entries: Vec<Header>,
    /// The Tensile indexes in the folders of a pool's entries.
    pub indexes: Vec<Location>,
    /// For loose objects whose paths name no GPU, the targets of the input's other loose objects.
    /// Nothing ties such objects to a library, so a GPU that one of those serves can do without.
    pub targets_nearby: Vec<TargetId>,
}

impl Bundle {
    pub fn new(entries: Vec<Header>, is_pool: bool) -> Self {
        Self { is_pool, entries, indexes: Vec::new(), targets_nearby: Vec::new() }
    }

    /// Whether it is the pool of code that a host file keeps as data.
    pub fn is_embedded(&self) -> bool {
        self.entries.first().is_some_and(|entry| entry.location.embedded().is_some())
    }
}

impl Binary {
    /// Every entry of every bundle.
    pub fn entries(&self) -> impl Iterator<Item = &Header> {
        self.bundles.iter().flat_map(|bundle| &bundle.entries)
    }

    /// Whether it has, or refers to, code that could load as it is.
    pub fn has_code(&self) -> bool {
        self.split.is_some() || self.entries().any(|entry| entry.code != Code::Uncompiled)
    }

    /// Whether it is no one file, but a pool of them.
    pub fn is_loose(&self) -> bool {
        self.bundles.iter().any(|bundle| bundle.is_pool && !bundle.is_embedded())
    }

    /// The targets that any bundle has, oldest first.
    pub fn targets(&self) -> Vec<String> {
        labels(self.entries())
    }
}

impl Header {
    /// The target under which a bundle lists it, if HIP picks by that. Before v4 it asks the code.
    pub(super) fn listed_target(&self) -> Option<TargetId> {
        let is_listed = matches!(self.code, Code::Machine { version: 4.., .. })
            && matches!(
                self.location.bundle()?.format(),
                Format::Bundle | Format::CompressedBundle
            );
        is_listed.then(|| self.location.name().parse().ok())?
    }

    /// Whether it loads without a further step of the build.
    pub(crate) fn is_linked(&self) -> bool {
        match self.code {
            Code::Machine { relocatable, .. } => !relocatable,
            Code::Spirv => true,
            Code::Uncompiled => false,
        }
    }
}

/// The entries' targets, oldest first and each once.
pub(super) fn labels<'a>(entries: impl IntoIterator<Item = &'a Header>) -> Vec<String> {
    let targets: BTreeSet<_> = entries.into_iter().map(Header::target).collect();
    let spirv = targets.contains(&None).then(|| SPIRV_TARGET.into());
    targets.iter().flatten().map(ToString::to_string).chain(spirv).collect()
}
