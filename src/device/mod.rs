//! The GPUs of this machine, or of a recorded one, read from the driver's KFD topology.
//!
//! Reading needs no ROCm and no special rights. The rules for the runtime's variables come from
//! its source code, not from a run on a GPU.
//!
//! ```
//! use isa_info::device::{Environment, Machine, Topology};
//!
//! let machine = Machine::read(&Topology::system(), &Environment::from_process())?;
//! for device in machine.visible() {
//!     println!("node {} loads code for {:?}", device.node, device.claimed_target);
//! }
//! # Ok::<(), isa_info::device::DeviceError>(())
//! ```

mod checks;
mod environment;
mod gfx_override;
mod identify;
mod machine;
mod properties;
mod record;
mod topology;
mod visibility;
mod xnack;

use std::path::PathBuf;

pub use checks::{CheckKind, CheckOutcome, DeviceCheck, DeviceReport};
pub use environment::{Environment, Setting};
pub use gfx_override::{Override, OverrideError, parse_override};
pub use machine::Machine;
pub use record::{BandwidthSource, Device, DriverFigures, PciAddress};
pub use topology::{Damage, Topology};
pub(crate) use xnack::XnackBlocker;

/// Why there is no answer about a machine.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// The list of nodes could not be read.
    #[error("{}: not a KFD topology, a folder that holds nodes/: {cause}", root.display())]
    Topology {
        /// The folder that should hold `nodes/`.
        root: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// No GPU is both visible and identified.
    #[error("{reason}")]
    NoGpu {
        /// What was found instead.
        reason: String,
    },
}

/// The processors to compile for so that code loads on this machine, for a build script.
///
/// This is [`Machine::offload_arch`] of [`Machine::from_process`].
///
/// ```
/// let list = isa_info::device::offload_arch().unwrap_or_else(|_| vec!["gfx942"]);
/// let flag = format!("--offload-arch={}", list.join(","));
/// assert!(flag.starts_with("--offload-arch=gfx"));
/// ```
pub fn offload_arch() -> Result<Vec<&'static str>, DeviceError> {
    Machine::from_process()?.offload_arch()
}
