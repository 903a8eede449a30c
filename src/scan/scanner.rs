//! The ways to run a scan.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::by_products::{Evidence, Trace};
use super::folders::Folders;
use super::nearest::Nearest;
use super::summary::Tally;
use super::{Input, KernelRecord, LaunchOptions, Object, Problem, Summary, pipeline};
use crate::Request;
use crate::code_object::Depth;
use crate::container::{Context, Header, Item, Options, Walker};

/// Finds the code objects in files, folders and bytes, whatever wraps them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Scanner {
    request: Request,
    notes_unselected: bool,
}

/// Everything that a scan found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inventory {
    /// The selected code objects, in the order of the inputs.
    pub objects: Vec<Object>,
    /// The totals, and all that was not a code object.
    pub summary: Summary,
    pub(crate) request: Request,
}

impl Inventory {
    /// Every selected kernel, with its occupancy for the launch that was asked for.
    pub fn kernels(&self) -> impl Iterator<Item = KernelRecord> {
        self.records(&LaunchOptions::default())
    }

    /// The same for another launch. What `launch` leaves open is as it was asked for.
    pub fn records(&self, launch: &LaunchOptions) -> impl Iterator<Item = KernelRecord> + use<'_> {
        let launch = *launch;
        self.objects.iter().flat_map(move |object| self.request.records_with(object, launch))
    }
}

/// An item after the work on it that can be done on any thread.
enum Event<T> {
    Object(Tally, T),
    Other(Box<Item>),
}

impl Scanner {
    /// A scanner for every kernel of every target, on all cores.
    pub fn new() -> Self {
        Self::default()
    }

    /// A scanner for what `request` selects.
    pub fn for_request(request: &Request) -> Self {
        Self { request: request.clone(), notes_unselected: false }
    }

    /// How much of each code object to read.
    pub fn depth(mut self, depth: Depth) -> Self {
        self.request.reading.depth = depth;
        self
    }

    /// Fills [`Summary::headers`], which grow with the input.
    pub(crate) fn keep_headers(mut self, keeps_headers: bool) -> Self {
        self.request.reading.keeps_headers = keeps_headers;
        self
    }

    /// Fills [`Summary::headers`] for at least the code that is not selected.
    pub(crate) fn note_unselected(self, notes_unselected: bool) -> Self {
        Self { notes_unselected, ..self }
    }

    /// For a `map` that opens each object's code. What has unknown instructions is then a gap, and
    /// fewer results wait at a time, since each holds on to its code object.
    pub(crate) fn for_decoding(mut self) -> Self {
        self.request.reading.selection.needs_instructions = true;
        self.request.reading.has_large_results = true;
        self
    }

    /// Reads everything into memory, or gives the first part that could not be read.
    pub fn read(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
    ) -> Result<Inventory, Problem> {
        let inventory = self.scan(inputs);
        inventory.summary.problems.first().cloned().map_or(Ok(inventory), Err)
    }

    /// Reads into memory all that can be read. The rest is in [`Summary::problems`].
    pub fn scan(&self, inputs: impl IntoIterator<Item = impl Into<Input>>) -> Inventory {
        let mut objects = Vec::new();
        let scanner = self.clone().keep_headers(true);
        let summary = scanner.for_each(inputs, |object| object, |object| objects.push(object));
        Inventory { objects, summary, request: self.request.clone() }
    }

    /// [`Self::stream`] for a `consume` that takes everything.
    pub(crate) fn for_each<T: Send>(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        map: impl Fn(Object) -> T + Sync,
        mut consume: impl FnMut(T),
    ) -> Summary {
        self.stream(inputs, map, |mapped| {
            consume(mapped);
            ControlFlow::Continue(())
        })
    }

    /// Like [`Self::stream`], for a `consume` that can fail. Its first error ends the scan.
    pub fn try_stream<T: Send, E>(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        map: impl Fn(Object) -> T + Sync,
        mut consume: impl FnMut(T) -> Result<(), E>,
    ) -> (Summary, Result<(), E>) {
        let mut result = Ok(());
        let summary = self.stream(inputs, map, |mapped| {
            result = consume(mapped);
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        (summary, result)
    }

    /// Reads in memory that does not grow with the input. `map` runs in parallel on each code
    /// object; `consume` gets the results in order on the calling thread, and can end the scan.
    pub fn stream<T: Send>(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        map: impl Fn(Object) -> T + Sync,
        consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Summary {
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        let selection = self.request.selection();
        if selection.patterns.is_empty() {
            return self.run(&inputs, &|_| {}, map, consume);
        }
        // To suggest names takes those that were passed over: from a second reading if nothing
        // matches, or else, since a pipe has none, from a first that passes over none.
        let nearest = Mutex::new(Nearest::default());
        let filter = |object: &mut Object| {
            let kernels = &mut object.code.kernels;
            let others: Vec<_> =
                kernels.extract_if(.., |it| !selection.wants_kernel(&it.name)).collect();
            let mut nearest = nearest.lock().unwrap_or_else(PoisonError::into_inner);
            nearest.add(&selection.patterns, kernels, &others);
        };
        let mut summary;
        if inputs.iter().any(Input::is_pipe) {
            let mut unfiltered = self.clone();
            unfiltered.request.reading.selection.patterns.clear();
            summary = unfiltered.run(&inputs, &filter, map, consume);
            summary.selection = selection.clone();
        } else {
            summary = self.run(&inputs, &|_| {}, map, consume);
            if summary.kernels == 0 && summary.code_objects > 0 {
                self.for_names().run(&inputs, &filter, drop, |()| ControlFlow::Continue(()));
            }
        }
        summary.nearest_names =
            nearest.into_inner().unwrap_or_else(PoisonError::into_inner).into_names();
        summary
    }

    /// One reading of the inputs, in which `filter` may take kernels out before they are counted.
    fn run<T: Send>(
        &self,
        inputs: &[Input],
        filter: &(dyn Fn(&mut Object) + Sync),
        map: impl Fn(Object) -> T + Sync,
        mut consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Summary {
        let mut summary = Summary {
            inputs: inputs.iter().map(|input| Arc::clone(input.name())).collect(),
            selection: self.request.selection().clone(),
            excluded: self.request.exclusions(),
            ..Summary::default()
        };
        // A pipe cannot be read again, should its kernels' names be needed.
        let (has_pipe, mut evidence) = (inputs.iter().any(Input::is_pipe), Evidence::default());
        let prepare = |item: Item| {
            let trace = Trace::of(&item, has_pipe);
            let is_noted = self.request.reading.keeps_headers
                || (self.notes_unselected && matches!(item, Item::NotSelected(_)));
            let header = if is_noted { Header::of(&item) } else { None };
            let Item::Object(mut object) = item else {
                return (header, trace, Event::Other(item.into()));
            };
            filter(&mut object);
            let (target, kernels) = (object.code.target, object.code.kernels.len());
            let tally = Tally { target, kernels, compiled_by: object.compiled_by.clone() };
            (header, trace, Event::Object(tally, map(object)))
        };
        let mut was_ended = false;
        let mut deliver = |(header, trace, event)| {
            summary.headers.extend(header);
            evidence.add(trace);
            match event {
                Event::Object(tally, mapped) => {
                    summary.count(tally);
                    let flow = consume(mapped);
                    was_ended |= flow.is_break();
                    flow
                }
                Event::Other(item) => {
                    summary.record(*item);
                    ControlFlow::Continue(())
                }
            }
        };
        summary.links_not_followed = self.walk_for_device(inputs, &prepare, &mut deliver);
        evidence.settle(&mut summary);
        if !was_ended && evidence.wants_more(&summary) {
            self.read_names(inputs, &mut evidence);
            evidence.settle(&mut summary);
        }
        summary
    }

    /// A scanner that gives every kernel of the selected targets, and reads no more than that.
    fn for_names(&self) -> Self {
        let mut scanner = self.clone().depth(Depth::Kernels).keep_headers(false);
        let selection = &mut scanner.request.reading.selection;
        selection.patterns.clear();
        selection.needs_instructions = false;
        scanner
    }

    /// Reads all kernels again for their names. Keeping those would cost every scan memory, and
    /// few need them.
    fn read_names(&self, inputs: &[Input], evidence: &mut Evidence) {
        let inputs = Vec::from_iter(inputs.iter().filter(|input| !input.is_pipe()).cloned());
        let mut again = self.for_names();
        (again.request.reading.compile, again.request.progress) = (false, None);
        again.walk(&inputs, &|item| Trace::of(&item, true), &mut |trace| {
            evidence.add(trace);
            ControlFlow::Continue(())
        });
    }

    /// Like [`Self::walk`], but code that the request's device would not load is not selected.
    fn walk_for_device<T: Send>(
        &self,
        inputs: &[Input],
        prepare: &(dyn Fn(Item) -> T + Sync),
        deliver: &mut dyn FnMut(T) -> ControlFlow<()>,
    ) -> Vec<PathBuf> {
        #[cfg(feature = "lint")]
        if let Some(device) = &self.request.device {
            let mut items = Vec::new();
            let links = self.walk(inputs, &|item| item, &mut |item| {
                items.push(item);
                ControlFlow::Continue(())
            });
            device.deselect_what_it_passes_over(&mut items);
            let _ = items.into_iter().map(prepare).try_for_each(deliver);
            return links;
        }
        self.walk(inputs, prepare, deliver)
    }

    /// Returns the links that were not followed.
    fn walk<T: Send>(
        &self,
        inputs: &[Input],
        prepare: &(dyn Fn(Item) -> T + Sync),
        deliver: &mut dyn FnMut(T) -> ControlFlow<()>,
    ) -> Vec<PathBuf> {
        let Request { skipped_folder, progress, .. } = &self.request;
        let context = Context::new(Options {
            excluded: self.request.exclusions(),
            ..self.request.reading.clone()
        });
        let mut folders =
            Folders::new(inputs, &context.options.excluded, skipped_folder.as_deref());
        let walk = |walker: &mut Walker<'_>| {
            inputs.iter().for_each(|input| input.walk(walker, &mut folders));
            walker.finish();
        };
        let prepare = |item| {
            if let (Item::Object(object), Some(progress)) = (&item, progress) {
                progress.0(&object.location, object.code.kernels.len());
            }
            prepare(item)
        };
        #[cfg(feature = "code")]
        if context.options.selection.needs_instructions {
            let prepare = |mut item| {
                let remark = super::decoding::select(&mut item, &context.options.selection);
                [Some(prepare(item)), remark.map(prepare)]
            };
            let mut deliver =
                |both: [Option<T>; 2]| both.into_iter().flatten().try_for_each(&mut *deliver);
            pipeline::run(&context, walk, &prepare, &mut deliver);
            return folders.unfollowed;
        }
        pipeline::run(&context, walk, &prepare, deliver);
        folders.unfollowed
    }
}
