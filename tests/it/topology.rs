//! KFD topologies of made-up machines.

use tempfile::TempDir;

use crate::build::folder;

pub const CPU: &str = "cpu_cores_count 16\nsimd_count 0\n";

/// The properties of a GPU node. `more` has lines such as `device_id 29711`.
pub fn gpu(target_version: u32, simds: u32, simds_per_cu: u32, more: &str) -> String {
    format!(
        "cpu_cores_count 0\nsimd_count {simds}\nsimd_per_cu {simds_per_cu}\ngfx_target_version {target_version}\n{more}\n"
    )
}

/// A tree with these nodes, numbered from 0.
pub fn tree(nodes: &[&str]) -> TempDir {
    let names: Vec<_> =
        (0..nodes.len()).map(|number| format!("nodes/{number}/properties")).collect();
    folder(
        &names.iter().zip(nodes).map(|(name, text)| (&**name, text.as_bytes())).collect::<Vec<_>>(),
    )
}
