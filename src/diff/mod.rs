//! Snapshots of builds, the baseline files that keep them, and what changed between two.
//!
//! ```
//! use isa_info::Request;
//! use isa_info::diff::{Snapshot, compare};
//!
//! let request = Request::new();
//! // Either could be a baseline, which `Snapshot::save` writes.
//! let old = Snapshot::read(&request, ["tests/fixtures/stencil-before.hipfb"])?;
//! let new = Snapshot::read(&request, ["tests/fixtures/stencil-after.hipfb"])?;
//!
//! let comparison = compare(&old, &new);
//! assert!(comparison.has_regression());
//! for change in &comparison.changes {
//!     change.regressions().for_each(|delta| println!("{}: {delta}", change.entry().name()));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod builds;
mod change;
mod comparison;
mod coverage;
mod delta;
mod json;
mod line;
mod pairing;
mod rename;
mod snapshot;
mod sweep;

pub use baseline::BaselineError;
#[doc(hidden)]
pub use builds::Diff;
pub use change::{Change, ChangeKind};
pub use comparison::{Comparison, compare};
pub use coverage::LostTarget;
pub use delta::Delta;
#[doc(hidden)]
pub use json::DiffReport;
pub use snapshot::{Entry, Snapshot};
pub(crate) use sweep::{Sweep, Track};
