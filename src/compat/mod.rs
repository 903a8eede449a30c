//! Whether a build loads on a GPU, and if not, why not and what to do.
//!
//! The rules come from the source code of ROCm's loader, not from a run on a GPU. Where an
//! override gives a chip another instruction set, it takes the feature `code` to check that;
//! without it, such an override is never suggested and never passes.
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
//!
//! // This code for gfx1151 has an instruction that gfx1100 lacks.
//! let posing = Destination::named(isa_info::gpu("gfx1100")?, Some("11.5.1"))?;
//! let report = Check::new().run(["tests/fixtures/scalar-float.co"], &[posing]);
//! assert!(report.results[0].loads && !report.passed);
//! # Ok::<(), isa_info::isa::NameError>(())
//! ```

mod assessment;
mod check;
#[cfg(feature = "code")]
mod decoding;
mod fit;
mod instructions;
mod matrix;
mod neighbours;
mod overall;
mod overrides;
mod verdict;

pub use check::{Check, CompatReport};
pub use fit::OversizedKernel;
pub use instructions::{InstructionProblem, WrongInstruction};
pub use matrix::{MatrixRow, Support, SupportMatrix};
pub use overall::OverallVerdict;
pub use verdict::{Picked, Verdict};

pub use crate::loader::{Cause, Destination, Match, Reason};
