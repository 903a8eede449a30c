//! A GPU that code is to load on.

use std::collections::HashSet;

use super::collector::identity;
use super::{Collector, Entry, Loader};
use crate::device::{DeviceError, Environment, Machine, Override, Topology};
use crate::isa::{self, Gpu, Processor, Product, ProductKind, TargetId};
use crate::scan::{Input, Inventory, Scanner};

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
    pub(super) claimed: Option<TargetId>,
    /// The number that selects it in `HIP_VISIBLE_DEVICES`.
    pub(super) selector: Option<usize>,
    pub(super) is_integrated: bool,
}

impl Destination {
    /// A GPU by name, under an override such as `10.3.0` or none. The environment has no say.
    pub fn named(gpu: Gpu, gfx_override: Option<&str>) -> Self {
        let target = gpu.target.as_device();
        let gfx_override = gfx_override
            .and_then(|value| Environment::default().with_override(value).common_override());
        let claimed = match &gfx_override {
            Some(set) => set.processor().ok().map(|processor| posing_as(target, processor)),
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
        let unlisted =
            environment.clone().with("HIP_VISIBLE_DEVICES", "").with("CUDA_VISIBLE_DEVICES", "");
        let candidates = Machine::read(topology, &unlisted)?.devices;
        let destinations = machine.visible().into_iter().map(|device| Self {
            target: device.target,
            product: device.product,
            gfx_override: device.gfx_override.clone(),
            hip_index: device.hip_index,
            claimed: device.claimed_target,
            selector: candidates.iter().find(|d| d.node == device.node).and_then(|d| d.hip_index),
            is_integrated: device.integrated == Some(true),
        });
        let destinations = destinations.collect();
        Ok((machine, destinations))
    }

    /// Reads only the code objects that this GPU would pick. `scanner` must have no target filter.
    pub fn scan(
        &self,
        scanner: &Scanner,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
    ) -> Inventory {
        let Some(claimed) = self.claimed else { return Inventory::default() };
        let scanner = with_generic(claimed.processor)
            .fold(scanner.clone(), |scanner, processor| scanner.target(processor.into()));
        let Inventory { mut objects, mut summary } = scanner.scan(inputs);
        let mut collector = Collector::default();
        objects.iter().for_each(|object| collector.add(Entry::from(object)));
        let binaries = collector.finish(&summary);
        let picked: HashSet<_> = (binaries.iter())
            .flat_map(|binary| Loader::new(claimed).load(binary).picked)
            .map(|(_, entry)| identity(&entry.location))
            .collect();
        let others = objects.extract_if(.., |object| !picked.contains(&identity(&object.location)));
        summary.other_targets.extend(others.map(|object| object.code.target_label()));
        summary.code_objects = objects.len() as u64;
        summary.kernels = objects.iter().map(|object| object.code.kernels.len() as u64).sum();
        Inventory { objects, summary }
    }

    /// The real chip, if code for `other` could come to run on it in place of its own.
    pub(super) fn stands_in_for(&self, other: &Processor) -> Option<&'static Processor> {
        let real = self.target?.processor;
        let is_related = |own: &'static Processor| {
            with_generic(own).chain(siblings(own)).any(|related| related == other)
        };
        let may_run = is_related(real) || self.claimed.is_some_and(|t| is_related(t.processor));
        (may_run && real != other).then_some(real)
    }
}

/// What `device` reports under an override for `processor`.
pub(super) fn posing_as(device: TargetId, processor: &'static Processor) -> TargetId {
    TargetId::new(processor, device.sramecc, device.xnack).as_device()
}

fn with_generic(processor: &'static Processor) -> impl Iterator<Item = &'static Processor> {
    [Some(processor), processor.generic_target.and_then(isa::by_name)].into_iter().flatten()
}

/// The other chips of its generic family, which are the only ones worth an override.
pub(super) fn siblings(processor: &'static Processor) -> impl Iterator<Item = &'static Processor> {
    let generic = processor.generic_target.and_then(isa::by_name);
    generic.into_iter().flat_map(Processor::members).filter(move |member| *member != processor)
}
