//! The record of one GPU.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Override;
use crate::isa::{Gpu, Processor, Product, TargetId};

/// One GPU node: a whole GPU, or one partition of a card. An unknown value is `None`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Device {
    /// The number of its folder under `nodes/`.
    pub node: u32,
    /// The real processor, whatever an override says.
    #[serde(serialize_with = "processor_name")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub processor: Option<&'static Processor>,
    /// The real target ID. The driver does not report xnack, so that follows from its rules.
    pub target: Option<TargetId>,
    /// The target ID that the runtime loads code for: `target`, unless an override is set.
    /// Unknown if that override is malformed or names no known processor.
    pub claimed_target: Option<TargetId>,
    /// The `HSA_OVERRIDE_GFX_VERSION` that applies to this device.
    #[serde(rename = "override")]
    pub gfx_override: Option<Override>,
    /// The product, if exactly one fits.
    #[serde(serialize_with = "product_name")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub product: Option<&'static Product>,
    /// The names of the products that fit, if there are several.
    pub product_candidates: Vec<&'static str>,
    /// Whether this is graphics inside a CPU.
    pub integrated: Option<bool>,
    /// Enabled compute units of this node.
    pub compute_units: Option<u32>,
    /// Work-group processors of two CUs each, where the processor has them.
    pub wgps: Option<u32>,
    /// Device memory of this node.
    pub memory_bytes: Option<u64>,
    /// Peak memory bandwidth in GB/s, never measured. Partitions share it.
    pub peak_gbps: Option<u32>,
    /// Where `peak_gbps` comes from.
    pub peak_gbps_source: Option<BandwidthSource>,
    /// Peak bandwidth from the driver's bus width and memory clock.
    pub computed_gbps: Option<u32>,
    /// The PCI address. Partitions count upward in the function.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub pci_address: Option<PciAddress>,
    /// The PCI device id.
    pub pci_device_id: Option<u16>,
    /// `GPU-` and 16 hex digits. Partitions may share one.
    pub uuid: Option<String>,
    /// The N of `/dev/dri/renderDN`.
    pub render_minor: Option<u32>,
    /// The card's number, from 0. Partitions of a card have the same.
    pub card: usize,
    /// How many readable nodes the card has, if this node is a partition.
    pub partitions: Option<usize>,
    /// The device's number in a HIP program; none if it is not visible.
    pub hip_index: Option<usize>,
    /// Why a HIP program does not see it: a variable's name, or `a missing render node`.
    pub hidden_by: Option<&'static str>,
    /// What the driver reports.
    pub driver: DriverFigures,
}

impl Device {
    /// Whether a HIP program sees this device.
    pub fn is_visible(&self) -> bool {
        self.hip_index.is_some()
    }

    /// The real chip. A partition has no product here, since a product's figures are a card's.
    pub fn gpu(&self) -> Option<Gpu> {
        let product = self.product.filter(|_| self.partitions.is_none());
        Some(Gpu { target: self.target?, product })
    }
}

fn processor_name<S: Serializer>(value: &Option<&Processor>, out: S) -> Result<S::Ok, S::Error> {
    value.map(|processor| processor.name).serialize(out)
}

fn product_name<S: Serializer>(value: &Option<&Product>, out: S) -> Result<S::Ok, S::Error> {
    value.map(|product| product.name).serialize(out)
}

/// The driver's own figures. Occupancy limits come from the database instead.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DriverFigures {
    /// The ISA version as one number, such as 90010. Old kernels lack it.
    pub gfx_target_version: Option<u32>,
    /// SIMDs in the node.
    pub simd_count: u32,
    /// SIMDs in one CU.
    pub simd_per_cu: Option<u32>,
    /// Wave slots in one SIMD.
    pub max_waves_per_simd: Option<u32>,
    /// Lanes in a wave.
    pub wave_front_size: Option<u32>,
    /// KiB of LDS in one CU.
    pub lds_size_in_kb: Option<u32>,
    /// Compute dies in the node.
    pub num_xcc: u32,
    /// The highest engine clock.
    pub clock_mhz: Option<u32>,
    /// The width of the card's memory bus.
    pub memory_bus_bits: Option<u32>,
    /// The highest memory clock.
    pub memory_clock_mhz: Option<u32>,
}

/// Where a bandwidth figure comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum BandwidthSource {
    /// The product's entry in the database.
    Published,
    /// Bus width × memory clock × transfers per clock.
    Computed,
}

/// A PCI address, which prints as `0000:63:00.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PciAddress {
    pub(super) domain: u32,
    pub(super) location: u16,
}

impl PciAddress {
    /// The address with function 0, which is the card's for a partition.
    pub(crate) fn slot(self) -> Self {
        Self { location: self.location & !7, ..self }
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [bus, low] = self.location.to_be_bytes();
        write!(f, "{:04x}:{bus:02x}:{:02x}.{}", self.domain, low >> 3, low & 7)
    }
}

impl Serialize for PciAddress {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
