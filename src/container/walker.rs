//! The one mechanism that opens a payload, whatever it is and wherever it sits.

use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::compile::{Clang, Compiler};
use super::limits::MAX_DEPTH;
use super::reopen::Bytes;
use super::{
    Code, Exclusions, Format, Header, Item, Location, Object, Problem, Sidecar, Unexamined, kpack,
    vendor,
};
use crate::bytes::{Cursor, ReadError, Region, Result, damaged};
use crate::code_object::{self, CodeObject, Depth, Selection};
use crate::isa::{SPIRV_TARGET, TargetId, WaveSize};

/// Text that must be something gets a longer look, since a licence may come first.
const LONG_SNIFF_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub selection: Selection,
    pub excluded: Exclusions,
    pub depth: Depth,
    /// Whether code that is not selected is checked to be whole, since its header will be judged.
    pub keeps_headers: bool,
    /// Whether each result takes so much memory that few should wait.
    pub has_large_results: bool,
    /// Opens only the containers on the way to this.
    pub only: Option<Location>,
    pub kpack_search: kpack::KpackSearch,
    pub compile: bool,
    pub clang: Option<PathBuf>,
    pub jobs: Option<NonZero<usize>>,
}

impl Options {
    /// Asking the system takes a dozen calls, so ask only when there is work for threads.
    pub fn threads(&self) -> usize {
        /// Past this, more threads only wait for the one that writes the results.
        const MAX_DEFAULT: usize = 16;
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        self.jobs.map_or_else(|| MAX_DEFAULT.min(*CORES), NonZero::get)
    }
}

/// What all walkers of one scan share.
pub(crate) struct Context {
    pub options: Options,
    pub(super) compiler: Compiler,
    pub(super) kpack: kpack::Ledger,
}

impl Context {
    pub fn new(options: Options) -> Self {
        Self {
            compiler: Compiler::new(options.clang.clone()),
            options,
            kpack: kpack::Ledger::default(),
        }
    }
}

pub(crate) type Task = Box<dyn FnOnce(&mut Walker<'_>) + Send>;

/// What a task will cost, in bytes: to read, and to keep in memory while it waits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub work: u64,
    pub held: u64,
}

/// Where a walker's findings go, in order.
pub(crate) trait Sink {
    fn emit(&mut self, item: Item);
    /// Takes a task to run elsewhere, or gives it back to be run at once.
    fn offer(&mut self, cost: Cost, task: Task) -> Option<Task>;
    /// Returns once every task that it took has finished.
    fn wait(&mut self) {}
    /// Sees each tar file before it is read, and may read it and stop the walk.
    #[cfg(feature = "packages")]
    fn intercept(&mut self, _: &mut Cursor<'_>, _: &Location) {}
    /// Whether the caller wants no more.
    fn is_stopped(&self) -> bool;
}

/// What a container knows about one of its payloads.
#[derive(Default)]
pub(super) struct Label {
    pub name: String,
    /// It was named by the user or listed as device code, so it must be of a known format.
    pub is_expected: bool,
    pub target: Option<TargetId>,
    pub sidecar: Option<Sidecar>,
    /// The header of the RPM package whose payload it is.
    #[cfg(feature = "packages")]
    pub rpm_header: Option<Vec<u8>>,
}

impl Label {
    pub fn member(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// An entry whose name, such as `hipv4-amdgcn-amd-amdhsa--gfx90a`, says what it is for.
    pub fn entry(id: String) -> Self {
        Self {
            is_expected: !id.starts_with("host-") && vendor::is_amd(&id),
            target: id.parse().ok(),
            name: id,
            ..Self::default()
        }
    }
}

pub(crate) struct Walker<'w> {
    pub(super) context: &'w Context,
    pub(super) sink: &'w mut dyn Sink,
    /// The last problem, until another payload is opened.
    last_problem: Option<(Location, String)>,
}

impl<'w> Walker<'w> {
    pub fn new(context: &'w Context, sink: &'w mut dyn Sink) -> Self {
        Self { context, sink, last_problem: None }
    }

    /// Reads the file at `at`. A `size` means that a folder's listing showed a regular file.
    pub fn file(&mut self, at: &Location, size: Option<u64>) {
        self.note_index(at, "");
        let opened = self.open_file(at, size);
        self.report(at, opened);
    }

    fn open_file(&mut self, at: &Location, listed_size: Option<u64>) -> Result<()> {
        let Some(path) = at.own_path() else { return Ok(()) };
        let mut file = File::open(path)?;
        let size = match listed_size {
            Some(size) => size,
            None => match file.metadata()? {
                metadata if metadata.is_file() => metadata.len(),
                _ => {
                    self.stream(&mut file, at);
                    return Ok(());
                }
            },
        };
        let region = Region::of_file(file, size, Arc::clone(&at.origin.last_read))?;
        let sidecar = self.or_report(at, Sidecar::beside(path)).flatten();
        at.origin.budget.add_input(size);
        self.descend(
            Cursor::of_region(region, 0),
            at,
            Label { is_expected: listed_size.is_none(), sidecar, ..Label::default() },
        );
        Ok(())
    }

    pub fn bytes(&mut self, region: Region, at: &Location) {
        at.origin.budget.add_input(region.len());
        self.descend(
            Cursor::of_region(region, 0),
            at,
            Label { is_expected: true, ..Label::default() },
        );
    }

    pub fn stream(&mut self, stream: &mut dyn Read, at: &Location) {
        let mut stream = at.origin.budget.crediting(stream);
        self.descend(
            Cursor::of_stream(&mut stream, None, 0),
            at,
            Label { is_expected: true, ..Label::default() },
        );
    }

    /// Recognises the payload at `cursor` and reads all that it holds. What goes wrong inside it
    /// is reported and goes no further, so that its neighbours are still read.
    pub(super) fn descend(&mut self, mut cursor: Cursor<'_>, parent: &Location, mut label: Label) {
        self.last_problem = None;
        let format = match Format::at(&mut cursor) {
            Ok(Format::Unknown) if label.is_expected => {
                cursor.peek(LONG_SNIFF_BYTES).map(Format::of)
            }
            Ok(Format::Unknown) => return,
            // The entry's triple says more than the module can.
            Ok(Format::OtherSpirv) if label.name.contains(SPIRV_TARGET) => Ok(Format::Spirv),
            other => other,
        };
        let name = std::mem::take(&mut label.name);
        let at = parent.child(
            name,
            *format.as_ref().unwrap_or(&Format::Unknown),
            cursor.offset(),
            cursor.remaining(),
        );
        let opened = format.and_then(|_| self.open(cursor, &at, label));
        self.report(&at, opened);
    }

    /// Like [`Self::descend`], for a member of an archive, which the caller may have left out.
    pub(super) fn member(&mut self, cursor: Cursor<'_>, archive: &Location, label: Label) {
        if self.wants_member(archive, &label.name) {
            self.descend(cursor, archive, label);
        }
    }

    pub(super) fn wants_member(&self, archive: &Location, name: &str) -> bool {
        let Options { excluded, only, .. } = &self.context.options;
        !excluded.covers_member(archive, name)
            && (only.is_none()
                || self.leads_anywhere(&archive.child(name, Format::Unknown, 0, None)))
    }

    /// Names a symbolic link that leads to nothing.
    pub fn dangling_link(&mut self, link: &Location) {
        self.unexamined(link.child("", Format::DanglingLink, 0, None), None);
    }

    /// Like [`Self::descend`], for a payload that has been recognised.
    pub(super) fn enter(&mut self, cursor: Cursor<'_>, at: &Location, label: Label) {
        self.last_problem = None;
        let opened = self.open(cursor, at, label);
        self.report(at, opened);
    }

    fn open(&mut self, mut cursor: Cursor<'_>, at: &Location, label: Label) -> Result<()> {
        if !self.leads_anywhere(at) {
            return Ok(());
        }
        if at.depth() > MAX_DEPTH {
            return Err(ReadError::Limit(format!(
                "containers are nested more than {MAX_DEPTH} deep"
            )));
        }
        match at.format() {
            Format::CodeObject => self.code_object(cursor, at, label.sidecar),
            Format::OffloadFile => self.offload_sequence(&mut cursor, at),
            Format::Elf | Format::Coff | Format::Pe => self.host(cursor, at),
            Format::Archive | Format::ThinArchive => self.archive(cursor, at),
            Format::Kpack => self.kpack_archive(cursor, at),
            Format::LlvmIr | Format::Bitcode | Format::Assembly => {
                self.source(cursor, at, label.target)
            }
            Format::TextBundle => self.text_bundle(cursor, at),
            #[cfg(feature = "packages")]
            format if format.is_package() => self.package(cursor, at, label),
            Format::Unknown if cursor.peek(1)?.is_empty() => Err(damaged("it is empty")),
            Format::Unknown if at.bundle().is_some() => {
                Err(damaged("the entry holds no code of a known format"))
            }
            Format::Unknown if crate::text::is_utf16(cursor.peek(4)?) => {
                Err(ReadError::Unsupported(crate::text::UTF16.into()))
            }
            Format::Unknown => Err(ReadError::UnknownFormat),
            _ => {
                self.unexamined(at.clone(), None);
                Ok(())
            }
        }
    }

    pub(super) fn leads_anywhere(&self, at: &Location) -> bool {
        self.context.options.only.as_ref().is_none_or(|wanted| wanted.is_inside(at))
    }

    /// Where in `at` the way to the one wanted place goes on, if only one is wanted.
    pub(super) fn offset_of_wanted_child(&self, at: &Location) -> Option<u64> {
        Some(self.context.options.only.as_ref()?.layers().get(at.depth())?.offset)
    }

    fn code_object(
        &mut self,
        mut cursor: Cursor<'_>,
        at: &Location,
        sidecar: Option<Sidecar>,
    ) -> Result<()> {
        if !self.context.options.keeps_headers
            && let Some(code) = CodeObject::of_head(cursor.peek(64)?)
            && !self.context.options.selection.wants(code.target.id())
        {
            self.emit(Item::NotSelected(Header::of_code_object(at, &code)));
            return Ok(());
        }
        self.defer(cursor, at, None, move |walker, region, at| {
            walker.read_code_object(&region, at, sidecar, None)
        })
    }

    pub(super) fn read_code_object(
        &mut self,
        region: &Region,
        at: &Location,
        sidecar: Option<Sidecar>,
        compiled_by: Option<Arc<Clang>>,
    ) -> Result<()> {
        let options = &self.context.options;
        // A stated launch is judged too, and reading it now spares unpacking the file twice.
        let is_launch_judged = sidecar.is_some() && !options.selection.judged.is_empty();
        let depth = match options.depth {
            Depth::Headers if is_launch_judged => Depth::Kernels,
            depth => depth,
        };
        let (mut code, fault) = code_object::read(region, &options.selection, depth)?;
        // The other inputs of a link may bring what one object lacks.
        code.defect.take_if(|_| code.relocatable && compiled_by.is_none());
        if !options.selection.wants(code.target.id()) {
            self.emit(Item::NotSelected(Header::of_code_object(at, &code)));
            return Ok(());
        }
        let lanes = code.kernels.first().and_then(|kernel| kernel.wave_size).map(WaveSize::lanes);
        let sidecar = sidecar.map(|launch| lanes.map_or(launch, |lanes| launch.in_waves_of(lanes)));
        let bytes = match compiled_by {
            Some(_) => Bytes::Held(region.clone()),
            None => Bytes::InInput(region.downgrade()),
        };
        self.emit(Item::Object(Object { location: at.clone(), code, sidecar, compiled_by, bytes }));
        fault.map_or(Ok(()), Err)
    }

    /// Has `read` called with the rest of `cursor`, on another thread if there is one to spare.
    pub(super) fn defer(
        &mut self,
        cursor: Cursor<'_>,
        at: &Location,
        work: Option<u64>,
        read: impl FnOnce(&mut Walker<'_>, Region, &Location) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        if !self.leads_anywhere(at) {
            return Ok(());
        }
        let is_held = cursor.is_stream();
        let (region, at) = (cursor.into_region(at.max_piece_bytes())?, at.clone());
        let cost = Cost {
            work: work.unwrap_or(region.len()),
            held: if is_held { region.len() } else { 0 },
        };
        self.spawn(cost, move |walker| {
            let result = read(walker, region, &at);
            walker.report(&at, result);
        });
        Ok(())
    }

    pub fn spawn(&mut self, cost: Cost, task: impl FnOnce(&mut Walker<'_>) + Send + 'static) {
        if let Some(task) = self.sink.offer(cost, Box::new(task)) {
            task(self);
        }
    }

    /// Reads what had to wait until all inputs were seen.
    pub fn finish(&mut self) {
        self.wait();
        self.settle_kpack();
    }

    /// Returns once all that was found so far has been delivered.
    pub(super) fn wait(&mut self) {
        self.sink.wait();
    }

    pub fn is_stopped(&self) -> bool {
        self.sink.is_stopped()
    }

    pub(super) fn emit(&mut self, item: Item) {
        if !item.location().format().is_foreign() {
            item.location().note_code();
        }
        self.sink.emit(item);
    }

    pub(super) fn unexamined(&mut self, location: Location, target: Option<TargetId>) {
        self.unexamined_with(location, target, None);
    }

    pub(super) fn unexamined_with(
        &mut self,
        location: Location,
        target: Option<TargetId>,
        kernels: Option<Vec<String>>,
    ) {
        if target.is_some() && !self.context.options.selection.wants(target) {
            self.emit(Item::NotSelected(Header::new(location, target, Code::Uncompiled)));
        } else {
            self.emit(Item::Unexamined(Unexamined { location, target, kernels }));
        }
    }

    pub(super) fn report(&mut self, at: &Location, result: Result<()>) {
        self.or_report(at, result);
    }

    pub(super) fn or_report<T>(&mut self, at: &Location, result: Result<T>) -> Option<T> {
        result.map_err(|cause| self.problem(at, cause)).ok()
    }

    pub fn problem(&mut self, at: &Location, cause: ReadError) {
        // A broken stream fails again in each container around the place where it broke.
        let message = cause.to_string();
        let is_echo = self.last_problem.as_ref().is_some_and(|(inner, said)| {
            inner.is_inside(at) && (matches!(cause, ReadError::CutShort(_)) || *said == message)
        });
        if !is_echo {
            self.last_problem = Some((at.clone(), message));
            self.emit(Item::Problem(Problem { location: at.clone(), cause }));
        }
    }
}
