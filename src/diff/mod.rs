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
mod binary;
mod builds;
mod change;
mod code;
mod comparison;
mod coverage;
mod delta;
mod gather;
mod index;
mod json;
mod labels;
mod layout;
mod line;
mod lineage;
mod losses;
mod matching;
mod merge;
mod neighbours;
mod pairing;
mod rename;
mod snapshot;
mod sweep;
mod update;

pub use baseline::BaselineError;
pub(crate) use baseline::is_baseline;
pub(crate) use binary::{is_object_name, without_version};
#[doc(hidden)]
pub use builds::Diff;
pub use change::{Change, ChangeKind};
pub use code::CodeChange;
pub use comparison::{Comparison, compare};
pub use coverage::LostTarget;
pub use delta::Delta;
pub(crate) use gather::{Gathered, Gatherer};
#[doc(hidden)]
pub use json::DiffReport;
pub use snapshot::{Entry, Snapshot};
pub(crate) use sweep::{Sweep, Track};
pub use update::{BaselineUpdate, UpdatedKernel};
pub(crate) use update::{PendingUpdate, Uncovered};
