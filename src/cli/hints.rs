//! The library's messages, with the option or command that would help. The library names neither.

use crate::device::Machine;
use crate::diff::BaselineError;
use crate::lint::LintError;
use crate::occupancy::InvalidLaunch;
use crate::scan::{Gap, Problem, ReadError};

/// How a front end spells its options.
#[derive(Clone, Copy)]
pub enum Dialect {
    /// `--cu-mode`.
    Command,
    /// `cu_mode=True`.
    Python,
}

impl Dialect {
    fn option(self, name: &str) -> String {
        match self {
            Self::Command => format!("--{name}"),
            Self::Python => format!("{}=", name.replace('-', "_")),
        }
    }

    fn flag(self, name: &str) -> String {
        match self {
            Self::Command => self.option(name),
            Self::Python => self.option(name) + "True",
        }
    }

    /// The message for a part that could not be read.
    pub fn problem(self, problem: &Problem) -> String {
        match problem.cause {
            ReadError::NoCompiler => format!("{problem}; name one with {}", self.option("clang")),
            ReadError::NoCompileTarget => {
                format!("{problem}; choose one with {}", self.option("target"))
            }
            _ => problem.to_string(),
        }
    }

    /// The message for code without figures.
    pub fn gap(self, gap: &Gap) -> String {
        if gap.is_compilable() {
            format!("{gap}, or add {} to lower it with clang", self.flag("compile"))
        } else if gap.is_unread() {
            format!("{gap}, or leave it out with {}", self.option("exclude"))
        } else {
            gap.to_string()
        }
    }

    /// The message for figures that the calculator cannot take.
    pub fn invalid_launch(self, error: &InvalidLaunch) -> String {
        match error {
            InvalidLaunch::UnknownComputeUnits { example, .. } => {
                let link = if example.is_some() { ", or" } else { ":" };
                format!("{error}{link} give {}", self.option("compute-units"))
            }
            InvalidLaunch::HalfWgp => format!("{error}; for 1, add {}", self.flag("cu-mode")),
            _ => error.to_string(),
        }
    }

    /// The message for a machine that has no GPU to ask about.
    pub fn no_gpu(self, machine: &Machine) -> String {
        format!("{}; name a GPU with {}", machine.why_no_gpu(), self.option("device"))
    }
}

/// The message for an error that ends the command.
pub(super) fn for_command(error: &anyhow::Error) -> String {
    if let Some(LintError::NowhereToAccept) = error.downcast_ref() {
        return format!("{error}, or with --baseline");
    }
    let baseline = match error.downcast_ref() {
        Some(LintError::Baseline(error)) => Some(error),
        _ => error.downcast_ref(),
    };
    match baseline {
        Some(BaselineError::NotABaseline { .. }) => {
            format!("{error}; `isa-info baseline` writes one")
        }
        Some(BaselineError::Damaged { .. }) => {
            format!("{error} with `isa-info baseline --replace`")
        }
        _ => format!("{error:#}"),
    }
}
