//! The settings of a scan, and the two ways to run one.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Input, Inventory, Location, Object, Summary, pipeline};
use crate::code_object::{Depth, Pattern};
use crate::container::{Context, Item, Options, Walker};
use crate::isa::TargetId;

type Progress = dyn Fn(&Location, usize) + Send + Sync;

/// Finds the code objects in files, folders and bytes, whatever wraps them.
///
/// A part that cannot be read does not end a scan: check [`Summary::problems`].
#[derive(Clone, Default)]
#[must_use]
pub struct Scanner {
    options: Options,
    skipped_folder: Option<PathBuf>,
    progress: Option<Arc<Progress>>,
}

enum Event<T> {
    Object { kernels: usize, compiled_by: Option<Arc<str>>, mapped: T },
    Other(Box<Item>),
}

impl Scanner {
    /// A scanner for every kernel of every target, on all cores.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps only code for this target, and for others that are added the same way. A feature
    /// that either side leaves open matches both settings.
    pub fn target(mut self, target: TargetId) -> Self {
        self.options.selection.targets.push(target);
        self
    }

    /// Keeps only kernels that match this pattern, or another that is added the same way.
    pub fn kernel(mut self, pattern: Pattern) -> Self {
        self.options.selection.patterns.push(pattern);
        self
    }

    /// How much of each code object to read.
    pub fn depth(mut self, depth: Depth) -> Self {
        self.options.selection.depth = depth;
        self
    }

    /// Fills [`Object::bytes`].
    pub fn keep_bytes(mut self) -> Self {
        self.options.keep_bytes = true;
        self
    }

    /// Lowers IR, bitcode and assembly with `clang`, or else with ROCm's or the one on `PATH`.
    pub fn compile(mut self, clang: Option<PathBuf>) -> Self {
        (self.options.compile, self.options.clang) = (true, clang);
        self
    }

    /// The number of threads. The results and their order do not depend on it.
    pub fn jobs(mut self, jobs: NonZero<usize>) -> Self {
        self.options.jobs = Some(jobs);
        self
    }

    /// Leaves this folder out where it lies inside one that is scanned.
    pub fn skip_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.skipped_folder = Some(folder.into());
        self
    }

    /// Calls `progress`, on any thread, with each code object's place and number of kernels.
    pub fn on_progress(
        mut self,
        progress: impl Fn(&Location, usize) + Send + Sync + 'static,
    ) -> Self {
        self.progress = Some(Arc::new(progress));
        self
    }

    /// Whether a target or kernel filter is set.
    pub fn is_filtered(&self) -> bool {
        !self.options.selection.targets.is_empty() || !self.options.selection.patterns.is_empty()
    }

    #[cfg(feature = "lint")]
    pub(crate) fn selection(&self) -> &crate::code_object::Selection {
        &self.options.selection
    }

    /// Reads everything into memory.
    pub fn scan(&self, inputs: impl IntoIterator<Item = impl Into<Input>>) -> Inventory {
        let mut objects = Vec::new();
        let keep = |object| {
            objects.push(object);
            ControlFlow::Continue(())
        };
        let summary = self.stream(inputs, |object| object, keep);
        Inventory { objects, summary }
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
        mut consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Summary {
        let context = Context::new(self.options.clone());
        let (mut summary, mut links) = (Summary::default(), Vec::new());
        let walk = |walker: &mut Walker<'_>| {
            links = inputs
                .into_iter()
                .flat_map(|input| input.into().walk(walker, self.skipped_folder.as_deref()))
                .collect();
            walker.finish();
        };
        let map = |item| match item {
            Item::Object(object) => {
                let kernels = object.code.kernels.len();
                self.progress.iter().for_each(|progress| progress(&object.location, kernels));
                Event::Object {
                    kernels,
                    compiled_by: object.compiled_by.clone(),
                    mapped: map(object),
                }
            }
            other => Event::Other(Box::new(other)),
        };
        pipeline::run(&context, walk, &map, &mut |event| match event {
            Event::Object { kernels, compiled_by, mapped } => {
                summary.code_objects += 1;
                summary.kernels += kernels as u64;
                summary.compiled_by = summary.compiled_by.take().or(compiled_by);
                consume(mapped)
            }
            Event::Other(item) => {
                summary.record(*item);
                ControlFlow::Continue(())
            }
        });
        Summary { links_not_followed: links, ..summary }
    }
}
