//! What an AMD GPU offers, what your kernels use, how many waves fit and why, and whether a
//! build will load. It needs no ROCm and no GPU.

#[cfg(feature = "read")]
pub mod atomic_file;
#[cfg(feature = "lint")]
pub mod build_script;
#[cfg(feature = "read")]
pub mod code_object;
#[cfg(feature = "lint")]
pub mod compat;
#[cfg(feature = "read")]
mod container;
pub mod device;
#[cfg(feature = "lint")]
pub mod diff;
#[cfg(feature = "read")]
pub mod extract;
#[cfg(feature = "read")]
mod input;
#[cfg(feature = "read")]
pub mod inspect;
pub mod isa;
#[cfg(feature = "lint")]
pub mod lint;
mod names;
pub mod occupancy;
#[cfg(feature = "render")]
pub mod render;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "read")]
pub mod scan;
pub mod text;
pub mod units;

pub use names::{gpu, gpus, processor};
