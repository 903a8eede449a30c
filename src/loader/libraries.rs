//! The ROCm libraries that binaries need, and whether the inputs bring them along.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::Binary;
use crate::container::{Companion, Links, Location, Place};
use crate::isa::{LibraryRole, Need, RocmLibrary};

/// What a binary needs of ROCm's libraries.
#[derive(Clone, Debug, Default)]
pub(crate) struct Linkage {
    /// Those that it links to and that the inputs lack.
    pub needed: Vec<String>,
    /// The HIP runtime that will load its code, if a name tells which.
    pub hip: Option<HipLink>,
    /// Whether it has a list of libraries that could not be read.
    pub is_unread: bool,
}

/// A link to one major version of HIP.
#[derive(Clone, Debug)]
pub(crate) struct HipLink {
    /// As the file spells it.
    pub name: String,
    pub version: u32,
    /// The file that has the link, if that is a neighbour and not the binary itself.
    pub through: Option<Place>,
    /// Whether the library is among the inputs, and so takes the place of an installed one.
    pub is_shipped: bool,
}

impl HipLink {
    pub fn need(&self) -> Need {
        Need::HipLibrary(self.version)
    }
}

/// The linked host files of a scan.
pub(crate) struct Hosts<'a> {
    files: Vec<&'a Links>,
    shipped: HashSet<RocmLibrary>,
}

impl<'a> Hosts<'a> {
    pub fn new(companions: &'a [Companion]) -> Self {
        let mut hosts = Self { files: Vec::new(), shipped: HashSet::new() };
        for companion in companions {
            let Companion::Host(links) = companion else { continue };
            let place = links.location.binary().to_string();
            let name = place.rsplit(['/', '\\', ' ']).next();
            hosts.shipped.extend(name.and_then(RocmLibrary::named));
            hosts.files.push(links);
        }
        hosts
    }

    /// The libraries that any file links to and that the inputs lack, sorted.
    pub fn needed(&self) -> Vec<String> {
        let names: BTreeSet<_> = self.files.iter().flat_map(|file| self.needed_by(file)).collect();
        names.into_iter().collect()
    }

    fn needed_by(&self, file: &Links) -> impl Iterator<Item = String> {
        let lacking =
            file.needed.iter().flatten().filter(|(known, _)| !self.shipped.contains(known));
        lacking.map(|(_, name)| name.clone())
    }

    fn hip_link(&self, file: &Links) -> Option<HipLink> {
        let mut needed = file.needed.iter().flatten();
        let (library, name) = needed.find(|(library, _)| library.role == LibraryRole::Hip)?;
        Some(HipLink {
            name: name.clone(),
            version: library.version?,
            through: None,
            is_shipped: self.shipped.contains(library),
        })
    }

    /// For each package or input, the HIP that its files link to; `None` where they disagree.
    fn common_links(&self) -> HashMap<Arc<str>, Option<HipLink>> {
        let mut common = HashMap::new();
        for file in &self.files {
            let Some(link) = self.hip_link(file) else { continue };
            let version = link.version;
            let first = Some(HipLink { through: Some(file.location.binary()), ..link });
            let agreed = common.entry(package_of(&file.location)).or_insert(first);
            agreed.take_if(|agreed| agreed.version != version);
        }
        common
    }

    /// Fills in each binary's linkage.
    pub(super) fn link(&self, binaries: &mut [Binary]) {
        let by_place: HashMap<_, _> =
            self.files.iter().map(|file| (file.location.binary(), *file)).collect();
        let common = self.common_links();
        for binary in binaries {
            let file = by_place.get(&binary.place);
            if let Some(file) = file {
                binary.linkage = Linkage {
                    needed: self.needed_by(file).collect(),
                    hip: self.hip_link(file),
                    is_unread: file.needed.is_none(),
                };
            }
            // Loose objects, and a plug-in without a link of its own, load into a neighbour's HIP.
            if binary.linkage.hip.is_none() && (file.is_some() || binary.is_loose()) {
                let package = binary.entries().next().map(|entry| package_of(&entry.location));
                binary.linkage.hip = package.and_then(|package| common.get(&package)?.clone());
            }
        }
    }
}

/// The archive around `location`, or else the input.
fn package_of(location: &Location) -> Arc<str> {
    let is_member = location.binary().member.is_some();
    Arc::clone(if is_member { location.file() } else { location.input() })
}
