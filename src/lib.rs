//! What an AMD GPU offers, what your kernels use, how many waves fit and why, and whether a
//! build will load. It needs no ROCm and no GPU.
//!
//! Read the kernels of any built file:
//!
//! ```
//! # #[cfg(feature = "read")]
//! for kernel in isa_info::read("tests/fixtures/library.so")?.kernels() {
//!     let name = kernel.demangled();
//!     println!("{} on {}: {:?} waves", name.name(), kernel.target_label(), kernel.waves_per_simd);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Or ask the calculator:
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
//! | look up a chip, its capabilities and its peaks | [`processor`], [`isa`] | none |
//! | calculate occupancy | [`occupancy::Launch`] | none |
//! | list this machine's GPUs | [`device::Machine`] | none |
//! | decode machine code, look up instructions | [`instruction`] | `code` |
//! | read built files | [`read`], [`scan::Scanner`] | `read`, and `packages` for wheels, tar and `.deb` |
//! | choose targets, kernels and launches | [`Request`] | `read` |
//! | get at a code object's bytes and sections | [`scan::Object::image`] | `read` |
//! | follow a kernel's instructions, calls and source lines | [`code::Program`] | `code` with `read` |
//! | find a kernel's loops, spills and live registers | [`analysis::Analyzer`] | `code` with `read` |
//! | find what slows kernels, and rank them | [`analyze`] | `code` with `lint` |
//! | lint in a `build.rs` | [`build_script::Lint`] | `lint` |
//! | lint, compare builds, check loading | [`lint::Linter`], [`diff::compare`], [`compat::Check`] | `lint` |
//! | write JSON or SARIF | [`render`] | `render` |
//! | write the HTML report | [`report::Page`] | `report` |
//!
//! The default feature, `cli`, turns them all on. A library wants `default-features = false`.

#![cfg_attr(docsrs, feature(doc_cfg))]
// Lower modules hold what the command needs of them, which a build without it leaves unused.
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, rustdoc::broken_intra_doc_links)
)]

// Each module uses only those before it.
mod parallel;
pub mod text;
mod units;

pub mod isa;

pub mod device;
#[cfg(feature = "code")]
pub mod instruction;
mod names;
pub mod occupancy;

#[cfg(feature = "read")]
mod bytes;

#[cfg(feature = "read")]
pub mod code_object;

#[cfg(feature = "read")]
mod container;

#[cfg(all(feature = "code", feature = "read"))]
pub mod code;

#[cfg(all(feature = "code", feature = "read"))]
pub mod analysis;

#[cfg(feature = "lint")]
mod atomic_file;
#[cfg(feature = "lint")]
mod grouping;
#[cfg(feature = "read")]
mod kernels;
#[cfg(feature = "lint")]
mod repository;
#[cfg(feature = "lint")]
mod rule;

#[cfg(feature = "lint")]
mod config;
#[cfg(feature = "lint")]
mod loader;

#[cfg(feature = "read")]
mod request;

#[cfg(feature = "read")]
pub mod scan;

#[cfg(feature = "lint")]
mod symptoms;

#[cfg(feature = "lint")]
pub mod compat;
#[cfg(feature = "lint")]
pub mod diff;

#[cfg(feature = "lint")]
pub mod lint;

#[cfg(all(feature = "code", feature = "lint"))]
pub mod analyze;
#[cfg(feature = "lint")]
pub mod build_script;
#[cfg(feature = "render")]
pub mod render;
#[cfg(feature = "report")]
pub mod report;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use names::{gpu, gpus, processor};
#[cfg(feature = "read")]
pub use request::Request;

/// Reads the code objects in a built file or a folder, or gives the first part that could not be
/// read. A [`scan::Scanner`] takes filters and goes on past damage.
#[cfg(feature = "read")]
pub fn read(input: impl Into<scan::Input>) -> Result<scan::Inventory, scan::Problem> {
    scan::Scanner::new().read([input])
}

/// Runs the README's Rust as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
