//! The answer for one binary on one device.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::assessment::Assessment;
use super::fit::Fit;
use super::instructions::InstructionCheck;
use super::overrides::{Evidence, Offer};
use super::{OversizedKernel, WrongInstruction};
use crate::container::{Header, Place};
use crate::device::Override;
use crate::isa::{Processor, Releases, TargetId};
use crate::loader::{Cause, Match, Reason};

/// Whether one binary loads on one device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Verdict {
    /// The binary; for loose code objects, the folder or input that is their pool.
    #[serde(flatten)]
    pub place: Place,
    /// The real target ID of the device; null if it could not be identified.
    pub device: Option<TargetId>,
    /// The device's product, if it is known.
    pub product: Option<&'static str>,
    /// The device's number in a HIP program; null for a device that was named.
    pub hip_index: Option<usize>,
    /// The `HSA_OVERRIDE_GFX_VERSION` in force.
    #[serde(rename = "override")]
    pub gfx_override: Option<Override>,
    /// Whether the loader finds code in every bundle, and takes it.
    pub loads: bool,
    /// Whether all of the file could be read. If not, the verdict is on the rest.
    pub complete: bool,
    /// Every target in the binary.
    pub targets: Vec<String>,
    /// What the loader picks from the bundles that have a match.
    pub picked: Vec<Picked>,
    /// What is wrong. Only an override that cannot be relied on both loads and has a reason.
    pub reasons: Vec<Reason>,
    /// The ROCm releases that know the device and take the code that it picks.
    pub releases: Releases,
    /// What is not established about the release that was asked about, so that it may not load.
    pub unverified: Vec<String>,
    /// The ROCm libraries that it links to, and that are not among the inputs.
    pub libraries: Vec<String>,
    /// A value of `HSA_OVERRIDE_GFX_VERSION` under which it would load, with no instruction that
    /// the real chip lacks or reads otherwise. AMD supports none.
    pub suggested_override: Option<String>,
    /// Kernels checked against the real chip; null if none is for another target or has a stated launch.
    pub kernels_checked: Option<u64>,
    /// The mangled names of kernels that load, or would under `suggested_override`, and do not fit.
    pub unfit_kernels: Vec<Arc<str>>,
    /// The same kernels, with the figures.
    pub unfit: Vec<OversizedKernel>,
    /// Under the override in force, the instructions that go wrong, the commonest first.
    pub wrong_instructions: Vec<WrongInstruction>,
    /// The mangled names of the kernels that run them.
    pub wrong_kernels: Vec<Arc<str>>,
    /// Pools in which the device has only some of the code objects. They fail no check.
    pub warnings: Vec<String>,
    /// Remarks that do not change the verdict.
    pub notes: Vec<String>,
    /// Whether `place` is a folder or package of files, and not the one file with the code.
    #[serde(skip)]
    pub(crate) is_package: bool,
}

/// The code objects of one target that a loader picks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Picked {
    /// Their target ID, or `amdgcnspirv`.
    pub target: String,
    /// How that suits the device.
    #[serde(rename = "match")]
    pub how: Match,
    /// How many there are.
    pub code_objects: usize,
    /// Where the first is.
    pub first: String,
}

impl Picked {
    pub(super) fn summarise(picked: &[(Match, &Header)]) -> Vec<Self> {
        let mut groups = BTreeMap::new();
        for &(how, entry) in picked {
            let new = || Self {
                target: entry.label(),
                how,
                code_objects: 0,
                first: entry.location.to_string(),
            };
            groups.entry((how.preference(), entry.target)).or_insert_with(new).code_objects += 1;
        }
        groups.into_values().collect()
    }
}

impl Verdict {
    /// Whether it loads, no kernel is sure not to fit, and nothing else is wrong.
    pub fn passed(&self) -> bool {
        let fits = self.unfit.iter().all(|kernel| kernel.size_is_guessed);
        self.loads && self.complete && self.reasons.is_empty() && fits
    }

    pub(super) fn of(assessment: Assessment<'_>, evidence: &Evidence, complete: bool) -> Self {
        let Assessment {
            binary,
            destination,
            loads,
            picked,
            mut reasons,
            releases,
            unverified,
            warnings,
            mut notes,
            overrides,
            way_out,
        } = assessment;
        let fits = &evidence.fits;
        let chip = destination.target.map(|target| target.processor);
        let (suggested_override, fit) = match chip {
            Some(chip) if loads && fits.in_question(chip, &picked).next().is_some() => {
                (None, Some(fits.on(chip, &picked)))
            }
            Some(chip) if complete => match evidence.offer(chip, &overrides) {
                Offer::Safe(choice, fit) => (Some(choice.processor.version.to_string()), Some(fit)),
                Offer::Withheld(why) => {
                    notes.push(why);
                    (None, None)
                }
                Offer::Nothing => (None, None),
            },
            _ => (None, None),
        };
        if fit.as_ref().is_some_and(|fit| fit.has_gaps) {
            notes.push("some kernels could not be checked against the real chip".into());
        }
        let mut instructions = InstructionCheck::default();
        if let (Some(chip), Some(fix)) = (chip, way_out) {
            instructions = evidence.instructions.on(chip, &picked);
            let is_refused = !reasons.is_empty();
            if let Some((cause, message)) = objection(&instructions, chip, is_refused) {
                reasons.push(Reason { cause, message, fix, bundles: binary.bundles.len() });
            }
        }
        let kernels_checked = fit.as_ref().map(|fit| fit.checked);
        let Fit { unfit, .. } = fit.unwrap_or_default();
        Self {
            place: binary.place.clone(),
            device: destination.target,
            product: destination.product.map(|product| product.name),
            hip_index: destination.hip_index,
            gfx_override: destination.gfx_override.clone(),
            loads,
            complete,
            targets: binary.targets(),
            picked: Picked::summarise(&picked),
            reasons,
            releases,
            unverified,
            libraries: binary.linkage.needed.clone(),
            suggested_override,
            kernels_checked,
            unfit_kernels: unfit.iter().map(|unfit| Arc::clone(&unfit.name)).collect(),
            unfit,
            wrong_instructions: instructions.wrong_instructions(),
            wrong_kernels: instructions.kernels.into_iter().collect(),
            warnings,
            notes,
            is_package: binary.is_loose()
                && binary.entries().any(|entry| entry.location.binary() != binary.place),
        }
    }
}

/// What the instructions say against the override in force. A mere doubt adds nothing to a refusal.
fn objection(
    check: &InstructionCheck,
    chip: &Processor,
    is_refused: bool,
) -> Option<(Cause, String)> {
    if let Some(wrong) = check.instructions_text(chip) {
        return Some((Cause::Instruction, format!("{wrong}. {}", check.kernels_text())));
    }
    let gap = check.gap.as_ref().filter(|_| !is_refused)?;
    let message =
        format!("the code cannot be checked against the instructions of {chip}, as {gap}");
    Some((Cause::UncheckedInstructions, message))
}
