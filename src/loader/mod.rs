//! Which code a GPU's runtime picks out of a binary, by the rules in the source of ROCm's loader.

mod binary;
mod choice;
mod destination;
mod grouping;
mod reason;

pub(crate) use binary::{Binary, Bundle};
pub use choice::Match;
pub(crate) use choice::{Load, Loader};
pub use destination::Destination;
pub(crate) use destination::posing_as;
pub(crate) use grouping::binaries;
pub use reason::{Cause, Reason};
