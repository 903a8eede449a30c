//! Why kernels are slow: each one's record, the analysis of its code, and its findings, ranked.
//!
//! [`stream`] gives every kernel that a [`Request`] selects, and [`rank`] those most worth a look.
//!
//! ```
//! use isa_info::Request;
//! use isa_info::lint::Rule;
//!
//! let request = Request::new().kernels(["spill_in_loop"]);
//! let ranking = isa_info::analyze::rank(&request, ["tests/fixtures/analysis/spills-gfx942.co"], 1);
//! let kernel = &ranking.kernels[0];
//! assert_eq!(kernel.findings[0].rule, Rule::SpillInLoop);
//! assert_eq!(kernel.analysis.loops[0].spill_instructions, 99);
//! ```

mod batch;
mod kernel;
mod next_wave;
mod ranking;
mod survey;

use std::ops::ControlFlow;

pub use kernel::AnalyzedKernel;
pub use next_wave::NextWave;
pub(crate) use ranking::Purpose;
pub use ranking::Ranking;
pub(crate) use survey::Survey;

use crate::Request;
use crate::scan::{Input, Summary};

/// Gives `consume` each selected kernel, in the order of the inputs, until it breaks. What could not
/// be read is in the summary.
///
/// It works on all cores and holds a few code objects at a time. Some findings compare a kernel's
/// targets, so an input with many kernels is read twice, and a pipe is kept in a temporary file.
pub fn stream(
    request: &Request,
    inputs: impl IntoIterator<Item = impl Into<Input>>,
    consume: impl FnMut(AnalyzedKernel) -> ControlFlow<()>,
) -> Summary {
    Survey::of(request, inputs, 0).stream(consume)
}

/// The `limit` kernels that are most worth a look, the costliest first.
///
/// Each template's worst instance is chosen before any second one, and each kernel's worst target
/// before its others.
pub fn rank(
    request: &Request,
    inputs: impl IntoIterator<Item = impl Into<Input>>,
    limit: usize,
) -> Ranking {
    Survey::of(request, inputs, limit).rank(Purpose::Records)
}
