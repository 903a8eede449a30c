//! Results as text for people and as JSON or CSV for programs. Each renderer writes to an
//! [`std::io::Write`] or returns a string.

pub mod advice;
pub mod chart;
pub mod compat;
pub mod csv;
pub mod device;
pub mod diff;
mod fields;
pub mod inspect;
pub mod json;
pub mod kernels;
pub mod lint;
mod look;
mod markdown;
pub mod processor;
mod table;

pub use look::{Look, Tone};
pub use table::{Align, Cell, Table};
