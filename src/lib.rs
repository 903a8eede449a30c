//! What an AMD GPU offers, what your kernels use, how many waves fit and why, and whether a
//! build will load. It needs no ROCm and no GPU.
//!
//! ```
//! use isa_info::occupancy::Launch;
//!
//! let gfx942 = isa_info::processor("MI300X")?;
//! assert_eq!(gfx942.lds.bytes_per_cu, 64 * 1024);
//! let occupancy = Launch::new().vgprs(136).workgroup_size(256).on(gfx942)?;
//! assert_eq!(occupancy.waves_per_simd(), 3);
//! assert_eq!(occupancy.next_step_text().unwrap(), "8 fewer VGPRs give 4 waves");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at | Feature |
//! | --- | --- | --- |
//! | look up a chip | [`processor`], [`isa`] | none |
//! | calculate occupancy | [`occupancy::Launch`] | none |
//! | list this machine's GPUs | [`device::Machine`] | none |
//! | read built files | `scan::Scanner` | `read`, and `packages` for wheels, tar and `.deb` |
//! | lint in a `build.rs` | `build_script::Lint` | `lint` |
//! | lint, compare builds, check loading | `lint`, `diff`, `compat` | `lint` |
//! | format results | `render`, `report` | `render`, `report` |
//!
//! The default feature, `cli`, turns them all on. A library wants `default-features = false`.

#[cfg(feature = "read")]
pub mod atomic_file;
#[cfg(feature = "lint")]
pub mod build_script;
#[cfg(feature = "read")]
mod bytes;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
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
#[cfg(feature = "lint")]
mod grouping;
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

/// Runs the README's Rust as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
