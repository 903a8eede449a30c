//! Whether a build loads on a GPU, and if not, why not and what to do.
//!
//! The rules come from the source code of ROCm's loader, not from a run on a GPU.
//!
//! ```
//! use isa_info::compat::{Cause, Check, Destination};
//!
//! let card = Destination::named(isa_info::gpu("RX 7600")?, None);
//! let report = Check::new().run(["tests/fixtures/library.so"], &[card]);
//! let verdict = &report.results[0];
//! assert!(!verdict.loads);
//! assert_eq!(verdict.reasons[0].cause, Cause::Processor);
//! assert!(verdict.reasons[0].fix.contains("--offload-arch=gfx1102"));
//! # Ok::<(), isa_info::isa::NameError>(())
//! ```

mod binary;
mod check;
mod collector;
mod destination;
mod fit;
mod loader;
mod matrix;
mod plan;
mod reason;
mod verdict;

pub use binary::{Binary, Bundle, Code, Entry};
pub use check::{Check, Report};
pub use collector::Collector;
pub use destination::Destination;
pub use fit::Unfit;
pub use loader::{Load, Loader, Match};
pub use matrix::{Matrix, MatrixRow, Support};
pub use reason::{Cause, Reason};
pub use verdict::{Picked, Verdict};
