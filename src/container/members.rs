//! The files of an archive that is read front to back, where a Triton object and its sidecar can
//! come in any order, and a file can have several names.

use std::collections::{HashMap, HashSet};

use super::spool::{self, Spool, Stored};
use super::walker::{Label, Walker};
use super::{Format, Location, Sidecar, sidecar};
use crate::bytes::{Cursor, ReadError, Region, Result};
use crate::code_object::{self, Depth, Selection};

/// Symbolic links in a row that are followed to a sidecar.
const MAX_LINKS: usize = 8;

/// A code object whose sidecar may still come.
struct Waiting {
    name: String,
    offset: u64,
    bytes: Stored,
}

/// The keys of its maps are the paths of sidecars, as [`plain`] spells them.
pub(super) struct Members {
    archive: Location,
    sidecars: HashMap<String, Result<Sidecar>>,
    symbolic_links: HashMap<String, String>,
    waiting: HashMap<String, Vec<Waiting>>,
    /// The sidecars of objects that could not wait.
    given_up: HashSet<String>,
    spool: Spool,
}

/// `a/b` for `./a//c/../b`.
pub(super) fn plain(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.join("/")
}

/// Triton compiles one kernel at a time. Tensile's objects have the same suffix, and fill gigabytes.
fn may_be_tritons(object: &Region) -> bool {
    code_object::read(object, &Selection::default(), Depth::Kernels)
        .is_ok_and(|(code, _)| code.kernels.len() == 1)
}

impl Members {
    pub fn new(archive: &Location) -> Self {
        Self {
            archive: archive.clone(),
            sidecars: HashMap::new(),
            symbolic_links: HashMap::new(),
            waiting: HashMap::new(),
            given_up: HashSet::new(),
            spool: Spool::default(),
        }
    }

    /// Reads one file under each of its names. What goes wrong hides no other member.
    pub fn file(&mut self, walker: &mut Walker<'_>, names: &[String], data: Cursor<'_>) {
        let (offset, size) = (data.offset(), data.remaining());
        if let Err(cause) = self.read_file(walker, names, data) {
            walker.problem(&self.archive.child(&names[0], Format::Unknown, offset, size), cause);
        }
    }

    fn read_file(
        &mut self,
        walker: &mut Walker<'_>,
        names: &[String],
        mut data: Cursor<'_>,
    ) -> Result<()> {
        if Format::at(&mut data)? == Format::Unknown {
            names.iter().for_each(|name| walker.note_index(&self.archive, name));
            let mut sidecars = names.iter().filter(|name| sidecar::may_be_named(name)).peekable();
            if let Some(read) =
                sidecars.peek().and_then(|name| Sidecar::read(data, name).transpose())
            {
                sidecars.for_each(|name| self.add_sidecar(walker, plain(name), read.clone()));
            }
            return Ok(());
        }
        match names {
            [name] => self.payload(walker, name, data),
            _ => self.copies(walker, names, data),
        }
    }

    /// Like [`Self::file`], for one that is no sidecar. It takes one way for any number of names,
    /// so that looking for one of them again leads to the same place.
    pub fn copies(
        &mut self,
        walker: &mut Walker<'_>,
        names: &[String],
        data: Cursor<'_>,
    ) -> Result<()> {
        let offset = data.offset();
        let bytes = spool::rereadable(data)?;
        for name in names {
            self.archive.origin.budget.charge(bytes.len())?;
            self.payload(walker, name, Cursor::of_region(bytes.clone(), offset))?;
        }
        Ok(())
    }

    /// Gives a sidecar that has gone by a further name.
    pub fn hard_link(&mut self, walker: &mut Walker<'_>, name: &str, target: &str) {
        walker.note_index(&self.archive, name);
        if let Some(read) = self.sidecars.get(&plain(target)) {
            self.add_sidecar(walker, plain(name), read.clone());
        }
    }

    /// Only sidecars are looked for through these: any other file is read once, under its own name.
    pub fn symbolic_link(&mut self, name: &str, target: &str) {
        if sidecar::may_be_named(name) {
            let path =
                if target.starts_with('/') { target.into() } else { format!("{name}/../{target}") };
            self.symbolic_links.insert(plain(name), plain(&path));
        }
    }

    /// Reads the objects that are still waiting.
    pub fn finish(mut self, walker: &mut Walker<'_>) {
        let mut left = Vec::new();
        for (key, objects) in std::mem::take(&mut self.waiting) {
            left.extend(objects.into_iter().map(|object| (object, self.sidecar(&key))));
        }
        left.sort_by(|(a, _), (b, _)| (a.offset, &a.name).cmp(&(b.offset, &b.name)));
        for (object, sidecar) in left {
            self.release(walker, object, sidecar);
        }
    }

    fn payload(&mut self, walker: &mut Walker<'_>, name: &str, mut data: Cursor<'_>) -> Result<()> {
        let key = sidecar::name_for(name).map(|name| plain(&name));
        let is_wanted = walker.wants_member(&self.archive, name);
        if !is_wanted || key.is_some() {
            // It is not read now, or not at all, so nothing else will tell a hard link to it.
            self.archive.origin.note_code_in(name);
        }
        let Some(key) = key.filter(|_| is_wanted) else {
            walker.member(data, &self.archive, Label::member(name));
            return Ok(());
        };
        if self.sidecars.contains_key(&key) || Format::at(&mut data)? != Format::CodeObject {
            let sidecar = walker.or_report(&self.archive, self.sidecar(&key)).flatten();
            walker.member(data, &self.archive, Label { sidecar, ..Label::member(name) });
            return Ok(());
        }
        let offset = data.offset();
        let bytes = data.into_region(self.archive.origin.budget.max_piece_bytes())?;
        let can_wait = self.spool.has_memory_for(bytes.len()) || may_be_tritons(&bytes);
        match can_wait.then(|| self.spool.store(&bytes)) {
            Some(Ok(bytes)) => self.waiting.entry(key).or_default().push(Waiting {
                name: name.into(),
                offset,
                bytes,
            }),
            Some(Err(_)) | None => {
                self.given_up.insert(key);
                walker.member(Cursor::of_region(bytes, offset), &self.archive, Label::member(name));
            }
        }
        Ok(())
    }

    fn sidecar<'k>(&'k self, mut key: &'k str) -> Result<Option<Sidecar>> {
        for _ in 0..MAX_LINKS {
            key = self.symbolic_links.get(key).map_or(key, String::as_str);
        }
        self.sidecars.get(key).cloned().transpose()
    }

    fn add_sidecar(&mut self, walker: &mut Walker<'_>, key: String, read: Result<Sidecar>) {
        if self.given_up.remove(&key) {
            let cause = format!(
                "there was no room for an object to wait for its sidecar {key}; unpack the archive"
            );
            walker.problem(&self.archive, ReadError::Limit(cause));
        }
        for object in self.waiting.remove(&key).unwrap_or_default() {
            self.release(walker, object, read.clone().map(Some));
        }
        self.sidecars.insert(key, read);
    }

    fn release(
        &mut self,
        walker: &mut Walker<'_>,
        object: Waiting,
        sidecar: Result<Option<Sidecar>>,
    ) {
        let sidecar = walker.or_report(&self.archive, sidecar).flatten();
        if let Some(bytes) = walker.or_report(&self.archive, self.spool.take(object.bytes)) {
            let label = Label { sidecar, ..Label::member(object.name) };
            walker.member(Cursor::of_region(bytes, object.offset), &self.archive, label);
        }
    }
}
