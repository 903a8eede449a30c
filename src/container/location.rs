//! The path from an input through its containers.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Serialize;

use super::limits::{Budget, MAX_RAW_PIECE_BYTES};
use super::{Format, Place};
use crate::bytes::{ReadError, Region, Result};

#[derive(Debug)]
pub(super) struct Origin {
    input: Arc<str>,
    file: Arc<str>,
    /// `None` for bytes and standard input.
    pub path: Option<PathBuf>,
    /// The input, if it was given as bytes.
    pub bytes: Option<Region>,
    pub budget: Budget,
    pub last_read: Arc<AtomicU64>,
    followed: Mutex<BTreeSet<PathBuf>>,
    /// Hashes of the names of the tar members in which something was found.
    members_with_code: Mutex<BTreeSet<u64>>,
}

fn hash_of(name: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(name)
}

impl Origin {
    /// False for a pipe.
    pub fn can_be_read_again(&self) -> bool {
        self.bytes.is_some()
            || self.path.as_ref().is_some_and(|path| path.is_file() || !path.exists())
    }

    pub fn note_code_in(&self, member: &str) {
        self.members_with_code
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(hash_of(member));
    }

    /// Whether a hard link to this member is worth following.
    #[cfg(feature = "packages")]
    pub fn had_code_in(&self, member: &str) -> bool {
        self.members_with_code
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .contains(&hash_of(member))
    }

    /// Opens a file that this one refers to, unless it has done so before: a list of references
    /// must not multiply the work.
    pub fn follow(&self, path: &Path) -> Result<Option<Region>> {
        if !path.metadata()?.is_file() {
            return Err(ReadError::Unsupported("it is not a regular file".into()));
        }
        let real = path.canonicalize()?;
        if !self.followed.lock().unwrap_or_else(PoisonError::into_inner).insert(real) {
            return Ok(None);
        }
        let file = Region::open(path)?;
        self.budget.add_input(file.len());
        Ok(Some(file))
    }
}

/// One container on the way to a payload, or the payload itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Layer {
    /// Its name in the container around it; empty for a whole file or stream.
    pub name: String,
    /// What it is.
    pub format: Format,
    /// Where it starts in the file, or in the expanded data if a container is compressed.
    pub offset: u64,
    /// Its size, if that is known before it is read.
    pub size: Option<u64>,
}

#[derive(Debug)]
struct Node {
    layer: Layer,
    parent: Option<Arc<Node>>,
    /// If `layer` is provisional: what will replace it, and the offset to look up there.
    later: Option<(LaterLayers, u64)>,
    /// The version of its format, where that decides whether it loads.
    version: Option<u32>,
}

/// The parts of a file in a stream, which are known only once its section table has gone by.
/// The first that covers an offset counts, and one without a size covers all.
pub(super) type LaterLayers = Arc<OnceLock<Vec<Layer>>>;

impl Node {
    /// The layer as it is best known now.
    fn settled(&self) -> &Layer {
        let Some((later, offset)) = &self.later else { return &self.layer };
        let covers = |part: &&Layer| {
            part.size.is_none_or(|size| offset.checked_sub(part.offset).is_some_and(|at| at < size))
        };
        later.get().and_then(|parts| parts.iter().find(covers)).unwrap_or(&self.layer)
    }
}

/// Where something was found. It prints as `libx.so > .hip_fatbin > bundle@0x1000 > hipv4-...`.
#[derive(Clone, Debug)]
pub struct Location {
    pub(super) origin: Arc<Origin>,
    node: Option<Arc<Node>>,
}

impl Location {
    /// A file that was named as `input`, or found in the folder `input`.
    pub(crate) fn of_file(input: &Arc<str>, path: PathBuf) -> Self {
        Self::new(input, path.to_string_lossy().into(), Some(path), None)
    }

    /// Bytes or a stream, under a name for messages.
    pub(crate) fn of_bytes(name: &Arc<str>, bytes: Option<Region>) -> Self {
        Self::new(name, Arc::clone(name), None, bytes)
    }

    /// The same file, as yet unread.
    pub(super) fn root(&self) -> Self {
        let Origin { input, file, path, bytes, .. } = &*self.origin;
        Self::new(input, Arc::clone(file), path.clone(), bytes.clone())
    }

    fn new(input: &Arc<str>, file: Arc<str>, path: Option<PathBuf>, bytes: Option<Region>) -> Self {
        let origin = Origin {
            input: Arc::clone(input),
            file,
            path,
            bytes,
            budget: Budget::default(),
            last_read: Arc::default(),
            followed: Mutex::default(),
            members_with_code: Mutex::default(),
        };
        Self { origin: Arc::new(origin), node: None }
    }

    pub(super) fn child(
        &self,
        name: impl Into<String>,
        format: Format,
        offset: u64,
        size: Option<u64>,
    ) -> Self {
        self.with_child(Layer { name: name.into(), format, offset, size })
    }

    /// A child that has no name but its offset, as in `bundle@0x1000`.
    pub(super) fn child_at(&self, format: Format, offset: u64, size: Option<u64>) -> Self {
        let name = format!("{}@{offset:#x}", format.to_string().replace(' ', "-"));
        self.child(name, format, offset, size)
    }

    pub(super) fn with_child(&self, layer: Layer) -> Self {
        self.at(&Arc::new(Node { layer, parent: self.node.clone(), later: None, version: None }))
    }

    /// A child that is `layer` until `later` says which part of the file is at `offset`.
    pub(super) fn provisional_child(&self, layer: Layer, later: &LaterLayers, offset: u64) -> Self {
        let later = Some((Arc::clone(later), offset));
        self.at(&Arc::new(Node { layer, parent: self.node.clone(), later, version: None }))
    }

    /// The same place, found to hold another format than its first bytes suggested.
    pub(super) fn with_format(&self, format: Format) -> Self {
        let node = self.node.as_ref().map(|node| Node {
            layer: Layer { format, ..node.layer.clone() },
            parent: node.parent.clone(),
            later: None,
            version: None,
        });
        Self { origin: Arc::clone(&self.origin), node: node.map(Arc::new) }
    }

    pub(super) fn with_version(&self, version: u32) -> Self {
        let node = self.node.as_ref().map(|node| Node {
            layer: node.layer.clone(),
            parent: node.parent.clone(),
            later: node.later.clone(),
            version: Some(version),
        });
        Self { origin: Arc::clone(&self.origin), node: node.map(Arc::new) }
    }

    /// The format version of the compressed bundle around this, if there is one.
    pub(crate) fn compressed_bundle_version(&self) -> Option<u32> {
        self.nodes().find(|node| node.layer.format == Format::CompressedBundle)?.version
    }

    fn nodes(&self) -> impl Iterator<Item = &Arc<Node>> {
        std::iter::successors(self.node.as_ref(), |node| node.parent.as_ref())
    }

    fn at(&self, node: &Arc<Node>) -> Self {
        Self { origin: Arc::clone(&self.origin), node: Some(Arc::clone(node)) }
    }

    /// The file or folder that the caller named.
    pub(crate) fn input(&self) -> &Arc<str> {
        &self.origin.input
    }

    /// The file on disk, which may lie inside a folder that was named.
    pub fn file(&self) -> &Arc<str> {
        &self.origin.file
    }

    /// The containers from the file inwards, and last the thing itself.
    ///
    /// A library of over 16 MiB in a package or pipe has its section table after its code. Until
    /// the scan has passed that, its sections have no names and [`Self::embedded`] may miss a bundle.
    pub fn layers(&self) -> Vec<&Layer> {
        let mut layers: Vec<_> = self.nodes().map(|node| node.settled()).collect();
        layers.reverse();
        layers
    }

    /// What is here.
    pub fn format(&self) -> Format {
        self.node.as_ref().map_or(Format::Unknown, |node| node.settled().format)
    }

    /// Where it starts in the file, or in the expanded data around it.
    pub(super) fn offset(&self) -> u64 {
        self.node.as_ref().map_or(0, |node| node.layer.offset)
    }

    /// Its name in the container around it.
    pub(crate) fn name(&self) -> &str {
        self.node.as_ref().map_or("", |node| &node.layer.name)
    }

    /// The file, and the path through archives and packages to the binary that holds this.
    pub fn place(&self) -> Place {
        use Format::{Aks2, Archive, Cpio, Tar, ThinArchive, Zip};
        self.place_through(&[Archive, ThinArchive, Zip, Tar, Cpio, Aks2])
    }

    /// Like [`Self::place`], for what loads as a whole: a static archive is one binary.
    pub(crate) fn binary(&self) -> Place {
        self.place_through(&[Format::Zip, Format::Tar, Format::Cpio])
    }

    /// Like [`Self::binary`], but the members of a zip that cannot be opened count as one.
    #[cfg(feature = "lint")]
    pub(crate) fn binary_or_closed_zip(&self) -> Place {
        match (self.format(), self.nodes().nth(1)) {
            (Format::Encrypted | Format::OtherZipMethod, Some(zip)) => self.at(zip).binary(),
            _ => self.binary(),
        }
    }

    fn place_through(&self, archives: &[Format]) -> Place {
        let mut names = Vec::new();
        for node in self.nodes() {
            let Some(archive) = node.parent.as_ref().map(|parent| parent.layer.format) else {
                break;
            };
            // Every .deb has this member, so it tells nothing.
            let is_deb_data = archive == Format::Archive && node.layer.name.starts_with("data.tar");
            if archives.contains(&archive) && !is_deb_data {
                names.insert(0, node.layer.name.as_str());
            }
        }
        let member = (!names.is_empty()).then(|| names.join(" > ").into());
        // A copy, so that threads which clone places do not fight over one counter.
        Place { file: Arc::from(&**self.file()), member }
    }

    /// The bundle out of which a loader would pick one entry; `None` for a loose code object.
    pub fn bundle(&self) -> Option<Location> {
        let mut outer = self.nodes().skip(1);
        let parent = outer.next()?;
        match parent.layer.format {
            Format::Bundle
            | Format::CompressedBundle
            | Format::TextBundle
            | Format::KpackBundle => Some(self.at(parent)),
            // Each of these holds one image, so their container does the bundling.
            Format::OffloadBinary => Some(self.at(outer.next()?)),
            // Relocatable device code has a section for each entry.
            Format::Elf | Format::Coff => Some(self.at(parent)),
            _ => None,
        }
    }

    /// If a host file keeps this as plain data, the [`Format::Embedded`] layer that all such code
    /// of that file shares. The program, and no loader, picks among it, whether bundled or not.
    pub fn embedded(&self) -> Option<Location> {
        self.nodes()
            .find(|node| node.settled().format == Format::Embedded)
            .map(|node| self.at(node))
    }

    /// The host library, program or object around this, if there is one.
    pub(crate) fn host(&self) -> Option<Location> {
        self.nodes()
            .find(|node| matches!(node.layer.format, Format::Elf | Format::Coff | Format::Pe))
            .map(|node| self.at(node))
    }

    /// Whether opening it again takes no pass through a package.
    pub(crate) fn is_direct(&self) -> bool {
        self.origin.can_be_read_again()
            && !self.nodes().any(|node| node.settled().format.is_package())
    }

    /// Notes that something was found here, for hard links to the tar members around it.
    pub(super) fn note_code(&self) {
        for node in self.nodes() {
            if node.parent.as_ref().is_some_and(|parent| parent.layer.format == Format::Tar) {
                self.origin.note_code_in(&node.layer.name);
            }
        }
    }

    /// How far reading has got in the file, and the file's size.
    pub(crate) fn progress(&self) -> (u64, u64) {
        (self.origin.last_read.load(Relaxed), self.origin.budget.input_bytes())
    }

    pub(super) fn depth(&self) -> usize {
        self.nodes().count()
    }

    /// The file, if this is the whole of one on disk and not something inside it.
    pub(super) fn own_path(&self) -> Option<&Path> {
        self.origin.path.as_deref().filter(|_| self.depth() <= 1)
    }

    /// What tells it from its neighbours, from the inside out. Names alone can repeat in an archive.
    fn steps(&self) -> impl Iterator<Item = (&str, u64)> {
        self.nodes().map(|node| (node.layer.name.as_str(), node.layer.offset))
    }

    /// Whether this is `other`, or lies in it, going by names.
    pub(super) fn is_inside(&self, other: &Location) -> bool {
        let Some(further) = self.depth().checked_sub(other.depth()) else { return false };
        let names = self.steps().skip(further).map(|(name, _)| name);
        self.file() == other.file() && names.eq(other.steps().map(|(name, _)| name))
    }

    pub(super) fn max_piece_bytes(&self) -> u64 {
        let is_expanded = self.nodes().skip(1).any(|node| node.layer.format.is_compressed());
        if is_expanded { self.origin.budget.max_piece_bytes() } else { MAX_RAW_PIECE_BYTES }
    }
}

/// Equal for one place in any scan of a file.
impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.file() == other.file() && self.steps().eq(other.steps())
    }
}

impl Eq for Location {}

impl Hash for Location {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.file().hash(state);
        self.steps().for_each(|step| step.hash(state));
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.file())?;
        let mut named = self.layers().into_iter().filter(|layer| !layer.name.is_empty());
        named.try_for_each(|layer| write!(f, " > {}", layer.name))
    }
}
