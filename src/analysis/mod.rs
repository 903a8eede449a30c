//! What a kernel's machine code does: its loops, its spills, what holds its registers, and the
//! sequences of instructions that are known to be slow.
//!
//! ```
//! use isa_info::analysis::Analyzer;
//! use isa_info::code::Program;
//!
//! let inventory = isa_info::read("tests/fixtures/analysis/spills-gfx942.co")?;
//! let object = &inventory.objects[0];
//! let program = Program::of(object)?;
//! let mut analyzer = Analyzer::new(&program);
//! for kernel in &object.code.kernels {
//!     let mut analysis = analyzer.survey(kernel)?;
//!     analyzer.add_pressure(&mut analysis)?;
//!     analyzer.add_sources([&mut analysis])?;
//!     for spill in analysis.spills.iter().filter(|spill| spill.loop_depth > 0) {
//!         println!("{} spills in a loop at {:?}", kernel.name, spill.site.source);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each module uses only those before it.
mod mix;
mod result;
mod role;

mod listing;

mod graph;
mod loops;
mod offsets;

mod idioms;
mod optimization;
mod scratch;
mod sgpr_spills;
mod vgpr_spills;

mod exec_mask;
mod register_set;
mod shortcuts;

mod liveness;

mod live_values;
mod survey;

mod calls;

mod analyzer;

mod marks;
mod pressure;
mod sources;

pub use analyzer::Analyzer;
pub(crate) use marks::Mark;
pub use mix::{Mix, Widths};
pub use result::{
    Callee, Effect, Idiom, IdiomKind, KernelAnalysis, LiveValue, Loop, Pressure, Site, Spill,
    SpilledRegisters, Unknown,
};
