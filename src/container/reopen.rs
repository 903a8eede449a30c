//! Getting back to a code object's bytes, so that a scan need not hold them.

use super::walker::{Context, Cost, Options, Sink, Task, Walker};
use super::{Item, Location, Object};
use crate::bytes::{ReadError, Region, WeakRegion};
use crate::code_object::{Depth, Image};

/// Where a code object's bytes are.
#[derive(Clone, Debug)]
pub(super) enum Bytes {
    /// In the input, which stays open only while the scan works on the object.
    InInput(WeakRegion),
    /// A compiler made them.
    Held(Region),
}

impl Object {
    /// Its machine code and sections.
    ///
    /// Inside the `map` of [`crate::scan::Scanner::stream`] this reads nothing yet. Later it
    /// opens the input again, which fails for a pipe.
    pub fn image(&self) -> Result<Image, ReadError> {
        Ok(Image::new(self.open_region().map_or_else(|| self.reopen(), Ok)?))
    }

    fn open_region(&self) -> Option<Region> {
        match &self.bytes {
            Bytes::InInput(region) => region.upgrade(),
            Bytes::Held(region) => Some(region.clone()),
        }
    }

    fn reopen(&self) -> Result<Region, ReadError> {
        let only = Some(self.location.clone());
        let context = Context::new(Options { depth: Depth::Headers, only, ..Options::default() });
        let mut search = Search { wanted: self, found: None, problem: None };
        let mut walker = Walker::new(&context, &mut search);
        let root = self.location.root();
        match (&root.origin.bytes, &root.origin.path) {
            (Some(bytes), _) => walker.bytes(bytes.clone(), &root),
            (None, Some(path)) if path.is_file() || !path.exists() => walker.file(&root, None),
            (None, _) => return Err(ReadError::Unsupported("reading a pipe twice".into())),
        }
        walker.finish();
        let changed = || ReadError::Io(std::io::Error::other("the file has changed").into());
        search.found.ok_or_else(|| search.problem.unwrap_or_else(changed))
    }
}

struct Search<'a> {
    wanted: &'a Object,
    found: Option<Region>,
    problem: Option<ReadError>,
}

impl Sink for Search<'_> {
    fn emit(&mut self, item: Item) {
        fn identity(object: &Object) -> (&Location, u64, u8) {
            (&object.location, object.code.size, object.code.elf_machine)
        }
        match item {
            Item::Object(object) if identity(&object) == identity(self.wanted) => {
                self.found = object.open_region()
            }
            Item::Problem(problem) if self.wanted.location.is_inside(&problem.location) => {
                self.problem = Some(problem.cause)
            }
            _ => {}
        }
    }

    fn offer(&mut self, _: Cost, task: Task) -> Option<Task> {
        Some(task)
    }

    fn is_stopped(&self) -> bool {
        self.found.is_some()
    }
}
