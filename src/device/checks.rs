//! Checks that pass or fail for each device.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use serde::Serialize;

use super::identify::{products_with_id, spelt_name};
use super::{Device, Machine};
use crate::isa::{self, IsaVersion, Processor, WaveSize};

/// A machine with its checks: what `isa-info devices` prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DeviceReport {
    /// The machine.
    #[serde(flatten)]
    pub machine: Machine,
    /// The processors to compile for; empty if no GPU is visible and identified.
    pub offload_arch: Vec<&'static str>,
    /// Every check of every device.
    pub checks: Vec<DeviceCheck>,
    /// Whether there is a GPU, no file is damaged and no check failed.
    pub passed: bool,
}

/// One check of one device.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Check"))]
#[non_exhaustive]
pub struct DeviceCheck {
    /// The device's node.
    pub node: u32,
    /// What was checked.
    pub check: CheckKind,
    /// How it went.
    pub outcome: CheckOutcome,
    /// What was found and, after a failure, what to do.
    pub message: String,
}

/// What a [`DeviceCheck`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum CheckKind {
    /// The processor is in the database.
    Processor,
    /// The driver's figures agree with the database.
    Figures,
    /// The device's render node opens.
    #[strum(to_string = "render node")]
    RenderNode,
    /// `/dev/kfd` opens.
    #[strum(to_string = "/dev/kfd")]
    Kfd,
    /// Any override is well formed and stays within the chip's family.
    Override,
}

/// The result of a [`DeviceCheck`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CheckOutcome {
    /// All is well.
    Pass,
    /// It may work, but deserves a look.
    Warning,
    /// Something is wrong.
    Fail,
    /// There was nothing to go by.
    NotChecked,
}

type Finding = (CheckOutcome, String);

impl Machine {
    /// Runs the checks. Unless the tree is a recorded one, this opens and closes `/dev/kfd` and
    /// the render nodes.
    pub fn check(self) -> DeviceReport {
        let dev = self.topology.dev.as_ref().filter(|_| !self.devices.is_empty());
        let recorded =
            || (CheckOutcome::NotChecked, "a recorded tree has no device files".to_owned());
        let kfd = dev.map_or_else(recorded, |dev| access(&dev.join("kfd")));
        let mut checks = Vec::new();
        for device in &self.devices {
            let render_node = match self.topology.render_node(device.render_minor) {
                Some(path) => access(&path),
                None if dev.is_none() => recorded(),
                None => (CheckOutcome::Fail, "the driver names none".into()),
            };
            let findings = [
                (CheckKind::Processor, known_processor(device)),
                (CheckKind::Figures, figures(device)),
                (CheckKind::RenderNode, render_node),
                (CheckKind::Kfd, kfd.clone()),
                (CheckKind::Override, sane_override(device)),
            ];
            checks.extend(findings.map(|(check, (outcome, message))| DeviceCheck {
                node: device.node,
                check,
                outcome,
                message,
            }));
        }
        let passed = !checks.is_empty()
            && self.damaged.is_empty()
            && checks.iter().all(|check| check.outcome != CheckOutcome::Fail);
        DeviceReport {
            offload_arch: self.offload_arch().unwrap_or_default(),
            machine: self,
            checks,
            passed,
        }
    }
}

fn known_processor(device: &Device) -> Finding {
    let version = device.driver.gfx_target_version.map(IsaVersion::from_target_version);
    match (device.processor, version) {
        (Some(processor), Some(version)) if processor.version == version => {
            (CheckOutcome::Pass, format!("{processor} is known"))
        }
        (Some(processor), Some(version)) => {
            let name = spelt_name(version);
            (CheckOutcome::Pass, format!("{processor} is known; this kernel calls it {name}"))
        }
        (Some(processor), None) => {
            (CheckOutcome::Pass, format!("{processor} is known by its PCI id"))
        }
        (None, Some(version)) => {
            let name = spelt_name(version);
            (CheckOutcome::Fail, format!("{name} is not in the database; try a newer isa-info"))
        }
        (None, None) => (
            CheckOutcome::Fail,
            "the kernel names none and the PCI id is unknown; try a newer one".into(),
        ),
    }
}

fn figures(device: &Device) -> Finding {
    let Some(processor) = device.processor else { return unknown_processor() };
    let driver = &device.driver;
    let pairs = [
        ("SIMDs per CU", driver.simd_per_cu, processor.simds_per_cu),
        ("waves per SIMD", driver.max_waves_per_simd, processor.max_waves_per_simd),
        ("wave size", driver.wave_front_size, wave_size_to_expect(device, processor)),
        ("KiB of LDS", driver.lds_size_in_kb, processor.lds.bytes_per_cu / 1024),
    ];
    let reported = pairs.iter().filter_map(|&(name, found, known)| Some((name, found?, known)));
    let differences: Vec<_> = (reported.clone())
        .filter(|(_, found, known)| found != known)
        .map(|(name, found, known)| format!("{name} is {found} where {processor} has {known}"))
        .collect();
    let other = device.pci_device_id.and_then(isa::by_pci_id).filter(|&other| other != processor);
    let fits_no_product = device.product.is_none()
        && device.product_candidates.is_empty()
        && products_with_id(processor, device.pci_device_id).next().is_some();
    if !differences.is_empty() {
        (CheckOutcome::Fail, differences.join("; "))
    } else if let Some(other) = other {
        // Not a failure: the database's ranges of ids enclose some that it has never seen.
        (CheckOutcome::Warning, format!("the PCI id suggests {other}, not {processor}"))
    } else if let Some(units) = device.compute_units.filter(|_| fits_no_product) {
        // Not a failure: the list of products is not complete, and some kernels miscount on APUs.
        (CheckOutcome::Warning, format!("no known product with this PCI id has {units} CUs"))
    } else if reported.count() == 0 {
        (CheckOutcome::NotChecked, "the driver reports none".into())
    } else {
        (CheckOutcome::Pass, "the driver agrees with the database".into())
    }
}

/// The driver's wave size if the processor has it, since kernels have reported either on RDNA.
fn wave_size_to_expect(device: &Device, processor: &Processor) -> u32 {
    let reported = device.driver.wave_front_size.and_then(|lanes| lanes.try_into().ok());
    let offered = reported.filter(|size| processor.wave_sizes.contains(size));
    offered.unwrap_or(processor.default_wave_size()).lanes()
}

fn unknown_processor() -> Finding {
    (CheckOutcome::NotChecked, "the processor is unknown".into())
}

/// Only opening tells, since groups, ACLs and cgroups all have a say.
fn access(path: &Path) -> Finding {
    let Err(error) = File::options().read(true).write(true).open(path) else {
        return (CheckOutcome::Pass, "opens for reading and writing".into());
    };
    let message = match error.kind() {
        ErrorKind::NotFound => "missing; a container needs it passed in with --device".into(),
        ErrorKind::PermissionDenied => {
            "permission denied; join the group that owns it, usually render or video".into()
        }
        _ => format!("does not open: {error}"),
    };
    (CheckOutcome::Fail, message)
}

fn sane_override(device: &Device) -> Finding {
    let Some(set) = &device.gfx_override else {
        return (CheckOutcome::Pass, "none applies".into());
    };
    let claimed = match set.processor() {
        Ok(claimed) => claimed,
        Err(error) => return (CheckOutcome::Fail, format!("{}: {error}", set.variable)),
    };
    let Some(real) = device.processor else { return unknown_processor() };
    let vgprs = |p: &Processor| p.vgpr_file(WaveSize::Wave32).map(|file| file.total);
    if claimed == real {
        (CheckOutcome::Pass, format!("names {real} itself, so it changes nothing"))
    } else if let Some(cause) = device.hidden_by {
        (CheckOutcome::NotChecked, format!("the device is hidden by {cause}"))
    } else if !real.siblings().any(|sibling| sibling == claimed) {
        let variable = &set.variable;
        (
            CheckOutcome::Fail,
            format!("{real} cannot be relied on to run {claimed} code; unset {variable}"),
        )
    } else if !real.has_instructions_of(claimed) {
        let registers = if vgprs(real) < vgprs(claimed) { "has fewer VGPRs and " } else { "" };
        let risk = "so a kernel may load and then go wrong";
        (
            CheckOutcome::Warning,
            format!("{real} {registers}may lack instructions of {claimed}, {risk}"),
        )
    } else if vgprs(real) < vgprs(claimed) {
        let risk = "so a kernel may load and then fail to launch";
        (CheckOutcome::Warning, format!("{real} has fewer VGPRs than {claimed}, {risk}"))
    } else {
        (
            CheckOutcome::Pass,
            format!("{real} and {claimed} are of one family; AMD does not support this"),
        )
    }
}
