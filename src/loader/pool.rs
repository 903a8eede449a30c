//! Loose code objects: which belong together, and whether a GPU has all of them.

use std::collections::{BTreeMap, HashSet};

use foldhash::HashMap;

use super::binary::labels;
use super::{Bundle, Match, tensile};
use crate::container::{Header, Location, Place};
use crate::isa::{self, Processor};
use crate::text::{count, first_few, thousands};

/// What stands between a nested archive and its members in a [`Place`].
const NESTING: &str = " > ";
const SEPARATORS: [char; 4] = ['/', '\\', '>', ' '];
/// Words that only qualify a processor's name in a path.
const QUALIFIERS: [&str; 6] = ["xnack", "sramecc", "all", "dcgpu", "dgpu", "igpu"];

/// The path of a file below the input. What lies above is the user's choice, and says nothing.
pub(super) fn path_in_input(location: &Location) -> String {
    let Place { file, member } = location.binary();
    let on_disk = file.strip_prefix(&**location.input()).unwrap_or_default();
    let on_disk = on_disk.trim_start_matches(['/', '\\']);
    match member {
        Some(member) if on_disk.is_empty() => member.to_string(),
        Some(member) => format!("{on_disk}{NESTING}{member}"),
        None => on_disk.into(),
    }
}

/// The folder and the name of the last part of `path`.
pub(super) fn split_path(path: &str) -> (&str, &str) {
    let start = path.rfind(['/', '\\', '>']).map_or(0, |separator| separator + 1);
    (path[..start].trim_end_matches(SEPARATORS), path[start..].trim_start())
}

/// The words of a path, each with its offset.
fn words(path: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = path.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
    pieces.scan(0, |offset, piece| {
        let start = std::mem::replace(offset, *offset + piece.len());
        Some((start, piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric())))
    })
}

/// The part of `word` that names a processor or a family: all of `MI300`, or the end of `gemmgfx942`.
fn gpu_part(word: &str) -> Option<&str> {
    let part = &word[word.find("gfx").unwrap_or(0)..];
    isa::is_gpu_word(part).then_some(part)
}

/// The folder that holds the part of `path` which first names a processor or family.
fn folder_of_first_name(path: &str) -> Option<&str> {
    let (offset, _) = words(path).find(|(_, word)| gpu_part(word).is_some())?;
    Some(split_path(&path[..offset]).0)
}

fn path_in_pool(path: &str) -> &str {
    path[folder_of_first_name(path).map_or(0, str::len)..].trim_start_matches(SEPARATORS)
}

/// The pool of the loose object at `location`, so that one library's files do not vouch for
/// another's.
pub(super) fn place_of(location: &Location) -> Place {
    let (place, input) = (location.binary(), location.input());
    let on_disk = place.file.strip_prefix(&**input).unwrap_or_default();
    if let Some(folder) = folder_of_first_name(on_disk) {
        return Place::of_file(&place.file[..input.len() + folder.len()].into());
    }
    match place.member.as_deref().and_then(folder_of_first_name) {
        Some("" | ".") => Place::of_file(&place.file),
        Some(folder) => Place { file: place.file.clone(), member: Some(folder.into()) },
        None => Place::of_file(input),
    }
}

/// Whether the path of `location` names any processor or family.
pub(super) fn names_a_gpu(location: &Location) -> bool {
    folder_of_first_name(&path_in_input(location)).is_some()
}

/// Whether the path of `location` names `processor` or a family of it, such as `gfx94X`.
pub(super) fn is_named_for(location: &Location, processor: &Processor) -> bool {
    words(&path_in_input(location)).filter_map(|(_, word)| gpu_part(word)).any(|word| {
        let word = word.to_ascii_lowercase();
        processor.name.starts_with(word.trim_end_matches('x'))
            || word.starts_with(processor.name)
            || processor.is_in_family(&word)
    })
}

/// What the same object for another GPU has in common with it; `None` if its path names no GPU.
fn role(entry: &Header) -> Option<String> {
    if entry.location.embedded().is_some() {
        return None;
    }
    let path = path_in_input(&entry.location);
    folder_of_first_name(&path)?;
    // A generic target's name has several words.
    let generic = entry.target.map(|target| target.processor).filter(|own| own.is_generic);
    Some(without_gpus(&generic.map_or(path.clone(), |generic| path.replace(generic.name, ""))))
}

/// The words of `path` that say nothing of a GPU.
pub(super) fn without_gpus(path: &str) -> String {
    let mut kept = String::new();
    for (_, word) in words(path).filter(|(_, word)| !QUALIFIERS.contains(word)) {
        let rest = &word[..word.len() - gpu_part(word).map_or(0, str::len)];
        if !rest.is_empty() {
            kept.extend([rest, " "]);
        }
    }
    kept
}

/// Says so if `picked`, which serve `processor`, are only some of the pool's objects. Objects are
/// matched by their paths where those name a GPU, and else can only be counted.
pub(super) fn shortfall(
    pool: &Bundle,
    picked: &[(Match, &Header)],
    processor: &Processor,
) -> Option<String> {
    let is_picked: HashSet<_> = picked.iter().map(|(_, entry)| &entry.location).collect();
    // For each role, an example and whether the GPU has it.
    let mut roles: BTreeMap<String, (&Header, bool)> = BTreeMap::new();
    let mut unnamed_by_target: HashMap<_, usize> = HashMap::default();
    let mut unnamed_served = 0;
    // Tensile's pieces differ between GPUs by design: each has an index of its own.
    let counted = |entry: &&Header| entry.is_linked() && !tensile::is_piece(&entry.location);
    for entry in pool.entries.iter().filter(counted) {
        let is_served = is_picked.contains(&entry.location);
        match role(entry) {
            Some(role) => roles.entry(role).or_insert((entry, false)).1 |= is_served,
            None => {
                *unnamed_by_target.entry(entry.target()).or_default() += 1;
                unnamed_served += usize::from(is_served);
            }
        }
    }
    let lacking = roles.values().filter(|(_, is_served)| !is_served);
    let lacking: Vec<_> = lacking.map(|(example, _)| path_in_input(&example.location)).collect();
    let unnamed = unnamed_by_target.into_values().max().unwrap_or(0).max(unnamed_served);
    let (served, all) = (roles.len() - lacking.len() + unnamed_served, roles.len() + unnamed);
    if served == all {
        return None;
    }
    let kind = if pool.is_embedded() { " kept as data" } else { "" };
    let share =
        if served == 0 { "none".into() } else { format!("only {}", thousands(served as u64)) };
    let mut message = format!("{processor} has {share} of {}{kind}", count(all, "code object"));
    if !lacking.is_empty() {
        let names: Vec<_> = lacking.iter().map(|path| path_in_pool(path)).collect();
        message += &format!("; only other GPUs have {}", first_few(&names, "file"));
    } else if served == 0 {
        let (targets, first) = (labels(&pool.entries).join(", "), &pool.entries[0].location);
        message += &format!(", which are for {targets} (first: {})", path_in_input(first));
    }
    Some(message)
}
