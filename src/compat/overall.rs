//! The one answer for all the inputs on one device.

use serde::Serialize;

use super::assessment::{Assessment, working_overrides};
use super::overrides::{Evidence, Offer, OverrideChoice};
use super::{OversizedKernel, Verdict};
use crate::device::Override;
use crate::isa::{self, Processor, Releases, RocmVersion, TargetId};
use crate::loader::{Binary, Cause, Destination};

/// Whether all the binaries of the inputs, such as a wheel or a tree, load on one device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OverallVerdict {
    /// The real target ID of the device; null if it could not be identified.
    pub device: Option<TargetId>,
    /// The device's product, if it is known.
    pub product: Option<&'static str>,
    /// The device's number in a HIP program; null for a device that was named.
    pub hip_index: Option<usize>,
    /// The `HSA_OVERRIDE_GFX_VERSION` in force.
    #[serde(rename = "override")]
    pub gfx_override: Option<Override>,
    /// Whether every binary loads.
    pub loads: bool,
    /// Whether every binary's verdict passed.
    pub passed: bool,
    /// The ROCm releases that know the device and take all the code that it picks.
    pub releases: Releases,
    /// A value of `HSA_OVERRIDE_GFX_VERSION` under which every binary would load, with no
    /// instruction that the real chip lacks or reads otherwise.
    pub suggested_override: Option<String>,
    /// Kernels checked against the real chip; null if none had to be.
    pub kernels_checked: Option<u64>,
    /// Kernels that load, or would under `suggested_override`, and do not fit.
    pub unfit: Vec<OversizedKernel>,
    /// What someone who cannot rebuild it can do, where no fix says so.
    pub next_step: Option<String>,
}

/// The overrides under which all of `assessments`' binaries would load, if some lack code.
pub(super) fn overrides_for_all<'a>(
    assessments: &[&Assessment<'a>],
    rocm: Option<RocmVersion>,
) -> Vec<OverrideChoice<'a>> {
    let Some(helped) = assessments.iter().find(|one| !one.overrides.is_empty()) else {
        return Vec::new();
    };
    let binaries: Vec<&Binary> = assessments.iter().map(|one| one.binary).collect();
    let to = helped.destination;
    to.target.map_or(Vec::new(), |real| working_overrides(&binaries, to.loader(real, rocm)))
}

impl OverallVerdict {
    /// `verdicts` are those on `to`, and `overrides` the ones that serve all their binaries.
    pub(super) fn of(
        to: &Destination,
        verdicts: &[&Verdict],
        overrides: &[OverrideChoice<'_>],
        evidence: &Evidence,
    ) -> Self {
        let chip = to.target.map(|target| target.processor);
        let loading = || verdicts.iter().filter(|verdict| verdict.loads);
        let mut overall = Self {
            device: to.target,
            product: to.product.map(|product| product.name),
            hip_index: to.hip_index,
            gfx_override: to.gfx_override.clone(),
            loads: verdicts.iter().all(|verdict| verdict.loads),
            passed: verdicts.iter().all(|verdict| verdict.passed()),
            releases: verdicts.iter().map(|one| one.releases).fold(Releases::ALL, Releases::and),
            suggested_override: None,
            kernels_checked: loading().filter_map(|one| one.kernels_checked).reduce(|a, b| a + b),
            unfit: loading().flat_map(|verdict| verdict.unfit.clone()).collect(),
            next_step: chip.and_then(|chip| next_step(verdicts, chip)),
        };
        let is_complete = verdicts.iter().all(|verdict| verdict.complete);
        if let Some(chip) = chip.filter(|_| is_complete)
            && let Offer::Safe(choice, fit) = evidence.offer(chip, overrides)
        {
            overall.suggested_override = Some(choice.processor.version.to_string());
            (overall.kernels_checked, overall.unfit) = (Some(fit.checked), fit.unfit);
        }
        overall
    }
}

fn next_step(verdicts: &[&Verdict], chip: &'static Processor) -> Option<String> {
    let causes = || verdicts.iter().flat_map(|verdict| &verdict.reasons).map(|reason| reason.cause);
    let needs_its_override = |verdict: &&Verdict| {
        let is_own = |target: &String| {
            target.parse::<TargetId>().is_ok_and(|target| chip.runs_code_of(target.processor))
        };
        !verdict.wrong_kernels.is_empty() && !verdict.targets.iter().any(is_own)
    };
    if causes().any(|cause| cause == Cause::Processor) || verdicts.iter().any(needs_its_override) {
        let label =
            isa::package_label(chip).map(|label| format!(" or {label}")).unwrap_or_default();
        return Some(format!(
            "install a build that lists {chip}{label}, or ask its publisher to add {chip}"
        ));
    }
    let takes_a_new_build = |cause| {
        use Cause::*;
        matches!(
            cause,
            Sramecc
                | GenericVersion
                | MisnamedEntry
                | NoRelease
                | UndefinedSymbol
                | NoMetadata
                | KernelNotFound
        )
    };
    let step = "try another version of it, or send the cause to its publisher";
    causes().any(takes_a_new_build).then(|| step.into())
}
