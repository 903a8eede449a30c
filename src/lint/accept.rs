//! Accepting a change from inside a build, where Make has deleted the file that failed.

use std::env;

use super::{LintError, Linter};

pub(crate) const VARIABLE: &str = "ISA_INFO_ACCEPT";

/// The one line that every output has for a failure which the baseline could take in.
pub(crate) const HOW_TO_ACCEPT: &str =
    "to accept this, build or lint again with ISA_INFO_ACCEPT=1 and commit the baseline";

/// Whether a check records the build in its baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Accept {
    #[default]
    No,
    Yes,
    /// A variable reaches every check of a build, also those without a baseline.
    IfThereIsABaseline,
}

impl Linter {
    /// Records the build in the baseline, making the file if need be, in place of failing on what
    /// is new or worse. A check that fails all the same, as on a budget, records nothing.
    pub fn accept(mut self, accepts: bool) -> Self {
        self.accept = if accepts { Accept::Yes } else { Accept::No };
        self
    }

    /// [`Self::accept`] if the environment has `ISA_INFO_ACCEPT=1`.
    pub fn accept_by_environment(mut self) -> Result<Self, LintError> {
        let value = env::var_os(VARIABLE).unwrap_or_default();
        match value.to_string_lossy().trim().to_lowercase().as_str() {
            "" | "0" | "false" | "no" | "off" => {}
            "1" | "true" | "yes" | "on" => self.accept = Accept::IfThereIsABaseline,
            _ => return Err(LintError::Variable { value: value.to_string_lossy().into() }),
        }
        Ok(self)
    }
}
