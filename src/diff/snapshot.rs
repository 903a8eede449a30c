//! The kernels of one build.

use std::cmp::Ordering;
use std::sync::{Arc, LazyLock};

use super::binary::{Binary, Holder};
use super::line::Verbatim;
use super::{Gathered, Gatherer};
use crate::Request;
use crate::code_object::{Kernel, stable_name};
use crate::isa::Target;
use crate::kernels::{Figure, KernelRecord, LaunchOptions, Origin, Stored};
use crate::scan::{Input, Object, Problem, Scanner, Sidecar, Summary};
use crate::symptoms::{CodeSummary, examine};

/// One kernel of a build, for one target: a copy in a binary, or a line of a baseline.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) kernel: Kernel,
    pub(super) origin: Arc<Origin>,
    /// `None` if the request states nothing, which keeps an entry small.
    pub(super) launch: Option<Arc<LaunchOptions>>,
    /// Its name without what the compiler made up, in the rare case that there is any.
    pub(super) other_name: Option<Arc<String>>,
    /// Its place among the snapshot's lists of holders.
    pub(super) holders: usize,
    pub(super) verbatim: Option<Arc<Verbatim>>,
    /// `None` if its machine code was not read. It is no part of what makes copies identical.
    pub(crate) code: Option<Arc<CodeSummary>>,
}

/// The figures by which copies of one name are ordered and paired: these, then the sidecar's
/// launch, then the others. Stored baselines are in this order, so a new figure joins the others.
static BY_COST: LazyLock<[Vec<Stored>; 2]> = LazyLock::new(|| {
    use Figure::*;
    let costs = [VgprSpills, ScratchBytes, SgprSpills, UsesHostcall, UsesDynamicStack];
    let settings = [RequiredWorkgroupSize, MaxWorkgroupSize, WaveSize, WgpMode];
    let resources = [LdsBytes, AllocatedVgprs, VgprCount, AgprCount, AllocatedSgprs];
    let first = [&costs[..], &settings].concat();
    let rest = Figure::ranked().filter(|it| !first.contains(it) && !resources.contains(it));
    let others = resources.into_iter().chain(rest).collect();
    [first, others].map(|figures| figures.iter().filter_map(|it| it.row().stored).collect())
});

impl Entry {
    pub(super) fn new(kernel: Kernel, origin: &Arc<Origin>, request: &Request) -> Self {
        let stable = stable_name(&kernel.name);
        let launch = request.launch_of(&kernel, origin.target);
        Self {
            other_name: (stable.len() < kernel.name.len()).then(|| Arc::new(stable.into())),
            launch: (launch != LaunchOptions::default()).then(|| Arc::new(launch)),
            kernel,
            origin: Arc::clone(origin),
            holders: 0,
            verbatim: None,
            code: None,
        }
    }

    /// The mangled name.
    pub fn name(&self) -> &Arc<str> {
        &self.kernel.name
    }

    /// The name by which it is known between builds.
    pub(crate) fn stable_name(&self) -> &str {
        self.other_name.as_ref().map_or(&self.kernel.name, |name| name)
    }

    /// What tells Triton's configurations of one kernel apart; `None` for any other kernel.
    pub(super) fn launch_key(&self) -> Option<Sidecar> {
        self.origin.sidecar
    }

    /// For two of one name: whether they are copies of one kernel.
    pub(super) fn is_identical(&self, other: &Self) -> bool {
        self.target() == other.target() && self.cmp_facts(other).is_eq()
    }

    /// Its figures and occupancy. They are worked out on each call, as most entries never need them.
    pub fn record(&self) -> KernelRecord {
        self.record_for(self.launch())
    }

    pub(super) fn launch(&self) -> LaunchOptions {
        self.launch.as_deref().copied().unwrap_or_default()
    }

    pub(crate) fn record_for(&self, launch: LaunchOptions) -> KernelRecord {
        KernelRecord::new(&self.kernel, &self.origin, launch)
    }

    pub(crate) fn target(&self) -> Target {
        self.origin.target
    }

    /// All that the binary says about the kernel's figures.
    pub(super) fn facts(&self) -> (Vec<Option<u64>>, Option<Sidecar>) {
        (
            BY_COST.iter().flatten().map(|stored| (stored.get)(&self.kernel)).collect(),
            self.origin.sidecar,
        )
    }

    /// Orders by [`Self::facts`]: a costlier kernel is greater.
    pub(super) fn cmp_facts(&self, other: &Self) -> Ordering {
        let by_sidecar = self.origin.sidecar.cmp(&other.origin.sidecar);
        if self.kernel.has_same_figures(&other.kernel) {
            return by_sidecar;
        }
        let by = |figures: &[Stored]| {
            let own = figures.iter().map(|stored| (stored.get)(&self.kernel));
            own.cmp(figures.iter().map(|stored| (stored.get)(&other.kernel)))
        };
        by(&BY_COST[0]).then(by_sidecar).then_with(|| by(&BY_COST[1]))
    }

    /// An order that does not depend on where a kernel was found.
    pub(super) fn cmp_by_name(&self, other: &Self) -> Ordering {
        let by_name =
            (self.stable_name(), self.target()).cmp(&(other.stable_name(), other.target()));
        by_name.then_with(|| self.cmp_facts(other))
    }
}

/// The kernels of one build, from binaries or from a baseline.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Snapshot {
    /// The selected kernels, in the order of the input. Binaries give one for each copy.
    pub entries: Vec<Entry>,
    /// The totals, and the code that has no figures.
    pub summary: Summary,
    pub(super) binaries: Vec<Binary>,
    /// The lists that entries refer to. Each has one holder, unless this is a baseline.
    pub(super) holders: Vec<Vec<Holder>>,
    pub(crate) is_baseline: bool,
    /// The code objects, without their kernels, whose code was not read and is cheap to get back to.
    pub(super) unread: Vec<(Arc<Origin>, Object)>,
}

impl Snapshot {
    /// Reads `inputs` as binaries.
    pub(crate) fn scan(request: &Request, inputs: Vec<Input>) -> Self {
        let mut gatherer = Gatherer::default();
        let (reads_code, mut unread, mut problems) = (request.reads_code(), Vec::new(), Vec::new());
        let gather = |object: Object| {
            if !reads_code {
                let empty = object.location.is_direct().then(|| object.with_kernels(Vec::new()));
                return (Gathered::of(object, request), empty, None);
            }
            let code = examine(&object, request, &|_, _| false);
            let problem =
                code.problem.map(|cause| Problem { location: object.location.clone(), cause });
            let summaries = code.kernels.into_iter().map(|it| Some(Arc::new(it?.summary)));
            (Gathered::of(object, request).with_code(summaries), None, problem)
        };
        let scanner = Scanner::for_request(request).note_unselected(true);
        let mut summary = scanner.for_each(inputs, gather, |(more, object, problem)| {
            unread.extend(object.map(|object| (Arc::clone(&more.origin), object)));
            problems.extend(problem);
            gatherer.add(more);
        });
        summary.problems.extend(problems);
        Self { unread, ..gatherer.finish(summary) }
    }

    /// The code object of one of its entries, if that is among the unread.
    pub(super) fn object_of(&self, entry: &Entry) -> Option<&Object> {
        self.unread.iter().find(|(origin, _)| Arc::ptr_eq(origin, &entry.origin)).map(|it| &it.1)
    }

    pub(super) fn holders_of(&self, entry: &Entry) -> &[Holder] {
        self.holders.get(entry.holders).map_or(&[], Vec::as_slice)
    }

    /// Where the entry with this index is, for people.
    pub(super) fn places_of(&self, index: usize) -> Vec<String> {
        let entry = &self.entries[index];
        if !self.is_baseline {
            return vec![entry.origin.place.to_string()];
        }
        self.holders_of(entry).iter().map(|it| self.binaries[it.binary].whole_label()).collect()
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        crate::text::first_few(&self.summary.inputs, "path")
    }
}
