//! Checks of built GPU code against rules, budgets and a baseline.
//!
//! ```
//! use isa_info::Request;
//! use isa_info::lint::{Linter, Outcome, Rule};
//!
//! let linter = Linter::new().require_targets(["gfx90a;gfx942"]);
//! let report = linter.check(&Request::new(), ["tests/fixtures/library.so"])?;
//! assert_eq!(report.outcome, Outcome::Failed);
//! assert_eq!(report.findings[0].rule, Rule::MissingTarget);
//! assert_eq!(report.findings[0].target.unwrap().to_string(), "gfx942");
//! # Ok::<(), isa_info::lint::LintError>(())
//! ```

mod accept;
mod budget;
mod code_rules;
mod file_rules;
mod finding;
mod gate;
mod group;
mod judge;
mod kernel_rules;
mod linter;
mod partial_pool;
mod policy;
mod refused;
mod release;
mod report;
mod required;
mod run;

pub(crate) use accept::{HOW_TO_ACCEPT, VARIABLE as ACCEPT_VARIABLE};
#[cfg(feature = "code")]
pub(crate) use code_rules::findings_to_explain;
pub(crate) use code_rules::{AcrossTargets, Sighting};
pub use finding::Finding;
pub(crate) use finding::copy_of;
pub(crate) use group::{Group, Line};
pub use linter::{LintError, Linter};
pub(crate) use report::NO_SOURCE_LINES;
pub use report::{LintReport, Outcome};
pub(crate) use required::Required;

pub use crate::config::{Config, ConfigError};
pub use crate::rule::{Level, Rule, UnknownRule};
