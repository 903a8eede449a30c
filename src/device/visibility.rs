//! Which devices a program sees, in what order and under what name.

use super::environment::ROCR_VISIBLE;
use super::topology::Tree;
use super::{Device, Environment, Topology};

/// Fills in what depends on the runtime's numbering. `devices` match `tree.gpus` one to one.
pub(super) fn apply(
    devices: &mut [Device],
    tree: &Tree,
    topology: &Topology,
    environment: &Environment,
    xnack: bool,
) {
    let mut order = Vec::new();
    for (index, (device, node)) in devices.iter_mut().zip(&tree.gpus).enumerate() {
        let render_node = topology.render_node(device.render_minor);
        if render_node.is_some_and(|path| matches!(path.try_exists(), Ok(false))) {
            device.hidden_by = Some("a missing render node");
            continue;
        }
        // The runtime numbers the nodes that it can use, CPUs included.
        let number = order.len() + tree.cpus.partition_point(|&cpu| cpu < device.node);
        device.gfx_override = environment.override_for(number);
        if let Some(set) = &device.gfx_override {
            device.claimed_target = set
                .processor()
                .ok()
                .map(|claimed| environment.target(claimed, node.sramecc, xnack));
        }
        order.push(index);
    }
    if let Some(list) = environment.get(ROCR_VISIBLE) {
        order = select(devices, &order, ROCR_VISIBLE, list);
    }
    if let Some((variable, list)) = environment.hip_list() {
        order = select(devices, &order, variable, list);
    }
    for (hip_index, index) in order.into_iter().enumerate() {
        devices[index].hip_index = Some(hip_index);
    }
}

/// The devices that `list` picks from `offered`. The rest are marked as hidden by `variable`.
fn select(
    devices: &mut [Device],
    offered: &[usize],
    variable: &'static str,
    list: &str,
) -> Vec<usize> {
    for &index in offered {
        devices[index].hidden_by = Some(variable);
    }
    let mut chosen = Vec::new();
    for entry in list.split(',') {
        // HIP takes an index only as it would print it, so `0, 1` ends after 0.
        let entry = if variable == ROCR_VISIBLE { entry.trim() } else { entry };
        let is_misspelt = entry.parse::<usize>().is_ok_and(|index| index.to_string() != entry);
        if is_misspelt && variable != ROCR_VISIBLE {
            break;
        }
        let Some(index) = find(devices, offered, entry) else { break };
        if devices[index].hidden_by.take().is_some() {
            chosen.push(index);
        } else if variable == ROCR_VISIBLE {
            // A repeat ends this list, where HIP only drops it.
            break;
        }
    }
    chosen
}

/// The device with this position, or the only one whose UUID starts so.
fn find(devices: &[Device], offered: &[usize], entry: &str) -> Option<usize> {
    if let Ok(position) = entry.parse::<usize>() {
        return offered.get(position).copied();
    }
    let mut matching = offered.iter().copied().filter(|&index| {
        let start = devices[index].uuid.as_ref().and_then(|uuid| uuid.get(..entry.len()));
        entry.len() > "GPU-".len() && start.is_some_and(|start| start.eq_ignore_ascii_case(entry))
    });
    matching.next().filter(|_| matching.next().is_none())
}
