//! Getting back to a code object's bytes, so that a scan need not hold them.

use super::walker::{Context, Cost, Options, Sink, Task, Walker};
use super::{Item, Location, Object};
#[cfg(feature = "packages")]
use crate::bytes::Cursor;
use crate::bytes::{ReadError, Region, WeakRegion};
use crate::code_object::{CodeObject, Depth, Image, Kernel};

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

    /// The same object with other kernels.
    pub(crate) fn with_kernels(&self, kernels: Vec<Kernel>) -> Self {
        let own = &self.code;
        let code = CodeObject { kernels, contents: None, defect: own.defect.clone(), ..*own };
        let (location, compiled_by) = (self.location.clone(), self.compiled_by.clone());
        Self { location, code, sidecar: self.sidecar, compiled_by, bytes: self.bytes.clone() }
    }

    fn open_region(&self) -> Option<Region> {
        match &self.bytes {
            Bytes::InInput(region) => region.upgrade(),
            Bytes::Held(region) => Some(region.clone()),
        }
    }

    fn reopen(&self) -> Result<Region, ReadError> {
        let mut search = Search { wanted: self, found: None, problem: None };
        walk_to(&self.location, &mut search)?;
        search.found.ok_or_else(|| search.problem.unwrap_or_else(changed))
    }
}

fn changed() -> ReadError {
    ReadError::Io(std::io::Error::other("the file has changed").into())
}

/// Opens the input again, and only the containers on the way to `wanted`. Returns the new root.
fn walk_to(wanted: &Location, sink: &mut dyn Sink) -> Result<Location, ReadError> {
    let only = Some(wanted.clone());
    let context = Context::new(Options { depth: Depth::Headers, only, ..Options::default() });
    let mut walker = Walker::new(&context, sink);
    let root = wanted.root();
    match &root.origin.bytes {
        Some(bytes) => walker.bytes(bytes.clone(), &root),
        None if root.origin.can_be_read_again() => walker.file(&root, None),
        None => return Err(ReadError::Unsupported("reading a pipe twice".into())),
    }
    walker.finish();
    Ok(root)
}

#[cfg(feature = "packages")]
type Visitor<'a> = &'a mut dyn FnMut(&mut Cursor<'_>) -> Result<(), ReadError>;

/// Calls `visit` with the archive at `wanted`, from its start once more.
#[cfg(feature = "packages")]
pub(super) fn revisit(wanted: &Location, visit: Visitor<'_>) -> Result<(), ReadError> {
    struct Revisit<'a> {
        wanted: &'a Location,
        visit: Visitor<'a>,
        result: Option<Result<(), ReadError>>,
    }

    impl Sink for Revisit<'_> {
        fn emit(&mut self, _: Item) {}

        fn offer(&mut self, _: Cost, task: Task) -> Option<Task> {
            Some(task)
        }

        fn intercept(&mut self, cursor: &mut Cursor<'_>, at: &Location) {
            if at == self.wanted {
                self.result = Some((self.visit)(cursor));
            }
        }

        fn is_stopped(&self) -> bool {
            self.result.is_some()
        }
    }

    let mut sink = Revisit { wanted, visit, result: None };
    let root = walk_to(wanted, &mut sink)?;
    // Getting there again is work too, which nesting must not multiply without end.
    wanted.origin.budget.charge(root.origin.budget.expanded_bytes().max(wanted.offset()))?;
    sink.result.unwrap_or_else(|| Err(changed()))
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
