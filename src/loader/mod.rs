//! Which code a GPU's runtime picks out of a binary, by the rules in the source of ROCm's loader.

mod binary;
mod choice;
mod destination;
mod grouping;
mod libraries;
mod pool;
mod reason;
mod refusal;
mod requirements;
mod tensile;

pub(crate) use binary::{Binary, Bundle};
pub use choice::Match;
pub(crate) use choice::{Load, Loader, picks};
pub use destination::Destination;
pub(crate) use grouping::binaries;
pub(crate) use libraries::Hosts;
pub use reason::{Cause, Reason};
pub(crate) use refusal::not_linked;
pub(crate) use requirements::Requirements;
