//! Whether a build loads on a GPU, and if not, why not and what to do.
//!
//! The rules come from the source code of ROCm's loader, not from a run on a GPU.
//!
//! ```
//! use isa_info::compat::{Cause, Check, Destination};
//!
//! let card = Destination::named(isa_info::gpu("RX 7600")?, None)?;
//! let report = Check::new().run(["tests/fixtures/library.so"], &[card]);
//! let verdict = &report.results[0];
//! assert!(!verdict.loads);
//! assert_eq!(verdict.reasons[0].cause, Cause::Processor);
//! assert!(verdict.reasons[0].fix.contains("--offload-arch=gfx1102"));
//! # Ok::<(), isa_info::isa::NameError>(())
//! ```

mod assessment;
mod check;
mod fit;
mod matrix;
mod neighbours;
mod overall;
mod verdict;

pub use check::{Check, CompatReport};
pub use fit::OversizedKernel;
pub use matrix::{MatrixRow, Support, SupportMatrix};
pub use overall::OverallVerdict;
pub use verdict::{Picked, Verdict};

pub use crate::loader::{Cause, Destination, Match, Reason};
