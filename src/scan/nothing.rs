//! Why a scan gave no kernel to examine.

use super::{Format, Summary};
use crate::isa::{Target, TargetId};
use crate::text::{count, first_few, join, listed};

/// Why there is no kernel to examine. `inputs` names what was read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum Nothing {
    /// No device code of any kind was found.
    #[error("no machine code for an AMD GPU in {inputs}")]
    NoDeviceCode { inputs: String },
    /// There is device code, and none has figures; see [`Summary::gaps`].
    #[error("no machine code for an AMD GPU in {inputs}")]
    NoMachineCode { inputs: String },
    /// There may be device code in something that was not opened; see [`Summary::gaps`].
    #[error("no code was read from {inputs}")]
    NotOpened { inputs: String },
    /// Whatever there is could not be read; see [`Summary::problems`].
    #[error("no code could be read from {inputs}")]
    Unreadable { inputs: String },
    /// All code is for other targets than those that were asked for.
    #[error("no code for {} in {inputs}; there is {}", join(wanted, ", "), join(present, ", "))]
    OtherTargets { inputs: String, wanted: Vec<TargetId>, present: Vec<Target> },
    /// The device that was asked about would load none of the code.
    #[error("{device} would load no machine code out of {}", join(present, ", "))]
    NotLoaded { device: TargetId, present: Vec<Target> },
    /// No kernel has a name that was asked for.
    #[error("no kernel in {inputs} matches {}{}", patterns.join(" or "), suggestion(nearest))]
    NoMatch { inputs: String, patterns: Vec<String>, nearest: Vec<String> },
    /// No selected kernel has an instruction that was asked for.
    #[error(
        "no kernel{} in {inputs} uses {}",
        if names.is_empty() { String::new() } else { format!(" that matches {}", names.join(" or ")) },
        instructions.join(" or ")
    )]
    NotUsed { inputs: String, names: Vec<String>, instructions: Vec<String> },
    /// The work needs instructions, and all code is for processors whose instructions are unknown.
    #[error("the instructions of {} are unknown", join(targets, ", "))]
    UnknownInstructions { targets: Vec<Target> },
    /// The code objects hold only functions or data.
    #[error("{inputs} holds {} and no kernel", count(*code_objects, "code object"))]
    NoKernels { inputs: String, code_objects: u64 },
    /// There are kernels, and the baseline to compare them with has none of them.
    #[error("the baseline {baseline} {}, so nothing was compared", match kernels {
        1 => "does not have the 1 kernel".into(),
        _ => format!("has none of the {}", count(*kernels, "kernel")),
    })]
    NotInBaseline { baseline: String, kernels: usize },
}

fn suggestion(names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!("; did you mean {}?", listed(names.iter().map(|name| format!("'{name}'")), "or"))
}

impl Nothing {
    /// Whether there is machine code, and the request selects none of it.
    pub(crate) fn is_due_to_the_request(&self) -> bool {
        matches!(
            self,
            Self::OtherTargets { .. }
                | Self::NotLoaded { .. }
                | Self::NoMatch { .. }
                | Self::NotUsed { .. }
        )
    }
}

impl serde::Serialize for Nothing {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Summary {
    /// Why there is no kernel to examine; `None` if there is one.
    pub fn nothing(&self) -> Option<Nothing> {
        if self.kernels > 0 {
            return None;
        }
        let (selection, present) = (&self.selection, self.other_targets.iter().copied().collect());
        let mut inputs = if self.inputs.is_empty() {
            "the input".into()
        } else {
            first_few(&self.inputs, "path")
        };
        if !self.excluded.is_empty() {
            inputs += " (without what is excluded)";
        }
        let has_uncompiled = self.unexamined.iter().any(|code| code.target.is_some());
        let has_unexamined =
            self.unexamined.iter().any(|code| !code.location.format().is_foreign());
        let patterns: Vec<_> = selection.patterns.iter().map(ToString::to_string).collect();
        let instructions = selection.used_instructions().to_vec();
        let is_undecoded = |target: &Target| {
            let mut all = self.unexamined.iter();
            all.any(|code| {
                code.location.format() == Format::CodeObject && code.target == target.id()
            })
        };
        Some(if !self.targets.is_empty() && self.targets.iter().all(is_undecoded) {
            Nothing::UnknownInstructions { targets: self.targets.iter().copied().collect() }
        } else if !self.targets.is_empty()
            && !instructions.is_empty()
            && self.nearest_names.is_empty()
        {
            Nothing::NotUsed { inputs, names: patterns, instructions }
        } else if !self.targets.is_empty() && !patterns.is_empty() {
            Nothing::NoMatch { inputs, patterns, nearest: self.nearest_names.clone() }
        } else if !self.targets.is_empty() {
            Nothing::NoKernels { inputs, code_objects: self.code_objects }
        } else if !self.other_targets.is_empty() && !has_uncompiled {
            match selection.device {
                Some(device) => Nothing::NotLoaded { device, present },
                None => {
                    Nothing::OtherTargets { inputs, wanted: selection.targets.clone(), present }
                }
            }
        } else if !self.problems.is_empty() {
            Nothing::Unreadable { inputs }
        } else if self.unexamined.iter().any(|code| code.location.format().way_to_read().is_some())
        {
            Nothing::NotOpened { inputs }
        } else if has_unexamined || !self.split_libraries.is_empty() {
            Nothing::NoMachineCode { inputs }
        } else {
            Nothing::NoDeviceCode { inputs }
        })
    }

    /// The same for work on whole code objects, which need hold no kernel unless one was named.
    pub(crate) fn no_code(&self) -> Option<Nothing> {
        self.nothing().filter(|nothing| !matches!(nothing, Nothing::NoKernels { .. }))
    }
}
