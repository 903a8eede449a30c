//! Groups the code objects of a scan into binaries and bundles.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{Binary, Bundle, Code, Entry};
use crate::container::library_of;
use crate::scan::{Format, Location, Object, Summary, Unexamined};

/// A file and a member of it.
type Name = (Arc<str>, Option<String>);

/// Takes the code objects of a scan one at a time and keeps only their headers.
///
/// The scan must have no target filter, or bundles without the target would go unseen.
///
/// ```
/// use isa_info::compat::{Collector, Entry, Loader};
/// use isa_info::scan::Scanner;
/// use std::ops::ControlFlow;
///
/// let mut collector = Collector::default();
/// let summary = Scanner::new().stream(
///     ["tests/fixtures/library.so"],
///     |object| Entry::from(&object),
///     |entry| ControlFlow::Continue(collector.add(entry)),
/// );
/// let binaries = collector.finish(&summary);
/// assert!(Loader::new("gfx90a".parse()?).load(&binaries[0]).reasons.is_empty());
/// # Ok::<(), isa_info::isa::NameError>(())
/// ```
#[derive(Debug, Default)]
pub struct Collector {
    groups: Vec<Group>,
    positions: HashMap<(Name, Option<String>), usize>,
}

#[derive(Debug)]
struct Group {
    owner: Name,
    /// Whether it is from a kpack archive that no library led to.
    is_stray: bool,
    bundle: Bundle,
}

impl From<&Object> for Entry {
    fn from(Object { location, code, .. }: &Object) -> Self {
        let header = Code::Machine {
            elf_machine: code.elf_machine,
            version: code.version,
            generic_version: code.generic_version,
            relocatable: code.relocatable,
        };
        Self { location: location.clone(), target: code.target, code: header }
    }
}

impl Entry {
    fn of_unexamined(Unexamined { location, target }: &Unexamined) -> Option<Self> {
        let is_for_hip = location.layers().last()?.name.contains("amdgcnspirv");
        let code = match location.format() {
            // Any other SPIR-V file in a folder or package may well be a graphics shader.
            Format::Spirv if is_for_hip || is_whole_input(location) => Code::Spirv,
            Format::Bitcode | Format::LlvmIr | Format::Assembly
                if is_for_hip || target.is_some() =>
            {
                Code::Uncompiled
            }
            _ => return None,
        };
        Some(Self { location: location.clone(), target: *target, code })
    }
}

/// The file and the path through packages. A static archive counts as one binary.
fn name_of(location: &Location) -> Name {
    let layers = location.layers();
    let members: Vec<_> = layers
        .windows(2)
        .filter(|pair| matches!(pair[0].format, Format::Zip | Format::Tar))
        .map(|pair| pair[1].name.as_str())
        .collect();
    (Arc::clone(location.file()), (!members.is_empty()).then(|| members.join(" > ")))
}

fn is_whole_input(location: &Location) -> bool {
    name_of(location) == (Arc::clone(location.input()), None)
}

/// Text that is the same for one place in any scan. Names alone can repeat in an archive.
pub(super) fn identity(location: &Location) -> String {
    let offsets: Vec<_> = location.layers().iter().map(|layer| layer.offset).collect();
    format!("{location}{offsets:?}")
}

impl Group {
    /// Whether this is a file such as `Library_gfx942.co`, which a program picks by its name, as
    /// it does a loose code object.
    fn is_named_for_its_target(&self) -> bool {
        let (file, member) = &self.owner;
        self.bundle.entries.iter().all(|Entry { location, target, .. }| {
            let path = member.as_deref().or(file.strip_prefix(&**location.input()));
            location.host().is_none()
                && path.zip(*target).is_some_and(|(path, to)| path.contains(to.processor.name))
        })
    }
}

impl Collector {
    /// Adds one code object.
    pub fn add(&mut self, entry: Entry) {
        let bundle = entry.location.bundle();
        self.add_to(bundle, entry);
    }

    fn add_to(&mut self, bundle: Option<Location>, entry: Entry) {
        let input = Arc::clone(entry.location.input());
        let (owner, key, is_stray) = match bundle {
            None => ((input, None), None, false),
            // Such a bundle is spread over one archive for each target.
            Some(bundle) if bundle.format() == Format::KpackBundle => {
                let key = bundle.layers().last().map(|layer| layer.name.clone());
                match bundle.host() {
                    Some(host) => (name_of(&host), key, false),
                    None => ((input, key.as_deref().map(|key| library_of(key).into())), key, true),
                }
            }
            Some(bundle) => (name_of(&bundle), Some(identity(&bundle)), false),
        };
        let is_pool = key.is_none();
        let position = *self.positions.entry((owner.clone(), key)).or_insert(self.groups.len());
        if position == self.groups.len() {
            let bundle = Bundle { is_pool, entries: Vec::new() };
            self.groups.push(Group { owner, is_stray, bundle });
        }
        self.groups[position].bundle.entries.push(entry);
    }

    /// Adds what the scan found besides code objects, and returns the binaries sorted by name.
    pub fn finish(mut self, summary: &Summary) -> Vec<Binary> {
        // Loose bitcode and assembly are by-products or input of a build, which nothing would load.
        let may_load =
            |entry: &Entry| entry.code != Code::Uncompiled || entry.location.bundle().is_some();
        summary
            .unexamined
            .iter()
            .filter_map(Entry::of_unexamined)
            .filter(may_load)
            .for_each(|e| self.add(e));
        let mut named = Vec::new();
        for group in &mut self.groups {
            if !group.bundle.is_pool && !group.is_stray && group.is_named_for_its_target() {
                named.append(&mut group.bundle.entries);
            }
        }
        named.into_iter().for_each(|entry| self.add_to(None, entry));

        let mut binaries = BTreeMap::new();
        let mut by_key: HashMap<&str, Vec<Name>> = HashMap::new();
        for library in &summary.split_libraries {
            let name = name_of(&library.location);
            by_key.entry(&library.key).or_default().push(name.clone());
            binary_named(&mut binaries, name).split = Some(library.clone());
        }
        // Stray bundles of one library can come from several inputs, such as one wheel a target.
        let mut adopted: BTreeMap<(Name, String), Bundle> = BTreeMap::new();
        for Group { owner, is_stray, bundle } in self.groups {
            let Some(first) = bundle.entries.first() else { continue };
            let libraries = owner.1.as_deref().filter(|_| is_stray).and_then(|key| by_key.get(key));
            let is_kpack = first.location.bundle().filter(|at| at.format() == Format::KpackBundle);
            let Some(key) = is_kpack.and_then(|at| Some(at.layers().last()?.name.clone())) else {
                binary_named(&mut binaries, owner).bundles.push(bundle);
                continue;
            };
            for library in libraries.map_or(std::slice::from_ref(&owner), Vec::as_slice) {
                adopted
                    .entry((library.clone(), key.clone()))
                    .and_modify(|known| known.entries.extend_from_slice(&bundle.entries))
                    .or_insert_with(|| bundle.clone());
            }
        }
        for ((owner, _), bundle) in adopted {
            binary_named(&mut binaries, owner).bundles.push(bundle);
        }
        binaries.into_values().collect()
    }
}

fn binary_named(binaries: &mut BTreeMap<Name, Binary>, name: Name) -> &mut Binary {
    binaries.entry(name).or_insert_with_key(|(file, member)| Binary {
        file: Arc::clone(file),
        member: member.clone(),
        bundles: Vec::new(),
        split: None,
    })
}
