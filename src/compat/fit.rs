//! Kernels that load on a chip which they were not compiled for, and do not fit it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

use crate::Request;
use crate::container::{Code, Header};
use crate::isa::Processor;
use crate::kernels::Origin;
use crate::loader::{Destination, Match};
use crate::occupancy::Launch;
use crate::scan::{KernelRecord, LaunchOptions, Location, Object};

/// A kernel whose work-group fits the target that it was compiled for, but not the real chip.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Unfit"))]
#[non_exhaustive]
pub struct OversizedKernel {
    /// The mangled name.
    pub name: Arc<str>,
    /// Its required or stated size, or else its bound.
    pub workgroup_size: u32,
    /// The largest work-group that the real chip holds; null if it holds none.
    pub largest_workgroup_size: Option<u32>,
    /// What runs out.
    pub message: String,
}

/// How some kernels fit one chip.
#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    pub checked: u64,
    /// Whether some could not be read, or lack the figures.
    pub has_gaps: bool,
    pub unfit: Vec<OversizedKernel>,
}

impl Fit {
    /// Of code for `own` on `chip`, at the stated size or else the largest that a kernel accepts.
    fn of(
        object: &Object,
        own: &'static Processor,
        chip: &'static Processor,
        request: &Request,
    ) -> Self {
        let (origin, mut fit) = (Origin::of(object), Self::default());
        for kernel in &object.code.kernels {
            let largest = kernel.max_workgroup_size.unwrap_or(own.max_workgroup_size);
            let stated = request.launch_of(kernel, origin.target);
            let launch = stated.or(LaunchOptions::default().workgroup_size(largest));
            let on = |chip| {
                KernelRecord::new(kernel, &origin, LaunchOptions { chip: Some(chip), ..launch })
            };
            let record = on(chip);
            fit.checked += u64::from(record.workgroups.is_some());
            fit.has_gaps |= record.workgroups.is_none();
            if record.launch_error.is_some() && matches!(on(own).workgroups, Some(1..)) {
                fit.unfit.push(OversizedKernel::of(record));
            }
        }
        fit
    }
}

/// The fit of each code object on each chip that may run it in place of its own.
#[derive(Default)]
pub(super) struct Fits(HashMap<(Location, &'static Processor), Fit>);

impl Fits {
    pub fn of(object: &Object, destinations: &[Destination], request: &Request) -> Self {
        let Some(own) = object.code.target.processor() else { return Self::default() };
        let chips: BTreeSet<_> = destinations.iter().filter_map(|d| d.stands_in_for(own)).collect();
        let fit = |chip| ((object.location.clone(), chip), Fit::of(object, own, chip, request));
        Self(chips.into_iter().map(fit).collect())
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The fit on `chip` of all that was picked, with each name once.
    pub fn on(&self, chip: &'static Processor, picked: &[(Match, &Header)]) -> Fit {
        let (mut total, mut by_name) = (Fit::default(), BTreeMap::new());
        for entry in foreign(chip, picked) {
            let fit = self.0.get(&(entry.location.clone(), chip));
            total.has_gaps |= fit.is_none_or(|fit| fit.has_gaps);
            total.checked += fit.map_or(0, |fit| fit.checked);
            by_name.extend(fit.iter().flat_map(|fit| &fit.unfit).map(|unfit| (&unfit.name, unfit)));
        }
        Fit { unfit: by_name.into_values().cloned().collect(), ..total }
    }

    /// Of several ways to pose as another chip, the one with the fewest unfit kernels. One whose
    /// kernels were not all checked is never chosen.
    pub fn best<'a, 'e>(
        &self,
        chip: &'static Processor,
        overrides: &'a [OverrideChoice<'e>],
    ) -> Option<(&'a OverrideChoice<'e>, Fit)> {
        (overrides.iter())
            .map(|choice| (choice, self.on(chip, &choice.picked)))
            .filter(|(_, fit)| !fit.has_gaps && fit.checked > 0)
            // Among equals, the same minor version has the nearest instruction set.
            .min_by_key(|(choice, fit)| {
                (fit.unfit.len(), choice.processor.version.minor != chip.version.minor)
            })
    }
}

/// What a chip would load under an override.
pub(super) struct OverrideChoice<'a> {
    pub processor: &'static Processor,
    pub picked: Vec<(Match, &'a Header)>,
}

/// The code objects among `picked` that were not compiled for `chip` itself.
pub(super) fn foreign<'a>(
    chip: &'static Processor,
    picked: &[(Match, &'a Header)],
) -> impl Iterator<Item = &'a Header> {
    picked.iter().map(|&(_, entry)| entry).filter(move |entry| {
        matches!(entry.code, Code::Machine { .. })
            && entry.target.is_some_and(|target| target.processor != chip)
    })
}

impl OversizedKernel {
    fn of(record: KernelRecord) -> Self {
        // A launch without the kernel's bounds, since one that requires a size accepts no other.
        let largest = record.occupancy.and_then(|occupancy| {
            let launch = Launch::new()
                .allocated(record.allocated_vgprs?, record.allocated_sgprs)
                .lds_bytes(occupancy.lds_bytes())
                .wave_size(occupancy.wave_size())
                .cu_mode(!occupancy.wgp_mode());
            launch.on(occupancy.processor()).ok()?.largest_workgroup_size()
        });
        Self {
            name: record.name,
            workgroup_size: record.workgroup_size,
            largest_workgroup_size: largest,
            message: record.launch_error.unwrap_or_default(),
        }
    }
}
