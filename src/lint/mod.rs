//! Checks of built GPU code against rules, budgets and a baseline.
//!
//! ```
//! use isa_info::lint::{Config, Linter, Outcome, Rule};
//! use isa_info::scan::Scanner;
//!
//! let linter = Linter::new(Config::default()).require_target("gfx90a;gfx942");
//! let report = linter.check(&Scanner::new(), ["tests/fixtures/library.so"])?;
//! assert_eq!(report.outcome, Outcome::Failed);
//! assert_eq!(report.findings[0].rule, Rule::MissingTarget);
//! assert_eq!(report.findings[0].target.as_deref(), Some("gfx942"));
//! # Ok::<(), isa_info::lint::LintError>(())
//! ```

mod baseline;
mod budget;
mod config;
mod file_rules;
mod finding;
mod group;
mod kernel_rules;
mod linter;
mod policy;
mod report;
mod rule;
mod run;

pub use config::{Config, ConfigError};
pub use finding::Finding;
pub use group::Group;
pub use linter::{LintError, Linter};
pub use report::{Outcome, Report};
pub use rule::{Level, Rule, UnknownRule};
