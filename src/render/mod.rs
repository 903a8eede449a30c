//! Results in the formats that other programs read.
//!
//! ```
//! use isa_info::{Request, lint::Linter, render};
//!
//! let report = Linter::new().check(&Request::new(), ["tests/fixtures/troubled.hipfb"])?;
//! render::write_json(&mut std::io::stdout(), &report)?;
//! render::write_sarif(&mut std::io::stdout(), &report)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod json;
mod sarif;

pub use json::write_json;
pub(crate) use sarif::relative_to_work;
pub use sarif::write_sarif;
