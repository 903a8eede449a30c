//! The kernels of one build.

use std::cmp::Ordering;
use std::sync::{Arc, LazyLock};

use crate::Request;
use crate::code_object::Kernel;
use crate::isa::Target;
use crate::kernels::{Figure, KernelRecord, LaunchOptions, Origin, Stored};
use crate::scan::{Input, Object, Scanner, Sidecar, Summary};

/// One kernel of a build, for one target.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) kernel: Kernel,
    pub(super) origin: Arc<Origin>,
    pub(crate) launch: LaunchOptions,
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
    /// The kernels of one code object.
    pub(crate) fn all_of(object: Object, request: &Request) -> Vec<Self> {
        let origin = Arc::new(Origin::of(&object));
        let entry = |kernel| Self::new(kernel, &origin, request);
        object.code.kernels.into_iter().map(entry).collect()
    }

    pub(super) fn new(kernel: Kernel, origin: &Arc<Origin>, request: &Request) -> Self {
        Self {
            launch: request.launch_of(&kernel, origin.target),
            kernel,
            origin: Arc::clone(origin),
        }
    }

    /// The mangled name.
    pub fn name(&self) -> &Arc<str> {
        &self.kernel.name
    }

    /// Its figures and occupancy. They are worked out on each call, as most entries never need them.
    pub fn record(&self) -> KernelRecord {
        self.record_for(self.launch)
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
        if self.kernel == other.kernel {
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
        let by_name = (self.name(), self.target()).cmp(&(other.name(), other.target()));
        by_name.then_with(|| self.cmp_facts(other))
    }
}

/// The kernels of one build, from binaries or from a baseline.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Snapshot {
    /// The selected kernels, in the order of the input.
    pub entries: Vec<Entry>,
    /// The totals, and the code that has no figures.
    pub summary: Summary,
}

impl Snapshot {
    /// Reads `inputs` as binaries.
    pub(crate) fn scan(request: &Request, inputs: Vec<Input>) -> Self {
        let mut entries = Vec::new();
        let summary = Scanner::for_request(request).for_each(
            inputs,
            |object| Entry::all_of(object, request),
            |more| entries.extend(more),
        );
        Self { entries, summary }
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        crate::text::first_few(&self.summary.inputs, "path")
    }
}
