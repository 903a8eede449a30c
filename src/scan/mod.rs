//! From paths or bytes to code objects and kernel records, in parallel and in a stable order.
//!
//! ```
//! use isa_info::scan::{LaunchOptions, Scanner};
//!
//! let inventory = Scanner::new().target("gfx90a".parse()?).scan(["tests/fixtures/library.so"]);
//! assert!(inventory.summary.problems.is_empty());
//! for kernel in inventory.records(&LaunchOptions::default()) {
//!     println!("{}: {:?} waves", kernel.demangled().name(), kernel.waves_per_simd);
//! }
//! # Ok::<(), isa_info::isa::NameError>(())
//! ```

mod input;
mod inventory;
mod order;
mod pipeline;
mod record;
mod scanner;
mod totals;

pub use input::Input;
pub use inventory::{Inventory, Summary};
pub use order::Order;
pub use record::{KernelRecord, LaunchOptions, SizeSource};
pub use scanner::Scanner;
pub use totals::Totals;

pub use crate::bytes::ReadError;
pub use crate::container::{
    Format, Layer, Location, Object, Problem, Sidecar, SplitLibrary, Unexamined,
};
