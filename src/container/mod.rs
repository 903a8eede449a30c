//! Whatever wraps a code object: recognised by content and opened through one mechanism.
//!
//! [`walker::Walker::descend`] looks at the first bytes of a payload and hands it to the module of
//! its format, which calls `descend` on each of its own payloads.

#[cfg(feature = "packages")]
mod aks2;
mod archive;
mod attachment;
mod bitcode;
mod bundle;
mod companion;
mod compile;
#[cfg(feature = "packages")]
mod cpio;
mod embedded;
mod exclusions;
mod format;
mod header;
mod host;
mod item;
mod kernel_names;
mod kpack;
mod limits;
mod links;
mod location;
#[cfg(feature = "packages")]
mod member_links;
#[cfg(feature = "packages")]
mod members;
mod offload;
#[cfg(feature = "packages")]
mod package;
mod place;
mod reopen;
#[cfg(feature = "packages")]
mod rpm;
mod search;
mod sections;
mod sidecar;
mod source;
#[cfg(feature = "packages")]
mod sparse;
#[cfg(feature = "packages")]
mod spool;
mod sweep;
#[cfg(feature = "packages")]
mod tarball;
mod unread;
mod vendor;
mod walker;
mod zstd_frames;

pub(crate) use companion::{Companion, tensile_index_target};
pub(crate) use compile::Clang;
pub(crate) use exclusions::Exclusions;
pub use format::Format;
pub(crate) use header::{Code, Header};
pub(crate) use item::{Item, SplitLibrary};
pub use item::{Object, Problem, Unexamined};
pub(crate) use kpack::{KpackSearch, TARGET_PLACEHOLDER, library_of};
pub(crate) use links::Links;
pub use location::{Layer, Location};
pub(crate) use place::OptionalPlace;
pub use place::Place;
pub use sidecar::Sidecar;
pub(crate) use walker::{Context, Cost, Options, Sink, Task, Walker};
