//! What tells one binary of a build from the others, in any folder and at any version.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::container::Exclusions;
use crate::isa::Target;
use crate::scan::Place;

/// Stands for the processor in the path of a file that is built once for each.
const ANY_PROCESSOR: &str = "gfx*";
/// Wheel repair tools and Cargo put a hash of at least this many digits in a file's name.
const HASH_DIGITS: usize = 8;
/// The hash in the name of a build script's folder, and what stands for it.
const CARGO_HASH_DIGITS: usize = 16;
const ANY_HASH: &str = "*";

/// A library, program, archive, object or code object. Files whose paths differ only in the
/// processor that they name, such as `k_gfx90a.co` and `k_gfx942.co`, are one binary.
#[derive(Clone, Debug, Default)]
pub(super) struct Binary {
    /// In a baseline, only as many as tell it from others of its name.
    pub folders: Arc<[String]>,
    /// Empty for what format 1 recorded, which names no binary.
    pub name: String,
    /// The name without its version.
    pub stem: String,
    /// Those that a request leaves out too.
    pub targets: BTreeSet<Target>,
    /// `None` in a baseline.
    pub found: Option<Found>,
}

/// How a scan came upon a binary.
#[derive(Clone, Debug)]
pub(super) struct Found {
    /// Of its first file.
    pub place: Place,
    /// The file or folder that was named.
    pub input: Arc<str>,
    /// How many folders lie between the input and the file; `None` if the file is the input.
    pub depth: Option<usize>,
    /// Whether the input itself names the processor, and so says nothing of the others.
    pub is_for_one_processor: bool,
    /// Whether it is code for one processor outside any host file.
    pub is_loose: bool,
    /// Whether it is an entry of a Triton cache, where many of one name are alternatives.
    pub has_sidecar: bool,
}

/// Where a copy of a kernel is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Holder {
    /// Its place among the snapshot's binaries.
    pub binary: usize,
    /// The object, if the binary is a static archive.
    pub member: Option<Arc<str>>,
}

impl Binary {
    /// The binary that a baseline calls `label`.
    pub fn labelled(label: &str) -> Self {
        Self::at(label.split('/').map(Into::into).collect())
    }

    /// The binary of which the file at `path` is a part, if all its code is for `processor`.
    pub fn of_file(mut path: Vec<String>, processor: Option<&str>) -> Self {
        let Some(processor) = processor else { return Self::at(path) };
        let name = path.pop().unwrap_or_default();
        let depth = path.len();
        path.retain(|folder| find_processor(folder, processor).is_none());
        if let Some(at) = find_processor(&name, processor) {
            path.push([&name[..at], ANY_PROCESSOR, &name[at + processor.len()..]].concat());
        } else {
            path.extend((path.len() < depth).then(|| ANY_PROCESSOR.into()));
            path.push(name);
        }
        Self::at(path)
    }

    fn at(mut path: Vec<String>) -> Self {
        let name = path.pop().unwrap_or_default();
        Self { folders: path.into(), stem: without_version(&name), name, ..Self::default() }
    }

    /// `name` after its last few folders.
    pub fn label(&self, folders: usize, name: &str) -> String {
        let folders = &self.folders[self.folders.len() - folders..];
        folders.iter().flat_map(|folder| [folder.as_str(), "/"]).chain([name]).collect()
    }

    /// What a baseline calls it, if it comes from one.
    pub fn whole_label(&self) -> String {
        self.label(self.folders.len(), &self.name)
    }

    /// Where it is, for people. Its first file stands for it, unless it has several.
    pub fn place(&self) -> Place {
        match &self.found {
            Some(found) if self.is_split() && found.depth.is_some() => Place::of_file(&found.input),
            Some(found) => found.place.clone(),
            None => Place::of_file(&self.whole_label().into()),
        }
    }

    /// The folders that any label of it has.
    pub fn least_folders(&self) -> usize {
        match self.build_target() {
            Some((at, _)) => self.folders.len() - at,
            None => usize::from(self.has_folder_for_each_processor()),
        }
    }

    fn has_folder_for_each_processor(&self) -> bool {
        self.folders.last().is_some_and(|folder| folder == ANY_PROCESSOR)
    }

    /// Where its path has the folder that a build tool names after a target: CMake's `TARGET.dir`
    /// for an object, or Cargo's `PACKAGE-HASH/out`. And the name of that target.
    fn build_target(&self) -> Option<(usize, &str)> {
        let folders = || self.folders.iter().enumerate().rev();
        let of_cmake = folders().find_map(|(at, folder)| Some((at, folder.strip_suffix(".dir")?)));
        of_cmake.filter(|_| self.is_object()).or_else(|| self.cargo_package())
    }

    fn cargo_package(&self) -> Option<(usize, &str)> {
        self.folders.windows(2).enumerate().rev().find_map(|(at, pair)| {
            let (package, hash) = pair[0].rsplit_once('-').filter(|_| pair[1] == "out")?;
            let is_hash =
                hash.len() == CARGO_HASH_DIGITS && hash.bytes().all(|it| it.is_ascii_hexdigit());
            (is_hash || hash == ANY_HASH).then_some((at, package))
        })
    }

    /// Its folders without Cargo's hash, which changes with the toolchain and the profile.
    pub fn folders_without_hash(&self) -> Option<Arc<[String]>> {
        let (at, package) = self.cargo_package()?;
        let mut folders = self.folders.to_vec();
        folders[at] = format!("{package}-{ANY_HASH}");
        Some(folders.into())
    }

    /// Whether different targets built them, as from one source with different definitions.
    pub fn is_of_another_build_target(&self, other: &Self) -> bool {
        let targets = self.build_target().zip(other.build_target());
        targets.is_some_and(|((_, own), (_, others))| own != others)
    }

    pub fn is_anonymous(&self) -> bool {
        self.name.is_empty()
    }

    /// Whether it has a file for each processor.
    pub fn is_split(&self) -> bool {
        self.has_folder_for_each_processor() || self.name.contains(ANY_PROCESSOR)
    }

    /// Whether the inputs may hold only some of the files that `recorded` had.
    pub fn is_part_of(&self, recorded: &Self) -> bool {
        recorded.is_split() && self.found.as_ref().is_some_and(|found| found.is_for_one_processor)
    }

    /// Whether its file for `target` would be left out, if there were one.
    pub fn excludes_file_for(&self, target: Target, excluded: &Exclusions) -> bool {
        let own = self.targets.first().and_then(|own| own.processor()).filter(|_| self.is_split());
        let (Some(found), Some(own), Some(other)) = (&self.found, own, target.processor()) else {
            return false;
        };
        let (mut path, mut other_path) = (PathBuf::new(), PathBuf::new());
        components(&found.place).iter().any(|name| {
            path.push(name);
            other_path.push(name.replace(own.name, other.name));
            excluded.covers_path(&other_path) && !excluded.covers_path(&path)
        })
    }

    pub fn is_object(&self) -> bool {
        is_object_name(&self.name)
    }

    pub fn is_loose(&self) -> bool {
        self.found.as_ref().is_some_and(|found| found.is_loose)
    }

    pub fn has_sidecar(&self) -> bool {
        self.found.as_ref().is_some_and(|found| found.has_sidecar)
    }

    pub fn has_processor_of(&self, target: Target) -> bool {
        self.targets.iter().any(|own| own.elf_machine() == target.elf_machine())
    }
}

/// Whether a file of this name is a step on the way to a library or program.
pub(crate) fn is_object_name(name: &str) -> bool {
    name.ends_with(".o") || name.ends_with(".obj")
}

/// The absolute path to `place`, through any packages.
pub(super) fn components(place: &Place) -> Vec<String> {
    let file = Path::new(&*place.file);
    let mut names = Vec::new();
    let absolute = std::path::absolute(file).unwrap_or_else(|_| file.into());
    let members = place.member.iter().flat_map(|member| member.split(" > ")).map(Path::new);
    for component in absolute.components().chain(members.flat_map(Path::components)) {
        match component {
            Component::Normal(name) => names.push(name.to_string_lossy().into()),
            Component::ParentDir => drop(names.pop()),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    names
}

/// Where `name` has `processor` as a word of its own, with `-` or `_` in a generic one.
pub(super) fn find_processor(name: &str, processor: &str) -> Option<usize> {
    if !name.as_bytes().windows(3).any(|start| start.eq_ignore_ascii_case(b"gfx")) {
        return None;
    }
    let name = name.to_ascii_lowercase().replace('_', "-");
    let ends_word = |&at: &usize| !name[at + processor.len()..].starts_with(char::is_alphanumeric);
    name.match_indices(processor).map(|(at, _)| at).find(ends_word)
}

/// `libk.so` for `libk.so.1.2`, `libk-1.2.so`, `libk-1f7b8bcc.so` and `libk.abi3.so`.
pub(crate) fn without_version(name: &str) -> String {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_python_tag = |part: &&str| {
        let version = part.strip_prefix("cpython-").or(part.strip_prefix("cp"));
        *part == "abi3" || version.is_some_and(|rest| rest.starts_with('3'))
    };
    let mut parts: Vec<&str> = name.split('.').collect();
    let mut base = parts.remove(0);
    parts.retain(|part| !is_python_tag(part));
    if let Some(end) = parts.iter().position(|part| *part == "so")
        && parts.get(end + 1).is_some_and(|part| part.starts_with(|c: char| c.is_ascii_digit()))
    {
        parts.truncate(end + 1);
    }
    // One number alone, as in `tile-16.co`, is more often no version.
    let minor_numbers = parts.iter().take_while(|part| is_number(part)).count();
    if let Some((rest, last)) = base.rsplit_once('-').filter(|(rest, _)| !rest.is_empty()) {
        let is_hash =
            last.len() >= HASH_DIGITS && last.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_hash || (minor_numbers > 0 && is_number(last.trim_start_matches('v'))) {
            base = rest;
            parts.drain(..minor_numbers);
        }
    }
    [&[base], &parts[..]].concat().join(".")
}
