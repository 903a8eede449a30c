//! Groups the code of a scan into binaries and bundles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::tensile::{self, Indexes};
use super::{Binary, Bundle, Hosts, pool};
use crate::container::{
    Code, Companion, Format, Header, Location, Place, SplitLibrary, library_of,
};
use crate::grouping::IndexMap;
use crate::isa::TargetId;

/// What the entries of one bundle have in common, beside their binary.
#[derive(Clone, PartialEq, Eq, Hash)]
enum BundleKey {
    Pool,
    /// A host file keeps them as plain data.
    Embedded,
    InFile(Location),
    /// Such a bundle is spread over one kpack archive for each target.
    Kpack(String),
}

/// The binaries that `headers` belong to, sorted by their place.
pub(crate) fn binaries(
    headers: &[Header],
    split_libraries: &[SplitLibrary],
    companions: &[Companion],
) -> Vec<Binary> {
    let mut libraries: HashMap<&str, Vec<Place>> = HashMap::default();
    let mut binaries = BTreeMap::new();
    for library in split_libraries {
        let place = library.location.binary();
        let owners = libraries.entry(&library.key).or_default();
        // One that a variable redirects takes nothing from archives that merely lie about.
        owners.extend(library.redirected_by.is_none().then(|| place.clone()));
        binary_at(&mut binaries, place).split = Some(library.clone());
    }

    let mut bundles: IndexMap<(Place, BundleKey), Vec<Header>> = IndexMap::default();
    for header in headers {
        for key in keys_of(header, &libraries) {
            bundles.entry(key).or_default().push(header.clone());
        }
    }
    let mut pools: IndexMap<Place, Vec<Header>> = IndexMap::default();
    for ((place, key), entries) in bundles {
        match key {
            BundleKey::Pool => pools.entry(place).or_default().extend(entries),
            BundleKey::InFile(_) if entries.iter().all(is_picked_by_name) => {
                pools.entry(pool::place_of(&entries[0].location)).or_default().extend(entries)
            }
            BundleKey::Embedded | BundleKey::InFile(_) | BundleKey::Kpack(_) => {
                let binary = binary_at(&mut binaries, place);
                binary.bundles.push(Bundle::new(entries, key == BundleKey::Embedded));
            }
        }
    }
    let mut loose_targets: HashMap<Arc<str>, BTreeSet<TargetId>> = HashMap::default();
    for entry in pools.values().flatten().filter(|entry| entry.is_linked()) {
        loose_targets.entry(Arc::clone(entry.location.input())).or_default().extend(entry.target);
    }
    let indexes = Indexes::new(companions);
    for (place, entries) in pools {
        for entries in tensile::by_library(entries) {
            let mut pool = Bundle::new(entries, true);
            pool.indexes = indexes.beside(&pool.entries);
            if !pool.entries.iter().any(|entry| pool::names_a_gpu(&entry.location)) {
                pool.targets_nearby.extend(loose_targets.get(&place.file).into_iter().flatten());
            }
            binary_at(&mut binaries, place.clone()).bundles.push(pool);
        }
    }
    let mut binaries: Vec<_> = binaries.into_values().collect();
    Hosts::new(companions).link(&mut binaries);
    binaries
}

/// The bundles that `header` is an entry of: one, unless copies of a library share an archive.
fn keys_of(header: &Header, libraries: &HashMap<&str, Vec<Place>>) -> Vec<(Place, BundleKey)> {
    let location = &header.location;
    // Loose bitcode and assembly are by-products or input of a build, which nothing would load.
    let may_load = header.code != Code::Uncompiled;
    if location.embedded().is_some() {
        return Vec::from_iter(may_load.then(|| (location.binary(), BundleKey::Embedded)));
    }
    let Some(bundle) = location.bundle() else {
        return Vec::from_iter(may_load.then(|| (pool::place_of(location), BundleKey::Pool)));
    };
    if bundle.format() != Format::KpackBundle {
        return vec![(bundle.binary(), BundleKey::InFile(bundle))];
    }
    let library = library_of(bundle.name());
    let owners = match (bundle.host(), libraries.get(library)) {
        (Some(host), _) => vec![host.binary()],
        // The archives of one library can come from several inputs, such as one wheel a target.
        (None, Some(places)) => places.clone(),
        (None, None) => {
            vec![Place { member: Some(library.into()), ..Place::of_file(location.input()) }]
        }
    };
    owners.into_iter().map(|owner| (owner, BundleKey::Kpack(bundle.name().into()))).collect()
}

/// Whether `entry` is in a file such as `Library_gfx942.co`, which a program picks by its name, as
/// it does a loose code object.
fn is_picked_by_name(Header { location, target, .. }: &Header) -> bool {
    location.host().is_none()
        && target.is_some_and(|target| pool::is_named_for(location, target.processor))
}

fn binary_at(binaries: &mut BTreeMap<Place, Binary>, place: Place) -> &mut Binary {
    binaries.entry(place).or_insert_with_key(|place| Binary {
        place: place.clone(),
        bundles: Vec::new(),
        split: None,
        linkage: Default::default(),
    })
}
