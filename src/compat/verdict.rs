//! The answer for one binary on one device.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::OversizedKernel;
use super::assessment::Assessment;
use super::fit::{Fit, Fits, foreign};
use crate::container::{Header, Place};
use crate::device::Override;
use crate::isa::TargetId;
use crate::loader::{Match, Reason};

/// Whether one binary loads on one device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Verdict {
    /// The binary; for loose code objects, the input that holds them.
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
    /// Whether the loader finds code in every bundle.
    pub loads: bool,
    /// Whether all of the file could be read. If not, the verdict is on the rest.
    pub complete: bool,
    /// Every target in the binary.
    pub targets: Vec<String>,
    /// What the loader picks from the bundles that have a match.
    pub picked: Vec<Picked>,
    /// What is wrong. Only an override across families both loads and has a reason.
    pub reasons: Vec<Reason>,
    /// A value of `HSA_OVERRIDE_GFX_VERSION` under which it would load. AMD supports none.
    pub suggested_override: Option<String>,
    /// Kernels checked against the real chip; null if none is for another target.
    pub kernels_checked: Option<u64>,
    /// The mangled names of kernels that load, or would under `suggested_override`, and do not fit.
    pub unfit_kernels: Vec<Arc<str>>,
    /// The same kernels, with the figures.
    pub unfit: Vec<OversizedKernel>,
    /// Remarks that do not change the verdict.
    pub notes: Vec<String>,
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
    /// Whether it loads, every kernel fits and nothing else is wrong.
    pub fn passed(&self) -> bool {
        self.loads && self.complete && self.reasons.is_empty() && self.unfit.is_empty()
    }

    pub(super) fn of(assessment: Assessment<'_>, fits: &Fits, complete: bool) -> Self {
        let Assessment { binary, destination, loads, picked, reasons, mut notes, overrides } =
            assessment;
        let chip = destination.target.map(|target| target.processor);
        let (suggested_override, fit) = match chip {
            Some(chip) if loads && foreign(chip, &picked).next().is_some() => {
                (None, Some(fits.on(chip, &picked)))
            }
            Some(chip) if complete => (fits.best(chip, &overrides))
                .map(|(choice, fit)| (choice.processor.version.to_string(), fit))
                .unzip(),
            _ => (None, None),
        };
        if fit.as_ref().is_some_and(|fit| fit.has_gaps) {
            notes.push("some kernels could not be checked against the real chip".into());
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
            suggested_override,
            kernels_checked,
            unfit_kernels: unfit.iter().map(|unfit| Arc::clone(&unfit.name)).collect(),
            unfit,
            notes,
        }
    }
}
