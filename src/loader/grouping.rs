//! Groups the code of a scan into binaries and bundles.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Binary, Bundle};
use crate::container::{Code, Format, Header, Location, Place, SplitLibrary, library_of};
use crate::grouping::IndexMap;

/// What the entries of one bundle have in common, beside their binary.
#[derive(Clone, PartialEq, Eq, Hash)]
enum BundleKey {
    Pool,
    InFile(Location),
    /// Such a bundle is spread over one kpack archive for each target.
    Kpack(String),
}

/// The binaries that `headers` belong to, sorted by their place.
pub(crate) fn binaries(headers: &[Header], split_libraries: &[SplitLibrary]) -> Vec<Binary> {
    let mut libraries: HashMap<&str, Vec<Place>> = HashMap::default();
    let mut binaries = BTreeMap::new();
    for library in split_libraries {
        let place = library.location.binary();
        libraries.entry(&library.key).or_default().push(place.clone());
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
        let is_loose = match key {
            BundleKey::Pool => true,
            BundleKey::InFile(_) => entries.iter().all(|entry| is_named_for(entry, &place)),
            BundleKey::Kpack(_) => false,
        };
        if is_loose {
            pools.entry(Place::of_file(entries[0].location.input())).or_default().extend(entries);
        } else {
            binary_at(&mut binaries, place).bundles.push(Bundle { is_pool: false, entries });
        }
    }
    for (place, entries) in pools {
        binary_at(&mut binaries, place).bundles.push(Bundle { is_pool: true, entries });
    }
    binaries.into_values().collect()
}

/// The bundles that `header` is an entry of: one, unless copies of a library share an archive.
fn keys_of(header: &Header, libraries: &HashMap<&str, Vec<Place>>) -> Vec<(Place, BundleKey)> {
    let input = Place::of_file(header.location.input());
    let Some(bundle) = header.location.bundle() else {
        // Loose bitcode and assembly are by-products or input of a build, which nothing would load.
        let may_load = header.code != Code::Uncompiled;
        return Vec::from_iter(may_load.then_some((input, BundleKey::Pool)));
    };
    if bundle.format() != Format::KpackBundle {
        return vec![(bundle.binary(), BundleKey::InFile(bundle))];
    }
    let library = library_of(bundle.name());
    let owners = match (bundle.host(), libraries.get(library)) {
        (Some(host), _) => vec![host.binary()],
        // The archives of one library can come from several inputs, such as one wheel a target.
        (None, Some(places)) => places.clone(),
        (None, None) => vec![Place { member: Some(library.into()), ..input }],
    };
    owners.into_iter().map(|owner| (owner, BundleKey::Kpack(bundle.name().into()))).collect()
}

/// Whether `entry` is in a file such as `Library_gfx942.co`, which a program picks by its name, as
/// it does a loose code object.
fn is_named_for(Header { location, target, .. }: &Header, place: &Place) -> bool {
    let path = place.member.as_deref().or(place.file.strip_prefix(&**location.input()));
    location.host().is_none()
        && path.zip(*target).is_some_and(|(path, target)| path.contains(target.processor.name))
}

fn binary_at(binaries: &mut BTreeMap<Place, Binary>, place: Place) -> &mut Binary {
    let empty = |place: &Place| Binary { place: place.clone(), bundles: Vec::new(), split: None };
    binaries.entry(place).or_insert_with_key(empty)
}
