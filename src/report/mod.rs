//! One HTML page about a build, which needs no network and no other file.
//!
//! ```
//! use isa_info::lint::Linter;
//! use isa_info::report::Page;
//!
//! let inventory = isa_info::read("tests/fixtures/troubled.hipfb")?;
//! let findings = Linter::new().check_inventory(&inventory)?;
//! let mut html = Vec::new();
//! Page::new("Nightly build", &inventory).findings(&findings).write(&mut html)?;
//! assert!(String::from_utf8(html)?.contains("<h1>Nightly build</h1>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod cells;
mod changes;
mod findings;
mod gaps;
mod overview;
mod page;
mod pool;
mod table;

pub use page::Page;
