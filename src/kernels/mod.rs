//! The kernel model: a kernel's record for one launch, and the figures in it.

mod advice;
mod figure;
mod launch;
mod order;
mod record;
mod table;
mod totals;
mod value;

pub(crate) use advice::SPILLS_ALREADY;
pub(crate) use figure::{Effect, Stored, Unit};
pub(crate) use launch::{DEFAULT_BOUND, Origin};
pub use launch::{LaunchOptions, SizeSource};
pub(crate) use order::Order;
pub(crate) use table::FIELDS;
pub use table::{Figure, KernelRecord};
pub(crate) use totals::Totals;
pub(crate) use value::Value;
