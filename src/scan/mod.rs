//! From paths or bytes to code objects and kernel records, in parallel and in a stable order.
//!
//! [`crate::read`] reads one file. A [`Scanner`] takes a [`crate::Request`] and several inputs,
//! goes on past damage, and can stream.
//!
//! ```
//! use isa_info::scan::Scanner;
//!
//! let inventory = Scanner::new().scan(["tests/fixtures/library.so", "absent.so"]);
//! assert_eq!(inventory.kernels().count(), 8);
//! assert!(inventory.summary.problems[0].to_string().starts_with("absent.so: "));
//! ```

mod by_products;
#[cfg(feature = "code")]
mod decoding;
mod folders;
mod gap;
mod input;
mod nearest;
mod nothing;
mod pipeline;
mod scanner;
mod summary;

pub use gap::Gap;
pub use input::Input;
pub use nothing::Nothing;
pub use scanner::{Inventory, Scanner};
pub use summary::Summary;

pub use crate::bytes::ReadError;
pub use crate::container::{Format, Layer, Location, Object, Place, Problem, Sidecar, Unexamined};
pub use crate::kernels::{Figure, KernelRecord, LaunchOptions, SizeSource};
