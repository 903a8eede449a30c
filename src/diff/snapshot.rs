//! The kernels of one build.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;

use crate::code_object::{CodeObject, Kernel, Pattern, Selection, target_label};
use crate::isa::TargetId;
use crate::scan::{Input, KernelRecord, LaunchOptions, Object, Scanner, Summary};

/// A target, which may be one that this release knows only by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Target {
    Known(TargetId),
    Unknown(u8),
}

impl Target {
    pub fn of(code: &CodeObject) -> Self {
        code.target.map_or(Self::Unknown(code.elf_machine), Self::Known)
    }

    pub fn id(self) -> Option<TargetId> {
        if let Self::Known(target) = self { Some(target) } else { None }
    }

    /// The processor's number, which targets that differ only in their suffix share.
    pub fn machine(self) -> u8 {
        match self {
            Self::Known(target) => target.processor.elf_machine,
            Self::Unknown(machine) => machine,
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self == other || self.id().zip(other.id()).is_some_and(|(a, b)| a.overlaps(b))
    }

    /// Whether one is the generic target of the other.
    pub fn is_akin_to(self, other: Self) -> bool {
        let serves =
            |a: TargetId, b: TargetId| b.processor.generic_target == Some(a.processor.name);
        self.id().zip(other.id()).is_some_and(|(a, b)| serves(a, b) || serves(b, a))
    }

    pub fn label(self) -> String {
        target_label(self.id(), self.machine())
    }
}

/// One kernel of a build, for one target.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What the code object says about it.
    pub kernel: Kernel,
    /// Its code object, without the kernels.
    pub(super) origin: Arc<Object>,
    pub(super) launch: LaunchOptions,
}

impl Entry {
    /// Its figures and occupancy. They are worked out on each call, as most entries never need them.
    pub fn record(&self) -> KernelRecord {
        self.record_for(self.launch)
    }

    pub(crate) fn record_for(&self, launch: LaunchOptions) -> KernelRecord {
        let mut object = Object::clone(&self.origin);
        object.code.kernels.push(self.kernel.clone());
        object.records(&launch).next().expect("the object has one kernel")
    }

    /// The binary or baseline that it was read from.
    pub fn file(&self) -> &Arc<str> {
        self.origin.location.file()
    }

    /// Its target; `None` for a processor that this release does not know.
    pub fn target(&self) -> Option<TargetId> {
        self.origin.code.target
    }

    /// The target ID, or a stand-in such as `unknown-0x7e`.
    pub fn target_label(&self) -> String {
        self.origin.code.target_label()
    }

    pub(super) fn target_key(&self) -> Target {
        Target::of(&self.origin.code)
    }

    /// Everything that a comparison looks at, ordered so that a costlier kernel is greater.
    pub(super) fn facts(&self) -> impl Ord + std::hash::Hash + use<> {
        let k = &self.kernel;
        let sidecar = self.origin.sidecar.map(|s| (s.shared, s.num_warps, s.warp_size));
        let wave_size = k.wave_size.map(u32::from);
        (
            (k.vgpr_spills, k.scratch_bytes, k.sgpr_spills, k.uses_hostcall, k.uses_dynamic_stack),
            (k.required_workgroup_size, k.max_workgroup_size, wave_size, k.wgp_mode, sidecar),
            (k.lds_bytes, k.allocated_vgprs, k.vgpr_count, k.agpr_count),
            (k.allocated_sgprs, k.sgpr_count, k.code_bytes),
        )
    }
}

/// The kernels of one build, from binaries or from a baseline.
///
/// Each way to make one takes the launch of a kernel on a target. Give both sides of a comparison
/// the same: a baseline keeps what the binaries say, and no launch options.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub(super) entries: Vec<Entry>,
    /// Also those of code objects in which a filter left no kernel.
    pub(super) targets: BTreeSet<Target>,
    /// The targets that it was narrowed to, if any.
    pub(super) scope: Vec<TargetId>,
}

impl Snapshot {
    /// The kernels of one code object. Make these inside [`Scanner::stream`] and [`Self::append`] them.
    pub fn of_object(
        object: &Object,
        launch: impl Fn(Option<TargetId>, &Kernel) -> LaunchOptions,
    ) -> Self {
        let code = &object.code;
        let origin = Arc::new(Object {
            location: object.location.clone(),
            code: CodeObject { sections: None, kernels: Vec::new(), ..*code },
            sidecar: object.sidecar,
            compiled_by: None,
            bytes: None,
        });
        let entry = |kernel: &Kernel| Entry {
            kernel: kernel.clone(),
            origin: Arc::clone(&origin),
            launch: launch(code.target, kernel),
        };
        Self {
            entries: code.kernels.iter().map(entry).collect(),
            targets: [Target::of(code)].into(),
            scope: Vec::new(),
        }
    }

    /// Adds the kernels of `other` after this one's.
    pub fn append(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.targets.extend(other.targets);
    }

    /// The kernels in `inputs`. If the summary has problems, some may be missing.
    pub fn scan(
        scanner: &Scanner,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        launch: impl Fn(Option<TargetId>, &Kernel) -> LaunchOptions + Sync,
    ) -> (Self, Summary) {
        let mut snapshot = Self::default();
        let append = |part| {
            snapshot.append(part);
            ControlFlow::Continue(())
        };
        let summary = scanner.stream(inputs, |object| Self::of_object(&object, &launch), append);
        (snapshot, summary)
    }

    /// Keeps what a [`Scanner`] with these filters would keep; an empty list keeps all. A
    /// comparison then reports no loss outside `targets`.
    pub fn keep(&mut self, targets: &[TargetId], patterns: &[Pattern]) {
        let selection = Selection { targets: targets.into(), ..Selection::default() };
        self.targets.retain(|target| selection.wants(target.id()));
        let mut verdicts = HashMap::default();
        let mut matches = |name: &Arc<str>| {
            let any = || patterns.iter().any(|pattern| pattern.matches(name));
            patterns.is_empty() || *verdicts.entry(Arc::clone(name)).or_insert_with(any)
        };
        self.entries.retain(|entry| selection.wants(entry.target()) && matches(&entry.kernel.name));
        self.scope = selection.targets;
    }

    /// The kernels, in the order in which they were added.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}
