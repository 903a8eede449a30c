//! Results as text for people, and as CSV.

pub mod advice;
pub mod analyze;
pub mod chart;
pub mod compat;
pub mod csv;
pub mod device;
pub mod diff;
pub mod disasm;
mod fields;
pub mod inspect;
pub mod instruction;
pub mod kernels;
pub mod lint;
mod look;
mod markdown;
pub mod processor;
mod table;

pub use look::Look;
pub use table::{Align, Cell, Table};

pub(crate) use crate::text::Tone;
