//! Whether a build loads on a GPU, and if not, why not and what to do.
//!
//! The rules come from the source code of ROCm's loader, not from a run on a GPU.

mod binary;
mod collector;
mod loader;
mod reason;

pub use binary::{Binary, Bundle, Code, Entry};
pub use collector::Collector;
pub use loader::{Load, Loader, Match};
pub use reason::{Cause, Reason};
