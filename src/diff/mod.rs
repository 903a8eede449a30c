//! Snapshots of builds, the baseline files that keep them, and what changed between two.
//!
//! ```
//! use isa_info::diff::{Snapshot, compare};
//! use isa_info::scan::{LaunchOptions, Scanner};
//!
//! let launch = |_: Option<_>, _: &_| LaunchOptions::default();
//! let (old, _) = Snapshot::scan(&Scanner::new(), ["tests/fixtures/stencil-before.hipfb"], launch);
//! let (new, _) = Snapshot::scan(&Scanner::new(), ["tests/fixtures/stencil-after.hipfb"], launch);
//!
//! let mut baseline = Vec::new();
//! old.write(&mut baseline)?;
//! let old = Snapshot::read("kernels.baseline", &baseline[..], launch)?;
//!
//! let comparison = compare(&old, &new);
//! assert!(comparison.has_regression());
//! for change in &comparison.changed {
//!     change.regressions().for_each(|delta| println!("{}: {delta}", change.after.kernel.name));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod build;
mod comparison;
mod coverage;
mod figure;
mod line;
mod pairing;
mod rename;
mod snapshot;
mod sweep;

pub use baseline::{BaselineError, is_baseline};
pub use comparison::{Added, Change, Comparison, compare};
pub use coverage::LostTarget;
pub use figure::{Delta, Figure};
pub use snapshot::{Entry, Snapshot};
pub use sweep::{Sweep, Track, sweep};
