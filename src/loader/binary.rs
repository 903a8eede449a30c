//! Device code, grouped as a loader sees it.

use std::collections::BTreeSet;

use crate::container::{Code, Header, Place, SplitLibrary};
use crate::isa::SPIRV_TARGET;

/// What loads or fails as a whole: a library, a program, an object, or the loose code objects of
/// one input.
#[derive(Clone, Debug)]
pub(crate) struct Binary {
    /// For loose code objects, the input that holds them.
    pub place: Place,
    /// Each needs an entry for the device. There are none if no kpack archive was found.
    pub bundles: Vec<Bundle>,
    /// Where it looks for kpack archives, if its device code is in them.
    pub split: Option<SplitLibrary>,
}

/// Entries out of which a loader picks.
#[derive(Clone, Debug)]
pub(crate) struct Bundle {
    /// Whether these are separate files, of which the program opens any that suit the device.
    pub is_pool: bool,
    /// In the loader's order.
    pub entries: Vec<Header>,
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

    /// The targets that any bundle has, oldest first.
    pub fn targets(&self) -> Vec<String> {
        labels(self.entries())
    }
}

/// The entries' targets, oldest first and each once.
pub(super) fn labels<'a>(entries: impl IntoIterator<Item = &'a Header>) -> Vec<String> {
    let targets: BTreeSet<_> = entries.into_iter().map(Header::target).collect();
    let spirv = targets.contains(&None).then(|| SPIRV_TARGET.into());
    targets.iter().flatten().map(ToString::to_string).chain(spirv).collect()
}
