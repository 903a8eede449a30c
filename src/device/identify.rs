//! From the driver's numbers to a processor, a card and a product.

use std::collections::HashMap;

use super::topology::GpuNode;
use super::{BandwidthSource, Device, DriverFigures, Environment};
use crate::isa::{self, IsaVersion, Processor, Product, ProductKind};

const AMD_VENDOR_ID: u16 = 0x1002;
/// A card has one PCI function number for each partition.
const MAX_PARTITIONS: u32 = 8;
/// The driver keeps a little memory back, and published figures are rounded.
const TOLERANCE: f64 = 0.04;

/// A device for each node, as yet without a HIP index or an override.
pub(super) fn devices(nodes: &[GpuNode], environment: &Environment, xnack: bool) -> Vec<Device> {
    let chips: Vec<_> = nodes.iter().map(Chip::new).collect();
    let mut numbers = HashMap::new();
    let mut sizes = vec![0; chips.len()];
    let mut card_of = |chip: &Chip| {
        let next = numbers.len();
        let card = *numbers.entry(chip.card_key()).or_insert(next);
        sizes[card] += 1;
        card
    };
    let cards: Vec<_> = chips.iter().map(&mut card_of).collect();
    chips
        .iter()
        .zip(cards)
        .map(|(chip, card)| chip.device(card, sizes[card], environment, xnack))
        .collect()
}

/// The products that are sold under a PCI id.
pub(super) fn products_with_id(
    processor: &'static Processor,
    id: Option<u16>,
) -> impl Iterator<Item = &'static Product> {
    processor.products.iter().filter(move |p| id.is_some_and(|id| p.pci_ids.contains(&id)))
}

/// The name that a version spells, whether or not the database has it.
pub(super) fn spelt_name(version: IsaVersion) -> String {
    format!("gfx{}{:x}{:x}", version.major, version.minor, version.stepping)
}

pub(super) fn processor(node: &GpuNode) -> Option<&'static Processor> {
    let is_amd = node.vendor_id.is_none_or(|vendor| vendor == AMD_VENDOR_ID);
    let by_id = node.device_id.filter(|_| is_amd).and_then(isa::by_pci_id);
    let Some(number) = node.figures.gfx_target_version else { return by_id };
    let version = IsaVersion::from_target_version(number);
    let by_kernel = isa::by_version(version).or_else(|| {
        let name = spelt_name(version);
        isa::processors().iter().find(|processor| processor.aliases.contains(&name.as_str()))
    })?;
    // Kernels have named some chips after a sibling, so the runtime trusts its own table of ids.
    // A wider gap is for the checks to report.
    let corrects =
        |by_id: &&Processor| !by_id.pci_ids.is_empty() && by_id.family == by_kernel.family;
    by_id.filter(corrects).or(Some(by_kernel))
}

#[derive(PartialEq, Eq, Hash)]
enum CardKey {
    Shared(super::PciAddress, Option<u16>, Option<u64>),
    Alone(u32),
}

struct Chip<'a> {
    node: &'a GpuNode,
    processor: Option<&'static Processor>,
    /// The products with this node's PCI id.
    products: Vec<&'static Product>,
    /// Whether the CU count alone shows a partition, as it must when a container is given one.
    is_slice: bool,
}

impl<'a> Chip<'a> {
    fn new(node: &'a GpuNode) -> Self {
        let processor = processor(node);
        let products: Vec<_> =
            processor.into_iter().flat_map(|p| products_with_id(p, node.device_id)).collect();
        let can_split = processor.is_some_and(|p| p.has_partitions);
        let is_slice = can_split && products.iter().any(|product| divides(node, product));
        Self { node, processor, products, is_slice }
    }

    fn card_key(&self) -> CardKey {
        match self.node.address {
            Some(address) if self.is_slice || self.node.unique_id.is_some() => {
                let unique_id = self.node.unique_id.filter(|_| !self.is_slice);
                CardKey::Shared(address.slot(), self.node.device_id, unique_id)
            }
            _ => CardKey::Alone(self.node.number),
        }
    }

    fn is_integrated(&self) -> Option<bool> {
        if self.node.has_cpu_cores {
            return Some(true);
        }
        // No processor is sold both ways.
        Some(self.processor?.products.first()?.kind != ProductKind::Discrete)
    }

    /// The products that the driver's figures do not rule out.
    fn fitting_products(&self, is_partition: bool, gbps: Option<u32>) -> Vec<&'static Product> {
        let mut fitting = self.products.clone();
        fitting.retain(|product| {
            match (product.compute_units_per_gpu(), self.node.compute_units()) {
                (Some(_), Some(_)) if is_partition => divides(self.node, product),
                (Some(published), Some(found)) => published == found,
                _ => true,
            }
        });
        let gib = self.node.memory_bytes.map(|bytes| bytes as f64 / f64::from(1 << 30));
        narrow(&mut fitting, gib.filter(|_| !is_partition), |product| product.memory_gib);
        narrow(&mut fitting, gbps.map(f64::from), |product| product.peak_gbps);
        fitting
    }

    fn device(
        &self,
        card: usize,
        nodes_on_card: usize,
        environment: &Environment,
        xnack: bool,
    ) -> Device {
        let Self { node, processor, .. } = *self;
        let partitions = (self.is_slice || nodes_on_card > 1).then_some(nodes_on_card);
        let integrated = self.is_integrated();
        // An integrated GPU's bus is the system's, of a memory type that sysfs does not give.
        let computed_gbps = processor
            .filter(|_| integrated != Some(true))
            .and_then(|processor| computed_gbps(processor, &node.figures));
        let (product, product_candidates) =
            match self.fitting_products(partitions.is_some(), computed_gbps)[..] {
                [only] => (Some(only), Vec::new()),
                ref several => (None, several.iter().map(|product| product.name).collect()),
            };
        let published = product.and_then(|p| Some(p.peak_gbps? / p.gpus_per_card));
        let (peak_gbps, peak_gbps_source) = published
            .map(|gbps| (gbps, BandwidthSource::Published))
            .or(computed_gbps.map(|gbps| (gbps, BandwidthSource::Computed)))
            .unzip();
        let target = processor.map(|processor| environment.target(processor, node.sramecc, xnack));
        let has_wgps = processor.is_some_and(|processor| processor.has_wgp_mode);
        Device {
            node: node.number,
            processor,
            target,
            claimed_target: target,
            gfx_override: None,
            product,
            product_candidates,
            integrated,
            compute_units: node.compute_units(),
            wgps: node.compute_units().filter(|_| has_wgps).map(|units| units / 2),
            memory_bytes: node.memory_bytes,
            peak_gbps,
            peak_gbps_source,
            computed_gbps,
            pci_address: node.address,
            pci_device_id: node.device_id,
            uuid: node.unique_id.map(|id| format!("GPU-{id:016x}")),
            render_minor: node.render_minor,
            card,
            partitions,
            hip_index: None,
            hidden_by: None,
            driver: node.figures,
        }
    }
}

/// Whether the product splits evenly into several nodes like this one.
fn divides(node: &GpuNode, product: &Product) -> bool {
    let both = node.compute_units().zip(product.compute_units_per_gpu());
    both.is_some_and(|(part, all)| all % part == 0 && (2..=MAX_PARTITIONS).contains(&(all / part)))
}

/// Drops the products whose figure differs from `found`, but only if another's matches: boards
/// vary in memory, so a mismatch alone must not hand the name to a product with no figure.
fn narrow(products: &mut Vec<&Product>, found: Option<f64>, figure: fn(&Product) -> Option<u32>) {
    let matches = |product: &Product| {
        let per_gpu = f64::from(figure(product)?) / f64::from(product.gpus_per_card);
        Some((found? / per_gpu - 1.0).abs() <= TOLERANCE)
    };
    if products.iter().any(|product| matches(product) == Some(true)) {
        products.retain(|product| matches(product) != Some(false));
    }
}

fn computed_gbps(processor: &Processor, figures: &DriverFigures) -> Option<u32> {
    let megabits = (u64::from(figures.memory_bus_bits?) * u64::from(figures.memory_clock_mhz?))
        .checked_mul(processor.memory_transfers?.into())?;
    u32::try_from(megabits.checked_add(4000)? / 8000).ok().filter(|&gbps| gbps > 0)
}
