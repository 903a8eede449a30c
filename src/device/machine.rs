//! All the GPUs of one machine.

use std::collections::BTreeSet;

use serde::Serialize;

use super::xnack::Xnack;
use super::{Damage, Device, DeviceError, Environment, Setting, Topology, identify, visibility};
use crate::text::{count, join};

/// A machine's GPUs as a program with a given environment would find them.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Machine {
    /// Every readable GPU node in the driver's order, visible or not.
    pub devices: Vec<Device>,
    /// How many nodes are CPUs.
    pub cpu_nodes: usize,
    /// Nodes that this process may not read, as when a container or batch job is not given them.
    pub hidden_nodes: Vec<u32>,
    /// Files that could not be read. HIP indexes after a lost node may be too low.
    pub damaged: Vec<Damage>,
    /// The runtime's variables that are set.
    pub environment: Vec<Setting>,
    #[serde(skip)]
    pub(super) topology: Topology,
    #[serde(skip)]
    pub(crate) xnack: Xnack,
}

impl Machine {
    /// Reads a topology. It opens no device file, and a damaged node is no error.
    pub fn read(topology: &Topology, environment: &Environment) -> Result<Self, DeviceError> {
        let tree = topology.read()?;
        let xnack = Xnack::of(&tree, environment.asks_for_xnack());
        let mut devices = identify::devices(&tree.gpus, environment, xnack.is_on);
        visibility::apply(&mut devices, &tree, topology, environment, xnack.is_on);
        Ok(Self {
            environment: environment.settings(&devices, xnack),
            xnack,
            devices,
            cpu_nodes: tree.cpus.len(),
            hidden_nodes: tree.hidden,
            damaged: tree.damaged,
            topology: topology.clone(),
        })
    }

    /// Reads [`Topology::from_process`] under [`Environment::from_process`].
    pub fn from_process() -> Result<Self, DeviceError> {
        Self::read(&Topology::from_process(), &Environment::from_process())
    }

    /// The devices that a HIP program sees, in its order.
    pub fn visible(&self) -> Vec<&Device> {
        let mut visible: Vec<_> = self.devices.iter().filter(|d| d.is_visible()).collect();
        visible.sort_by_key(|device| device.hip_index);
        visible
    }

    /// How many cards the devices are on.
    pub(crate) fn cards(&self) -> usize {
        self.devices.iter().map(|device| device.card + 1).max().unwrap_or(0)
    }

    /// The processors to compile for, oldest first and each once; never empty.
    ///
    /// These are what the visible devices claim to be, since no other code would load. A device
    /// with no [`Device::claimed_target`] is left out.
    pub fn offload_arch(&self) -> Result<Vec<&'static str>, DeviceError> {
        let claimed = self.visible().into_iter().filter_map(|device| device.claimed_target);
        let processors: BTreeSet<_> = claimed.map(|target| target.processor).collect();
        if processors.is_empty() {
            return Err(DeviceError::NoGpu { reason: self.why_no_gpu() });
        }
        Ok(processors.iter().map(|processor| processor.name).collect())
    }

    /// The reason to give a user when no device is both visible and identified.
    pub fn why_no_gpu(&self) -> String {
        let root = self.topology.root.display();
        if let Some(device) = self.visible().first() {
            match device.gfx_override.as_ref().map(|set| (set, set.processor())) {
                Some((set, Err(error))) => format!("{}: {error}", set.variable),
                _ => format!("no visible GPU in {root} has a known processor"),
            }
        } else if !self.devices.is_empty() {
            let causes: BTreeSet<_> = self.devices.iter().filter_map(|d| d.hidden_by).collect();
            let is_empty = |set: &Setting| set.value.is_empty() && causes.contains(&*set.variable);
            let aside =
                if self.environment.iter().any(is_empty) { ", which is set and empty" } else { "" };
            format!("every GPU is hidden by {}{aside}", join(&causes, " or "))
        } else if !self.hidden_nodes.is_empty() {
            let nodes = count(self.hidden_nodes.len(), "node");
            format!("no AMD GPU is available: a container or batch job hides {nodes} in {root}")
        } else if let Some(damage) = self.damaged.first() {
            format!("no AMD GPU could be read: {damage}")
        } else if self.cpu_nodes > 0 {
            format!("no AMD GPU found: {root} lists only {}", count(self.cpu_nodes, "CPU node"))
        } else {
            format!("no AMD GPU found: the amdgpu driver lists no nodes in {root}")
        }
    }
}
