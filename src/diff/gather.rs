//! From the code objects of a scan to a snapshot that knows its binaries.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

use super::binary::{Binary, Found, Holder, components, find_processor};
use super::{Entry, Snapshot};
use crate::Request;
use crate::container::Code;
use crate::grouping::{IndexMap, grouped};
use crate::isa::Target;
use crate::kernels::Origin;
use crate::scan::{Location, Object, Place, Summary};
use crate::symptoms::CodeSummary;

/// The kernels of one code object. It is made on any thread.
pub(crate) struct Gathered {
    location: Location,
    pub(super) origin: Arc<Origin>,
    entries: Vec<Entry>,
}

impl Gathered {
    pub fn of(object: Object, request: &Request) -> Self {
        let origin = Arc::new(Origin::of(&object));
        let entry = |kernel| Entry::new(kernel, &origin, request);
        let entries = object.code.kernels.into_iter().map(entry).collect();
        Self { location: object.location, origin, entries }
    }

    /// With what each kernel's code shows, in their order.
    pub fn with_code(mut self, code: impl Iterator<Item = Option<Arc<CodeSummary>>>) -> Self {
        self.entries.iter_mut().zip(code).for_each(|(entry, code)| entry.code = code);
        self
    }
}

/// What is known of one file, or of one member of a package.
struct File {
    input: Arc<str>,
    has_host: bool,
    has_sidecar: bool,
    targets: BTreeSet<Target>,
}

#[derive(Default)]
pub(crate) struct Gatherer {
    entries: Vec<Entry>,
    /// A kernel's targets and copies share its name, which takes as much memory as its figures.
    names: HashSet<Arc<str>>,
    files: IndexMap<Place, File>,
    /// For each place with kernels, its file's number.
    places: IndexMap<Place, usize>,
}

impl Gatherer {
    pub fn add(&mut self, Gathered { location, origin, entries }: Gathered) {
        let file = self.note(&location, origin.target);
        self.files[file].has_sidecar |= origin.sidecar.is_some();
        let (holders, _) = self.places.insert_full(origin.place.clone(), file);
        for mut entry in entries {
            entry.kernel.name = shared(&mut self.names, entry.kernel.name);
            self.entries.push(Entry { holders, ..entry });
        }
    }

    /// Returns the file's number.
    fn note(&mut self, location: &Location, target: Target) -> usize {
        let slot = self.files.entry(location.binary());
        let number = slot.index();
        let file = slot.or_insert_with(|| File {
            input: Arc::clone(location.input()),
            has_host: location.host().is_some(),
            has_sidecar: false,
            targets: BTreeSet::new(),
        });
        file.targets.insert(target);
        number
    }

    /// The headers in `summary` tell of the binaries in which the request selects nothing.
    pub fn finish(mut self, summary: Summary) -> Snapshot {
        for header in &summary.headers {
            if let (Code::Machine { .. }, Some(target)) = (header.code, header.target()) {
                self.note(&header.location, target);
            }
        }
        drop(self.names);
        let (mut binaries, mut binary_of_file) = (IndexMap::default(), Vec::new());
        let (mut folders, mut input) = (HashSet::default(), (None, Vec::new()));
        for (place, file) in &self.files {
            if input.0 != Some(&file.input) {
                input = (Some(&file.input), components(&Place::of_file(&file.input)));
            }
            let mut part = file.binary(place, &input.1);
            part.folders = shared(&mut folders, part.folders);
            let slot = binaries.entry((Arc::clone(&part.folders), part.name.clone()));
            binary_of_file.push(slot.index());
            slot.or_insert(part).targets.extend(&file.targets);
        }
        let mut binaries: Vec<_> = binaries.into_values().collect();
        drop_cargo_hashes(&mut binaries);
        let holder = |(place, &file): (&Place, &usize)| {
            let (whole, _) = self.files.get_index(file).expect("it was noted");
            vec![Holder { binary: binary_of_file[file], member: member_of(place, whole) }]
        };
        Snapshot {
            holders: self.places.iter().map(holder).collect(),
            binaries,
            entries: self.entries,
            summary,
            is_baseline: false,
            unread: Vec::new(),
        }
    }
}

impl File {
    /// `input` is the path of the input in which it was found.
    fn binary(&self, place: &Place, input: &[String]) -> Binary {
        let processors = BTreeSet::from_iter(self.targets.iter().map(|it| it.elf_machine()));
        let only = self.targets.first().filter(|_| processors.len() == 1);
        let processor = only.and_then(|target| target.processor()).map(|processor| processor.name);
        let path = components(place);
        let is_named = |processor| input.iter().any(|it| find_processor(it, processor).is_some());
        let found = Found {
            place: place.clone(),
            input: Arc::clone(&self.input),
            depth: path.len().checked_sub(input.len() + 1),
            is_for_one_processor: processor.is_some_and(is_named),
            is_loose: only.is_some() && !self.has_host,
            has_sidecar: self.has_sidecar,
        };
        Binary { found: Some(found), ..Binary::of_file(path, processor) }
    }
}

/// Only the folders of one package that lie side by side, as stale ones do, keep their hash.
fn drop_cargo_hashes(binaries: &mut [Binary]) {
    let in_packages = binaries.iter_mut().filter_map(|it| Some((it.folders_without_hash()?, it)));
    for mut alike in grouped(in_packages, |(folders, it)| (Arc::clone(folders), it.stem.clone())) {
        if let [(folders, binary)] = &mut alike[..] {
            binary.folders = Arc::clone(folders);
        }
    }
}

/// The first of the equal values that were passed with `known`.
fn shared<T: Hash + Eq + ?Sized>(known: &mut HashSet<Arc<T>>, value: Arc<T>) -> Arc<T> {
    if let Some(first) = known.get(&value) {
        return Arc::clone(first);
    }
    known.insert(Arc::clone(&value));
    value
}

/// The object at `place` in the static archive `whole`, without its folders.
fn member_of(place: &Place, whole: &Place) -> Option<Arc<str>> {
    let path = place.member.as_deref().filter(|_| place != whole)?;
    path.rsplit(['/', '\\', '>']).next().map(|name| name.trim_start().into())
}
