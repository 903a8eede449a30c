//! What was asked for.

use std::fmt;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use crate::code_object::{Kernel, Query, Selection};
use crate::container::{Exclusions, Location, Object, Options};
#[cfg(feature = "code")]
use crate::instruction::{InstructionFilter, UnknownInstruction};
use crate::isa::{Target, TargetId};
use crate::kernels::{KernelRecord, LaunchOptions, Origin};
#[cfg(feature = "lint")]
use crate::{config::Config, loader::Destination};

/// What was asked for: which kernels, how they are launched, and on what. Every analysis takes
/// one, so that all judge the same kernels in the same way.
///
/// ```
/// use isa_info::Request;
/// use isa_info::scan::{LaunchOptions, Scanner};
///
/// let request = Request::new()
///     .targets(["gfx90a".parse()?])
///     .kernels(["transpose<*>"])
///     .launch(LaunchOptions::default().dynamic_lds_bytes(4096));
/// let inventory = Scanner::for_request(&request).read(["tests/fixtures/library.so"])?;
/// assert_eq!(inventory.kernels().count(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Request {
    pub(crate) reading: Options,
    pub(crate) launch: LaunchOptions,
    pub(crate) skipped_folder: Option<PathBuf>,
    pub(crate) progress: Option<Progress>,
    #[cfg(feature = "lint")]
    pub(crate) config: Arc<Config>,
    #[cfg(feature = "lint")]
    pub(crate) code: bool,
    #[cfg(feature = "lint")]
    pub(crate) device: Option<Destination>,
}

/// Called on any thread with each code object's location and number of kernels.
#[derive(Clone)]
pub(crate) struct Progress(pub Arc<ProgressFn>);

type ProgressFn = dyn Fn(&Location, usize) + Send + Sync;

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Progress")
    }
}

impl Request {
    /// Every kernel of every target, on all cores, with no config.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps only code that runs on these: their own, and that of their generic targets. A
    /// setting that either side leaves open matches both. An empty list keeps all.
    pub fn targets(mut self, targets: impl IntoIterator<Item = TargetId>) -> Self {
        self.reading.selection.targets = targets.into_iter().collect();
        self
    }

    /// Keeps only kernels that match one of these. An empty list keeps all.
    ///
    /// Plain text such as `flash` is any part of the demangled name, in any case. `gemm<128,64>` is
    /// that instance however the compiler spells it. A glob such as `gemm*`, or `^gemm$`, covers the
    /// whole name, with or without its namespaces. A mangled name is that kernel.
    pub fn kernels(mut self, patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let patterns = patterns.into_iter().map(|text| Query::new(text.as_ref()));
        self.reading.selection.patterns = patterns.collect();
        self
    }

    /// Keeps only kernels that have one of these instructions, in their own code or in a function
    /// that they are known to call. Each is a mnemonic, an old spelling or a glob. An empty list
    /// keeps all, and so does any list of a baseline, which has no code.
    #[cfg(feature = "code")]
    pub fn uses(
        mut self,
        patterns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, UnknownInstruction> {
        let patterns: Vec<_> = patterns.into_iter().map(|text| text.as_ref().to_owned()).collect();
        let selection = &mut self.reading.selection;
        (selection.uses, selection.needs_instructions) =
            (InstructionFilter::new(&patterns)?, !patterns.is_empty());
        Ok(self)
    }

    /// Leaves out the files, folders and archive members whose path ends in one of these globs,
    /// beside those that the config excludes. `*` and `?` stay within a name, and `**` spans folders.
    pub fn exclude(mut self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        globs.into_iter().for_each(|glob| self.reading.excluded.add(glob.as_ref()));
        self
    }

    /// The launch of every kernel. What it leaves open comes from the config.
    pub fn launch(self, launch: LaunchOptions) -> Self {
        Self { launch, ..self }
    }

    /// Takes launches, and for a lint its settings, from `config`.
    #[cfg(feature = "lint")]
    pub fn config(self, config: Config) -> Self {
        Self { config: Arc::new(config), ..self }
    }

    /// Whether to read machine code even if the config does not say so. A lint then has the rules
    /// on code, a baseline records what they find, and a diff compares every kernel's code.
    #[cfg(all(feature = "lint", feature = "code"))]
    pub fn code(self, code: bool) -> Self {
        Self { code, ..self }
    }

    #[cfg(feature = "lint")]
    pub(crate) fn reads_code(&self) -> bool {
        self.code || self.config.reads_code()
    }

    /// Keeps only the code that this GPU would load, with its occupancy on the real chip. A scan
    /// then holds every kernel in memory, since the choice depends on all of a binary.
    #[cfg(feature = "lint")]
    pub fn device(mut self, device: impl Into<Option<Destination>>) -> Self {
        self.device = device.into();
        self.reading.selection.device = self.device.as_ref().and_then(|device| device.claimed);
        if let Some(device) = &self.device {
            self.reading.kpack_search = device.kpack_search.clone();
        }
        self
    }

    /// Lowers IR, bitcode and assembly with `clang`, or else with ROCm's or the one on `PATH`.
    /// What names no processor is compiled for each of [`Self::targets`].
    pub fn compile(mut self, clang: Option<PathBuf>) -> Self {
        (self.reading.compile, self.reading.clang) = (true, clang);
        self
    }

    /// The number of threads. The results and their order do not depend on it.
    pub fn jobs(mut self, jobs: impl Into<Option<NonZero<usize>>>) -> Self {
        self.reading.jobs = jobs.into();
        self
    }

    /// The kernels of `object`, each with its occupancy for the launch that was asked for.
    pub fn records<'a>(&'a self, object: &'a Object) -> impl Iterator<Item = KernelRecord> + 'a {
        self.records_with(object, LaunchOptions::default())
    }

    /// The same, where what `first` states comes before all that this request says.
    pub(crate) fn records_with<'a>(
        &'a self,
        object: &'a Object,
        first: LaunchOptions,
    ) -> impl Iterator<Item = KernelRecord> + 'a {
        let origin = Origin::of(object);
        object.code.kernels.iter().map(move |kernel| {
            KernelRecord::new(kernel, &origin, first.or(self.launch_of(kernel, origin.target)))
        })
    }

    #[cfg(not(feature = "lint"))]
    pub(crate) fn launch_of(&self, _: &Kernel, _: Target) -> LaunchOptions {
        self.launch
    }

    #[cfg(feature = "lint")]
    pub(crate) fn launch_of(&self, kernel: &Kernel, target: Target) -> LaunchOptions {
        let mut launch = self.launch.or(self.config.launch(&kernel.name, target.id()));
        if let Some(device) = &self.device {
            launch.chip = device.target.map(|target| target.processor);
            launch.compute_units = device.product.and_then(|card| card.compute_units_per_gpu());
        }
        launch
    }

    /// Its own and the config's.
    pub(crate) fn exclusions(&self) -> Exclusions {
        let all = self.clone();
        #[cfg(feature = "lint")]
        let all = all.exclude(&self.config.excluded);
        all.reading.excluded
    }

    pub(crate) fn selection(&self) -> &Selection {
        &self.reading.selection
    }
}
