//! A GPU that code is to load on.

use super::{Loader, binaries, picks};
use crate::container::{Header, Item, KpackSearch};
use crate::device::{DeviceError, Environment, Machine, Override, Topology, XnackBlocker};
use crate::isa::{Gpu, NameError, Processor, Product, ProductKind, RocmVersion, TargetId};

/// A GPU that code is to load on: one of a machine's, or one that was named.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Destination {
    /// The real chip with its settings; `None` if it could not be identified.
    pub target: Option<TargetId>,
    /// The product, if it is known.
    pub product: Option<&'static Product>,
    /// The `HSA_OVERRIDE_GFX_VERSION` in force.
    pub gfx_override: Option<Override>,
    /// Its number in a HIP program, if it is one of a machine's.
    pub hip_index: Option<usize>,
    /// What the runtime loads code for; `None` if that is unknown.
    pub(crate) claimed: Option<TargetId>,
    /// The number that selects it in `HIP_VISIBLE_DEVICES`.
    pub(crate) selector: Option<usize>,
    pub(crate) is_integrated: bool,
    pub(crate) kpack_search: KpackSearch,
    xnack_blocker: Option<XnackBlocker>,
}

impl Destination {
    /// A GPU by name, under an override such as `10.3.0` or none. The environment has no say.
    /// A generic target is no GPU, and is refused.
    pub fn named(gpu: Gpu, gfx_override: Option<&str>) -> Result<Self, NameError> {
        Ok(Self::of_chip(gpu.chip()?, gfx_override))
    }

    pub(crate) fn of_chip(gpu: Gpu, gfx_override: Option<&str>) -> Self {
        let target = gpu.target.as_device();
        let gfx_override = gfx_override
            .and_then(|value| Environment::default().with_override(value).common_override());
        let claimed = match &gfx_override {
            Some(set) => {
                set.processor().ok().map(|other| Loader::new(target, None).posing_as(other).device)
            }
            None => Some(target),
        };
        let products = gpu.product.map_or(target.processor.products, std::slice::from_ref);
        Self {
            target: Some(target),
            product: gpu.product,
            gfx_override,
            hip_index: None,
            claimed,
            selector: None,
            kpack_search: KpackSearch::default(),
            xnack_blocker: XnackBlocker::of(target.processor, None),
            is_integrated: !products.is_empty()
                && products.iter().all(|product| product.kind != ProductKind::Discrete),
        }
    }

    /// Reads a machine, and returns it with the devices that a HIP program sees there.
    pub fn on_machine(
        topology: &Topology,
        environment: &Environment,
    ) -> Result<(Machine, Vec<Self>), DeviceError> {
        let machine = Machine::read(topology, environment)?;
        // A new list replaces the one that is set, so it counts the devices that HIP starts from.
        let candidates = Machine::read(topology, &environment.without_hip_list())?.devices;
        let (archives, replaced_by) = environment.kpack_archives();
        let kpack_search = KpackSearch { archives, replaced_by };
        let destinations = machine.visible().into_iter().map(|device| Self {
            target: device.target,
            product: device.product,
            gfx_override: device.gfx_override.clone(),
            hip_index: device.hip_index,
            claimed: device.claimed_target,
            selector: candidates.iter().find(|d| d.node == device.node).and_then(|d| d.hip_index),
            is_integrated: device.integrated == Some(true),
            kpack_search: kpack_search.clone(),
            xnack_blocker: machine.xnack.blocker,
        });
        let destinations = destinations.collect();
        Ok((machine, destinations))
    }

    /// The runtime of `rocm` on this GPU, were that to report `target`.
    pub(crate) fn loader(&self, target: TargetId, rocm: Option<RocmVersion>) -> Loader {
        Loader { xnack_blocker: self.xnack_blocker, ..Loader::new(target, rocm) }
    }

    /// Leaves selected only the code objects that this GPU would pick.
    pub(crate) fn deselect_what_it_passes_over(&self, items: &mut [Item]) {
        let (mut headers, mut split_libraries, mut companions) = (vec![], vec![], vec![]);
        for item in items.iter() {
            headers.extend(Header::of(item));
            match item {
                Item::SplitLibrary(library) => split_libraries.push(library.clone()),
                Item::Companion(companion) => companions.push(companion.clone()),
                _ => {}
            }
        }
        let binaries = binaries(&headers, &split_libraries, &companions);
        let loader = self.claimed.map(|claimed| self.loader(claimed, None));
        let picks = picks(&binaries, loader.as_slice());
        for item in items {
            if let Item::Object(object) = item
                && !picks.contains(&object.location)
            {
                *item = Item::NotSelected(Header::of_object(object));
            }
        }
    }

    /// The real chip, if code for `other` runs on it, or could under an override.
    pub(crate) fn may_run(&self, other: &Processor) -> Option<&'static Processor> {
        let real = self.target?.processor;
        let is_related = |own: &'static Processor| {
            own.runs_code_of(other) || own.siblings().any(|sibling| sibling == other)
        };
        let may_run = is_related(real) || self.claimed.is_some_and(|t| is_related(t.processor));
        may_run.then_some(real)
    }
}
